"""What takes a learner's place in a fold where the selectors keep no column."""

from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import without_features


class Featureless(ClassifierMixin, BaseEstimator):
    """Gives every row the prevalence, on the scale of the scores that the cell's other folds give."""

    def __init__(self, score_kind: str = "probability") -> None:
        self.score_kind = score_kind

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        (self.class_,), (self.prevalence_,) = without_features(y, sample_weight, 1)
        return self

    @available_if(lambda self: self.score_kind == "probability")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Array) -> Array:
        return np.tile([1 - self.prevalence_, self.prevalence_], (len(X), 1))

    def decision_function(self, X: Array) -> Any:
        return np.full(len(X), logit(self.prevalence_))

    def predict(self, X: Array) -> Array:
        return np.full(len(X), self.class_)
