"""A perceptron with one hidden layer, trained by Riedmiller and Braun's resilient backpropagation."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import expit
from sklearn.utils import check_random_state

from hfsweep.arrays import Floats, Mask
from hfsweep.learners.binary import LogOddsClassifier
from hfsweep.selectors.parameters import Count, Seed

FIRST_STEP, SMALLEST_STEP, LARGEST_STEP = 0.1, 1e-6, 50.0
GROW, SHRINK = 1.2, 0.5


@dataclass(eq=False, repr=False)
class RpropMLP(LogOddsClassifier):
    """Sigmoid units and squared error, with `max_iter` full-batch steps from weights drawn between −1 and 1.

    Each weight has a step of its own, which grows while its gradient keeps its sign. When the sign turns,
    the step shrinks and the weight rests for one round.
    """

    hidden_units: Annotated[int, Field(ge=1, le=10_000)] = 10
    max_iter: Count = 100
    random_state: Seed = None

    def _fit(self, X: Floats, positive: Mask, weights: Floats) -> None:
        # One flat array, so that a step is a handful of NumPy calls.
        size = (X.shape[1] + 2) * self.hidden_units + 1
        self.weights_ = check_random_state(self.random_state).uniform(-1, 1, size)
        steps, previous = np.full(size, FIRST_STEP), np.zeros(size)
        for _ in range(self.max_iter):
            signs = np.sign(self._gradient(X, positive, weights))
            agreement = signs * previous
            steps[agreement > 0] *= GROW
            steps[agreement < 0] *= SHRINK
            steps.clip(SMALLEST_STEP, LARGEST_STEP, out=steps)
            previous = np.where(agreement < 0, 0, signs)
            self.weights_ -= steps * previous
        self.n_iter_ = self.max_iter

    def _layers(self) -> tuple[Floats, Floats, Floats, float]:
        """The hidden layer's weights and biases, then the output's."""
        table = self.weights_[:-1].reshape(self.n_features_in_ + 2, -1)
        return table[:-2], table[-2], table[-1], self.weights_[-1]

    def _forward(self, X: Floats) -> tuple[Floats, Floats]:
        hidden_weights, hidden_biases, output_weights, output_bias = self._layers()
        hidden = expit(X @ hidden_weights + hidden_biases)
        return hidden, hidden @ output_weights + output_bias

    def _gradient(self, X: Floats, positive: Mask, weights: Floats) -> Floats:
        """Of half the weighted squared error, laid out as `weights_` is."""
        hidden, log_odds = self._forward(X)
        output = expit(log_odds)
        at_output = weights * (output - positive) * output * (1 - output)
        at_hidden = np.outer(at_output, self._layers()[2]) * hidden * (1 - hidden)
        return np.concatenate(
            [(X.T @ at_hidden).ravel(), at_hidden.sum(axis=0), at_output @ hidden, [at_output.sum()]]
        )

    def _score(self, X: Floats) -> Floats:
        return self._forward(X)[1]
