"""Pairs of rows that are more alike than two patients would be. The label plays no part.

A pair's likeness is its surprise: for each column, minus the log of the share of the values that lie between
the two. A changed or blank cell so costs only that column's evidence. A twin of the table shows how alike
unrelated rows get.
"""

from typing import NamedTuple

import numpy as np

from hfsweep.arrays import Codes, Floats
from hfsweep.data.guards.later.evidence import beyond
from hfsweep.data.guards.ranks import Ranks, some_rows

FEWEST_ROWS = 20
NEARNESS = 3
"""Rewards being fairly near in every column, as visits are, over agreeing by luck in a few."""
SORTINGS, CUTS = 10, 40
COMPARED_CELLS = 600_000
"""In each sorting, unless that leaves a row fewer neighbours than the next figure."""
FEWEST_NEIGHBOURS = 3
PANEL = 24, 400
"""The fewest and the most rows from which each row's usual likeness is taken."""
TWIN_ROWS, TWIN_SHARE = 5_000, 0.2
TAIL = 30
"""Chance beyond this many of the twin's most alike pairs is extrapolated from them."""
EVIDENT, LIKELY = 200, 3
"""Times as many pairs as chance gives. A few pairs must be evident; many need only be likely."""
WIDESPREAD = 0.12
"""Pairs for each row. Clinical tables without copies were seen to reach half of this."""
SHARED_SURPRISE, CONTRADICTION = 0.75, 4
GAP_CLASSES, REWEIGHINGS = 12, 2


class Pairs(NamedTuple):
    first: Codes
    second: Codes
    likeness: Floats

    def take(self, which: slice | Codes) -> "Pairs":
        return Pairs(self.first[which], self.second[which], self.likeness[which])

    def ranked(self) -> "Pairs":
        """The most alike first."""
        return self.take(np.argsort(-self.likeness, kind="stable"))


NO_PAIRS = Pairs(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def near_copies(ranks: Ranks, owner: Codes, strict: bool) -> Pairs:
    """Ranked pairs of rows with different owners. Pass equal rows once, or they crowd out the others.

    `strict` is for owners that are said to be different patients: it takes evident pairs to doubt that.
    """
    rows = len(ranks)
    if rows < FEWEST_ROWS:
        return NO_PAIRS
    sample = some_rows(rows, max(TWIN_ROWS, TWIN_SHARE * rows))
    twin, scale = ranks.take(sample).twin(), (rows / len(sample)) ** 2
    panel = _panel(ranks)
    by_chance = _candidates(twin, owner[sample], panel, -np.inf).take(slice(round(8 * rows / scale)))
    if len(by_chance.first) <= TAIL:
        return NO_PAIRS
    found = _candidates(ranks, owner, panel, by_chance.likeness[-1])
    evident, likely = (_excess(found, by_chance, scale, times) for times in (EVIDENT, LIKELY))
    if not strict and (ranks.up_to - ranks.below == 1).any():
        # Copies with many blanks share little, but they contradict each other nowhere.
        agreeing = _agreement(ranks, found, -np.inf)
        excess = _excess(agreeing, _agreement(twin, by_chance, -CONTRADICTION), scale, LIKELY)
        if excess.max() >= max(TAIL, WIDESPREAD * rows) > likely.max() and evident.max() < TAIL:
            return agreeing.take(slice(excess.argmax()))
    if evident.max() < TAIL and (strict or likely.max() < max(TAIL, WIDESPREAD * rows)):
        # Two patients who are extreme in many related columns are surprising too, but no copies.
        looser = evident.max() and not strict
        few = found.take(slice((_excess(found, by_chance, scale, 10) if looser else evident).argmax()))
        one, other = (_spans(ranks.take(side)) for side in few[:2])
        own = np.minimum(_likeness(one, one), _likeness(other, other))
        return few.take(np.flatnonzero(_likeness(one, other) >= SHARED_SURPRISE * own))
    linked = found.take(slice(max(evident.argmax(), likely.argmax())))
    for _ in range(REWEIGHINGS):
        # The pairs so far show how this file's copies differ: visits keep the sex and change the pulse.
        weights = _weights(ranks, linked)
        found, by_chance = _weighed(ranks, found, weights), _weighed(twin, by_chance, weights)
        excess = _excess(found, by_chance, scale, 20 if strict else 2)
        linked = found.take(slice(max(evident.argmax(), excess.argmax())))
    return linked


def pairs_across(ranks: Ranks, side: Codes, bar: float) -> Pairs:
    """The alike pairs between two files, if they are far commoner than those within one.

    That needs no twin: with different patients, a row's like is as often in its own file as in the other.
    """
    rows, across = len(side), int(side.sum()) * int((1 - side).sum())
    if rows < FEWEST_ROWS or not across:
        return NO_PAIRS
    odds = across / (rows * (rows - 1) / 2 - across)
    found = _candidates(ranks, np.arange(rows), _panel(ranks), -np.inf).take(slice(8 * rows))

    def leading(pairs: Pairs, times: float) -> tuple[float, Pairs]:
        crosses = side[pairs.first] != side[pairs.second]
        crosses = crosses[: np.cumsum(np.where(crosses, 1, -times * odds)).argmax() + 1]
        strength = beyond(2, crosses.sum(), (~crosses).sum(), across, across / odds)
        return strength, pairs.take(np.flatnonzero(crosses))

    # Among few columns, only the cells that are exactly equal tell a copy from a neighbour.
    found = max(found, _agreement(ranks, found, 0), key=lambda pairs: leading(pairs, 4)[0])
    strength, linked = leading(found, 4)
    for _ in range(REWEIGHINGS):
        linked = leading(_weighed(ranks, found, _weights(ranks, linked)), 2)[1]
    return linked if strength >= bar else NO_PAIRS


def _panel(ranks: Ranks) -> int:
    return int(np.clip(SORTINGS * COMPARED_CELLS / ranks.below.size, *PANEL))


def _agreement(ranks: Ranks, pairs: Pairs, unequal: float) -> Pairs:
    """Ranked by the surprise of their equal cells alone."""
    total = np.zeros(len(pairs.first))
    for below, width in zip(ranks.below, ranks.up_to - ranks.below, strict=True):
        share = np.maximum(width[pairs.first], width[pairs.second])
        total += np.where((below[pairs.first] == below[pairs.second]) | (share == 1), -np.log(share), unequal)
    return pairs._replace(likeness=total).take(np.flatnonzero(total > -np.inf)).ranked()


def _spans(ranks: Ranks) -> Floats:
    return np.ascontiguousarray(np.stack([ranks.up_to.T, -ranks.below.T], axis=1))


def _likeness(one: Floats, other: Floats) -> Floats:
    joint = np.maximum(one, other)
    between = joint[:, 0] + joint[:, 1]
    return np.asarray((NEARNESS * (1 - between) - np.log(between)) @ np.ones(one.shape[-1], "f4"))


def _candidates(ranks: Ranks, owner: Codes, panel: int, floor: float) -> Pairs:
    """Sorts the rows in several ways that keep alike rows close, and compares each with the next few.

    Likeness counts from what is usual for the two rows, since a clinic's rows form clusters.
    """
    random, middle, spans = np.random.default_rng(0), ranks.middle, _spans(ranks)
    columns, rows = middle.shape
    members = some_rows(rows, panel)
    to_panel = np.array([_likeness(spans, spans[row]) for row in members])
    to_panel[np.arange(len(members)), members] = 0
    allowance = np.sort(to_panel, axis=0)[-len(members) // 8 :].mean(axis=0) / 2
    reach = min(rows - 1, max(FEWEST_NEIGHBOURS, COMPARED_CELLS // middle.size))
    keys, likenesses = [], []
    for _ in range(SORTINGS if reach < rows - 1 else 1):
        # Each sorting leaves some columns out, for the copies that differ in those.
        used = random.permutation(columns)[: columns - columns // 3]
        place = np.zeros(rows, np.int64)
        for column, cut in zip(np.resize(used, CUTS), random.uniform(0.1, 0.9, CUTS), strict=True):
            place += place + (middle[column] > np.float32(cut))
        within = (middle[used].mean(axis=0) * 2**20).astype(np.int64)
        order = np.argsort((place << 20) + within, kind="stable")
        in_order, allowed = spans[order], allowance[order]
        for step in range(1, reach + 1):
            likeness = _likeness(in_order[step:], in_order[:-step]) - allowed[step:] - allowed[:-step]
            kept = np.flatnonzero(likeness > floor)
            one, other = order[kept], order[kept + step]
            keys.append(np.minimum(one, other) * rows + np.maximum(one, other))
            likenesses.append(likeness[kept])
    unique, where = np.unique(np.concatenate(keys), return_index=True)
    pairs = Pairs(unique // rows, unique % rows, np.concatenate(likenesses)[where])
    return pairs.take(np.flatnonzero(owner[pairs.first] != owner[pairs.second])).ranked()


def _excess(found: Pairs, by_chance: Pairs, scale: float, times: float) -> Floats:
    """By how many the first 0, 1, 2... pairs exceed `times` the number that chance makes as alike."""
    edge = by_chance.likeness[TAIL]
    decay = max(float(by_chance.likeness[:TAIL].mean() - edge), 0.5)
    counted = np.searchsorted(-by_chance.likeness, -found.likeness, "right")
    extrapolated = TAIL * np.exp((edge - np.maximum(found.likeness, edge)) / decay)
    expected = scale * np.where(found.likeness > edge, extrapolated, counted)
    excess = np.arange(1, len(expected) + 1) - times * expected
    return np.append(0, np.where(counted < len(by_chance.likeness), excess, 0))


def _gap_classes(ranks: Ranks, column: int, first: Codes, second: Codes) -> Codes:
    """0 if a cell is blank, 1 if the two are equal, and from 2 up as the share between them halves."""
    low, other_low, high, other_high = (
        ends[column][rows] for ends in (ranks.below, ranks.up_to) for rows in (first, second)
    )
    between = np.maximum(high, other_high) - np.minimum(low, other_low)
    classes = np.where(low == other_low, 1, np.minimum(2 - np.log2(between), GAP_CLASSES - 1).astype("i1"))
    return np.asarray(classes * (np.maximum(high - low, other_high - other_low) < 1))


def _weights(ranks: Ranks, copies: Pairs) -> Floats:
    """For each column and gap, the log of how much commoner it is between copies than between any rows."""
    copies = copies.take(some_rows(len(copies.first), TWIN_ROWS))
    anyone = np.random.default_rng(0).integers(len(ranks), size=(2, 4 * TWIN_ROWS))
    weights = []
    for column in range(len(ranks.below)):
        seen, usual = (
            np.bincount(_gap_classes(ranks, column, first, second), minlength=GAP_CLASSES)
            for first, second in (copies[:2], anyone)
        )
        expected = (usual + 1) / usual.sum()
        weights.append(np.log((seen + 2 * expected) / (seen.sum() + 2) / expected))
    return np.array(weights)


def _weighed(ranks: Ranks, pairs: Pairs, weights: Floats) -> Pairs:
    each = (weight[_gap_classes(ranks, column, *pairs[:2])] for column, weight in enumerate(weights))
    return pairs._replace(likeness=(pairs.likeness + sum(each)) / 2).ranked()
