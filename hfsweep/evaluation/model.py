"""The last step of every pipeline: resample, fit the learner, calibrate its score and apply a threshold."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from hfsweep.arrays import Array
from hfsweep.evaluation.resampling import balance
from hfsweep.learners.building import predict_with_score, score_kind
from hfsweep.learners.columns import Inputs, change_estimator, has_names
from hfsweep.outcomes.observed import FollowUp


@dataclass(eq=False, repr=False)
class Model(ClassifierMixin, BaseEstimator):
    """A learner for the classes 0 and 1. `calibrator` and `threshold` were learned on inner folds."""

    learner: Any
    resample: str = "none"
    calibrator: FrozenEstimator | None = None
    threshold: float | None = None
    random_state: int = 0
    horizon: float | None = None

    def fit(self, X: Array, y: Any) -> Self:
        if self.horizon is not None:
            raise ValueError("labels say nothing of follow-up. To fit other rows, run the sweep on them")
        balanced = balance(np.asarray(X), np.asarray(y, dtype=int), self.resample, self.random_state)
        return self.adopt(fit_learner(change_estimator(clone(self.learner), _without_names), *balanced))

    def adopt(self, fitted: Any) -> Self:
        """Take a learner that was fitted on rows which are resampled already, and shared with others."""
        self.learner_ = fitted
        self.classes_ = np.array([0, 1])
        return self

    @property
    def score_kind(self) -> str:
        # A search among settings knows what it gives only once it is fitted.
        learner = getattr(self, "learner_", self.learner)
        return "probability" if self.calibrator is not None else score_kind(learner)

    def decide(self, X: Array) -> tuple[Array, Array]:
        """A class and a score for each row."""
        predicted, score = predict_with_score(self.learner_, np.asarray(X))
        if self.calibrator is not None:
            score = self.calibrator.predict(score)
            predicted = score > 0.5
        if self.threshold is not None:
            predicted = score >= self.threshold
        return predicted.astype(np.int64), score

    def predict(self, X: Array) -> Array:
        return self.decide(X)[0]

    @available_if(lambda self: self.score_kind == "probability")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Array) -> Array:
        score = self.decide(X)[1]
        return np.column_stack([1 - score, score])

    @available_if(lambda self: self.score_kind == "margin")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Array) -> Array:
        return self.decide(X)[1]


def _without_names(parameter: str, value: Any, learner: str) -> Any:
    if has_names(parameter, value):
        raise ValueError(f"{parameter} names columns, which only hfsweep can place; use Run.refit again")
    return Inputs([], [], []).place(parameter, value, learner)


@dataclass(eq=False, repr=False)
class Calibrator(BaseEstimator):
    """Maps a learner's scores to the share of positives that it was seen to give them."""

    method: str = "sigmoid"
    score_kind: str = "probability"

    def fit(self, score: Array, y: Array, weights: Array | None = None) -> Self:
        if self.method == "isotonic":
            self.curve_ = IsotonicRegression(out_of_bounds="clip").fit(score, y, weights)
        else:
            # The light penalty keeps the slope finite where the scores separate the classes.
            self.curve_ = make_pipeline(StandardScaler(), LogisticRegression(C=100))
            self.curve_.fit(self._odds(score), y, logisticregression__sample_weight=weights)
        return self

    def predict(self, score: Array) -> Any:
        if self.method == "isotonic":
            return self.curve_.predict(score)
        return self.curve_.predict_proba(self._odds(score))[:, 1]

    def _odds(self, score: Array) -> Array:
        odds: Array = logit(score.clip(1e-4, 1 - 1e-4)) if self.score_kind == "probability" else score
        return odds[:, None]


def threshold_for(sensitivity: float, score: Array, y: Array, weights: Array | None = None) -> float:
    """The highest threshold that finds this share of the positives."""
    positives = np.flatnonzero(y == 1)[np.argsort(-score[y == 1])]
    found = (np.ones(len(y)) if weights is None else weights)[positives].cumsum()
    return float(score[positives[found.searchsorted(sensitivity * found[-1] - 1e-9)]])


def fit_learner(
    learner: Any, X: Array, y: Array, weights: Array | None, follow_up: FollowUp | None = None
) -> Any:
    learner.fit(X, follow_up or y, **({} if weights is None else {"sample_weight": weights}))
    return learner


@cache
def takes_weights(kind: type) -> bool:
    return bool(has_fit_parameter(kind, "sample_weight"))
