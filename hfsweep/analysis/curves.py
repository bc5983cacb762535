"""Curves for one candidate. They are read off at fixed points, so that they hold no patient's row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.calibration import FEWEST_EVENTS, MOST_PASSES, group_variance
from hfsweep.analysis.predictions import HeldOut, pooled
from hfsweep.analysis.regressions import logistic
from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import fold_weight, has_curves, ranked_together
from hfsweep.proportions import Z

GRID = np.arange(51) / 50
FEWEST_PATIENTS = 10
# The charts of a rare outcome end at one of these risks.
RANGES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
# The calibration curve takes more extreme risks as this, so that they do not set its course in the middle.
LOWEST_RISK = 1e-4
# Where its knots stand, as quantiles, from so many patients in the rarer class.
KNOTS = {0: (0.1, 0.5, 0.9), 50: (0.05, 0.35, 0.65, 0.95), 250: (0.05, 0.275, 0.5, 0.725, 0.95)}


def ranking_curves(cells: Sequence[HeldOut]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """ROC and precision-recall, averaged over folds and seeds as their areas are. Tiny folds give none."""
    sensitivity, precision, shares = [], [], []
    for cell in cells:
        cell = cell.take(cell.weights > 0)
        folds, weights = ranked_together(cell.y, cell.fold), []
        for rows in folds if has_curves(folds) else ():
            _, place = np.unique(-cell.score[rows], return_inverse=True)
            y, weight = cell.y[rows], cell.weights[rows]
            tp, fp = (np.bincount(place, weight * (y == label)).cumsum() for label in (1, 0))
            recall = tp / tp[-1]
            sensitivity.append(np.interp(GRID, np.append(0, fp / fp[-1]), np.append(0, recall)))
            precision.append((tp / (tp + fp))[recall.searchsorted(GRID[1:])])
            weights.append(float(fold_weight(tp[-1], fp[-1])))
        shares += [weight / sum(weights) for weight in weights]
    return (
        mean_curve("false_positive_rate", GRID, "true_positive_rate", sensitivity, shares),
        mean_curve("recall", GRID[1:], "precision", precision, shares),
    )


def mean_curve(x: str, grid: Array, y: str, curves: list[Array], shares: list[float]) -> pd.DataFrame:
    if not curves:
        return pd.DataFrame({x: [], y: []})
    return pd.DataFrame({x: grid, y: np.average(curves, axis=0, weights=shares)})


def risk_range(passes: Sequence[HeldOut]) -> float:
    """A round risk that is above nearly all predictions, and well above the share with the event."""
    rows = passes[0]
    most = max(np.quantile(rows.score, 0.99), 2 * np.average(rows.y, weights=rows.weights))
    return next((top for top in RANGES if top >= most), 1.0)


def calibration_curve(passes: Sequence[HeldOut], bootstrap: Bootstrap, top: float = 1.0) -> pd.DataFrame:
    """predicted, observed, low, high: a restricted cubic spline in the log odds, with a 95% band.

    It ends where fewer than ten patients lie beyond, and so shows nobody's own risk.
    """
    passes, risks = passes[:MOST_PASSES], top * np.arange(1, 100) / 100
    ordered, unit = np.argsort(passes[0].score), bootstrap.units(passes[0])
    rarer = min(int(passes[0].y.sum()), int(passes[0].weights[passes[0].y == 0].astype(bool).sum()))
    if rarer < FEWEST_EVENTS or len(np.unique(unit)) < 2 * FEWEST_PATIENTS:
        return pd.DataFrame(columns=["predicted", "observed", "low", "high"])
    lowest, highest = (
        passes[0].score[rows[np.sort(np.unique(unit[rows], return_index=True)[1])[FEWEST_PATIENTS - 1]]]
        for rows in (ordered, ordered[::-1])
    )
    risks = risks[(lowest <= risks) & (risks <= highest)]
    quantiles = KNOTS[max(fewest for fewest in KNOTS if fewest <= rarer)]
    knots = np.unique(np.quantile(_log_odds(pooled(passes).score), quantiles).round(2))
    grid, curves, variances = _spline(_log_odds(risks), knots), [], []
    for cell in passes:
        odds, group = _log_odds(cell.score), np.unique(bootstrap.units(cell), return_inverse=True)[1]
        # The spline is the departure from the diagonal. The light penalty keeps it finite without events.
        fit = logistic(_spline(odds, knots), cell, offset=odds, ridge=0.01)
        curves.append(_log_odds(risks) + grid @ fit.coefficients)
        covariances = group_variance(fit.influence, group), fit.covariance
        variances.append(np.max([((grid @ each) * grid).sum(axis=1) for each in covariances], axis=0))
    curve, reach = np.mean(curves, axis=0), Z * np.sqrt(np.mean(variances, axis=0))
    return pd.DataFrame(
        {
            "predicted": risks,
            "observed": expit(curve),
            "low": expit(curve - reach),
            "high": expit(curve + reach),
        }
    )


def _log_odds(risk: Array) -> Array:
    return np.asarray(logit(risk.clip(LOWEST_RISK, 1 - LOWEST_RISK)))


def _spline(x: Array, knots: Array) -> Array:
    """Cubic between the knots, and straight beyond them."""
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack(
        [np.ones(len(x)), x - knots.mean(), (bends[:, :-1] - bends[:, -1:]) / np.ptp(knots)]
    )


def decision_curve(passes: Sequence[HeldOut], top: float = 1.0) -> pd.DataFrame:
    """Net benefit of treating from each threshold of risk up, and of treating everyone."""
    rows, threshold = pooled(passes), (top * GRID[1:-1]).round(6)
    harm, passed = threshold / (1 - threshold), threshold.searchsorted(rows.score, "right")
    fp, tp = (
        np.bincount(passed, rows.weights * (rows.y == label), len(threshold) + 1)[::-1].cumsum()[::-1]
        / rows.weights.sum()
        for label in (0, 1)
    )
    return pd.DataFrame(
        {"threshold": threshold, "net_benefit": tp[1:] - fp[1:] * harm, "treat_all": tp[0] - fp[0] * harm}
    )
