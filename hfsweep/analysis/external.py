"""How the refitted winners did on their external cohorts."""

from functools import cached_property

import pandas as pd

from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.intervals import Interval, intervals
from hfsweep.analysis.predictions import one_candidate

COHORT = ["dataset", "data_id", "candidate_id", "external_id"]
SUMMARY = ["dataset", "metric", "value", "low", "high", "candidate_id"]


class Cohort(Diagnostics):
    @cached_property
    def figures(self) -> dict[str, Interval]:
        figures = intervals(self.cells, self.bootstrap, fixed_model=True)
        return figures | (self.calibration.figures if self.has_risks else {})


def cohorts(external: pd.DataFrame) -> dict[tuple[str, ...], Cohort]:
    """By dataset, data_id and candidate_id. The model is fixed, so only the patients vary."""
    found = {}
    for key, cohort in external.groupby(COHORT) if len(external) else ():
        as_cell = cohort.assign(cell_id="", seed=0, fold=0, status="ok", protocol="{}", learner="")
        cells, rows = one_candidate(as_cell, as_cell), cohort.rename(columns={"y_true": "y"})
        found[tuple(map(str, key[:3]))] = Cohort(cells, rows, fixed_model=True)
    return found


def external_summary(external: pd.DataFrame) -> pd.DataFrame:
    """external_summary.parquet, from the rows of external.parquet."""
    records = [
        (dataset, metric, *interval, candidate)
        for (dataset, _, candidate), cohort in cohorts(external).items()
        for metric, interval in cohort.figures.items()
    ]
    return pd.DataFrame(records, columns=SUMMARY)
