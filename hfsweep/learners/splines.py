"""Logistic regression in which each measurement may bend."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.linear_model import LogisticRegression

from hfsweep.arrays import Floats, Mask
from hfsweep.learners.binary import LogOddsClassifier

FEWEST_VALUES = 10
OUTER_KNOT = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
"""Harrell's quantile for the first of this many knots. The others follow evenly."""


@dataclass(eq=False, repr=False)
class Splines(LogOddsClassifier):
    """Restricted cubic splines, which are straight beyond the outer knots, with a ridge penalty.

    `C` weakens the penalty, as in `logistic`. The bends' coefficients are expected to be `bend` times as
    large as those of the straight lines, so a small `bend` gives plain logistic regression.
    """

    C: Annotated[float, Field(gt=0)] = 1.0
    bend: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 0.3
    knots: Annotated[int, Field(ge=3, le=7)] = 4

    def _fit(self, X: Floats, positive: Mask, weights: Floats) -> None:
        shares = np.linspace(OUTER_KNOT[self.knots], 1 - OUTER_KNOT[self.knots], self.knots)
        self.curves_: list[tuple[int, Floats, Floats]] = []
        for position, values in enumerate(X.T):
            knots = np.unique(np.quantile(values, shares))
            if len(knots) >= 3 and len(np.unique(values)) >= FEWEST_VALUES:
                # The terms are nearly collinear, so a penalty would hardly let them bend. These are not.
                triangle = np.linalg.qr(_terms(values, knots), mode="r")
                self.curves_.append((position, knots, np.linalg.pinv(triangle)[:, 2:] * np.sqrt(len(X))))
        self.regression_ = LogisticRegression(C=self.C, max_iter=1000).fit(
            self._widened(X), positive, weights
        )

    def _widened(self, X: Floats) -> Floats:
        bends = (self.bend * _terms(X[:, position], knots) @ mix for position, knots, mix in self.curves_)
        return np.hstack([X, *bends])

    def _score(self, X: Floats) -> Floats:
        return np.asarray(self.regression_.decision_function(self._widened(X)))


def _terms(values: Floats, knots: Floats) -> Floats:
    """A constant, the line, and a cubic term for each knot but the last two."""
    values, knots = ((each - knots[0]) / (knots[-1] - knots[0]) for each in (values, knots))
    cubes, share = (values[:, None] - knots).clip(0) ** 3, (1 - knots[:-2]) / (1 - knots[-2])
    cubic = cubes[:, :-2] - cubes[:, [-2]] * share + cubes[:, [-1]] * (share - 1)
    return np.column_stack([np.ones(len(values)), values, cubic])
