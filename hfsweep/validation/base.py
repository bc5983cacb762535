"""What every scheme shares. Rows of one group never fall on both sides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from hfsweep.arrays import Array, Codes
from hfsweep.errors import InputError
from hfsweep.outcomes.observed import UNKNOWN


class Records(NamedTuple):
    """What a splitter may know of the rows."""

    strata: Codes
    """0 without the event and 1 with it; 2 for those who were censored before the horizon."""
    groups: Codes | None
    levels: Codes | None = None
    """Of the splitter's column, numbered in rising order; -1 where it is blank."""
    moments: Codes | None = None
    """Each row's place in time, where that is known. It may be finer than the levels."""
    names: Sequence[str] = ()
    """Of the levels."""

    @property
    def patients(self) -> Codes:
        return np.arange(len(self.strata)) if self.groups is None else self.groups

    @property
    def unit(self) -> str:
        return "rows" if self.groups is None else "independent patients"

    def patients_by_stratum(self) -> list[int]:
        return [len(np.unique(self.patients[self.strata == stratum])) for stratum in (0, 1)]

    def take(self, rows: Array) -> "Records":
        groups, levels, moments = (
            None if codes is None else codes[rows] for codes in (self.groups, self.levels, self.moments)
        )
        return Records(self.strata[rows], groups, levels, moments, self.names)


@dataclass(frozen=True)
class Splitter(ABC):
    setting: Any
    """The value of the scheme's key."""
    stratify: bool = True

    is_single: ClassVar[bool] = False
    """One test set gives one confusion matrix."""
    has_fixed_splits: ClassVar[bool] = False
    """A column decides the splits, so that every seed has the same ones and test sets may differ in kind."""

    @property
    def column(self) -> str | None:
        """The column that decides the splits, and so is no predictor."""
        return None

    def levels(self, values: "pd.Series[str]") -> "pd.Categorical[Any]":
        """The site or period for each value of the column."""
        return pd.Categorical(values)

    def records(self, strata: Codes, groups: Codes | None, extras: pd.DataFrame) -> Records:
        if self.column is None:
            return Records(strata, groups)
        levels = self.levels(extras[self.column])
        return Records(strata, groups, np.asarray(levels.codes, np.int64), names=levels.categories.tolist())

    def fold_names(self, rows: Records) -> Sequence[str]:
        """The site or period that each fold tests."""
        return rows.names[-self.count(len(rows.names)) :]

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def count(self, levels: int) -> int:
        """How many splits there are, if its column has this many values."""

    @abstractmethod
    def test_sets(self, rows: Records, seed: int) -> list[Array]:
        """The rising positions of each split's test rows."""

    def check(self, rows: Records) -> None:  # noqa: B027
        """Refuse rows that cannot be split this way."""

    def refuse_blanks(self, rows: Records, key: str) -> None:
        if rows.levels is not None and (blank := int((rows.levels < 0).sum())):
            raise InputError(f"{self.column!r} is blank in {blank} rows; keep the others with `where`", key)

    def training_set(self, rows: Records, test: Array) -> Array:
        """All other rows, but for those of a tested patient."""
        if rows.groups is None:
            return np.delete(np.arange(len(rows.strata)), test)
        return np.flatnonzero(~np.isin(rows.groups, rows.groups[test]))

    def training_share(self, levels: int) -> float:
        return 1 - 1 / self.count(levels)

    def split(self, rows: Records, seed: int) -> Iterator[tuple[Array, Array]]:
        return ((self.training_set(rows, test), test) for test in self.test_sets(rows, seed))

    def inner(self, folds: int) -> "Splitter":
        """How a training set is split for tuning, calibration and thresholds."""
        from hfsweep.validation.folds import Folds

        return Folds(folds)

    def places_in_line(self, groups: Codes, strata: Codes, seed: int) -> Array:
        """Each row's group's place in a line that is sorted by labels and rough size, and else at random.

        Dealing from this line balances classes and sizes. StratifiedGroupKFold does too, but takes seconds
        where nearly every row is a group of its own, and has no single split.
        """
        _, group, size = np.unique(groups, return_inverse=True, return_counts=True)
        keys: list[Array] = [np.random.default_rng(seed).random(len(size)), -np.log2(size).astype(int)]
        if self.stratify:
            for stratum in (UNKNOWN, 1):
                share = np.bincount(group, strata == stratum) / size
                keys.append(np.sign(share) + np.floor(3 * share))
        return np.argsort(np.lexsort(keys))[group]
