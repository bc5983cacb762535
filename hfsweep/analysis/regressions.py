"""The small regressions of outcomes on predicted risks, with each row's influence on the result."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hfsweep.analysis.predictions import HeldOut
from hfsweep.arrays import Array, ratio
from hfsweep.outcomes.observed import CENSORED, FollowUp

MOST_STEPS = 100


class Fit(NamedTuple):
    coefficients: Array
    covariance: Array
    """The textbook's, for independent rows and a true model."""
    influence: Array
    """How much each row moves each coefficient."""


def logistic(X: Array, cell: HeldOut, offset: Array | float = 0.0, ridge: float = 1e-9) -> Fit:
    """Of the outcome at the horizon, by Newton's method."""
    y, weights, coefficients = cell.y, cell.weights, np.zeros(X.shape[1])

    def loss(at: Array) -> float:
        return float(weights @ np.logaddexp(0, (1 - 2 * y) * (offset + X @ at)) + ridge * at @ at / 2)

    for _ in range(MOST_STEPS):
        risk = expit(offset + X @ coefficients)
        covariance = np.linalg.inv((X.T * weights * risk * (1 - risk)) @ X + ridge * np.eye(X.shape[1]))
        step, now = covariance @ (X.T @ (weights * (y - risk)) - ridge * coefficients), loss(coefficients)
        while abs(step).max() > 1e-7 and loss(coefficients + step) > now:
            step /= 2
        if abs(step).max() <= 1e-7:
            break
        coefficients += step
    scores = np.column_stack([with_censoring(cell, column * (y - risk)) for column in X.T])
    return Fit(coefficients, covariance, scores @ covariance)


def with_censoring(cell: HeldOut, values: Array) -> Array:
    """Each row's part in the weighted sum of `values`, given that the weights were estimated as well.

    Whoever is lost is credited with the mean of those who stayed. A risk so gets Greenwood's variance.
    """
    weighted: Array = cell.weights * values
    if not (follow_up := cell.follow_up):
        return weighted
    is_lost = ~follow_up.is_known
    place = 2 * np.unique(follow_up.time, return_inverse=True)[1] + is_lost  # On a shared day, events first.
    exposed, later = (_from_each_on(np.bincount(place, each)) for each in (None, weighted))
    lost = np.bincount(place, is_lost)
    mean = ratio(later, exposed - lost)
    return np.asarray(weighted + is_lost * mean[place] - np.cumsum(mean * lost / exposed)[place])


def cox_slope(predictor: Array, follow_up: FollowUp) -> Fit:
    """With follow-up cut at the horizon. With competing events, this is Fine and Gray's model."""
    from hfsweep.learners.cox import Cox
    from hfsweep.learners.hazards import RiskSets

    event = np.where(follow_up.time > follow_up.horizon, CENSORED, follow_up.event)
    cut = FollowUp(np.minimum(follow_up.time, follow_up.horizon), event, follow_up.horizon)
    X = (predictor - predictor.mean())[:, None]
    model = Cox().fit(X, cut)
    return Fit(
        model.coef_, model.covariance_, RiskSets(cut).score_residuals(X, model.coef_) @ model.covariance_
    )


def _from_each_on(values: Array) -> Array:
    return np.asarray(values[::-1].cumsum()[::-1])
