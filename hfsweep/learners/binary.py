"""What our own learners share: checks of the input, and answers made from one score for each row."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hfsweep.arrays import Floats, Mask
from hfsweep.selectors.parameters import check_parameters

DISTANCES_AT_ONCE = 1_000_000


class BinaryClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of dense numbers into two classes, whose score is above 0 for the second class."""

    @abstractmethod
    def _fit(self, X: Floats, positive: Mask, weights: Floats) -> None:
        """Learn from rows of both classes, whose weights are all above 0."""

    @abstractmethod
    def _score(self, X: Floats) -> Floats: ...

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        check_parameters(self)
        values, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        weights = np.full(len(values), np.asarray(1 if sample_weight is None else sample_weight, float))
        if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
            raise ValueError("Sample weights must be numbers from 0 up, and not all zero.")
        counted = weights > 0
        self.classes_ = np.unique(labels[counted])
        if len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported. y has {len(self.classes_)} classes.")
        if len(self.classes_) < 2:
            raise ValueError(f"{type(self).__name__} needs rows of two classes, and got only one class.")
        self._fit(values[counted], labels[counted] == self.classes_[1], weights[counted])
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._score(validate_data(self, X, reset=False, dtype=np.float64, order="C"))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(np.intp)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LogOddsClassifier(BinaryClassifier):
    """A classifier whose score is the log-odds of the second class."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        log_odds = self.decision_function(X)
        return np.asarray(expit(np.column_stack([-log_odds, log_odds])))


def squared_distances(rows: Floats, centres: Floats) -> Iterator[Floats]:
    """From each row to each centre, for a batch of rows at a time so that memory stays bounded."""
    for batch in gen_batches(len(rows), max(1, DISTANCES_AT_ONCE // len(centres))):
        yield cdist(rows[batch], centres, "sqeuclidean")
