"""An event that happens or does not: 1 or 0."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hfsweep.arrays import Array, Codes, Floats
from hfsweep.outcomes.base import Outcome
from hfsweep.outcomes.metrics import COUNTS, METRICS, cell_metrics, confusion

# Pairs whose positive class is plain, in canonical spelling: 1 stands for true and yes too.
PLAIN = [("1", "0"), ("1", "-1"), ("y", "n"), ("t", "f"), ("positive", "negative"), ("pos", "neg")]


@dataclass(frozen=True)
class Binary(Outcome):
    positive: dict[str, str]  # canonical spelling -> the file's
    negative: dict[str, str]

    metrics = METRICS
    columns: ClassVar = {"y_true": int, "y_pred": int, "score": float}

    @staticmethod
    def plainly_positive(labels: Collection[str]) -> list[str]:
        return [yes for yes, no in PLAIN if set(labels) == {yes, no}]

    def read(self, labels: Sequence[str]) -> Floats:
        classes = dict.fromkeys(self.positive, 1.0) | dict.fromkeys(self.negative, 0.0)
        return np.array([classes.get(label, np.nan) for label in labels])

    @staticmethod
    def strata(y: Array) -> Codes:
        return y

    @staticmethod
    def weights(y: Array, balanced: bool) -> Array | None:
        return (len(y) / (2 * np.bincount(y)))[y] if balanced else None

    @staticmethod
    def baseline(y: Array, rows: int) -> tuple[Array, Array]:
        """The commoner class, and the prevalence."""
        prevalence = float(np.mean(y))
        return np.full(rows, int(prevalence > 0.5)), np.full(rows, prevalence)

    @staticmethod
    def predictions(y: Array, predicted: Array, score: Array) -> dict[str, Array]:
        return {"y_true": y, "y_pred": predicted, "score": score}

    @staticmethod
    def results(predictions: Mapping[str, Array], score_kind: str) -> dict[str, float]:
        y, predicted = predictions["y_true"], predictions["y_pred"]
        counts = dict(zip(COUNTS, map(int, confusion(y, predicted)), strict=True))
        return cell_metrics(y, predicted, predictions["score"], predictions["fold"], score_kind) | counts
