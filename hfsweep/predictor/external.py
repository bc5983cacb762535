"""Score each data set's winner, chosen on the development data alone, once on its external cohort."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from hfsweep.analysis.ranking import leaders
from hfsweep.predictor.training import decide, first_cell, fit, manifest_entry, training_data

if TYPE_CHECKING:
    from hfsweep.runs import Run

# `fitted_as` is the cell whose seed the refit used. Its id changes with the code and the libraries.
COLUMNS = ["dataset", "data_id", "candidate_id", "external_id", "fitted_as", "score_kind"]
COLUMNS += ["row", "group", "y_true", "y_pred", "score"]


def score_external(run: "Run", summary: pd.DataFrame) -> pd.DataFrame:
    """A refit that fails is listed in the manifest's `external_errors`, and the other cohorts are scored."""
    scored, errors = [], []
    for _, winner in leaders(summary, run.manifest["metric"]).iterrows():
        entry = manifest_entry(run, winner)
        if "external" not in entry["card"]:
            continue
        identity = {
            "dataset": winner["dataset"],
            "data_id": winner["data_id"],
            "candidate_id": winner["candidate_id"],
            "external_id": entry["card"]["external"]["data_id"],
            "fitted_as": first_cell(run, winner)["cell_id"],
        }
        stored = run.external.reindex(columns=COLUMNS)
        stored = stored[(stored[list(identity)] == pd.Series(identity)).all(axis=1)]
        if len(stored) and not run.manifest["fresh"]:
            scored.append(stored)
            continue
        try:
            scored.append(_score(run, winner, entry).assign(**identity)[COLUMNS])
        except Exception as failure:  # A learner may raise anything.
            cause = failure.__cause__ or failure
            errors.append(identity | {"error": f"{type(cause).__name__}: {cause}"})
    run.manifest["external_errors"] = errors
    return pd.concat(scored, ignore_index=True) if scored else pd.DataFrame(columns=COLUMNS)


def _score(run: "Run", winner: "pd.Series[Any]", entry: dict[str, Any]) -> pd.DataFrame:
    dataset, _ = training_data(run, entry, external=True)
    cohort = dataset.external
    assert cohort is not None
    pipeline = fit(run, winner, dataset)
    predicted, score = decide(pipeline, cohort.features())
    rows = cohort.row_table().rename(columns={"y": "y_true"})
    return rows.assign(y_pred=predicted, score=score, score_kind=pipeline[-1].score_kind)
