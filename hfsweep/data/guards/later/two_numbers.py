"""Two columns whose equality, order or difference states the outcome."""

from collections.abc import Iterator
from math import log
from zlib import crc32

import numpy as np

from hfsweep.arrays import Codes, Floats
from hfsweep.data.guards.later.alone import GIVES_AWAY
from hfsweep.data.guards.later.evidence import STRONG, Evidence, beyond, is_pure, only_slips
from hfsweep.data.guards.later.one_outcome import SIZEABLE
from hfsweep.data.guards.later.sample import Examined, Sample
from hfsweep.data.guards.unusable import MANY_VALUES

TRIALS, FIRST_TRIALS = 256, 32  # a trial sets one event against one non-event
WIDE = 200  # with more columns, pairs are first screened on a few trials
BLOCK = 64


def two_numbers(sample: Sample) -> Iterator[Evidence]:
    columns, (others, events) = sample.columns, np.bincount(sample.y)
    numbers, trial = [_comparable(column) for column in columns], np.arange(TRIALS)
    rows = np.array([trial % others, others + (trial + trial // others) % events])
    trials = np.array([values[rows] for values in numbers])  # column, outcome, trial
    # A column that decides alone would do so beside any other, and coarse ones are often equal by chance.
    modest = np.array([not c.is_number or abs(c.auc - 0.5) < GIVES_AWAY - 0.5 for c in columns])
    fine = np.array(
        [len(c.distinct) > MANY_VALUES and 2 * c.counts[:-1].sum(1).max() < len(c.y) for c in columns]
    )
    pairs = _screen(trials) if len(columns) > WIDE else ((b, np.arange(b)) for b in range(len(columns)))
    for b, earlier in pairs:
        gaps = trials[earlier] - trials[b]
        filled = (~np.isnan(gaps)).sum(axis=2, keepdims=True)
        equality = abs(np.diff((gaps == 0).sum(axis=2) / filled[..., 0].clip(1))[:, 0])
        gaps.sort()  # blanks go last
        low, high = np.take_along_axis(gaps, (filled * [0.07, 0.93]).astype(int), axis=2).T
        apart = (high[0] < low[1]) | (high[1] < low[0])
        whole = modest[earlier] & modest[b] & (apart | (equality > 0.85))
        partly = fine[earlier] & fine[b] & (equality > 0.15)
        for a in earlier[whole | partly]:
            gap = (numbers[a] - numbers[b]).round(9)
            parts = [np.sort(part[~np.isnan(part)]) for part in np.split(gap, [others])]
            for strength, text in _rules(
                columns[a], columns[b], parts, modest[a] & modest[b], fine[a] & fine[b]
            ):
                yield from (Evidence(columns[one].name, strength, text, searched=2) for one in (a, b))


def _comparable(column: Examined) -> Floats:
    """Equal words get equal numbers in every column."""
    if column.is_number or len(column.distinct) <= 2:
        return column.values
    words = column.source.cat.categories[column.distinct.astype(int)]
    return np.array([*(crc32(str(word).encode()) % 2**24 for word in words), np.nan])[column.levels]


def _screen(trials: Floats) -> Iterator[tuple[int, Codes]]:
    """Each column, with the earlier ones that beat chance on the first trials."""
    others, events = trials[:, :, :FIRST_TRIALS].transpose(1, 2, 0).astype(np.float32, order="C")
    rises = events - others
    known = (~np.isnan(rises)).astype(np.float32)
    for start in range(0, len(trials), BLOCK):
        block, earlier = np.s_[start : start + BLOCK, None], np.s_[: start + BLOCK]
        usable = np.einsum("ta,tb->ab", known[:, block[0]], known[:, earlier])
        above, below, equal_others, equal_events = np.zeros((4, *usable.shape), np.int8)
        for other, event, rise in zip(others, events, rises, strict=True):
            above += (rise[block] > rise[earlier]).view(np.int8)
            below += (rise[block] < rise[earlier]).view(np.int8)
            equal_others += (other[block] == other[earlier]).view(np.int8)
            equal_events += (event[block] == event[earlier]).view(np.int8)
        lead = np.maximum(abs(above - below), abs(equal_others - equal_events))
        for b, passed in enumerate(lead > 3.8 * np.sqrt(usable), start):
            if passed[:b].any():
                yield b, np.flatnonzero(passed[:b])


def _rules(
    first: Examined, second: Examined, gaps: list[Floats], modest: bool, fine: bool
) -> Iterator[tuple[float, str]]:
    (others, events), a, b = map(len, gaps), repr(first.name), repr(second.name)
    equals, cuts = f"{a} equals {b}", np.concatenate(gaps)
    rules = {equals: ([np.count_nonzero(gap == 0) for gap in gaps], 0.0)}
    if first.is_number and second.is_number and modest:
        below = np.array([gap.searchsorted(cuts) for gap in gaps])
        best = abs(below[0] * events - below[1] * others).argmax()
        rules[f"{a} is below {b}"] = [np.count_nonzero(gap < 0) for gap in gaps], 0
        rules[f"{a} is above {b}"] = [np.count_nonzero(gap > 0) for gap in gaps], 0
        rules[f"{a} minus {b} is below a certain value"] = list(below[:, best]), log(len(cuts))
    for rule, ((in_others, in_events), tried) in rules.items():
        text = f"{rule} for {in_events:,} of {events:,} events, and for {in_others:,} of {others:,} others."
        table = (in_events, in_others, events - in_events, others - in_others)
        for turn in ((0, 1, 2, 3), (2, 3, 0, 1), (1, 0, 3, 2), (3, 2, 1, 0)):
            right, wrong, missed, clear = counts = [table[cell] for cell in turn]
            if fine and rule == equals and right >= SIZEABLE * (right + missed):
                if is_pure(right, wrong, right + missed, wrong + clear):
                    yield beyond(STRONG, *counts) - log(4), text
            elif modest and only_slips(missed, right + missed) and only_slips(wrong, wrong + clear):
                yield beyond(STRONG**2, *counts) - tried - log(4), text
