"""Rows that must stay on one side of a split: one patient's rows, and copies of a record."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes


def patterns(frame: pd.DataFrame) -> Codes:
    """A code for each row, equal for equal rows, numbered by first appearance."""
    codes = np.zeros(len(frame), dtype=np.int64)
    for name in frame:
        column, levels = pd.factorize(frame[name], use_na_sentinel=False)
        codes = pd.factorize(codes * len(levels) + column)[0]
        if len(codes) and codes[-1] == len(codes) - 1:  # Every row differs already.
            break
    return codes


def join(partitions: Iterable[Codes | None]) -> Codes | None:
    """Rows linked through any of the partitions get one code. None if every row stands alone."""
    linking = [codes for codes in partitions if codes is not None and codes.max() + 1 < len(codes)]
    if len(linking) < 2:
        return linking[0] if linking else None
    size = len(linking[0])
    firsts = np.concatenate([np.unique(codes, return_index=True)[1][codes] for codes in linking])
    return connected(np.tile(np.arange(size), len(linking)), firsts, size)


def connected(first: Codes, second: Codes, size: int) -> Codes:
    """A code for each of `size` items, equal where links lead from one to the other."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), (size, size))
    return pd.factorize(np.asarray(connected_components(links, directed=False)[1]))[0]
