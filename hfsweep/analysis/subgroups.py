"""One candidate's results by subgroup, with no subgroup small enough to point at a patient."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.calibration import calibration
from hfsweep.analysis.curves import FEWEST_PATIENTS
from hfsweep.analysis.intervals import Interval, intervals
from hfsweep.analysis.predictions import HeldOut
from hfsweep.outcomes import METRICS
from hfsweep.outcomes.metrics import LOSSES

MIN_CLASS_ROWS = 5
PREFIX = "subgroup:"
MISSING = "(missing)"
OTHER = "(other)"
COLUMNS = ["subgroup", "level", "patients", "rows", "positives", "metric", "mean", "low", "high"]


def safe_levels(levels: pd.Series, patient: pd.Series) -> pd.Series:
    """Pools the small levels, with one more if need be: left out, they could be had by subtraction."""
    levels = levels.astype("str").fillna(MISSING)
    sizes = patient.groupby(levels).nunique().sort_values(kind="stable")
    small = int((sizes < FEWEST_PATIENTS).sum())
    if small and patient[levels.isin(sizes.index[:small])].nunique() < FEWEST_PATIENTS:
        small += 1
    return levels.mask(levels.isin(sizes.index[:small]), OTHER)


def measurable(positives: int, negatives: int) -> set[str]:
    """A bootstrap cannot tell how much a class varies from a handful of its rows."""
    if min(positives, negatives) >= MIN_CLASS_ROWS:
        return set(METRICS)
    by_class = {"recall": positives, "specificity": negatives}
    return {"accuracy", *LOSSES, *(metric for metric, size in by_class.items() if size)}


def is_followed(cell: HeldOut) -> bool:
    return cell.follow_up is None or cell.follow_up.reaches_horizon


def each_level(
    passes: Sequence[HeldOut], rows: pd.DataFrame
) -> Iterator[tuple[str, str, pd.DataFrame, list[HeldOut]]]:
    """Each subgroup that may be shown: its column and level, its tested rows, and their predictions."""
    tested = rows[rows["row"].isin(passes[0].row)]
    for column in (column for column in rows.columns if column.startswith(PREFIX)):
        by_level = tested.groupby(safe_levels(tested[column], tested["group"]))
        for level, members in by_level if by_level.ngroups > 1 else ():
            is_member = np.bincount(members["row"], minlength=rows["row"].max() + 1) > 0
            cells = [cell.part(is_member[cell.row]) for cell in passes]
            yield column.removeprefix(PREFIX), str(level), members, cells


def subgroup_results(
    passes: Sequence[HeldOut], rows: pd.DataFrame, fixed_model: bool = False
) -> pd.DataFrame:
    """One candidate's COLUMNS, given its data set's rows. `patients` counts distinct groups of rows.

    A level that can have no figure has one row, with an empty `metric`.
    """
    bootstrap, records = Bootstrap(rows), []
    for column, level, members, cells in each_level(passes, rows):
        counts = (members["group"].nunique(), len(members), int(members["y"].sum()))
        figures = _figures(cells, bootstrap, fixed_model)
        records += [(column, level, *counts, metric, *interval) for metric, interval in figures.items()]
    return pd.DataFrame(records, columns=COLUMNS)


def _figures(cells: Sequence[HeldOut], bootstrap: Bootstrap, fixed_model: bool) -> dict[str, Interval]:
    if not is_followed(cells[0]):
        return {"": (np.nan,) * 3}
    negatives, positives = np.bincount(cells[0].y[cells[0].weights > 0], minlength=2)
    found, shown = intervals(cells, bootstrap, fixed_model=fixed_model), measurable(positives, negatives)
    figures = {metric: interval for metric, interval in found.items() if metric in shown}
    if all(cell.score_kind == "probability" for cell in cells):
        figures["observed_expected"] = calibration(cells, bootstrap).observed_expected
    return figures
