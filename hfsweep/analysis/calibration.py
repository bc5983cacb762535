"""Whether predicted risks can be taken at face value. docs/calibration.md has the methods.

Variances come from each patient's influence on a figure, summed over a group's rows. They are those of one
seed, because further seeds bring no further patients.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.intervals import Interval
from hfsweep.analysis.predictions import HeldOut, pooled
from hfsweep.analysis.regressions import Fit, cox_slope, logistic, with_censoring
from hfsweep.arrays import Array
from hfsweep.proportions import Z, wilson

FIGURES = {
    "observed_expected": "observed ÷ expected",
    "calibration_slope": "calibration slope",
    "calibration_intercept": "calibration intercept",
}
UNDEFINED = (math.nan,) * 3
# Risks of exactly 0 and 1 have no log odds.
SUREST = 1 - 1e-6
# Further seeds no longer move these figures.
MOST_PASSES = 10
FEWEST_EVENTS = 5
# Risks are said to be off if the error is beyond chance, at this level for each of the two figures ...
CHANCE = 0.01
# ... and large enough to matter: by these factors in the odds of the mean risk, and in the slope.
ODDS_OFF, SLOPE_OFF = 1.2, 1.25


class Calibration(NamedTuple):
    """The intervals are (value, low, high), and NaN where they are undefined."""

    rows: int
    expected: float
    observed: float
    observed_expected: Interval
    slope: Interval
    intercept: Interval
    """The shift that makes the mean risk right, with the slope held at 1."""
    updated_intercept: float
    """The one that goes with `slope`."""
    effective_patients: float
    """So many independent patients, all followed to the horizon, would make `observed` as sure."""

    @property
    def figures(self) -> dict[str, Interval]:
        return dict(zip(FIGURES, (self.observed_expected, self.slope, self.intercept), strict=True))

    def faults(self, looks: int = 1, trained_on: float = math.inf) -> list[str]:
        """In what the risks go too far: high or low, extreme or moderate.

        A fold is one of several `looks`, and its model is off by the chance in the rows it was `trained_on`.
        """
        critical, faults = -ndtri(CHANCE / 2 / looks) * math.sqrt(1 + self.rows / trained_on), []
        low, high = wilson(self.observed, self.effective_patients * (Z / critical) ** 2)
        gap = self.expected * (1 - self.observed), self.observed * (1 - self.expected)
        if not low <= self.expected <= high and max(gap) > ODDS_OFF * min(gap):
            faults.append("high" if self.expected > self.observed else "low")
        slope, low, high = self.slope
        if abs(slope - 1) > critical * (high - low) / 2 / Z and not 1 / SLOPE_OFF < slope < SLOPE_OFF:
            faults.append("extreme" if slope < 1 else "moderate")
        return faults


def calibration(passes: Sequence[HeldOut], bootstrap: Bootstrap) -> Calibration:
    """Of risks. Each pass has the same patients, once each; `bootstrap` knows their groups."""
    passes = passes[:MOST_PASSES]
    rows, is_timed = pooled(passes), passes[0].follow_up is not None
    groups = [np.unique(bootstrap.units(cell), return_inverse=True)[1] for cell in passes]
    expected = float(rows.score.clip(1 - SUREST, SUREST).mean())
    if not rows.weights.any():
        return Calibration(len(groups[0]), expected, math.nan, UNDEFINED, UNDEFINED, UNDEFINED, math.nan, 0.0)
    predictor = linear(rows.score, is_timed)
    observed = float(np.average(rows.y, weights=rows.weights))

    def effective_patients(fitted: Array) -> float:
        """For the gap between the outcomes and these risks, whose mean is the observed one."""
        if observed in (0, 1):
            return float(len(np.unique(groups[0][rows.weights[: len(groups[0])] > 0])))
        variances = [
            group_variance((with_censoring(cell, cell.y - observed) - risk + risk.mean()) / len(risk), group)
            for cell, risk, group in zip(passes, np.split(fitted, len(passes)), groups, strict=True)
        ]
        # Few events can all fall where the model expects them, and then the residuals say too little.
        independent = float(np.mean(fitted.clip(0, 1) * (1 - fitted.clip(0, 1)))) / len(groups[0])
        return observed * (1 - observed) / max(float(np.mean(variances)), independent, 1e-12)

    ratio_bounds = wilson(observed, effective_patients(rows.score * observed / expected))
    shift = shift_to(observed, predictor, is_timed)
    patients = effective_patients(risk_of(predictor + shift, is_timed))
    low, high = (shift_to(bound, predictor, is_timed) for bound in wilson(observed, patients))
    slope = _slope(passes, groups)
    return Calibration(
        len(groups[0]),
        expected,
        observed,
        (observed / expected, ratio_bounds[0] / expected, ratio_bounds[1] / expected),
        slope,
        UNDEFINED if math.isnan(shift) else (shift, low, high),
        shift_to(observed, slope[0] * predictor, is_timed),
        patients,
    )


def linear(risk: Array, is_timed: bool) -> Array:
    """The scale of a logistic model, or that of a Cox model."""
    risk = risk.clip(1 - SUREST, SUREST)
    return np.asarray(np.log(-np.log1p(-risk)) if is_timed else logit(risk))


def risk_of(predictor: Array, is_timed: bool) -> Array:
    return np.asarray(-np.expm1(-np.exp(np.minimum(predictor, 10))) if is_timed else expit(predictor))


def shift_to(mean: float, predictor: Array, is_timed: bool) -> float:
    """What must be added to the linear predictor for the risks to have this mean."""
    if not (1e-12 < mean < 1 - 1e-12 and np.isfinite(predictor).all()):
        return math.nan
    ends = -40 - predictor.max(), 40 - predictor.min()
    return float(brentq(lambda shift: risk_of(predictor + shift, is_timed).mean() - mean, *ends, xtol=1e-9))


def group_variance(influence: Array, group: Array) -> Array:
    """Of one figure, or the covariance of several, from the rows' influence on them."""
    sums = np.apply_along_axis(partial(np.bincount, group), 0, influence)
    return np.asarray(sums.T @ sums * len(sums) / max(1, len(sums) - 1))


def _slope(passes: Sequence[HeldOut], groups: Sequence[Array]) -> Interval:
    fits = [(fit, group) for cell, group in zip(passes, groups, strict=True) if (fit := _fitted_slope(cell))]
    if not fits:
        return UNDEFINED
    slope = float(np.mean([fit.coefficients[-1] for fit, _ in fits]))
    # The residuals allow for groups and for a wrong line, and the textbook's variance for few events.
    variances = [
        np.maximum(group_variance(fit.influence, group), fit.covariance)[-1, -1] for fit, group in fits
    ]
    reach = Z * math.sqrt(np.mean(variances))
    return slope, slope - reach, slope + reach


def _fitted_slope(cell: HeldOut) -> Fit | None:
    predictor = linear(cell.score, cell.follow_up is not None)
    positives, negatives = predictor[cell.y == 1], predictor[cell.y == 0]
    if min(len(positives), len(negatives)) < FEWEST_EVENTS or np.ptp(predictor) < 1e-6:
        return None
    if negatives.max() <= positives.min() or positives.max() <= negatives.min():
        return None  # The classes' scores do not overlap, so the best slope is infinite.
    if cell.follow_up:
        return cox_slope(predictor, cell.follow_up)
    return logistic(np.column_stack([np.ones(len(predictor)), predictor - predictor.mean()]), cell)
