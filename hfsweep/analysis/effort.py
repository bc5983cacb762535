"""What tuning gained, trial by trial, and where the time went."""

import json

import pandas as pd

from hfsweep.analysis.predictions import Reader, succeeded
from hfsweep.analysis.ranking import direction

# A mean curve has settled long before this many cells, and a big run's trials would not fit in memory.
CELLS_PER_CURVE = 50
CURVE = ["dataset", "learner", "metric"]


def tuning_history(results: pd.DataFrame, read_trials: Reader) -> pd.DataFrame:
    """dataset, learner, metric (the one tuned for), trial, best, studies.

    `best` is the best inner-fold score up to that trial, averaged over `studies` outer folds. It is what
    the search saw, and so is optimistic. `read_trials` gives the rows of trials.parquet.
    """
    cells = succeeded(results)
    tuned_for = {
        text: (json.loads(text).get("tuning") or {}).get("metric") for text in cells["protocol"].unique()
    }
    cells = cells.assign(metric=cells["protocol"].map(tuned_for)).dropna(subset="metric")
    cells = cells.sort_values(["seed", "cell_id"]).groupby(CURVE).head(CELLS_PER_CURVE)
    records = []
    if len(cells):
        trials = read_trials(cells["cell_id"].unique().tolist())
        trials = trials.assign(value=trials["value"].where(trials["state"] == "complete"))
        for key, its_trials in cells[["cell_id", *CURVE]].merge(trials, on="cell_id").groupby(CURVE):
            sign = direction(str(key[-1]))
            studies = its_trials.set_index(["trial", "cell_id", "fold"])["value"].unstack(["cell_id", "fold"])
            best = sign * (sign * studies.sort_index()).cummax().ffill().dropna(how="all")
            curve = zip(best.index, best.mean(axis=1), best.count(axis=1), strict=True)
            records += [(*key, *point) for point in curve]
    return pd.DataFrame(records, columns=[*CURVE, "trial", "best", "studies"])


def time_spent(results: pd.DataFrame) -> pd.DataFrame:
    """dataset, learner, cells, seconds, seconds_per_cell, share (of the data set's time)."""
    spent = results.groupby(["dataset", "learner"], as_index=False).agg(
        cells=("seconds", "size"), seconds=("seconds", "sum"), seconds_per_cell=("seconds", "mean")
    )
    spent["share"] = spent["seconds"] / spent.groupby("dataset")["seconds"].transform("sum")
    return spent.sort_values(["dataset", "seconds"], ascending=[True, False], ignore_index=True)
