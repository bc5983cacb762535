"""Copies of a record, exact or near, which must stay on one side of a split. The label links nothing."""

from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Mask
from hfsweep.data.copies import connected, patterns
from hfsweep.data.guards.near_copies import TWIN_ROWS, TWIN_SHARE, near_copies, pairs_across
from hfsweep.data.guards.patients import mixes_sexes
from hfsweep.data.guards.ranks import ROWS_FOR_VARIETY, Ranks, most_varied, some_rows
from hfsweep.data.guards.steady import steady_links

FEW_PATTERNS, FEWEST_AREAS, SEVERAL = 100, 8, 5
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
        ranks = _compared(features.iloc[firsts])
        links = np.array(near_copies(ranks, owner[firsts], patients is not None)[:2])
        if patients is None:
            links = np.hstack([steady_links(ranks), links])
        first, second = firsts[links]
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
    ranks = _compared(both.iloc[firsts])
    pairs = near_copies(ranks, side[firsts], strict=True)
    # Once some overlap is evident, a missed patient costs more than one left out in vain.
    if len(pairs.first) >= SEVERAL:
        pairs = max(pairs, near_copies(ranks, side[firsts], strict=False), key=lambda each: len(each.first))
    once = np.unique(codes[firsts], return_index=True)[1]
    more = pairs_across(ranks.take(once), side[firsts[once]], bar=3 if len(pairs.first) else 9)
    shared = codes[firsts[np.hstack([pairs[:2], once[np.array(more[:2])]])].max(axis=0)]
    found, by_chance, _ = _repeats(both, side)
    if found > 3 * (by_chance + 1):
        shared = np.append(shared, codes[: len(known)])
    return np.isin(codes[len(known) :], shared)


def _compared(features: pd.DataFrame) -> Ranks:
    """An area's figures all agree at once, which is no more evidence than that one of them does."""
    sample = most_varied(features).iloc[some_rows(len(features), ROWS_FOR_VARIETY)]
    levels = np.array([pd.factorize(values, use_na_sentinel=False)[0] for _, values in sample.items()])
    varied, kept = levels.max(axis=1) >= FEWEST_AREAS, np.ones(len(levels), bool)
    for column, area in enumerate(levels):
        if kept[column] and varied[column] and 3 * area.max() < len(area) and mixes_sexes(sample, area):
            kept &= ~varied | (levels != levels[:, np.unique(area, return_index=True)[1][area]]).any(axis=1)
            kept[column] = True
    return Ranks.of(features[sample.columns[kept]])


def _agree_by_chance(features: pd.DataFrame, codes: Codes, patients: Codes | None) -> bool:
    found, by_chance, rows = _repeats(features, np.arange(len(codes)) if patients is None else patients)
    if patients is not None:
        # Here even a few chance links would chain the patients together.
        first = np.unique(codes, return_index=True)[1][codes]
        chains = not _without_chains(patients[first], patients, patients.max() + 1).all()
        return chains or 0 < found <= 3 * by_chance
    sizes = np.bincount(codes)
    if len(sizes) >= 30 and np.ptp(sizes) and any(np.mean(sizes % times == 0) >= 0.9 for times in (2, 3, 5)):
        return False  # chance makes odd counts as readily as even ones
    if by_chance >= max(0.75 * found, COARSE * rows):
        return True
    return _lie_densely(features, codes) or (found >= COARSE * rows and _lie_at_floor(features, codes))


def _lie_at_floor(features: pd.DataFrame, codes: Codes) -> bool:
    """Many patients answer no to nearly everything. Copies are as unusual as any other row."""
    distinct = features.iloc[np.unique(codes, return_index=True)[1]]
    levels = (pd.factorize(values, use_na_sentinel=False)[0] for _, values in distinct.items())
    unusual = np.sum([level != np.bincount(level).argmax() for level in levels], axis=0)
    return bool(np.average(unusual, weights=np.bincount(codes) - 1) < unusual.mean() / 5)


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
