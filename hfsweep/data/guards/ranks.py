"""A table as ranks, and a twin of it whose rows are unrelated. The guards judge chance by the twin."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Floats

COMPARED_COLUMNS = 40
"""More would add time and no evidence."""
ROWS_FOR_VARIETY = 2_000


def some_rows(rows: int, wanted: float) -> Codes:
    """The positions of a fixed random sample, or of all rows if there are no more than wanted."""
    return np.sort(np.random.default_rng(0).permutation(rows)[: int(wanted)])


def most_varied(features: pd.DataFrame) -> pd.DataFrame:
    if features.shape[1] <= COMPARED_COLUMNS:
        return features

    def entropy(values: "pd.Series[Any]") -> float:
        counts = np.bincount(pd.factorize(values)[0] + 1)[1:]
        return float(-(counts * np.log(counts / len(values))).sum())

    sample = features.iloc[some_rows(len(features), ROWS_FOR_VARIETY)]
    variety = [entropy(values) for _, values in sample.items()]
    return features.iloc[:, np.sort(np.argsort(variety, kind="stable")[-COMPARED_COLUMNS:])]


@dataclass(frozen=True)
class Ranks:
    """For each cell, the share of its column that lies below it, and up to it. A blank spans 0 to 1.

    Both arrays have the shape (columns, rows).
    """

    below: Floats
    up_to: Floats

    @classmethod
    def of(cls, features: pd.DataFrame) -> Self:
        below, up_to = np.zeros(features.shape[::-1], "f4"), np.ones(features.shape[::-1], "f4")
        for (_, values), low, high in zip(features.items(), below, up_to, strict=True):
            level = pd.factorize(values, sort=True)[0]
            known = level >= 0
            ends = np.append(0, np.bincount(level[known]).cumsum()) / max(1, known.sum())
            low[known], high[known] = ends[level[known]], ends[level[known] + 1]
        return cls(below, up_to)

    def __len__(self) -> int:
        return int(self.below.shape[1])

    @property
    def middle(self) -> Floats:
        return (self.below + self.up_to) / 2

    def take(self, rows: Codes) -> "Ranks":
        return Ranks(self.below[:, rows], self.up_to[:, rows])

    def twin(self) -> "Ranks":
        order = self.twin_order()
        return Ranks(np.take_along_axis(self.below, order, 1), np.take_along_axis(self.up_to, order, 1))

    def twin_order(self) -> Codes:
        """An order for each column that keeps the blanks and the correlations, but no patient's row.

        The principal components of the normal scores are shuffled one by one, and each column's values
        are dealt out again by their new scores.
        """
        from scipy.special import ndtri

        middle = self.middle
        scores = ndtri(middle).astype(float)
        scores -= scores.mean(axis=1, keepdims=True)
        axes = np.linalg.eigh(scores @ scores.T)[1]
        # Rounded, so that another processor's last digits give the same order.
        dealt = (axes @ np.random.default_rng(0).permuted(axes.T @ scores, axis=1)).round(6)
        order = np.tile(np.arange(len(self)), (len(middle), 1))
        for column, known in enumerate(self.up_to - self.below < 1):
            rows = np.flatnonzero(known)
            places, values = (rows[by[column, rows].argsort(kind="stable")] for by in (dealt, middle))
            order[column, places] = values
        return order
