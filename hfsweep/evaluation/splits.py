"""Which rows train and which are tested. Rows of one group never fall on both sides."""

import warnings

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from hfsweep.arrays import Array
from hfsweep.spec.protocol import Validation


def held_out_sets(
    validation: Validation, y: Array, groups: Array | None, seed: int, sites: Array | None = None
) -> list[Array]:
    """For each fold, the positions of its test rows, rising."""
    strata = y if validation.stratify else None
    if validation.test_size is not None:
        return [np.flatnonzero(_hold_out(validation.test_size, len(y), strata, groups, seed))]
    if validation.folds is not None:
        fold = _assign_folds(validation.folds, len(y), strata, groups, seed)
    else:
        assert sites is not None
        fold = sites
    return [np.flatnonzero(fold == number) for number in range(validation.folds or fold.max() + 1)]


def training_set(held_out: Array, rows: int, groups: Array | None) -> Array:
    """All other rows, but for those of a tested patient who also appears at another site."""
    if groups is None:
        return np.delete(np.arange(rows), held_out)
    return np.flatnonzero(~np.isin(groups, groups[held_out]))


def _assign_folds(folds: int, rows: int, strata: Array | None, groups: Array | None, seed: int) -> Array:
    if groups is not None:
        return _places_in_line(groups, strata, seed) % folds
    splitter = (KFold if strata is None else StratifiedKFold)(folds, shuffle=True, random_state=seed)
    fold = np.empty(rows, int)
    with warnings.catch_warnings():
        # Folds without the rarer class are fine: they count in every metric that needs no ranking.
        warnings.filterwarnings("ignore", "The least populated class")
        for number, (_, test) in enumerate(splitter.split(fold, strata)):
            fold[test] = number
    return fold


def _hold_out(share: float, rows: int, strata: Array | None, groups: Array | None, seed: int) -> Array:
    if groups is None:
        _, test = train_test_split(np.arange(rows), test_size=share, stratify=strata, random_state=seed)
        return np.isin(np.arange(rows), test)
    # Every (1 / share)-th group in line, from a random start.
    place = _places_in_line(groups, strata, seed) + np.random.default_rng([seed, 1]).random() / share
    tested: Array = np.floor((place + 1) * share) > np.floor(place * share)
    return tested


def _places_in_line(groups: Array, strata: Array | None, seed: int) -> Array:
    """Each row's group's place in a line that is sorted by labels and rough size, and else at random.

    Dealing from this line balances classes and sizes. StratifiedGroupKFold does too, but takes seconds
    where nearly every row is a group of its own, and has no single split.
    """
    _, group, size = np.unique(groups, return_inverse=True, return_counts=True)
    keys: list[Array] = [np.random.default_rng(seed).random(len(size)), -np.log2(size).astype(int)]
    if strata is not None:
        share = np.bincount(group, strata) / size
        keys.append(np.sign(share) + np.floor(3 * share))
    return np.argsort(np.lexsort(keys))[group]
