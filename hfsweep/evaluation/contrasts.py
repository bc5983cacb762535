"""How far the AUC falls when the same held-out rows get other scores, with intervals for the patients."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hfsweep.arrays import Array, Codes, Floats, ratio
from hfsweep.outcomes.metrics import METRICS, fold_weight
from hfsweep.proportions import Z

# Factors on the patients' variance, set by simulation. Other patients would also have trained other models,
# which counts in full once a fall is two standard errors large. Many small folds err together.
IF_NONE, IF_REAL = 1.0, 3.0
MANY_FOLDS, IF_NONE_IN_MANY = 10, 2.0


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
    fold_count: int = 1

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
        mean, of_patients, of_models = self._moments(ranked)
        reach = Z * max(METRICS["roc_auc"].training_factor * of_patients, of_models) ** 0.5
        return Estimate(mean, max(mean - reach, 0.0), min(mean + reach, 1.0))

    def fall(self, before: Ranked, after: Ranked) -> Estimate:
        """The interval holds every truth that could give this mean, each with its own variance."""
        mean, of_patients, of_models = self._moments(Ranked(*map(np.subtract, before, after)))
        truths = mean + Z * max(IF_REAL * of_patients, of_models) ** 0.5 * np.linspace(-1, 1, 4001)
        if_none = IF_NONE if self.fold_count <= MANY_FOLDS else IF_NONE_IN_MANY
        factor = np.interp(ratio(truths, of_patients**0.5), [0, 2], [if_none, IF_REAL])
        possible = truths[(truths - mean) ** 2 <= Z**2 * np.maximum(factor * of_patients, of_models)]
        return Estimate(mean, float(possible[0]), float(possible[-1]))

    def _moments(self, ranked: Ranked) -> tuple[float, float, float]:
        """The mean, with its variance as the patients show it, and as the blocks do."""
        mean = float(self._shares @ ranked.by_block)
        of_patients = (np.bincount(self.patients, ranked.influence) ** 2).sum()
        of_models = self._shares @ (ranked.by_block - mean) ** 2 / max(len(self.blocks) - 1, 1)
        return mean, float(of_patients), float(of_models)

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
