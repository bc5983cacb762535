"""Columns that say much the same, so that a model can lean on any of them."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import orth

from hfsweep.arrays import Array
from hfsweep.data.card import SMALLEST_COUNT
from hfsweep.evaluation.preparation import Arrays

CORRELATED = 0.7
MOST_ROWS, MOST_LEVELS = 2_000, 10


def correlated_sets(table: Arrays, names: list[str]) -> list[tuple[str, ...]]:
    """By average linkage. Numbers are compared by Spearman's correlation, categories by the canonical one."""
    if len(names) < 2:
        return []
    step = -(-table.rows // MOST_ROWS)
    bases = [_basis(table.arrays[name][::step]) for name in names]
    alike = [np.linalg.svd(a.T @ b, compute_uv=False).max(initial=0) for a, b in combinations(bases, 2)]
    sets = fcluster(linkage((1 - np.array(alike)).clip(0), "average"), 1 - CORRELATED, "distance")
    found = (tuple(np.array(names, object)[sets == each]) for each in np.unique(sets))
    return [members for members in found if len(members) > 1]


def _basis(values: Any) -> Array:
    if isinstance(values, pd.Categorical):
        counts = np.bincount(values.codes[values.codes >= 0], minlength=1)
        common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        columns = (values.codes[:, None] == common[counts[common] >= SMALLEST_COUNT]).astype(float)
    else:
        columns = pd.Series(values).rank().to_numpy()[:, None]
    known = ~pd.isna(values)[:, None]
    centred = np.where(known, columns - np.where(known, columns, 0).sum(axis=0) / max(known.sum(), 1), 0)
    return np.asarray(orth(centred))
