"""Rows that must stay on one side of a split: one patient's rows, and copies of a record."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.data.spelling import Codes

FEW_PATTERNS = 100


def patterns(frame: pd.DataFrame) -> Codes:
    """A code for each row, equal for equal rows, numbered by first appearance."""
    codes = np.zeros(len(frame), dtype=np.int64)
    for name in frame:
        column, levels = pd.factorize(frame[name], use_na_sentinel=False)
        codes = pd.factorize(codes * len(levels) + column)[0]
    return codes


def find_copies(features: pd.DataFrame, y: Codes, policy: str) -> tuple[Codes | None, dict[str, Any]]:
    """The codes to hold together, and the card's account of them. The label is counted, never matched."""
    codes = patterns(features)
    sizes, positives = np.bincount(codes), np.bincount(codes, weights=y)
    repeats = len(codes) - len(sizes)
    conflicting = int((sizes - 1)[(positives > 0) & (positives < sizes)].sum())
    counted = f"Rows that repeat an earlier row's predictors: {repeats:,}"
    counted += f" ({conflicting:,} in sets whose labels conflict). "
    if not repeats:
        action, text = "none", "No row repeats another."
    elif policy == "ignore":
        action, text = "ignored", counted + "They count as different patients, as `duplicates: ignore` asks."
    elif policy == "auto" and _agree_by_chance(features, codes):
        action = "ignored"
        text = counted + "So few patterns agree by chance, so they count as different patients."
    else:
        action, text = "grouped", counted + "Copies stay on one side of every split."
    account = {"rows": repeats, "conflicting": conflicting, "action": action, "text": text}
    return codes if action == "grouped" else None, account


def _agree_by_chance(features: pd.DataFrame, codes: Codes) -> bool:
    """Where few patterns lie densely, different patients are bound to share them."""
    if codes.max() + 1 >= FEW_PATTERNS:
        return False
    distinct = features.iloc[np.unique(codes, return_index=True)[1]]
    table = np.column_stack([pd.factorize(distinct[name])[0] for name in distinct])
    has_neighbour = [((table != row).sum(axis=1) == 1).any() for row in table]
    return bool(np.mean(has_neighbour) > 0.5)


def join(partitions: Iterable[Codes | None]) -> Codes | None:
    """Rows linked through any of the partitions get one code. None if every row stands alone."""
    linking = [codes for codes in partitions if codes is not None and codes.max() + 1 < len(codes)]
    if len(linking) < 2:
        return linking[0] if linking else None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = len(linking[0])
    firsts = np.concatenate([np.unique(codes, return_index=True)[1][codes] for codes in linking])
    links = coo_array((np.ones(len(firsts)), (np.tile(np.arange(size), len(linking)), firsts)), (size, size))
    return pd.factorize(np.asarray(connected_components(links, directed=False)[1]))[0]
