"""A run's tables made from given scores, for testing the analysis without fitting anything."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from hfsweep.analysis.summary import summarize
from hfsweep.outcomes.metrics import cell_metrics, confusion


def chances(y, strength, rng):
    """Calibrated probabilities for balanced classes, with an AUC of Φ(strength / √2)."""
    return 1 / (1 + np.exp(-strength * (strength * (y - 0.5) + rng.normal(size=len(y)))))


def simulated_run(y, candidates, folds=5, test_size=None, group=None, **subgroups):
    """Each candidate is a dict of `scores` (a row for each seed) and any of a candidate's columns."""
    results, predictions = [], []
    for number, candidate in enumerate(candidates):
        columns = {
            "candidate_id": f"c{number}",
            "dataset": "toy",
            "data_id": "d",
            "selector": "none",
            "selector_params": "{}",
            "learner": f"learner{number}",
            "learner_params": "{}",
            "protocol": "{}",
            "leaks": "",
            "splits_id": "s",
            "in_sweep": True,
            "score_kind": "probability",
        } | {key: value for key, value in candidate.items() if key != "scores"}
        for seed, scores in enumerate(candidate["scores"]):
            row = np.random.default_rng(seed).permutation(len(y))[:test_size]
            fold = np.arange(len(row)) * (1 if test_size else folds) // len(row)
            truth, score = y[row], scores[row]
            predicted = (score > 0.5).astype(int)
            cell = {"cell_id": f"c{number}-{seed}"}
            figures = cell_metrics(truth, predicted, score, fold, columns["score_kind"])
            counts = zip(
                ("tp", "fp", "fn", "tn"), confusion(truth, predicted, np.ones(len(row))), strict=True
            )
            figures = {name: float(value) for name, value in (figures | dict(counts)).items()}
            results.append(cell | columns | figures | {"seed": seed, "status": "ok", "seconds": 1.0})
            held_out = {"fold": fold, "row": row, "y_true": truth, "y_pred": predicted, "score": score}
            predictions.append(pd.DataFrame(cell | held_out))
    position = np.arange(len(y))
    rows = {
        "dataset": "toy",
        "data_id": "d",
        "row": position,
        "y": y,
        "group": position if group is None else group,
    }
    run = SimpleNamespace(
        results=pd.DataFrame(results),
        predictions=pd.concat(predictions, ignore_index=True).astype({"row": "Int64"}),
        rows=pd.DataFrame(rows | {f"subgroup:{name}": values for name, values in subgroups.items()}),
    )
    run.read = lambda cell_ids: run.predictions[run.predictions["cell_id"].isin(cell_ids)]
    run.summary = summarize(run.results, run.rows, run.read)[0]
    return run
