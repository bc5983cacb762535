"""The mean of several sites' figures, and the range in which a new site's may be expected."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtrc, expit, logit, ndtr, stdtrit

from hfsweep.analysis.intervals import Interval
from hfsweep.arrays import Floats
from hfsweep.proportions import Z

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
    values, variances = value[usable], errors[usable] ** 2

    def excess(between: float) -> float:
        return float(_fit(values, variances + between)[2] - (sites - 1))

    # Paule and Mandel's variance between the sites.
    between = brentq(excess, 0, 2 * values.var(ddof=1)) if excess(0) > 0 else 0.0
    mean, variance, _ = _fit(values, variances + between)
    reach = stdtrit(sites - 1, 0.975) * math.sqrt(variance)
    with np.errstate(over="ignore"):
        middle, *ends = map(
            float, scale.back([mean, mean - reach, mean + reach, *_new_site(values, variances)])
        )
    return Pooled((middle, ends[0], ends[1]), (middle, ends[2], ends[3]), sites)


def _fit(values: Floats, variances: Floats) -> tuple[Any, Any, Any]:
    """The weighted mean, its variance and Cochran's Q, for each row of `variances`."""
    weights = 1 / variances
    mean = (weights * values).sum(axis=-1) / weights.sum(axis=-1)
    return mean, 1 / weights.sum(axis=-1), (weights * (values - mean[..., None]) ** 2).sum(axis=-1)


def _new_site(values: Floats, variances: Floats) -> list[float]:
    """Averaged over every variance between sites that Q leaves possible.

    One estimate of it is often 0 where sites are small, and the range would then be too narrow.
    """
    between = np.append(0, (values.var() + variances.min()) * np.geomspace(1e-5, 1e5, 1_000))
    means, variance, q = _fit(values, variances + between[:, None])
    chances, spreads = np.diff(chdtrc(len(values) - 1, q), prepend=0), np.sqrt(variance + between)

    def beyond(end: float, share: float) -> float:
        return float(chances @ ndtr((end - means) / spreads) - share)

    widest = values.min() - 5 * spreads[-1], values.max() + 5 * spreads[-1]
    return [float(brentq(beyond, *widest, args=(share,))) for share in (0.025, 0.975)]
