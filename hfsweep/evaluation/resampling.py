"""Balancing the classes: of training rows, or of all rows under the leak `resample_before_split`."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from hfsweep.arrays import Array
from hfsweep.evaluation.preparation import Cleaner, Encoder
from hfsweep.outcomes import Binary, Outcome

SMOTE_NEIGHBOURS = 5


def smote_neighbours(y: Array) -> int:
    """Fewer than usual where the rarer class has too few rows. With none, rows are copied."""
    return min(SMOTE_NEIGHBOURS, int(np.bincount(y).min()) - 1)


def balance(
    X: Array, y: Array, mode: str, random_state: int, outcome: type[Outcome] = Binary
) -> tuple[Array, Array, Array | None]:
    """The rows to fit on, and their weights."""
    if mode in ("none", "weights"):
        return X, y, outcome.weights(y, balanced=mode == "weights")
    from imblearn.over_sampling import SMOTE, RandomOverSampler

    if mode == "smote" and (neighbours := smote_neighbours(y)):
        sampler = SMOTE(k_neighbors=neighbours, random_state=random_state)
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
        points = Encoder().fit_transform(Cleaner().fit_transform(features))[rare]
        nearest = NearestNeighbors(n_neighbors=neighbours).fit(points).kneighbors(return_distance=False)
        numeric = features.select_dtypes("number")
        towards = numeric.to_numpy()[rare[nearest[picks, random.integers(neighbours, size=len(picks))]]]
        step = np.nan_to_num(towards - made[numeric.columns].to_numpy())
        made[numeric.columns] += random.random((len(picks), 1)) * step
    return made, rare[picks]
