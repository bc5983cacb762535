"""Copies of a record, exact or near, which must stay on one side of a split. The label links nothing."""

from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Mask
from hfsweep.data.copies import connected, patterns
from hfsweep.data.guards.near_copies import TWIN_ROWS, TWIN_SHARE, near_copies
from hfsweep.data.guards.ranks import Ranks, most_varied, some_rows

FEW_PATTERNS = 100
COARSE = 0.05
"""The share of rows that repeat by chance from which holding repeats together costs something."""


def find_copies(
    features: pd.DataFrame, y: Codes, policy: str, patients: Codes | None
) -> tuple[Codes | None, dict[str, Any]]:
    """The codes to hold together, and the card's account of them."""
    codes, rows = patterns(features), np.arange(len(y))
    sizes, positives = np.bincount(codes), np.bincount(codes, weights=y)
    repeats = len(codes) - len(sizes)
    conflicting = int((sizes - 1)[(positives > 0) & (positives < sizes)].sum())
    counted = f"Rows that repeat an earlier row's predictors: {repeats:,}"
    counted += f" ({conflicting:,} in sets whose labels conflict). "
    if not repeats:
        action, text = "none", "No row repeats another."
    elif policy == "ignore":
        action, text = "ignored", counted + "They count as different patients, as `duplicates: ignore` asks."
    elif policy == "auto" and _agree_by_chance(features, codes, patients):
        action = "ignored"
        text = counted + "Columns this coarse make rows agree by chance, so they do not count as copies."
    else:
        action, text = "grouped", counted + "Copies stay on one side of every split."

    exact, near = codes if action == "grouped" else rows, 0
    firsts = np.unique(codes, return_index=True)[1]
    if policy != "ignore":
        owner = exact if patients is None else patients
        pairs = near_copies(Ranks.of(most_varied(features.iloc[firsts])), owner[firsts], patients is not None)
        first, second = firsts[pairs.first], firsts[pairs.second]
        kept = _without_chains(owner[first], owner[second], owner.max() + 1)
        held = pd.factorize(connected(exact[first[kept]], exact[second[kept]], exact.max() + 1)[exact])[0]
        near, exact = int(exact.max() - held.max()), held
    if near:
        text = (f"{text} " if repeats else "") + f"Rows that nearly repeat an earlier row: {near:,}. "
        text += "They may be one patient's, so they stay on one side of every split."
    account = {"rows": repeats, "conflicting": conflicting, "near": near, "action": action, "text": text}
    return exact if exact.max() + 1 < len(y) else None, account


def copies_across(known: pd.DataFrame, other: pd.DataFrame) -> Mask:
    """Which of the other rows are exact or near copies of a known one."""
    both = pd.concat([known, other], ignore_index=True)
    side, codes = (np.arange(len(both)) >= len(known)).astype(np.int64), patterns(both)
    firsts = np.unique(2 * codes + side, return_index=True)[1]
    pairs = near_copies(Ranks.of(most_varied(both.iloc[firsts])), side[firsts], strict=True)
    shared = codes[np.maximum(firsts[pairs.first], firsts[pairs.second])]
    found, by_chance, _ = _repeats(both, side)
    if found > 3 * (by_chance + 1):
        shared = np.append(shared, codes[: len(known)])
    return np.isin(codes[len(known) :], shared)


def _agree_by_chance(features: pd.DataFrame, codes: Codes, patients: Codes | None) -> bool:
    found, by_chance, rows = _repeats(features, np.arange(len(codes)) if patients is None else patients)
    if patients is not None:
        # Here even a few chance links would chain the patients together.
        first = np.unique(codes, return_index=True)[1][codes]
        chains = not _without_chains(patients[first], patients, patients.max() + 1).all()
        return chains or 0 < found <= 3 * by_chance
    return by_chance >= max(0.75 * found, COARSE * rows) or _lie_densely(features, codes)


def _repeats(features: pd.DataFrame, owner: Codes) -> tuple[int, int, int]:
    """In a sample: how often another owner has a pattern, how often in its twin, and its size."""
    sample = some_rows(len(owner), max(TWIN_ROWS, TWIN_SHARE * len(owner)))
    ranks = Ranks.of(most_varied(features.iloc[sample]))

    def count(table: Ranks) -> int:
        codes = patterns(pd.DataFrame(table.middle.T))
        return len(np.unique(codes * len(owner) + owner[sample])) - int(codes.max()) - 1

    return count(ranks), count(ranks.twin()), len(sample)


def _lie_densely(features: pd.DataFrame, codes: Codes) -> bool:
    """Where few patterns lie close together, different patients are bound to share them."""
    if codes.max() + 1 >= FEW_PATTERNS:
        return False
    distinct = features.iloc[np.unique(codes, return_index=True)[1]]
    table = np.column_stack([pd.factorize(distinct[name])[0] for name in distinct])
    has_neighbour = [((table != row).sum(axis=1) == 1).any() for row in table]
    return bool(np.mean(has_neighbour) > 0.5)


def _without_chains(first: Codes, second: Codes, owners: int) -> Mask:
    """Which links to keep, of those given from the strongest down, so that no group grows huge."""
    kept, largest = np.ones(len(first), bool), max(8, min(3 * owners**0.5, owners / 4))
    while True:
        group = connected(first[kept], second[kept], owners)
        chained = np.flatnonzero(kept & (np.bincount(group) > largest)[group[first]])
        if not len(chained):
            return kept
        kept[chained[2 * len(chained) // 3 :]] = False
