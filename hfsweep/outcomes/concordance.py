"""Harrell's C: of two patients whose order of events is known, how often the first has the higher risk."""

import numpy as np

from hfsweep.arrays import Array, Floats, ratio
from hfsweep.outcomes.observed import COMPETING, EVENT


def pair_counts(time: Array, event: Array, score: Array) -> tuple[Floats, Floats]:
    """For each patient: the concordant pairs that they are part of, a tie being half, and all their pairs.

    After a competing event the event can never come, so such a patient outlasts everyone.
    """
    has_event, rank = event == EVENT, np.unique(score, return_inverse=True)[1]
    day = np.unique(np.where(event == COMPETING, np.inf, time), return_inverse=True)[1]
    place = 2 * day + ~has_event  # Someone censored on the day of an event outlasted it.
    order = np.argsort(place, kind="stable")
    events = order[has_event[order]]
    earlier = place[events].searchsorted(place)
    later = len(place) - place[order].searchsorted(place[events], "right")
    concordant, pairs = earlier - _count_below(rank[events], earlier, rank), earlier.astype(float)
    concordant[events] += _count_below(rank[order[::-1]], later, rank[events])
    pairs[events] += later
    return concordant, pairs


def c_index(concordant: Array, pairs: Array) -> Array:
    return ratio(concordant, pairs, np.nan)


def _count_below(values: Array, ends: Array, queries: Array) -> Floats:
    """How many of `values[:end]` are below each query, an equal one counting half, in n log n.

    The values are sorted by one bit at a time, and each query follows the range that agrees with it so far.
    """
    starts, below = np.zeros_like(ends), np.zeros(len(ends))
    for bit in reversed(range(int(max(values.max(initial=0), queries.max(initial=0))).bit_length())):
        is_set, wants_set = (values >> bit) % 2 == 1, (queries >> bit) % 2 == 1
        clear = np.append(0, np.cumsum(~is_set))
        below += wants_set * (clear[ends] - clear[starts])
        starts, ends = (np.where(wants_set, clear[-1] + at - clear[at], clear[at]) for at in (starts, ends))
        values = np.concatenate([values[~is_set], values[is_set]])
    return np.asarray(below + (ends - starts) / 2)
