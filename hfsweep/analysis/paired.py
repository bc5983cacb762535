"""Differences between candidates that were tested on the same patients, and the optimism of the best."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from hfsweep.analysis.bootstrap import Draws, weighted_sum
from hfsweep.analysis.intervals import Interval, variance

ERROR_RATE = 0.05


def mean_difference(pairs: Sequence[tuple[Draws, Draws]], comparisons: int) -> Interval:
    """First minus second, averaged over the pairs. The intervals of all `comparisons` hold together."""
    share = 1 / len(pairs)
    difference = weighted_sum([term for one, other in pairs for term in ((share, one), (-share, other))])
    reach = NormalDist().inv_cdf(1 - ERROR_RATE / 2 / comparisons) * math.sqrt(variance(difference))
    return difference.mean, difference.mean - reach, difference.mean + reach


def excludes_zero(difference: Interval) -> bool:
    return difference[1] > 1e-12 or difference[2] < -1e-12


def corrected_best(contenders: Sequence[Draws], direction: int) -> float:
    """What picking the best of these is worth on patients who had no say in the pick.

    Each resample picks a winner, who is scored with the resample's error reversed. To first order that is its
    score on the patients left out of the resample, and it needs no second bootstrap.
    """
    means = np.array([[draws.mean] for draws in contenders])
    errors = np.array([draws.errors.mean(axis=0) for draws in contenders])
    errors -= errors.mean(axis=1, keepdims=True)
    picks = np.argmax(direction * (means + errors), axis=0)
    return float(np.take_along_axis(means - errors, picks[None], axis=0).mean())
