"""One candidate's results by subgroup, with no subgroup small enough to point at a patient."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.curves import FEWEST_PATIENTS
from hfsweep.analysis.intervals import intervals
from hfsweep.analysis.predictions import HeldOut

PREFIX = "subgroup:"
MISSING = "(missing)"
OTHER = "(other)"
COLUMNS = ["subgroup", "level", "patients", "rows", "positives", "metric", "mean", "low", "high"]
DEFINED_FOR_ONE_CLASS = ("accuracy", "brier", "log_loss")


def safe_levels(levels: pd.Series, patient: pd.Series) -> pd.Series:
    """Pools the small levels, with one more if need be: left out, they could be had by subtraction."""
    levels = levels.astype("str").fillna(MISSING)
    sizes = patient.groupby(levels).nunique().sort_values(kind="stable")
    small = int((sizes < FEWEST_PATIENTS).sum())
    if small and patient[levels.isin(sizes.index[:small])].nunique() < FEWEST_PATIENTS:
        small += 1
    return levels.mask(levels.isin(sizes.index[:small]), OTHER)


def subgroup_results(passes: Sequence[HeldOut], rows: pd.DataFrame) -> pd.DataFrame:
    bootstrap = Bootstrap(rows)
    tested = rows[rows["row"].isin(passes[0].row)]
    records = []
    for column in (column for column in rows.columns if column.startswith(PREFIX)):
        by_level = tested.groupby(safe_levels(tested[column], tested["group"]))
        for level, members in by_level if by_level.ngroups > 1 else ():
            counts = (members["group"].nunique(), len(members), int(members["y"].sum()))
            cells = [cell.take(np.isin(cell.row, members["row"])) for cell in passes]
            defined = [*DEFINED_FOR_ONE_CLASS, "recall" if members["y"].any() else "specificity"]
            records += [
                (column.removeprefix(PREFIX), level, *counts, metric, *interval)
                for metric, interval in intervals(cells, bootstrap).items()
                if members["y"].nunique() == 2 or metric in defined
            ]
    return pd.DataFrame(records, columns=COLUMNS)
