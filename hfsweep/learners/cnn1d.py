"""A one-dimensional convolutional network over a row's columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sklearn.utils import check_random_state, gen_batches

from hfsweep.arrays import Floats, Mask
from hfsweep.learners.binary import LogOddsClassifier
from hfsweep.selectors.parameters import Count, Seed

Singles = NDArray[np.float32]

# JAX compiles anew for each shape, so arrays are padded to a few shapes.
WIDTH_STEP = 8
SCORING_ROWS = 128


@dataclass(eq=False, repr=False)
class CNN1D(LogOddsClassifier):
    """Two convolutions (`filters`, then twice as many), max pooling by 2, a dense layer and dropout.

    It is trained with Adam on the cross-entropy. A convolution sees neighbouring columns together, so their
    order matters. JAX is imported on first use; the fitted `layers_` are NumPy arrays.
    """

    filters: Annotated[int, Field(ge=1, le=512)] = 16
    kernel_size: Annotated[int, Field(ge=1, le=64)] = 3
    dense_units: Annotated[int, Field(ge=1, le=4_096)] = 32
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.2
    epochs: Count = 30
    batch_size: Annotated[int, Field(ge=1, le=65_536)] = 32
    learning_rate: Annotated[float, Field(gt=0)] = 0.001
    random_state: Seed = None

    def _fit(self, X: Floats, positive: Mask, weights: Floats) -> None:
        from hfsweep.learners.cnn1d_network import train

        random = check_random_state(self.random_state)
        layers = self._first_layers(random)
        batches = self._batches(X, positive, weights / weights.mean(), random)
        self.layers_ = train(layers, batches, X.shape[1], float(self.learning_rate))

    def _score(self, X: Floats) -> Floats:
        from hfsweep.learners.cnn1d_network import log_odds

        batches = _padded(X, SCORING_ROWS, WIDTH_STEP).reshape(-1, SCORING_ROWS, self._width())
        scores = [log_odds(self.layers_, rows, X.shape[1]) for rows in batches]
        return np.concatenate(scores, dtype=float)[: len(X)]

    def _width(self) -> int:
        return int(self.n_features_in_ + -self.n_features_in_ % WIDTH_STEP)

    def _first_layers(self, random: np.random.RandomState) -> list[tuple[Singles, Singles]]:
        """He's initial weights, and biases of 0."""
        shapes = [
            (self.kernel_size, self.filters),
            (self.kernel_size * self.filters, 2 * self.filters),
            (self._width() * self.filters, self.dense_units),
            (self.dense_units, 1),
        ]
        return [
            (random.normal(0, (2 / inputs) ** 0.5, (inputs, units)).astype("f4"), np.zeros(units, "f4"))
            for inputs, units in shapes
        ]

    def _batches(
        self, X: Floats, positive: Mask, weights: Floats, random: np.random.RandomState
    ) -> Iterator[tuple[Singles, Singles, Singles, Singles]]:
        """Rows, labels, weights and dropout masks. Rows of weight 0 fill an epoch's last batch."""
        rows = _padded(X, self.batch_size, WIDTH_STEP)
        labels, shares = _padded(np.column_stack([positive, weights]), self.batch_size, 1).T
        for _ in range(self.epochs):
            order = np.append(random.permutation(len(X)), np.arange(len(X), len(rows)))
            for batch in gen_batches(len(rows), self.batch_size):
                chosen = order[batch]
                kept = random.random_sample((self.batch_size, self.dense_units)) >= self.dropout
                yield rows[chosen], labels[chosen], shares[chosen], (kept / (1 - self.dropout)).astype("f4")


def _padded(table: Floats, row_step: int, column_step: int) -> Singles:
    """Add zeros up to the next multiple of each step."""
    rows, columns = table.shape
    return np.pad(table.astype("f4"), [(0, -rows % row_step), (0, -columns % column_step)])
