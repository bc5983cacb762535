"""How far the AUC falls when the same held-out rows get other scores, with intervals for the patients."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hfsweep.arrays import Array, Codes, Floats
from hfsweep.outcomes.metrics import METRICS, fold_weight

Z = 1.959964
CROSSED = 2.0
"""Of two folds, each trains the model that scores the other, so a chance association counts twice."""


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


class Ranked(NamedTuple):
    by_block: Floats
    """The AUC within each block."""
    influence: Floats
    """What each row adds to the error of their mean (DeLong's)."""


@dataclass(frozen=True)
class Tested:
    """Held-out rows. Only those of one block are ranked against each other, and each has both classes."""

    y: Codes
    weights: Floats
    patients: Codes
    blocks: list[Array]

    def rank(self, scores: Array) -> Ranked:
        """`scores` has a line for each repeat, and the result is their mean."""
        by_block, influence = np.zeros(len(self.blocks)), np.zeros(len(self.y))
        for number, rows in enumerate(self.blocks):
            positive, negative = rows[self.y[rows] == 1], rows[self.y[rows] == 0]
            for own, others, sign in ((positive, negative, 1), (negative, positive, -1)):
                won = np.mean([_above(s[own], s[others], self.weights[others]) for s in sign * scores], 0)
                shares = self.weights[own] / self.weights[own].sum()
                by_block[number] = shares @ won
                influence[own] = self._shares[number] * shares * (won - by_block[number])
        return Ranked(by_block, influence)

    def auc(self, ranked: Ranked) -> Estimate:
        mean, low, high = self._estimate(ranked, METRICS["roc_auc"].training_factor)
        return Estimate(mean, max(low, 0.0), min(high, 1.0))

    def fall(self, before: Ranked, after: Ranked) -> Estimate:
        return self._estimate(
            Ranked(before.by_block - after.by_block, before.influence - after.influence), CROSSED
        )

    def _estimate(self, ranked: Ranked, factor: float) -> Estimate:
        mean = float(self._shares @ ranked.by_block)
        of_patients = factor * (np.bincount(self.patients, ranked.influence) ** 2).sum()
        of_models = self._shares @ (ranked.by_block - mean) ** 2 / max(len(self.blocks) - 1, 1)
        reach = Z * float(np.sqrt(max(of_patients, of_models)))
        return Estimate(mean, mean - reach, mean + reach)

    @cached_property
    def _shares(self) -> Floats:
        classes = np.array([np.bincount(self.y[rows], self.weights[rows]) for rows in self.blocks])
        weights = fold_weight(*classes.T)
        return np.asarray(weights / weights.sum())


def _above(scores: Array, others: Array, weights: Array) -> Array:
    """The share of the others that each score is above. A tie counts half."""
    order = np.argsort(others)
    ordered, below = others[order], np.append(0, weights[order].cumsum())
    twice = below[ordered.searchsorted(scores)] + below[ordered.searchsorted(scores, "right")]
    return np.asarray(twice / (2 * below[-1]))
