"""The ways in which a paper may have turned a confusion matrix into figures: which class, which averaging."""

from dataclasses import dataclass

import numpy as np

from hfsweep.arrays import Array, ratio
from hfsweep.outcomes.metrics import count_metrics

Counts = tuple[Array, Array, Array, Array]  # TP, FP, FN and TN
Extent = tuple[Array, Array]

PER_CLASS = ("precision", "recall", "specificity", "npv", "f1")


@dataclass(frozen=True)
class Reading:
    positive: int = 1  # 0 for the other class
    average: str = "binary"

    def __str__(self) -> str:
        if self.average == "binary":
            return "for the positive class" if self.positive else "for the negative class"
        return f"with {self.average} averaging"

    def metrics(self, counts: Counts) -> dict[str, Array]:
        """As scikit-learn's `pos_label` and `average` give them. Specificity and NPV are not averaged."""
        one, other = count_metrics(*counts), count_metrics(*counts[::-1])
        share = ratio(counts[0] + counts[2], sum(counts))
        averaged = {name: self._combine(one, other, name, share) for name in ("precision", "recall", "f1")}
        return (one if self.positive else other) | averaged

    def ranges(self, worst: Counts, best: Counts, shares: Extent) -> dict[str, list[Extent]]:
        """Bounds on each metric for the matrices between two corners, one pair for each of its usual forms.

        `shares` bounds the prevalence. Apart from kappa, no metric of one class falls when a right answer
        is added or rises when a wrong one is, so the corners bound them.
        """
        low, high = self._forms(worst, shares, np.minimum), self._forms(best, shares, np.maximum)
        found = {name: list(zip(low[name], high[name], strict=True)) for name in low}
        return found | {"kappa": [_kappa_range(worst, best)]}

    def _forms(self, counts: Counts, shares: Extent, extreme: np.ufunc) -> dict[str, list[Array]]:
        one, other = count_metrics(*counts), count_metrics(*counts[::-1])
        forms = {
            name: [extreme(*(self._combine(one, other, name, share) for share in shares))]
            for name in PER_CLASS
        }
        if self.average != "binary":
            # Papers also take F1 from the averaged precision and recall.
            (precision,), (recall,) = forms["precision"], forms["recall"]
            forms["f1"].append(ratio(2 * precision * recall, precision + recall))
            for name in ("specificity", "npv"):  # And these from one class.
                forms[name] += [one[name], other[name]]
        balanced = (one["recall"] + other["recall"]) / 2
        return forms | {"accuracy": [one["accuracy"]], "mcc": [one["mcc"]], "balanced_accuracy": [balanced]}

    def _combine(self, one: dict[str, Array], other: dict[str, Array], name: str, share: Array) -> Array:
        if self.average == "micro":
            return one["accuracy"]
        weight = share if self.average == "weighted" else 0.5 if self.average == "macro" else self.positive
        return np.asarray(weight * one[name] + (1 - weight) * other[name])


USUAL = (Reading(1), Reading(0), Reading(1, "macro"), Reading(1, "weighted"), Reading(1, "micro"))


def _kappa_range(worst: Counts, best: Counts) -> Extent:
    def chance(tp: Array, fp: Array, fn: Array, tn: Array) -> Array:
        return np.asarray(np.maximum((tp + fp) * (tn + fp) + (tp + fn) * (tn + fn), 1))

    least, most = chance(*np.minimum(worst, best)), chance(*np.maximum(worst, best))
    low, high = (2 * (tp * tn - fp * fn) for tp, fp, fn, tn in (worst, best))
    return np.minimum(low / least, low / most), np.maximum(high / least, high / most)
