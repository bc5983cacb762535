"""Builds estimators, and reads scores from fitted ones."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from hfsweep.arrays import Array
from hfsweep.learners import learner_class, learner_name, learner_record
from hfsweep.learners.at_horizon import SurvivalBooster, SurvivalPlugin
from hfsweep.learners.columns import change_estimator
from hfsweep.learners.hazards import SurvivalLearner
from hfsweep.learners.mending import let_catboost_be_cloned, write_out_defaults
from hfsweep.learners.record import Problem
from hfsweep.selectors import selector_class
from hfsweep.spec.step import Step


def learner_params(step: Step, tuned: Mapping[str, Any] | None = None) -> dict[str, Any]:
    given, record = {**step.fixed, **(tuned or {})}, learner_record(step.name)
    ours = {**record.defaults, **record.needs(given)}
    return {name: value for name, value in ours.items() if value is not None} | given


def build_learner(step: Step, random_state: int, tuned: Mapping[str, Any] | None = None) -> Any:
    learner = _build(step, learner_class, learner_params(step, tuned), random_state)
    if isinstance(learner, SurvivalLearner):
        return learner
    if learner_record(step.name).needs_follow_up:
        return SurvivalBooster(learner)
    return SurvivalPlugin(learner) if step.is_plugin and SurvivalPlugin.suits(learner) else learner


def needs_follow_up(step: Step) -> bool:
    if step.is_plugin:
        return isinstance(next(variants(step)), SurvivalLearner)
    return learner_record(step.name).needs_follow_up


def variants(step: Step) -> Iterator[Any]:
    """The learner with each of its choices, and at each end of the ranges that were written."""
    first = {name: values.extremes[0] for name, values in step.ranges.items()}
    yield build_learner(step, 0, first)
    for name, values in step.ranges.items():
        yield from (build_learner(step, 0, first | {name: value}) for value in values.extremes[1:])


def learner_for(problem: Problem, step: Step, random_state: int, tuned: Mapping[str, Any]) -> Any:
    """The learner with its references to columns turned into positions in this problem."""
    learner = build_learner(step, random_state, tuned)
    if step.fixed or step.ranges or step.is_plugin:
        change_estimator(learner, problem.place)
    return learner


def build_selector(step: Step, random_state: int) -> Any:
    return _build(step, selector_class, step.fixed, random_state)


def _build(step: Step, find_class: Any, params: Mapping[str, Any], random_state: int) -> Any:
    kind = find_class(step.name) if step.prototype is None else None
    let_catboost_be_cloned()
    if kind and not step.is_plugin:
        return kind(**seeded(params, random_state) if _takes_seed(kind) else params)
    own = clone(dict(params), safe=False)
    estimator = kind(**own) if kind else clone(step.prototype).set_params(**own)
    write_out_defaults(estimator)
    unset = [name for name, value in estimator.get_params(deep=True).items() if value is None]
    seeds = {name: random_state for name in unset if name.split("__")[-1] == "random_state"}
    return estimator.set_params(**seeds)


def seeded(params: Mapping[str, Any], random_state: int) -> dict[str, Any]:
    given = params.get("random_state")
    return {**params, "random_state": random_state if given is None else given}


@cache
def _takes_seed(kind: Any) -> bool:
    """XGBoost's signature hides its parameters, and CatBoost's `get_params` does."""
    return "random_state" in {*inspect.signature(kind).parameters, *kind().get_params()}


def isolated(step: Step, problem: Problem, random_state: int) -> Problem:
    """A plug-in may draw from NumPy's global generator, or write into rows that other cells still need."""
    if not step.is_plugin:
        return problem
    np.random.seed(random_state)
    weights = None if problem.weights is None else problem.weights.copy()
    copies: dict[str, Any] = {name: getattr(problem, name).copy() for name in ("X", "y", "X_held_out")}
    return replace(problem, weights=weights, cache={}, **copies)


def score_kind(estimator: Any) -> str:
    return "probability" if hasattr(estimator, "predict_proba") else "margin"


def predict_with_score(estimator: Any, X: Array) -> tuple[Array, Array]:
    """The estimator's own classes, and a score that is higher for the positive one."""
    name, kind = learner_name(estimator), score_kind(estimator)
    # A subclass may score and decide in its own way.
    record = learner_record(name if name and learner_class(name) is type(estimator) else "")
    if kind == "probability":
        probabilities = estimator.predict_proba(X, **record.scoring)
        score, predicted = probabilities[:, 1], probabilities[:, 1] > probabilities[:, 0]
        if (np.abs(score - 0.5) > 0.5 + 1e-6).any():
            raise ValueError("the learner gave probabilities below 0 or above 1")
    else:
        score = getattr(estimator, "decision_function", estimator.predict)(X)
        predicted = score > 0
    if record.decides_by != kind and not isinstance(estimator, SurvivalLearner):
        predicted = np.ravel(estimator.predict(X))
        if not np.isin(predicted, (0, 1)).all():
            raise ValueError("the learner predicted something other than the classes 0 and 1")
    score = np.asarray(score, dtype=float).reshape(len(X))
    if not np.isfinite(score).all():
        raise ValueError("the learner gave scores that are not finite")
    return predicted, score
