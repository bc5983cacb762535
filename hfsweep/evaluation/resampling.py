"""Balancing the classes: of training rows, or of all rows under the leak `resample_before_split`."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from hfsweep.arrays import Array
from hfsweep.evaluation.preparation import Cleaner, Encoder, Matrix, dense
from hfsweep.outcomes import Binary, Outcome

SMOTE_NEIGHBOURS = 5


class _DenseNeighbours(NearestNeighbors):
    """Among sparse rows, scikit-learn would pick others of several that are equally near."""

    def fit(self, X: Matrix, y: None = None) -> Any:
        return super().fit(dense(X))

    def kneighbors(self, X: Matrix, **options: Any) -> Any:
        return super().kneighbors(dense(X), **options)


def smote_neighbours(y: Array) -> int:
    """Fewer than usual where the rarer class has too few rows. With none, rows are copied."""
    return min(SMOTE_NEIGHBOURS, int(np.bincount(y).min()) - 1)


def balance(
    X: Matrix, y: Array, mode: str, random_state: int, outcome: type[Outcome] = Binary
) -> tuple[Matrix, Array, Array | None]:
    """The rows to fit on, and their weights."""
    if mode in ("none", "weights"):
        return X, y, outcome.weights(y, balanced=mode == "weights")
    from imblearn.over_sampling import SMOTE, RandomOverSampler

    if mode == "smote" and (neighbours := smote_neighbours(y)):
        sampler = SMOTE(k_neighbors=_DenseNeighbours(n_neighbors=neighbours + 1), random_state=random_state)
    else:
        sampler = RandomOverSampler(random_state=random_state)
    X, y = sampler.fit_resample(X, y)
    return X, y, None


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
