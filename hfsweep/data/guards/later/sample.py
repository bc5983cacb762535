"""The table as the detectors see it: independent patients, and each column counted by level and outcome."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Floats
from hfsweep.data.guards.unusable import ROWS_PER_PATIENT
from hfsweep.outcomes.metrics import one_metric

RANGES, FEWEST_IN_A_RANGE = 20, 5  # for each outcome


@dataclass(eq=False)
class Examined:
    """Its levels are its categories, or ranges of its numbers. One more, the last, holds the blanks."""

    name: str
    source: "pd.Series[Any]"  # every row of the file
    rows: Codes
    y: Codes

    def __post_init__(self) -> None:
        self.is_number = self.source.dtype == "float64"
        numbers = (self.source if self.is_number else self.source.cat.codes).to_numpy()[self.rows]
        self.values: Floats = np.where(self.is_number or numbers >= 0, numbers, np.nan)
        self.sizes = np.bincount(self.y)
        parts = (np.sort(part) for part in np.split(self.values, self.sizes[:1]))
        self.by_outcome = [part[: part.searchsorted(np.nan)] for part in parts]
        self.distinct = np.unique(np.concatenate(self.by_outcome))
        self.starts = self._starts() if self.is_number and len(self.distinct) > RANGES else self.distinct
        self.counts = np.empty((len(self.starts) + 1, 2), np.int64)
        for outcome, part in enumerate(self.by_outcome):
            bounds = np.concatenate([part.searchsorted(self.starts), [len(part), self.sizes[outcome]]])
            self.counts[:, outcome] = bounds[1:] - bounds[:-1]

    def _starts(self) -> Floats:
        """Quantiles of each outcome, so that a rare one is resolved too. A common value is a range alone."""
        cuts = [part[:: max(FEWEST_IN_A_RANGE, len(part) // RANGES)] for part in self.by_outcome]
        common = [cut[1:][cut[1:] == cut[:-1]] for cut in cuts]
        ends = np.concatenate([*common, *(part[-1:] for part in self.by_outcome)])
        after = self.distinct.take(self.distinct.searchsorted(ends, "right"), mode="clip")
        return np.unique(np.concatenate([*cuts, after]))

    @cached_property
    def levels(self) -> Codes:
        return np.where(
            np.isnan(self.values), len(self.starts), self.starts.searchsorted(self.values, "right") - 1
        )

    @cached_property
    def auc(self) -> float:
        return auc_of(self.values, self.y)


class Sample(NamedTuple):
    columns: list[Examined]
    y: Codes  # the non-events come first, and each outcome is shuffled
    y_of_rows: Codes


def auc_of(score: Floats, y: Codes) -> float:
    """Of the cells that are filled."""
    filled = ~np.isnan(score)
    return float(np.nan_to_num(one_metric("roc_auc", y[filled], y[filled], score[filled]), nan=0.5))


def sample_of(values: pd.DataFrame, y: Codes, patients: Codes | None) -> Sample:
    """One row, at random, for each patient and outcome."""
    rows = np.random.default_rng(0).permutation(len(y))
    if patients is not None:
        group = pd.factorize(patients)[0]
        sizes, events = np.bincount(group), np.bincount(group, y)
        # A large group with both outcomes is a hospital or the like, and its rows are different patients.
        is_place = (sizes > ROWS_PER_PATIENT) & (events > 0) & (events < sizes)
        rows = rows[is_place[group[rows]] | ~pd.Index((2 * group + y)[rows]).duplicated()]
    rows = rows[np.argsort(y[rows], kind="stable")]
    outcomes = y[rows]
    return Sample(
        [Examined(str(name), column, rows, outcomes) for name, column in values.items()], outcomes, y
    )
