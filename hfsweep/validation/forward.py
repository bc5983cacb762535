"""Each period is tested with a model of the earlier ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Array, Codes
from hfsweep.errors import InputError
from hfsweep.validation.base import Records, Splitter
from hfsweep.validation.folds import Folds
from hfsweep.validation.periods import periods

FEWEST = 3  # of each class, on each side of an inner split


class Forward(Splitter):
    has_fixed_splits = True

    @property
    def column(self) -> str:
        return str(self.setting)

    def describe(self) -> str:
        return f"each period of {self.column} tested with a model of the earlier ones"

    def levels(self, values: "pd.Series[str]") -> "pd.Categorical[Any]":
        return self._periods(values)[0]

    def records(self, strata: Codes, groups: Codes | None, extras: pd.DataFrame) -> Records:
        period, moments = self._periods(extras[self.column])
        return Records(
            strata, groups, np.asarray(period.codes, np.int64), moments, period.categories.tolist()
        )

    def _periods(self, values: "pd.Series[str]") -> tuple["pd.Categorical[Any]", Codes]:
        try:
            return periods(values)
        except InputError as error:
            raise InputError(
                f"{self.column!r} cannot be put in order: {error}", "validation", "forward"
            ) from None

    def count(self, levels: int) -> int:
        return levels - 1

    def training_share(self, levels: int) -> float:
        return 0.5

    def test_sets(self, rows: Records, seed: int) -> list[Array]:
        assert rows.levels is not None
        return [_newcomers(rows, rows.levels, period) for period in range(1, rows.levels.max() + 1)]

    def training_set(self, rows: Records, test: Array) -> Array:
        assert rows.levels is not None
        return np.flatnonzero(rows.levels < rows.levels[test[0]])

    def inner(self, folds: int) -> Splitter:
        return InOrder(folds)

    def check(self, rows: Records) -> None:
        self.refuse_blanks(rows, "forward")
        if len(rows.names) < 2:
            raise InputError(f"{self.column!r} needs at least two periods", "forward")
        for name, test in zip(self.fold_names(rows), self.test_sets(rows, 0), strict=True):
            if not len(test):
                raise InputError(
                    f"every patient of the period {name!r} was seen earlier, so none can be tested. "
                    "Name a column with each patient's first date, or leave the period out with `where`",
                    "forward",
                )


class InOrder(Folds):
    """Tuning's folds: runs of rows in order of time, each tested with a model of those before it."""

    def split(self, rows: Records, seed: int) -> Iterator[tuple[Array, Array]]:
        assert rows.moments is not None
        # Runs with equally many of the rarer class, so that none lacks it for being short.
        rarer = rows.moments[rows.strata == np.argmin(rows.patients_by_stratum())]
        cuts = np.quantile(rarer, np.arange(1, self.setting + 1) / (self.setting + 1), method="higher")
        cuts = np.unique(np.maximum(cuts, rows.moments.min() + 1))
        run = cuts.searchsorted(rows.moments, "right")
        # The latest comes first: most trials see no other, and it is most like the final fit.
        pairs = [
            (np.flatnonzero(run < number), _newcomers(rows, run, number))
            for number in range(len(cuts), 0, -1)
        ]
        usable = [
            pair
            for pair in pairs
            if all(min(rows.take(side).patients_by_stratum()) >= FEWEST for side in pair)
        ]
        # One period has no order to keep. Shuffling it is safe: all of it precedes the tested rows.
        return iter(usable) if usable else super().split(rows, seed)


def _newcomers(rows: Records, periods: Codes, period: int) -> Array:
    """Those who were seen earlier stay in training, which else would keep only those who never return."""
    return np.flatnonzero((periods == period) & ~np.isin(rows.patients, rows.patients[periods < period]))
