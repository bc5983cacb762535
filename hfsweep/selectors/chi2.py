"""Keep the columns that a chi-squared test ties most closely to the outcome."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from hfsweep.arrays import Floats
from hfsweep.selectors.association import against_outcome
from hfsweep.selectors.base import Filter, Supervised, class_codes
from hfsweep.selectors.columns import Integers, Numbers
from hfsweep.selectors.parameters import Count


@dataclass(eq=False, repr=False)
class Chi2(Supervised, Filter):
    """Keep the `k` best columns. `feature_scores_` holds every column's statistic.

    `test="contingency"` tests each column's table against the outcome, with numeric columns cut into `bins`
    groups, and ranks by p-value, since tables differ in size. `test="counts"` is scikit-learn's `chi2`, which
    reads the values as counts: it depends on their scale and coding, and is here because papers use it.
    """

    k: Count | Literal["all"] = 10
    test: Literal["contingency", "counts"] = "contingency"
    bins: Annotated[int, Field(ge=2, le=1_000)] = 5

    def _choose(self, columns: Numbers, y: Any) -> Integers:
        outcome = class_codes(y, columns)
        if self.test == "contingency":
            tests = against_outcome(columns, outcome, self.bins)
            scores, ranked = tests.statistic, tests.strongest_first()
        else:
            scores = self._count_scores(columns.values, outcome, columns.weights)
            ranked = np.argsort(-scores, kind="stable")
        self.feature_scores_ = dict(zip(columns.names, scores.tolist(), strict=True))
        if isinstance(self.k, str):
            return ranked
        if self.k > len(ranked):
            self._note(f"k={self.k} is above the {len(ranked)} columns; all were kept")
        return ranked[: self.k]

    def _count_scores(self, values: Floats, outcome: Integers, weights: Floats | None) -> Floats:
        below_zero = np.minimum(values.min(axis=0), 0)
        if shifted := np.count_nonzero(below_zero):
            self._note(
                f"counts cannot be negative, so {shifted} of the columns were scored from their minimum"
            )
        members = (outcome == np.arange(outcome.max() + 1)[:, None]) * (1 if weights is None else weights)
        observed = members @ (values - below_zero)
        expected = np.outer(members.sum(axis=1) / members.sum(), observed.sum(axis=0))
        return np.asarray(((observed - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=0))
