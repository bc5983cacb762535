"""Harrell's C: of two patients whose order of events is known, how often the first has the higher risk."""

from collections.abc import Iterable

import numpy as np

from hfsweep.arrays import Array, Floats, Mask, ratio


def pair_counts(time: Array, has_event: Mask, score: Array) -> Floats:
    """For each patient: the concordant pairs that they are part of, a tie being half, and all their pairs."""
    day, rank = (np.unique(values, return_inverse=True)[1] for values in (time, score))
    place = 2 * day + ~has_event  # Someone censored on the day of an event outlasted it.
    order = np.argsort(place, kind="stable")
    events = order[has_event[order]]
    earlier = place[events].searchsorted(place)
    later = len(place) - place[order].searchsorted(place[events], "right")
    concordant, pairs = earlier - _count_below(rank[events], earlier, rank), earlier.astype(float)
    concordant[events] += _count_below(rank[order[::-1]], later, rank[events])
    pairs[events] += later
    return np.array([concordant, pairs])


def paired_figure(folds: Iterable[tuple[Floats, Floats]], resamples: int) -> Floats:
    """From each fold's pair counts and its patients' weights, which have a column for each resample.

    A pair's weight is the product of its patients'. Taken to first order about their mean, that needs no
    further count of pairs, and it is exact where the fold's weights are alike.
    """
    total = np.zeros((2, resamples))
    for counts, weights in folds:
        total += (counts @ weights - counts.sum(axis=1, keepdims=True) * weights.mean(axis=0) / 2) / len(
            weights
        )
    return ratio(total[0], total[1].clip(0), np.nan).clip(0, 1)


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
