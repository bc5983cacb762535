"""The mean of several sites' figures, and the range in which a new site's may be expected."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, stdtrit

from hfsweep.analysis.intervals import Interval, Z
from hfsweep.arrays import Floats

FEWEST_SITES = 3
HALF_A_PATIENT = math.sqrt(2)  # the standard error of the log of a count of one half


class Scale(NamedTuple):
    """On which the sites' true figures are taken to be normal."""

    to: Callable[[Any], Any]
    back: Callable[[Any], Any]


LOG_ODDS, LOG = Scale(logit, expit), Scale(np.log, np.exp)


class Pooled(NamedTuple):
    mean: Interval
    new_site: Interval
    sites: int


def pool(figures: Sequence[Interval], scale: Scale) -> Pooled | None:
    """Of the figures that are defined; None if they are too few. Their intervals say how sure they are."""
    with np.errstate(divide="ignore", invalid="ignore"):
        value, low, high = scale.to(np.array(figures, float).reshape(-1, 3)).T
        # An AUC of 1, or a site without events, has no place on the scale but by its other bound.
        reach = Z * HALF_A_PATIENT
        inside = np.isfinite(low + high)
        errors = np.where(inside, (high - low) / 2 / Z, HALF_A_PATIENT)
        value = np.where(inside, value, np.where(np.isfinite(low), low + reach, high - reach))
    usable = np.isfinite(value) & (errors > 0)
    if (sites := int(usable.sum())) < FEWEST_SITES:
        return None
    mean, variance, between = random_effects(value[usable], errors[usable] ** 2)

    def around(freedom: int, variance: float) -> Interval:
        reach = stdtrit(freedom, 0.975) * math.sqrt(variance)
        with np.errstate(over="ignore"):
            middle, low, high = map(float, scale.back(mean + np.array([0, -reach, reach])))
        return middle, low, high

    return Pooled(around(sites - 1, variance), around(sites - 2, variance + between), sites)


def random_effects(values: Floats, variances: Floats) -> tuple[float, float, float]:
    """The mean, its variance, and Paule and Mandel's variance between the true values."""

    def excess(between: float) -> float:
        weights = 1 / (variances + between)
        return float(weights @ (values - np.average(values, weights=weights)) ** 2 - (len(values) - 1))

    between = float(brentq(excess, 0, 2 * values.var(ddof=1))) if excess(0) > 0 else 0.0
    weights = 1 / (variances + between)
    return float(np.average(values, weights=weights)), float(1 / weights.sum()), between
