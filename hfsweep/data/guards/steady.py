"""Visits that keep some columns exactly, such as age, sex and height, while all the others are fresh."""

from itertools import combinations

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes
from hfsweep.data.guards.ranks import Ranks, some_rows
from hfsweep.data.guards.unusable import ROWS_PER_PATIENT

NO_LINKS = np.zeros((2, 0), np.int64)
SEARCHED_ROWS, FEWEST_COLUMNS = 3_000, 3
TIMES_CHANCE, MOST = 3, 0.6
"""Default values and related scores make some rows agree in real tables, but not most."""


def steady_links(ranks: Ranks) -> Codes:
    """Pairs, of shape (2, links), equal in a block of columns that agree far more often than in the twin."""
    sample = ranks.take(some_rows(len(ranks), max(SEARCHED_ROWS, 10 * len(ranks) ** 0.5)))
    tables = _levels(sample), _levels(sample.twin())
    free = _unrelated(sample, tables[0])

    def pairs(block: tuple[int, ...]) -> tuple[int, int]:
        found, by_chance = (_pairs(_joined(table, block)) for table in tables)
        return found, by_chance + 3

    def evidence(block: tuple[int, ...]) -> float:
        found, by_chance = pairs(block)
        return float(found * np.log(max(found / by_chance, 1)) - max(found - by_chance, 0))

    # A steady column keeps the true pairs and parts the others, so the evidence grows. A fresh one parts all.
    block: tuple[int, ...] = max(combinations(free, 2), key=evidence, default=())
    while (
        wider := max([block, *((*block, new) for new in free if new not in block)], key=evidence)
    ) != block:
        block = wider
    if len(block) < FEWEST_COLUMNS or pairs(block)[0] < max(30, TIMES_CHANCE * pairs(block)[1]):
        return NO_LINKS
    _, firsts, codes, sizes = np.unique(_joined(_levels(ranks), block), True, True, True)
    visits = np.flatnonzero((sizes[codes] > 1) & (sizes[codes] <= ROWS_PER_PATIENT))
    return np.array([firsts[codes[visits]], visits]) if len(visits) >= MOST * len(codes) else NO_LINKS


def _levels(ranks: Ranks) -> Codes:
    """A blank equals nothing. Nor does a value that fills a measurement's gaps, or is its floor."""
    levels = np.array([pd.factorize(column)[0] for column in ranks.middle])
    usual = np.where(levels.max(axis=1, keepdims=True) > ROWS_PER_PATIENT, 0.15, 1)
    return np.where(ranks.up_to - ranks.below < usual, levels, len(ranks) + np.arange(len(ranks)))


def _unrelated(ranks: Ranks, levels: Codes) -> list[int]:
    """A body mass index agrees wherever height and weight do, and an area's figures all agree at once."""
    centred, kept = (ranks.middle - ranks.middle.mean(axis=1, keepdims=True)).astype(float), list[int]()
    values = np.array([len(pd.unique(column)) for column in levels])
    allowed = values + 0.1 * np.minimum(values, len(ranks) - values)
    for new in np.argsort(-values, kind="stable"):
        rest = centred[new] - np.linalg.lstsq(centred[kept].T, centred[new])[0] @ centred[kept]
        follows = (len(pd.unique(_joined(levels, (old, new)))) < allowed[old] for old in kept)
        if values[new] < len(ranks) and rest.var() > 0.3 * centred[new].var() and not any(follows):
            kept.append(new)
    return kept


def _joined(levels: Codes, block: tuple[int, ...]) -> Codes:
    """The sums overflow, which leaves them as good as unique."""
    return np.asarray(np.random.default_rng(0).integers(2**62, size=len(block)) @ levels[list(block)])


def _pairs(codes: Codes) -> int:
    sizes = np.unique(codes, return_counts=True)[1]
    return int(sizes @ (sizes - 1).clip(max=ROWS_PER_PATIENT)) // 2
