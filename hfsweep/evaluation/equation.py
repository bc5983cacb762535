"""A fitted logistic or Cox pipeline as an equation in the file's own units, which can be applied by hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.pipeline import Pipeline

from hfsweep.arrays import Array
from hfsweep.data.reading.columns import Column
from hfsweep.data.reading.spelling import canonical
from hfsweep.learners import learner_class, learner_name
from hfsweep.learners.featureless import Featureless
from hfsweep.selectors.base import Filter

SUREST = 1e-4
"""A sigmoid calibration first keeps a risk this far from 0 and 1."""


class NoEquation(Exception):
    """Its text is a reason that can follow "it has no simple equation, as"."""


@dataclass(frozen=True)
class Number:
    """A numeric predictor. Its value is tamed, then filled, then binned."""

    name: str
    blank: float
    """What a blank becomes."""
    fences: tuple[float, float] | None = None
    replacement: float | None = None
    """What a value outside the fences becomes."""
    edges: tuple[float, ...] | None = None
    """With these, the value that enters the equation is the count of edges at or below it."""

    def entered(self, values: Array) -> Array:
        if self.fences and self.replacement is not None:
            values = np.where((values < self.fences[0]) | (values > self.fences[1]), self.replacement, values)
        values = np.where(np.isnan(values), self.blank, values)
        return values if self.edges is None else np.digitize(values, self.edges)


@dataclass(frozen=True)
class Category:
    """A categorical predictor. Each level but the reference has a term."""

    name: str
    levels: tuple[Any, ...]
    reference: Any
    blank: Any
    """The level that a blank becomes."""
    unseen: float
    """What a level that training never saw adds to the sum."""


@dataclass(frozen=True)
class Term:
    name: str
    """`age`, or `pain=severe`."""
    predictor: Number | Category
    estimate: float
    """The log odds or log hazard for one unit, or for the level against the reference."""
    level: Any = None


@dataclass(frozen=True, eq=False)
class Equation:
    """With s = intercept + the sum of the terms, the risk is 1 / (1 + exp(-s)), or for Cox 1 - exp(-exp(s)).

    So a Cox model's intercept is the log of the cumulative hazard at the horizon where every term is 0.
    """

    kind: Literal["logistic", "cox"]
    intercept: float
    terms: list[Term]
    predictors: list[Number | Category]
    calibration: tuple[float, float] | None
    """With (a, b), the log odds of the final risk are a + b × those of the risk above."""
    from_fitted: Array
    """The matrix that takes [the learner's intercept, *coef_] to [intercept, *the terms' estimates].

    A Cox model's own intercept is `log_baseline_`. It touches no term: `from_fitted[1:, 0]` is 0.
    """

    @property
    def baseline_risk(self) -> float:
        """Where every term is 0, before any calibration."""
        return float(self._link(np.array(self.intercept)))

    def design(self, features: pd.DataFrame) -> Array:
        """Each row's value of each term. For the training rows and an intercept, it has no spare column."""
        design = np.empty((len(features), len(self.terms)))
        for position, term in enumerate(self.terms):
            predictor, values = term.predictor, features[term.predictor.name]
            if isinstance(predictor, Number):
                design[:, position] = predictor.entered(values.to_numpy(float))
            else:
                design[:, position] = np.where(
                    values.isna(), predictor.blank == term.level, values == term.level
                )
        return design

    def risk(self, features: pd.DataFrame) -> Array:
        total = self.intercept + self.design(features) @ [term.estimate for term in self.terms]
        for each in self.predictors:
            if isinstance(each, Category):
                values = features[each.name]
                total += each.unseen * (values.notna() & ~values.isin(each.levels)).to_numpy()
        risk = self._link(total)
        if self.calibration:
            risk = expit(self.calibration[0] + self.calibration[1] * logit(risk.clip(SUREST, 1 - SUREST)))
        return risk

    def _link(self, total: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(expit(total) if self.kind == "logistic" else -np.expm1(-np.exp(total)))


def equation_of(pipeline: Pipeline, columns: Mapping[str, Column]) -> Equation:
    """`pipeline` is from `fit_all_rows`, and `columns` are the data set's. Raises NoEquation."""
    cleaner, *selectors, encoder, model = (step for _, step in pipeline.steps)
    kind, fitted = _coefficients(model.learner_)
    if not all(isinstance(selector, Filter) for selector in selectors):
        raise NoEquation("a selector may build new columns from the predictors")
    # Each encoded column's share in the fitted values, after the intercept's.
    own, origins = np.eye(len(fitted)), np.array([None, *encoder.origins_], dtype=object)
    constant, rows, terms, predictors = own[0].copy(), [], [], list[Number | Category]()
    for name, rule in cleaner.rules_.items():
        positions = np.flatnonzero(origins == name)
        if name in encoder.dummies_:
            categories, codes = encoder.dummies_[name]
            effects = dict.fromkeys(categories.tolist(), np.zeros(len(fitted)))
            effects |= dict(zip(categories[codes].tolist(), own[positions], strict=True))
            blank = categories.tolist()[rule.mode]
            levels, reference = _in_order(list(effects), blank, columns[name])
            predictors.append(Category(name, levels, reference, blank, float(-effects[reference] @ fitted)))
            constant += effects[reference]
            for level in (level for level in levels if level != reference):
                rows.append(effects[level] - effects[reference])
                terms.append(Term(f"{name}={level}", predictors[-1], float(rows[-1] @ fitted), level))
        elif len(positions):
            predictors.append(_number(name, rule))
            rows.append(own[positions[0]] / encoder.spread_[positions[0] - 1])
            constant -= rows[-1] * encoder.offset_[positions[0] - 1]
            terms.append(Term(name, predictors[-1], float(rows[-1] @ fitted)))
    calibration = _calibration(model.calibrator)
    return Equation(
        kind, float(constant @ fitted), terms, predictors, calibration, np.array([constant, *rows])
    )


def _coefficients(learner: Any) -> tuple[Literal["logistic", "cox"], Array]:
    if isinstance(learner, Featureless):
        raise NoEquation("its selectors kept no predictor")
    name = learner_name(learner)
    # A subclass may score in its own way.
    if name not in ("logistic", "cox") or type(learner) is not learner_class(name):
        raise NoEquation("it is no plain logistic or Cox regression")
    if name == "logistic":
        return "logistic", np.append(learner.intercept_, learner.coef_)
    return "cox", np.append(learner.log_baseline_, learner.coef_)


def _number(name: str, rule: Any) -> Number:
    edges = None if rule.edges is None else tuple(map(float, rule.edges))
    if rule.fences is None:
        return Number(name, float(rule.fill), edges=edges)
    low, high = map(float, rule.fences)
    return Number(name, float(rule.fill), (low, high), float(rule.replacement), edges)


def _in_order(levels: list[Any], commonest: Any, column: Column) -> tuple[tuple[Any, ...], Any]:
    """The levels, and the reference: the first where they have codes, and else the commonest."""
    labels = column.codebook.labels if column.codebook.applied else {}
    codes = pd.to_numeric(pd.Series(list(labels), list(labels.values()), dtype="str"), errors="coerce")
    rank = {label: place for place, label in enumerate(canonical(codes.sort_values(kind="stable").index))}
    places = {
        level: rank[label] for level, label in zip(levels, canonical(levels), strict=True) if label in rank
    }
    labelled = sorted(places, key=places.__getitem__)
    ordered = (*labelled, *(level for level in levels if level not in labelled))
    return ordered, ordered[0] if labelled or column.kind == "codes" else commonest


def _calibration(calibrator: Any) -> tuple[float, float] | None:
    if calibrator is None:
        return None
    if calibrator.estimator.method != "sigmoid":
        raise NoEquation("its risks go through the steps of an isotonic calibration")
    scaler, line = (step for _, step in calibrator.estimator.curve_.steps)
    slope = float(line.coef_[0, 0] / scaler.scale_[0])
    return float(line.intercept_[0] - slope * scaler.mean_[0]), slope
