"""Balancing the classes: of training rows, or of all rows under the leak `resample_before_split`."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from hfsweep.arrays import Array
from hfsweep.evaluation.preparation import Cleaner, Encoder, Matrix, dense

SMOTE_NEIGHBOURS = 5
COPIES = 1025 / 303
"""How often `repeated_rows` has each row, on average: as in a much used copy of the Cleveland data."""


class _DenseNeighbours(NearestNeighbors):
    """Among sparse rows, scikit-learn would pick others of several that are equally near."""

    def fit(self, X: Matrix, y: None = None) -> Any:
        return super().fit(dense(X))

    def kneighbors(self, X: Matrix, **options: Any) -> Any:
        return super().kneighbors(dense(X), **options)


def smote_neighbours(y: Array) -> int:
    """Fewer than usual where the rarer class has too few rows. With none, rows are copied."""
    return min(SMOTE_NEIGHBOURS, int(np.bincount(y).min()) - 1)


def drawn_by_weight(weights: Array, random_state: int) -> Array:
    """For what takes no weights: each row as often as its weight says, rounded up or down by chance."""
    total = np.floor(np.append(0, weights.cumsum()) + np.random.default_rng(random_state).random())
    return np.repeat(np.arange(len(weights)), np.diff(total).astype(int))


def balance(
    X: Matrix, y: Array, mode: str, random_state: int, weights: Array | None = None
) -> tuple[Matrix, Array, Array | None]:
    """The rows to fit on, and their weights. Only `none` and `weights` start from rows that have some."""
    if mode == "none":
        return X, y, weights
    if mode == "weights":
        totals = np.bincount(y, weights)
        return X, y, (totals.sum() / (2 * totals))[y] * (1 if weights is None else weights)
    from imblearn.over_sampling import SMOTE, RandomOverSampler

    if mode == "smote" and (neighbours := smote_neighbours(y)):
        sampler = SMOTE(k_neighbors=_DenseNeighbours(n_neighbors=neighbours + 1), random_state=random_state)
    else:
        sampler = RandomOverSampler(random_state=random_state)
    X, y = sampler.fit_resample(X, y)
    return X, y, None


def repeats(rows: int, random_state: int) -> Array:
    """The rows to add again, so that each is there three or four times."""
    return np.resize(np.random.default_rng(random_state).permutation(rows), round(rows * COPIES) - rows)


def made_up_rows(
    features: pd.DataFrame, y: Array, mode: str, random_state: int
) -> tuple[pd.DataFrame, Array]:
    """Unprepared rows that would even the classes, and the position of the row that each was made from."""
    random = np.random.default_rng(random_state)
    counts = np.bincount(y)
    rare = np.flatnonzero(y == counts.argmin())
    picks = random.integers(len(rare), size=counts.max() - counts.min())
    made = features.take(rare[picks]).reset_index(drop=True)
    if mode == "smote" and (neighbours := smote_neighbours(y)):
        cleaned = Cleaner().fit_transform(features)
        points = Encoder().fit(cleaned).transform(cleaned.take(rare))
        nearest = NearestNeighbors(n_neighbors=neighbours).fit(points).kneighbors(return_distance=False)
        numeric = features.select_dtypes("number")
        towards = numeric.to_numpy()[rare[nearest[picks, random.integers(neighbours, size=len(picks))]]]
        step = np.nan_to_num(towards - made[numeric.columns].to_numpy())
        made[numeric.columns] += random.random((len(picks), 1)) * step
    return made, rare[picks]
