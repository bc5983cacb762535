"""How the refitted winners did on their external cohorts."""

import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.intervals import intervals
from hfsweep.analysis.predictions import one_candidate

COHORT = ["dataset", "data_id", "candidate_id", "external_id"]


def external_intervals(external: pd.DataFrame) -> pd.DataFrame:
    """dataset, data_id, candidate_id, external_id, rows, positives, metric, mean, low, high."""
    records = []
    for key, cohort in external.groupby(COHORT) if len(external) else ():
        as_cell = cohort.assign(cell_id="", seed=0, fold=0, status="ok", protocol="{}", learner="")
        counts = (len(cohort), int(cohort["y_true"].sum()))
        # The model is fixed, so the cohort's patients are the only source of chance.
        figures = intervals(one_candidate(as_cell, as_cell), Bootstrap(cohort), fixed_model=True)
        records += [(*key, *counts, metric, *interval) for metric, interval in figures.items()]
    return pd.DataFrame(records, columns=[*COHORT, "rows", "positives", "metric", "mean", "low", "high"])
