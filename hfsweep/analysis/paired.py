"""Differences between candidates that were tested on the same patients, and the optimism of the best."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from hfsweep.analysis.bootstrap import Draws, weighted_sum
from hfsweep.analysis.intervals import Interval, variance
from hfsweep.arrays import Array
from hfsweep.proportions import Z

ERROR_RATE = 0.05


def mean_difference(pairs: Sequence[tuple[Draws, Draws]]) -> Draws:
    """First minus second, averaged over the pairs."""
    share = 1 / len(pairs)
    return weighted_sum([term for one, other in pairs for term in ((share, one), (-share, other))])


def around(difference: Draws, standard_errors: float) -> Interval:
    reach = standard_errors * math.sqrt(variance(difference))
    return difference.mean, difference.mean - reach, difference.mean + reach


def mean_errors(figures: Sequence[Draws]) -> Array:
    """How far each resample (across) moves each figure's mean over seeds (down)."""
    errors = np.array([draws.errors.mean(axis=0) for draws in figures])
    return np.asarray(errors - errors.mean(axis=1, keepdims=True))


def joint_reach(errors: Array) -> float:
    """How many standard errors make the intervals of all these figures hold together (max-t).

    Figures that move together in the resamples count as fewer comparisons.
    """
    spread = np.sqrt(np.einsum("ij,ij->i", errors, errors) / errors.shape[1])
    moving = spread > 1e-12
    largest = (np.abs(errors) / np.where(moving, spread, np.inf)[:, None]).max(axis=0)
    # The quantile of a few resamples is rough, but the true one lies between one test's and Bonferroni's.
    bonferroni = NormalDist().inv_cdf(1 - ERROR_RATE / 2 / max(1, int(moving.sum())))
    return float(np.clip(np.quantile(largest, 1 - ERROR_RATE), Z, bonferroni))


def behind_leader(rivals: Sequence[Draws], leader: Draws) -> list[Interval]:
    """Each rival minus the leader, who is one of them. All have the same seeds.

    The data chose the leader, so a rival's interval is one of those that hold together for its differences
    from all others (multiple comparisons with the best).
    """
    errors = mean_errors(rivals)
    return [
        around(mean_difference([(rival, leader)]), joint_reach(errors - own))
        for rival, own in zip(rivals, errors, strict=True)
    ]


def excludes_zero(difference: Interval) -> bool:
    return difference[1] > 1e-12 or difference[2] < -1e-12


def corrected_best(contenders: Sequence[Draws], direction: int) -> float:
    """What picking the best of these is worth on patients who had no say in the pick.

    Each resample picks a winner, who is scored with the resample's error reversed. To first order that is its
    score on the patients left out of the resample, and it needs no second bootstrap.
    """
    means = np.array([[draws.mean] for draws in contenders])
    errors = mean_errors(contenders)
    picks = np.argmax(direction * (means + errors), axis=0)
    return float(np.take_along_axis(means - errors, picks[None], axis=0).mean())
