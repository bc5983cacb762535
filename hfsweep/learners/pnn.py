"""Berthold and Diamond's probabilistic neural network, trained by dynamic decay adjustment."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from hfsweep.arrays import Floats, Mask
from hfsweep.learners.binary import LogOddsClassifier, squared_distances

NARROWEST = 1e-12  # σ² of a prototype that shares its place with a row of the other class


class Prototypes:
    """The prototypes of one class: centres, squared widths, and how many rows each stands for."""

    def __init__(self, features: int) -> None:
        self.centres = np.empty((0, features))
        self.widths = np.empty(0)
        self.counts = np.empty(0)

    def add(self, centre: Floats, width: float, count: float) -> None:
        self.centres = np.vstack([self.centres, centre])
        self.widths = np.append(self.widths, width)
        self.counts = np.append(self.counts, count)

    def distances(self, row: Floats) -> Floats:
        """Squared, and exactly 0 at a centre."""
        return np.asarray(cdist(row[None], self.centres, "sqeuclidean")[0])

    def log_score(self, rows: Floats) -> Floats:
        """The log of the sum of count × activation. Far from every centre the sum itself would be 0."""
        with np.errstate(divide="ignore"):
            log_counts = np.log(self.counts)
        batches = squared_distances(rows, self.centres)
        return np.concatenate([logsumexp(log_counts - batch / self.widths, axis=1) for batch in batches])


@dataclass(eq=False, repr=False)
class PNN(LogOddsClassifier):
    """Cover each class with prototypes whose activation is exp(−d²/σ²).

    When training ends, every row activates a prototype of its own class to at least `theta_plus`, and none
    of the other class above `theta_minus`. The result depends on the order of the rows.
    """

    theta_plus: Annotated[float, Field(gt=0, lt=1)] = 0.4
    theta_minus: Annotated[float, Field(gt=0, lt=1)] = 0.2

    def _fit(self, X: Floats, positive: Mask, weights: Floats) -> None:
        self.prototypes_ = (Prototypes(X.shape[1]), Prototypes(X.shape[1]))
        # This ends: a row adds at most one prototype, and widths settle one epoch after the last is added.
        while self._epoch(X, positive, weights):
            pass

    def _epoch(self, X: Floats, positive: Mask, weights: Floats) -> bool:
        """Present every row once, and say whether a prototype was added or shrunk."""
        # exp(−d²/σ²) ≥ θ where d² ≤ σ² × −ln θ
        reach, clearance = -np.log(self.theta_plus), -np.log(self.theta_minus)
        before = [prototypes.widths.copy() for prototypes in self.prototypes_]
        for prototypes in self.prototypes_:
            prototypes.counts[:] = 0
        for row, label, weight in zip(X, positive.tolist(), weights.tolist(), strict=True):
            own, other = self.prototypes_[label], self.prototypes_[not label]
            clear_widths = np.maximum(other.distances(row) / clearance, NARROWEST)
            (covering,) = (own.distances(row) <= own.widths * reach).nonzero()
            if len(covering):
                own.counts[covering[own.widths[covering].argmax()]] += weight
            else:
                own.add(row, clear_widths.min(initial=np.inf), weight)
            np.minimum(other.widths, clear_widths, out=other.widths)
        return not all(map(np.array_equal, before, (prototypes.widths for prototypes in self.prototypes_)))

    def _score(self, X: Floats) -> Floats:
        negative, positive = self.prototypes_
        return positive.log_score(X) - negative.log_score(X)
