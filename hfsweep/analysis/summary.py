"""summary.parquet: each candidate's metrics, with intervals."""

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap, Draws
from hfsweep.analysis.intervals import intervals_from, patients_behind
from hfsweep.analysis.predictions import Reader, each_candidate, matching, succeeded
from hfsweep.analysis.ranking import CHANCE, SAME_SPLITS, common_means, may_lead

CANDIDATE = [
    "candidate_id",
    "dataset",
    "data_id",
    "selector",
    "selector_params",
    "learner",
    "learner_params",
    "protocol",
    "leaks",
    "splits_id",
    "in_sweep",
]
KEY = ["dataset", "candidate_id"]
FIGURES = {"metric": "str", "mean": "float64", "low": "float64", "high": "float64", "seeds": "int64"}


def summarize(
    results: pd.DataFrame,
    rows: pd.DataFrame,
    read: Reader,
    ranked_by: str | None = None,
    planned: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, dict[tuple[str, str], Draws]]:
    """A row for each candidate with a finished cell and each metric that it has (margins have no losses).

    Also the draws of the metric `ranked_by`, by data set and candidate, which a leaderboard needs too.
    `planned` has every cell, computed or not; without it, `results` is taken to have them all.
    """
    status = _status(results, results if planned is None else planned)
    results = succeeded(results)
    records, by_seed, kept = [], [], {}
    for (dataset, _), its_results in results.groupby(["dataset", "data_id"]):
        bootstrap = Bootstrap(matching(rows, its_results.iloc[0], "dataset", "data_id"))
        for candidate, cells in each_candidate(its_results, read):
            draws = bootstrap.draws(cells)
            if ranked_by in draws:
                kept[str(dataset), candidate] = draws[ranked_by]
            for metric, interval in intervals_from(draws, patients_behind(cells, bootstrap)).items():
                records.append((dataset, candidate, metric, *interval, len(cells)))
                by_seed.append(dict(zip(draws[metric].seeds, draws[metric].values[:, 0], strict=True)))
    figures = pd.DataFrame(records, columns=[*KEY, *FIGURES]).astype(FIGURES | dict.fromkeys(KEY, "str"))
    candidates = results[CANDIDATE].drop_duplicates(KEY).sort_values(KEY)
    means: dict[int, float] = {}
    rivals = may_lead(candidates.merge(status, on=KEY)).merge(figures.reset_index(), on=KEY)
    for _, positions in rivals.groupby([*SAME_SPLITS, "metric"])["index"]:
        means |= common_means({position: by_seed[position] for position in positions})
    figures["common_mean"] = pd.Series(means, dtype="float64")
    summary = candidates.merge(figures, on=KEY).merge(status, on=KEY)
    exact = (summary["learner"] == "baseline") & np.isclose(
        summary["mean"], summary["metric"].map(CHANCE).astype(float)
    )
    return summary.assign(**{end: summary[end].mask(exact, summary["mean"]) for end in ("low", "high")}), kept


def _status(results: pd.DataFrame, planned: pd.DataFrame) -> pd.DataFrame:
    """Of each candidate: failed if any cell failed or timed out, else complete or unfinished."""
    cell = [*KEY, "cell_id"]
    cells = planned[cell].merge(results[[*cell, "status"]], on=cell, how="left")
    gaps = cells.assign(missing=cells["status"].isna(), failed=cells["status"].fillna("ok") != "ok")
    found = gaps.groupby(KEY, as_index=False)[["failed", "missing"]].any()
    status = np.select([found["failed"], found["missing"]], ["failed", "unfinished"], "complete")
    return found[KEY].assign(status=status).astype("str")
