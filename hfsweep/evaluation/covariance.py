"""The covariance of a logistic or Cox equation's estimates, where the usual theory holds."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from hfsweep.arrays import Array, Codes
from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.equation import Equation
from hfsweep.learners import search_space
from hfsweep.learners.hazards import RiskSets
from hfsweep.outcomes.observed import COMPETING, FollowUp
from hfsweep.spec.protocol import Recipe

NO_PENALTY = 1e6
"""A `C` from here on is meant as none."""
FEWEST_CLUSTERS = 30
NEWTON_STEPS = 25
NEAR_ENOUGH = 0.25
"""How many standard errors a solver may have stopped short."""
WILDEST = 1e3
"""Where a Cox likelihood has no maximum, the variance of a standardised coefficient is far above this."""


class NoInterval(Exception):
    """Its text is one word for the reason, which the report spells out."""


def covariance_of(
    equation: Equation, design: Array, learner: Any, recipe: Recipe, dataset: Dataset
) -> tuple[Array, bool]:
    """Of the intercept and the terms, whose values `design` has, and whether it is the robust kind."""
    _check_recipe(recipe, equation.kind)
    groups, follow_up = dataset.groups(), dataset.follow_up
    patients = np.arange(len(design)) if groups is None else groups
    estimates = np.array([equation.intercept, *(term.estimate for term in equation.terms)])
    if equation.kind == "logistic":
        weights = np.ones(len(design)) if follow_up is None else follow_up.weights
        known, is_weighted = weights > 0, follow_up is not None
        plain, influence = _logistic(design[known], estimates, dataset.y[known], weights[known])
        patients = patients[known]
    else:
        assert follow_up is not None
        to_terms, is_weighted = equation.from_fitted[1:, 1:], bool((follow_up.event == COMPETING).any())
        plain, influence = _cox(design, estimates, to_terms @ learner.covariance_ @ to_terms.T, follow_up)
    is_robust = is_weighted or groups is not None
    covariance = _sandwich(influence, patients) if is_robust else plain
    # A Cox model's baseline gets none.
    return np.pad(covariance, (len(estimates) - len(covariance), 0), constant_values=np.nan), is_robust


def _check_recipe(recipe: Recipe, kind: str) -> None:
    step = recipe.learner
    tuned = search_space(step) if recipe.protocol.tuning else {}
    given = {**step.fixed, **tuned}
    if kind == "logistic":
        strength = given.get("C")
        is_free = given.get("penalty", "") is None or (
            isinstance(strength, int | float) and strength >= NO_PENALTY
        )
    else:
        is_free = given.get("alpha", 0) == 0
    if not is_free:
        raise NoInterval("penalty")
    if any(selector.name != "columns" for selector in recipe.selectors):
        raise NoInterval("selector")
    if kind == "logistic" and (recipe.protocol.resample != "none" or given.get("class_weight")):
        raise NoInterval("resampled")
    if not given.get("fit_intercept", True):
        raise NoInterval("no_intercept")


def _standardising(design: Array) -> Array:
    """The matrix that gives the design's terms a mean of 0 and a deviation of 1."""
    mean, spread = design[:, 1:].mean(axis=0), design[:, 1:].std(axis=0)
    if not np.ptp(design[:, 1:], axis=0).all():
        raise NoInterval("collinear")
    change = np.diag(np.append(1, 1 / spread))
    change[0, 1:] = -mean / spread
    if np.linalg.matrix_rank(design @ change, tol=1e-7 * np.sqrt(len(design))) < design.shape[1]:
        raise NoInterval("collinear")
    return change


def _logistic(design: Array, estimates: Array, y: Codes, weights: Array) -> tuple[Array, Array]:
    """The inverse of the information, and each row's pull on the estimates."""
    change = _standardising(design)
    X, fitted = design @ change, np.linalg.solve(change, estimates)
    # The solver stops anywhere once the likelihood is flat. Newton's steps end only if it has a maximum.
    best = fitted
    for _ in range(NEWTON_STEPS):
        risk = expit(X @ best)
        information = X.T @ (X * (weights * risk * (1 - risk))[:, None])
        if not np.linalg.cond(information) < 1e15:
            break
        inverse, scores = np.linalg.inv(information), X * (weights * (y - risk))[:, None]
        best = best + (step := inverse @ scores.sum(axis=0))
        if np.abs(X @ step).max() < 1e-6:
            if (best - fitted) @ information @ (best - fitted) > NEAR_ENOUGH**2:
                raise NoInterval("unconverged")
            return change @ inverse @ change.T, scores @ inverse @ change.T
    raise NoInterval("separation")


def _cox(design: Array, estimates: Array, inverse: Array, follow_up: FollowUp) -> tuple[Array, Array]:
    """The same without the intercept, from Lin and Wei's score residuals."""
    _standardising(design)
    X = design[:, 1:] - design[:, 1:].mean(axis=0)
    variances = np.diag(inverse) * X.var(axis=0)
    if not ((variances > 0) & (variances < WILDEST)).all():
        raise NoInterval("separation")
    return inverse, RiskSets(follow_up).score_residuals(X, estimates[1:]) @ inverse


def _sandwich(influence: Array, patients: Codes) -> Array:
    sums = pd.DataFrame(influence).groupby(patients).sum().to_numpy()
    if len(sums) < max(FEWEST_CLUSTERS, 2 * sums.shape[1]):
        raise NoInterval("few_patients")
    return np.asarray(sums.T @ sums * len(sums) / (len(sums) - 1))
