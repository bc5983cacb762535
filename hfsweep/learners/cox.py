"""Cox's proportional hazards model, fitted by Newton's method."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from hfsweep.arrays import Array, Floats
from hfsweep.learners.hazards import RiskSets, SurvivalLearner, relative, risk_of
from hfsweep.outcomes.observed import FollowUp
from hfsweep.selectors.parameters import check_parameters

MOST_STEPS, MOST_HALVINGS = 50, 30
SMALLEST_GAIN = 1e-7
"""In log likelihood. A category without events would else be pushed towards a hazard of 0 for ever."""
COLLINEAR = 1e-12


@dataclass(eq=False, repr=False)
class Cox(SurvivalLearner):
    """`alpha` is a ridge penalty: half of it times the sum of the squared coefficients.

    A patient's risk by the horizon is 1 - exp(-baseline_hazard_ * exp(x @ coef_)).
    """

    alpha: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0

    def _fit(self, X: Array, follow_up: FollowUp) -> None:
        check_parameters(self)
        sets, spread = RiskSets(follow_up), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
        coefficients, covariance = _maximise((X - X.mean(axis=0)) / spread, sets, self.alpha / spread**2)
        self.coef_, self.covariance_ = coefficients / spread, covariance / np.outer(spread, spread)
        self.log_baseline_ = sets.log_baseline(X @ self.coef_)

    @property
    def baseline_hazard_(self) -> float:
        return float(np.exp(self.log_baseline_))

    def _risk(self, X: Array) -> Floats:
        return risk_of(self.log_baseline_ + X @ self.coef_)


def _maximise(X: Floats, sets: RiskSets, penalty: Floats) -> tuple[Floats, Floats]:
    """The coefficients and their covariance. Columns that repeat others, as dummies do, share an effect."""

    def likelihood(coefficients: Floats) -> tuple[float, Floats, Floats]:
        hazard = relative(X @ coefficients)
        at_risk = sets.sums(hazard[:, None])[:, 0]
        fit = np.log(hazard[sets.has_event]).sum() - np.log(at_risk).sum()
        return fit - penalty @ coefficients**2 / 2, hazard, at_risk

    coefficients = np.zeros(X.shape[1])
    best, hazard, at_risk = likelihood(coefficients)
    for _ in range(MOST_STEPS):
        expected = hazard * sets.exposure(1 / at_risk)
        means, weighted = (
            sets.sums(hazard[:, None] * X) / at_risk[:, None],
            np.sqrt(expected.clip(0))[:, None] * X,
        )
        information = weighted.T @ weighted - means.T @ means + np.diag(penalty)
        covariance = np.linalg.pinv(information, COLLINEAR, hermitian=True)
        slope = X.T @ (sets.has_event - expected) - penalty * coefficients
        step = covariance @ slope
        if step @ slope < SMALLEST_GAIN:
            return coefficients + step, covariance
        for _ in range(MOST_HALVINGS):
            if (found := likelihood(coefficients + step))[0] > best:
                break
            step /= 2
        else:
            break
        coefficients, (best, hazard, at_risk) = coefficients + step, found
    return coefficients, covariance
