"""The equation of a logistic or Cox candidate on all rows, with intervals where the usual theory holds."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Array, Codes
from hfsweep.data.card import SMALLEST_COUNT
from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.covariance import NoInterval, covariance_of
from hfsweep.evaluation.equation import Category, Equation, NoEquation, equation_of
from hfsweep.evaluation.fitting import fit_all_rows
from hfsweep.evaluation.folds import inputs
from hfsweep.evaluation.units import FoldResult, Work, answer
from hfsweep.learners import search_space
from hfsweep.outcomes.observed import COMPETING
from hfsweep.proportions import Z
from hfsweep.spec.protocol import Recipe

MOST_TERMS = 3_000
"""Taking the terms to the file's units needs memory for their square."""
SUM_TOLERANCE = 1e-4
"""The printed equation gives every row's log odds or log hazard to within this."""


def coefficients(dataset: Dataset, work: Work) -> FoldResult:
    pipeline = fit_all_rows(dataset, work.recipe, work.seed)
    model, features, groups = pipeline[-1], inputs(dataset, work.recipe.selectors), dataset.groups()
    settings = model.learner.get_params()
    found: dict[str, Any] = {"params": {name: settings[name] for name in _set_by_us(work.recipe, settings)}}
    try:
        if len(pipeline[-2].origins_) > MOST_TERMS:
            raise NoEquation(f"it has more than {MOST_TERMS:,} terms")
        equation = equation_of(pipeline, dataset.columns)
    except NoEquation as reason:
        return answer(found | {"no_equation": str(reason)}, model.score_kind)
    design = np.column_stack([np.ones(len(features)), equation.design(features)])
    estimates = np.array([equation.intercept, *(term.estimate for term in equation.terms)])
    try:
        covariance, found["robust"] = covariance_of(equation, design, model.learner_, work.recipe, dataset)
        reach = Z * np.sqrt(np.diag(covariance))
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
        "horizon": model.horizon,
        "competing": bool(dataset.follow_up and (dataset.follow_up.event == COMPETING).any()),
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
        # The risk rounds to 0 or 1 where a column, such as pH, lies far from 0. Its log hazard does not.
        rows = [{"term": "baseline_risk", "estimate": equation.baseline_risk}]
        rows.append({"term": "log_baseline_hazard", "estimate": equation.intercept})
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
    else:
        # A ratio for one unit of a column that spans a hundredth, or millions, says nothing.
        power = np.round(np.log10(values.std() or 1)) if values.count() > 1 else 0
        described["step"] = 10.0**power if not -1 <= power <= 2 else 1
        described["is_yes_no"] = bool(values.dropna().isin([0, 1]).all())
        counts = pd.Series(patients).groupby(values.to_numpy()).nunique()
        described["is_rare_flag"] = bool(len(counts) == 2 and counts.min() < SMALLEST_COUNT)
    return described


def _digits(design: Array, estimates: Array) -> int:
    """The significant digits to print."""
    for digits in range(4, 17):
        rounded = np.array([float(f"{value:.{digits}g}") for value in estimates])
        if np.abs(design @ (rounded - estimates)).max() <= SUM_TOLERANCE:
            break
    return digits
