"""What scores in place of a library's model.

scikit-learn's trees and support vector machines follow stored indices in compiled code without checking them,
and its trees count the patients in each node. These keep only what a score needs, and index through NumPy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils import gen_batches

from hfsweep.arrays import Array
from hfsweep.learners.binary import DISTANCES_AT_ONCE

NEIGHBOUR_SETTINGS = ("n_neighbors", "weights", "algorithm", "leaf_size", "p", "metric", "metric_params")


class _Scorer(ClassifierMixin, BaseEstimator):
    risk: Callable[[Array], Any]

    def predict_proba(self, X: Array) -> Array:
        risk = self.risk(X)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Array) -> Any:
        return self.predict_proba(X).argmax(axis=1)


@dataclass(eq=False, repr=False)
class Tree:
    """A row goes left if its value is at most the threshold. Children come after their parent."""

    column: Array
    threshold: Array
    left: Array
    right: Array
    value: Array

    @classmethod
    def of(cls, fitted: Any, scale: float = 1) -> Self:
        tree = fitted.tree_
        value = np.where(tree.children_left < 0, scale * tree.value[:, 0, -1], 0)
        return cls(tree.feature.clip(0), tree.threshold, tree.children_left, tree.children_right, value)

    def values(self, X: Array) -> Any:
        nodes, rows = np.zeros(len(X), int), np.arange(len(X))
        while len(rows):
            here = nodes[rows]
            is_left = X[rows, self.column[here]].astype("f4") <= self.threshold[here]
            below = np.where(is_left, self.left[here], self.right[here])
            rows = rows[below > here]
            nodes[rows] = below[below > here]
        return self.value[nodes]


@dataclass(eq=False, repr=False)
class Forest(_Scorer):
    trees: list[Tree]

    @classmethod
    def of(cls, fitted: Any) -> Self:
        return cls([Tree.of(tree) for tree in getattr(fitted, "estimators_", [fitted])])

    def risk(self, X: Array) -> Any:
        return sum(tree.values(X) for tree in self.trees) / len(self.trees)


@dataclass(eq=False, repr=False)
class Boosting(_Scorer):
    trees: list[Tree]
    start: float

    @classmethod
    def of(cls, fitted: Any) -> Self:
        to_log_odds, row = 2 if fitted.loss == "exponential" else 1, np.zeros((1, fitted.n_features_in_))
        trees = [Tree.of(tree, to_log_odds * fitted.learning_rate) for tree in fitted.estimators_[:, 0]]
        added = sum(tree.values(row)[0] for tree in trees)
        return cls(trees, to_log_odds * fitted.decision_function(row)[0] - added)

    def risk(self, X: Array) -> Any:
        return expit(self.start + sum(tree.values(X) for tree in self.trees))


@dataclass(eq=False, repr=False)
class Booster(_Scorer):
    """XGBoost's, LightGBM's or CatBoost's own model, without its scikit-learn class."""

    model: Any

    def risk(self, X: Array) -> Any:
        library = type(self.model).__module__.partition(".")[0]
        if library == "xgboost":
            import xgboost

            return self.model.predict(xgboost.DMatrix(X, nthread=1))
        if library == "lightgbm":
            return self.model.predict(X, num_threads=1)
        return self.model.predict(X, prediction_type="Probability", thread_count=1)[:, 1]


@dataclass(eq=False, repr=False)
class Constant(_Scorer):
    share: float

    @classmethod
    def of(cls, fitted: Any) -> Self:
        return cls(fitted.predict_proba(np.zeros((1, fitted.n_features_in_)))[0, 1])

    def risk(self, X: Array) -> Any:
        return np.full(len(X), self.share)


@dataclass(eq=False, repr=False)
class Neighbours(_Scorer):
    rows: Array
    classes: Array
    settings: dict[str, Any]

    @classmethod
    def of(cls, fitted: Any) -> Self:
        return cls(fitted._fit_X, fitted._y, {name: getattr(fitted, name) for name in NEIGHBOUR_SETTINGS})

    @cached_property
    def _fitted(self) -> Any:
        settings = {name: self.settings[name] for name in NEIGHBOUR_SETTINGS}
        return KNeighborsClassifier(**settings).fit(self.rows, self.classes)

    def risk(self, X: Array) -> Any:
        return self._fitted.predict_proba(X)[:, 1]


@dataclass(eq=False, repr=False)
class SupportVectors(ClassifierMixin, BaseEstimator):
    support_vectors_: Array
    weights: Array
    intercept: float
    kernel: str
    gamma: float
    degree: int
    coef0: float

    @classmethod
    def of(cls, fitted: Any) -> Self:
        line = fitted.support_vectors_, fitted.dual_coef_[0], fitted.intercept_[0]
        return cls(*line, fitted.kernel, fitted._gamma, fitted.degree, fitted.coef0)

    def decision_function(self, X: Array) -> Any:
        shape = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0, "filter_params": True}
        batches = gen_batches(len(X), max(1, DISTANCES_AT_ONCE // len(self.weights)))
        kernels = (pairwise_kernels(X[rows], self.support_vectors_, self.kernel, **shape) for rows in batches)
        return np.concatenate([kernel @ self.weights for kernel in kernels]) + self.intercept

    def predict(self, X: Array) -> Any:
        return 1 * (self.decision_function(X) > 0)


@dataclass(eq=False, repr=False)
class Platt(_Scorer):
    """A vote's member whose margin was turned into a probability."""

    learner: Any
    slope: float
    intercept: float

    @classmethod
    def of(cls, fitted: Any) -> Self:
        member = fitted.calibrated_classifiers_[0]
        return cls(member.estimator, -member.calibrators[0].a_, -member.calibrators[0].b_)

    def risk(self, X: Array) -> Any:
        return expit(self.intercept + self.slope * self.learner.decision_function(X))


@dataclass(eq=False, repr=False)
class Steps:
    """An isotonic calibration."""

    scores: Array
    risks: Array

    def predict(self, score: Array) -> Any:
        return np.interp(score, self.scores, self.risks)


@dataclass(eq=False, repr=False)
class Kept(TransformerMixin, BaseEstimator):
    """What a selector chose, without the statistics that it chose by."""

    names: list[str]

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X[self.names]

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True


def _plain_catboost(fitted: Any) -> Any:
    import catboost

    return catboost.sum_models([fitted])


STAND_INS: dict[str, Callable[[Any], Any]] = {
    "sklearn:DummyClassifier": Constant.of,
    "sklearn:DecisionTreeClassifier": Forest.of,
    "sklearn:RandomForestClassifier": Forest.of,
    "sklearn:GradientBoostingClassifier": Boosting.of,
    "sklearn:KNeighborsClassifier": Neighbours.of,
    "sklearn:SVC": SupportVectors.of,
    "sklearn:CalibratedClassifierCV": Platt.of,
    "sklearn:IsotonicRegression": lambda fitted: Steps(fitted.X_thresholds_, fitted.y_thresholds_),
    "sklearn:FrozenEstimator": lambda frozen: frozen.estimator,
    "xgboost:XGBClassifier": lambda fitted: Booster(fitted.get_booster()),
    "lightgbm:LGBMClassifier": lambda fitted: Booster(fitted.booster_),
    "catboost:CatBoostClassifier": lambda fitted: Booster(_plain_catboost(fitted)),
}
"""By package and class. A subclass may score in its own way, and has none."""
