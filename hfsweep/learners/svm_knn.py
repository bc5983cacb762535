"""Li, Ye and Shi's SVM-KNN: a support vector machine that leaves close calls to its support vectors."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from sklearn.svm import SVC

from hfsweep.arrays import Floats, Mask
from hfsweep.learners.binary import BinaryClassifier, squared_distances
from hfsweep.selectors.parameters import Count

TIE_BREAK = 1e-6  # the share of f(x) in a score that the vote decides
NotNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(eq=False, repr=False)
class SvmKnn(BinaryClassifier):
    """The SVM answers where |f(x)| exceeds `margin`; elsewhere the nearest support vectors vote.

    Outside the margin the score is f(x). Inside it is the vote, scaled to stay inside, and f(x) breaks ties.
    """

    C: Annotated[float, Field(gt=0)] = 1.0
    gamma: NotNegative | Literal["scale", "auto"] = "scale"
    # For these two, distance in the kernel's space orders the neighbours as Euclidean distance does.
    kernel: Literal["rbf", "linear"] = "rbf"
    n_neighbors: Count = 5
    margin: NotNegative = 1.0

    def _fit(self, X: Floats, positive: Mask, weights: Floats) -> None:
        self.svm_ = SVC(C=self.C, gamma=self.gamma, kernel=self.kernel).fit(
            X, positive, sample_weight=weights
        )
        self.votes_ = np.where(positive, weights, -weights)[self.svm_.support_]

    def _score(self, X: Floats) -> Floats:
        scores: Floats = self.svm_.decision_function(X)
        if (close := np.abs(scores) <= self.margin).any():
            batches = squared_distances(X[close], self.svm_.support_vectors_)
            lead = np.concatenate([self._lead(distances) for distances in batches])
            scores[close] = (1 - TIE_BREAK) * self.margin * lead + TIE_BREAK * scores[close]
        return scores

    def _lead(self, distances: Floats) -> Floats:
        """The second class's lead in the vote, from −1 to 1."""
        last = min(self.n_neighbors, len(self.votes_)) - 1
        # All that tie with the last one vote. SVC lists one class first, so cutting ties would favour it.
        voters = distances <= np.partition(distances, last)[:, [last]]
        return np.asarray(voters @ self.votes_ / (voters @ np.abs(self.votes_)))
