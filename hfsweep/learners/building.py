"""Builds estimators, and reads scores from fitted ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from hfsweep.evaluation.metrics import Array
from hfsweep.learners import learner_class, learner_record
from hfsweep.selectors import selector_class
from hfsweep.spec.step import Step

# For these, `predict` only repeats the work of scoring.
LIBRARIES = {"sklearn", "xgboost", "lightgbm", "catboost"}
PREDICT_BY_SCORE = {
    *("LogisticRegression", "GaussianNB", "KNeighborsClassifier", "DecisionTreeClassifier", "MLPClassifier"),
    *("RandomForestClassifier", "XGBClassifier", "LGBMClassifier", "CatBoostClassifier", "SVC"),
}

# Only building an estimator tells whether it takes a seed, and asking costs as much as a small fit.
_seed_parameters: dict[type, list[str]] = {}


def build_learner(step: Step, random_state: int, tuned: Mapping[str, Any] | None = None) -> Any:
    params = {**learner_record(step.name).defaults, **step.fixed, **(tuned or {})}
    if step.name == "catboost":  # Its `get_params` lists only what was set.
        params.setdefault("random_state", random_state)
    return _build(step, learner_class, params, random_state)


def build_selector(step: Step, random_state: int) -> Any:
    return _build(step, selector_class, step.fixed, random_state)


def _build(step: Step, find_class: Any, params: Mapping[str, Any], random_state: int) -> Any:
    if not step.is_plugin:
        kind = find_class(step.name)
        if kind not in _seed_parameters:
            _seed_parameters[kind] = _unset_seeds(kind())
        return kind(**{**dict.fromkeys(_seed_parameters[kind], random_state), **params})
    if step.prototype is not None:
        estimator = clone(step.prototype).set_params(**clone(dict(params), safe=False))
    else:
        estimator = find_class(step.name)(**clone(dict(params), safe=False))
    return estimator.set_params(**dict.fromkeys(_unset_seeds(estimator), random_state))


def _unset_seeds(estimator: Any) -> list[str]:
    params = estimator.get_params(deep=True)
    return [
        name for name, value in params.items() if name.split("__")[-1] == "random_state" and value is None
    ]


def score_kind(estimator: Any) -> str:
    return "probability" if hasattr(estimator, "predict_proba") else "margin"


def predict_with_score(estimator: Any, X: Array) -> tuple[Array, Array]:
    """The estimator's own classes, and a score that is higher for the positive one."""
    library = type(estimator).__module__.partition(".")[0]
    if score_kind(estimator) == "probability":
        # CatBoost takes every core here unless it is told not to.
        probabilities = estimator.predict_proba(X, **({"thread_count": 1} if library == "catboost" else {}))
        score, predicted = probabilities[:, 1], probabilities[:, 1] > probabilities[:, 0]
    else:
        score = getattr(estimator, "decision_function", estimator.predict)(X)
        predicted = score > 0
    if library not in LIBRARIES or type(estimator).__name__ not in PREDICT_BY_SCORE:
        predicted = np.ravel(estimator.predict(X))
        if not np.isin(predicted, (0, 1)).all():
            raise ValueError("the learner predicted something other than the classes 0 and 1")
    score = np.asarray(score, dtype=float).reshape(len(X))
    if not np.isfinite(score).all():
        raise ValueError("the learner gave scores that are not finite")
    return predicted, score
