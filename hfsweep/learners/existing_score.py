"""A score that is already in use, as a candidate."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from hfsweep.arrays import Floats, Mask
from hfsweep.learners.binary import LogOddsClassifier

MARGIN = 0.001
"""Keeps the log odds of 0 and 1 finite."""


@dataclass(eq=False, repr=False)
class ExistingScore(LogOddsClassifier):
    """Keeps the score's order of the patients. Only its direction and the risk at each value are learned.

    A score from 0 to 1 is taken for a probability, and so enters by its log odds.
    """

    def _fit(self, X: Floats, positive: Mask, weights: Floats) -> None:
        self.is_probability_ = bool(X.min() >= 0 and X.max() <= 1)
        values = self._on_scale(X)
        self.mean_, self.spread_ = (
            values.mean(axis=0),
            np.where(np.ptp(values, axis=0), values.std(axis=0), 1),
        )
        # The light penalty keeps the slope finite where the score separates the classes.
        self.regression_ = LogisticRegression(C=100).fit(
            (values - self.mean_) / self.spread_, positive, weights
        )

    def _on_scale(self, X: Floats) -> Floats:
        return np.asarray(logit(MARGIN + (1 - 2 * MARGIN) * X.clip(0, 1))) if self.is_probability_ else X

    def _score(self, X: Floats) -> Floats:
        return np.asarray(self.regression_.decision_function((self._on_scale(X) - self.mean_) / self.spread_))
