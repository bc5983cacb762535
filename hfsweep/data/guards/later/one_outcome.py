"""A sizeable level, range or blank pattern with one outcome only."""

from collections.abc import Iterator
from math import log

import numpy as np

from hfsweep.arrays import Codes
from hfsweep.data.guards.later.evidence import (
    FEWEST_SHOWN,
    STRONG,
    Evidence,
    beyond,
    events_among,
    is_pure,
    log_choices,
)
from hfsweep.data.guards.later.sample import Examined, Sample

SMALLEST, SIZEABLE, LARGE = 0.1, 0.2, 0.35  # shares of the patients who have the outcome
ABRUPT = 25  # the odds ratio between a pattern and the patients next to it
BEYOND_ANY_TAIL = 100  # about the odds ratio of a large tail of a normal predictor with an AUC of 0.94


def one_outcome(sample: Sample) -> Iterator[Evidence]:
    for column in sample.columns:
        if found := [pattern for outcome in (1, 0) for pattern in _patterns(column, outcome)]:
            strength, levels, outcome = max(found, key=lambda pattern: pattern[0])
            others, events = column.counts[levels].sum(axis=0)
            text = events_among(events, events + others, _who(column, levels))
            blank = len(column.starts)
            sign = blank not in levels and len(levels) < blank
            at_an_end = column.is_number and sign and (0 in levels or blank - 1 in levels)
            varies = np.count_nonzero(column.counts[:-1, 1 - outcome] >= FEWEST_SHOWN / 2) > 1
            yield Evidence(column.name, strength, text, like_a_sign=sign, measured=bool(at_an_end and varies))


def _patterns(column: Examined, outcome: int) -> Iterator[tuple[float, Codes, int]]:
    """The levels are put in some order, and a pattern is the first few."""
    right, wrong = column.counts[:, outcome], column.counts[:, 1 - outcome]
    size, used = column.sizes[outcome], np.flatnonzero(right + wrong)
    purest = used[np.argsort((wrong[used] + 0.01) / (right[used] + wrong[used]), kind="stable")]
    levels, filled = np.arange(len(right)), np.arange(len(right) - 1)
    # Each order comes with the ends that a pattern may have, and the log of the number of such patterns.
    orders: list[tuple[Codes, slice, float | None]] = [(purest, slice(-1), None)]
    if column.is_number and len(filled) > 2:
        orders += [(order, slice(-1), log(2 * len(filled))) for order in (filled, filled[::-1])]
    if column.counts[-1].any():
        orders += [(levels, slice(-2, -1), log(2)), (levels[::-1], slice(1), log(2))]
    for order, ends, tried in orders:
        rights, wrongs = right[order].cumsum(), wrong[order].cumsum()
        pure = is_pure(rights, wrongs, size, column.sizes[1 - outcome])
        pure &= rights >= max(FEWEST_SHOWN, SMALLEST * size)
        for last in levels[: len(order)][ends][pure[ends]][-3:]:
            a, b = rights[last], wrongs[last]
            strength = abruptness(rights, wrongs, last, STRONG if a >= SIZEABLE * size else 4 * STRONG)
            if a >= LARGE * size:
                strength = max(strength, beyond(BEYOND_ANY_TAIL, a, b, rights[-1] - a, wrongs[-1] - b))
            yield strength - (tried or log_choices(len(order), last + 1)) - log(2), order[: last + 1], outcome


def abruptness(rights: Codes, wrongs: Codes, last: int, granted: float) -> float:
    """The tail of any good predictor is pure, but it fades. So compare running counts with the next ones."""
    right, wrong, patients = rights[last], wrongs[last], rights + wrongs
    near, far = patients.searchsorted([1.25 * patients[last], 2 * patients[last]])
    end = min(max(near, wrongs.searchsorted(wrong + 30)), far, len(rights) - 1)
    next_right, next_wrong = rights[end] - right, wrongs[end] - wrong
    if right * next_wrong < ABRUPT * (wrong - 1) * next_right:
        return 0
    return beyond(granted, right, wrong, next_right, next_wrong)


def _who(column: Examined, levels: Codes) -> str:
    name, blank, starts = repr(column.name), len(column.starts), column.starts
    filled = np.sort(levels[levels != blank])
    if len(filled) in (0, blank):
        return f"whose {name} is {'filled in' if len(filled) else 'blank'}"
    first, last, sizes = filled[0], filled[-1], column.counts[filled].sum(axis=1)
    which = f"with certain values of {name}"
    if len(filled) <= 3 and sizes.min() >= FEWEST_SHOWN and blank == len(column.distinct):
        words = (
            f"{start:g}" if column.is_number else repr(str(column.source.cat.categories[int(start)]))
            for start in starts[filled]
        )
        which = f"with {name} = {' or '.join(words)}"
    elif column.is_number and last - first < len(filled) and sizes.sum() >= FEWEST_SHOWN:
        low = [f"at least {_rounded(starts[first])}"] if first else []
        high = [f"below {_rounded(starts[last + 1])}"] if last + 1 < blank else []
        which = f"whose {name} is {' and '.join(low + high)}"
    return which + (" (or blank)" if blank in levels else "")


def _rounded(cut: float) -> str:
    """With all its digits, a cut-off would be one patient's value."""
    rounded = float(f"{cut:.3g}")
    return f"{'' if rounded == cut else 'about '}{rounded:,.12g}"
