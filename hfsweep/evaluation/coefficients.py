"""The equation of a logistic or Cox candidate on all rows, with intervals where the usual theory holds."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from hfsweep.arrays import Array, Codes
from hfsweep.data.card import SMALLEST_COUNT
from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.contrasts import Z
from hfsweep.evaluation.equation import Category, Equation, NoEquation, equation_of
from hfsweep.evaluation.fitting import fit_all_rows
from hfsweep.evaluation.units import FoldResult, Work, answer
from hfsweep.learners import search_space
from hfsweep.outcomes.observed import COMPETING
from hfsweep.spec.protocol import Recipe

NO_PENALTY = 1e6
"""A `C` from here on is meant as none."""
FEWEST_CLUSTERS = 30
NEWTON_STEPS = 25
WILDEST = 1e3
"""Where a Cox likelihood has no maximum, the variance of a standardised coefficient is far above this."""
SUM_TOLERANCE = 1e-4
"""The printed equation gives every row's log odds or log hazard to within this."""


class NoInterval(Exception):
    """Its text is a key of the report's reasons."""


def coefficients(dataset: Dataset, work: Work) -> FoldResult:
    pipeline = fit_all_rows(dataset, work.recipe, work.seed)
    model, features, groups = pipeline[-1], dataset.features(work.recipe.leaks), dataset.groups()
    settings = model.learner.get_params()
    found: dict[str, Any] = {"params": {name: settings[name] for name in _set_by_us(work.recipe, settings)}}
    try:
        equation = equation_of(pipeline, dataset.columns)
    except NoEquation as reason:
        return answer(found | {"no_equation": str(reason)}, model.score_kind)
    design = np.column_stack([np.ones(len(features)), equation.design(features)])
    estimates = np.array([equation.intercept, *(term.estimate for term in equation.terms)])
    try:
        _check_recipe(work.recipe, equation.kind)
        if equation.kind == "logistic":
            covariance = _logistic_covariance(design, estimates, dataset)
        else:
            covariance = _cox_covariance(design, equation, model.learner_, dataset)
        reach = Z * np.sqrt(np.diag(covariance))
        found["robust"] = equation.kind == "logistic" and not (groups is None and dataset.follow_up is None)
    except NoInterval as reason:
        reach, found["no_interval"] = np.full(len(estimates), np.nan), str(reason)
    bounds = [
        {"estimate": value, "low": value - far, "high": value + far}
        for value, far in zip(estimates, reach, strict=True)
    ]
    patients = np.arange(len(features)) if groups is None else groups
    found |= {"kind": equation.kind, "calibration": equation.calibration, "intercept": equation.intercept}
    found |= {
        "coefficients": _rows(equation, bounds),
        "predictors": [_described(each, features[each.name], patients) for each in equation.predictors],
        "digits": _digits(design, estimates),
    }
    return answer(found, model.score_kind)


def _set_by_us(recipe: Recipe, settings: dict[str, Any]) -> list[str]:
    tuned = search_space(recipe.learner) if recipe.protocol.tuning else {}
    return [name for name in (*recipe.learner.fixed, *tuned) if name in settings]


def _rows(equation: Equation, bounds: list[dict[str, float]]) -> list[dict[str, Any]]:
    if equation.kind == "logistic":
        rows: list[dict[str, Any]] = [{"term": "intercept", **bounds[0]}]
    else:
        rows = [{"term": "baseline_risk", "estimate": equation.baseline_risk}]
    for term, own in zip(equation.terms, bounds[1:], strict=True):
        column = term.predictor
        if isinstance(column, Category) and rows[-1].get("feature") != column.name:
            name, level = f"{column.name}={column.reference}", column.reference
            rows.append({"term": name, "feature": column.name, "level": level, "estimate": 0.0})
        rows.append({"term": term.name, "feature": column.name, "level": term.level, **own})
    return rows


def _described(predictor: Any, values: "pd.Series[Any]", patients: Codes) -> dict[str, Any]:
    described = asdict(predictor) | {"has_blanks": values.hasnans}
    if isinstance(predictor, Category):
        counts = pd.Series(patients).groupby(values.array, observed=True).nunique()
        described["rare"] = counts.index[counts < SMALLEST_COUNT].tolist()
    return described


def _digits(design: Array, estimates: Array) -> int:
    """The significant digits to print."""
    for digits in range(4, 17):
        rounded = np.array([float(f"{value:.{digits}g}") for value in estimates])
        if np.abs(design @ (rounded - estimates)).max() <= SUM_TOLERANCE:
            break
    return digits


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
    if recipe.protocol.resample != "none" or given.get("class_weight"):
        raise NoInterval("resampled")
    if recipe.leaks or not given.get("fit_intercept", True):
        raise NoInterval("unusual")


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


def _logistic_covariance(design: Array, estimates: Array, dataset: Dataset) -> Array:
    """The inverse of the information; with repeated patients or censoring weights, the sandwich."""
    weights = np.ones(len(design)) if dataset.follow_up is None else dataset.follow_up.weights
    design, y, groups = design[weights > 0], dataset.y[weights > 0], dataset.groups()
    clusters = pd.factorize((np.arange(len(weights)) if groups is None else groups)[weights > 0])[0]
    weights, change = weights[weights > 0], _standardising(design)
    X, fitted = design @ change, np.linalg.solve(change, estimates)
    # The solver stops anywhere once the likelihood is flat. Newton's steps end only if it has a maximum.
    best = fitted
    for _ in range(NEWTON_STEPS):
        risk = expit(X @ best)
        information = X.T @ (X * (weights * risk * (1 - risk))[:, None])
        if not np.linalg.cond(information) < 1e15:
            raise NoInterval("separation")
        scores = X * (weights * (y - risk))[:, None]
        best = best + (step := np.linalg.solve(information, scores.sum(axis=0)))
        if np.abs(X @ step).max() < 1e-6:
            break
    else:
        raise NoInterval("separation")
    covariance = np.linalg.inv(information)
    if (best - fitted) @ information @ (best - fitted) > 0.25**2:
        raise NoInterval("unconverged")
    if groups is not None or dataset.follow_up is not None:
        if (count := clusters.max() + 1) < max(FEWEST_CLUSTERS, 2 * X.shape[1]):
            raise NoInterval("few_patients")
        sums = pd.DataFrame(scores).groupby(clusters).sum().to_numpy()
        covariance = covariance @ sums.T @ sums @ covariance * count / (count - 1)
    return np.asarray(change @ covariance @ change.T)


def _cox_covariance(design: Array, equation: Equation, learner: Any, dataset: Dataset) -> Array:
    """The baseline gets none."""
    assert dataset.follow_up is not None
    if dataset.groups() is not None:
        raise NoInterval("repeated")
    if (dataset.follow_up.event == COMPETING).any():
        raise NoInterval("competing")
    _standardising(design)
    to_terms = equation.from_fitted[1:, 1:]
    covariance = np.full((design.shape[1],) * 2, np.nan)
    covariance[1:, 1:] = to_terms @ learner.covariance_ @ to_terms.T
    variances = np.diag(covariance)[1:] * design[:, 1:].var(axis=0)
    if not ((variances > 0) & (variances < WILDEST)).all():
        raise NoInterval("separation")
    return covariance
