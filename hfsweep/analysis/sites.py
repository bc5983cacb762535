"""The sites or periods that a run held out in turn, found again from its `rows`, and each one's results."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from hfsweep.analysis.bootstrap import only
from hfsweep.analysis.calibration import UNDEFINED, calibration
from hfsweep.analysis.curves import FEWEST_PATIENTS
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.intervals import Interval, intervals
from hfsweep.analysis.subgroups import is_followed, measurable
from hfsweep.data.dataset import SPLIT
from hfsweep.validation import Splitter
from hfsweep.validation.base import Records

MOST_SITES = 200


def stored_records(rows: pd.DataFrame, splitter: Splitter) -> Records | None:
    """Of one data set. None unless a column decides the splits, and in runs that did not store it."""
    stored = f"{SPLIT}{splitter.column}"
    if stored not in rows or rows[stored].isna().any():
        return None
    extras = pd.DataFrame({splitter.column: rows[stored]})
    return splitter.records(rows["y"].to_numpy(), rows["group"].to_numpy(), extras)


class Site(NamedTuple):
    name: str
    patients: int
    events: int
    auc: Interval
    observed_expected: Interval
    slope: Interval


def site_results(look: Diagnostics, names: Sequence[str]) -> list[Site]:
    """In the order of the folds, of those that are large enough to show. Each site has one model."""
    cell = look.passes[0]
    patient = look.bootstrap.units(cell)
    sizes = pd.Series(patient).groupby(cell.fold).nunique()
    sites = []
    for fold in sorted(sizes[sizes >= FEWEST_PATIENTS].nlargest(MOST_SITES).index):
        own = cell.part(cell.fold == fold)
        events, others = (int(((own.y == label) & (own.weights > 0)).sum()) for label in (1, 0))
        auc = ratio = slope = UNDEFINED
        if is_followed(own) and "roc_auc" in measurable(events, others):
            auc = intervals([own], look.bootstrap, only("roc_auc"), fixed_model=True)["roc_auc"]
        if is_followed(own) and look.has_risks:
            found = calibration([own], look.bootstrap)
            ratio, slope = found.observed_expected, found.slope
        sites.append(Site(names[fold], int(sizes[fold]), events, auc, ratio, slope))
    return sites
