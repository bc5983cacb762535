"""A one-dimensional convolutional network over a row's columns."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils._param_validation import Interval

from hfsweep.arrays import Floats, Mask
from hfsweep.learners.binary import LogOddsClassifier

Singles = NDArray[np.float32]

# JAX compiles anew for each shape, so arrays are padded to a few shapes.
WIDTH_STEP = 8
SCORING_ROWS = 128


class CNN1D(LogOddsClassifier):
    """Two convolutions (`filters`, then twice as many), max pooling by 2, a dense layer and dropout.

    It is trained with Adam on the cross-entropy. A convolution sees neighbouring columns together, so their
    order matters. JAX is imported on first use; the fitted `layers_` are NumPy arrays.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "filters": [Interval(Integral, 1, 512, closed="both")],
        "kernel_size": [Interval(Integral, 1, 64, closed="both")],
        "dense_units": [Interval(Integral, 1, 4_096, closed="both")],
        "dropout": [Interval(Real, 0, 1, closed="left")],
        "epochs": [Interval(Integral, 1, None, closed="left")],
        "batch_size": [Interval(Integral, 1, 65_536, closed="both")],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        filters: int = 16,
        kernel_size: int = 3,
        dense_units: int = 32,
        dropout: float = 0.2,
        epochs: int = 30,
        batch_size: int = 32,
        learning_rate: float = 0.001,
        random_state: int | None = None,
    ) -> None:
        self.filters = filters
        self.kernel_size = kernel_size
        self.dense_units = dense_units
        self.dropout = dropout
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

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
