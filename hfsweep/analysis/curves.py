"""Curves for one candidate. They are read off at fixed points, so that they hold no patient's row."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize
from scipy.special import expit, logit

from hfsweep.analysis.predictions import HeldOut
from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import fold_weight, has_curves, ranked_together

GRID = np.arange(51) / 50
FEWEST_PATIENTS = 10
# Probabilities of exactly 0 and 1 have no log odds.
SUREST = 1 - 1e-6


def ranking_curves(cells: Sequence[HeldOut]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """ROC and precision-recall, averaged over folds and seeds as their areas are. Tiny folds give none."""
    sensitivity, precision, shares = [], [], []
    for cell in cells:
        folds, weights = ranked_together(cell.y, cell.fold), []
        for rows in folds if has_curves(folds) else ():
            _, place = np.unique(-cell.score[rows], return_inverse=True)
            tp, fp = (np.bincount(place, cell.y[rows] == label).cumsum() for label in (1, 0))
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


def calibration_curve(y: Array, probability: Array, passes: int) -> pd.DataFrame:
    """Tenths of predicted risk, each joined to the next until it has enough patients."""
    tenth = np.minimum(probability * 10, 9).astype(int)
    sums = np.array([np.bincount(tenth, values, minlength=10) for values in (None, probability, y)]).T
    bins, left_over = [], np.zeros(3)
    for one_tenth in sums:
        left_over = left_over + one_tenth
        if left_over[0] >= FEWEST_PATIENTS * passes:
            bins.append(left_over)
            left_over = np.zeros(3)
    if bins:
        bins[-1] += left_over
    count, predicted, observed = np.reshape(bins, (-1, 3)).T
    return pd.DataFrame(
        {"predicted": predicted / count, "observed": observed / count, "patients": count / passes}
    )


def calibration_line(y: Array, probability: Array) -> tuple[float, float]:
    """The slope on the predicted log odds, and the intercept when that slope is held at 1."""
    odds, ones = logit(probability.clip(1 - SUREST, SUREST)), np.ones(len(y))
    if y.min() == y.max():
        return math.nan, math.nan
    intercept = brentq(lambda shift: expit(odds + shift).mean() - y.mean(), -50, 50)
    if odds[y == 0].max() <= odds[y == 1].min() or odds[y == 1].max() <= odds[y == 0].min():
        return math.nan, intercept  # The classes' scores do not overlap, so the best slope is infinite.
    X = np.column_stack([(odds - odds.mean()) / odds.std(), ones])
    best = minimize(
        lambda line: np.logaddexp(0, (1 - 2 * y) * (X @ line)).sum(),
        np.zeros(2),
        jac=lambda line: X.T @ (expit(X @ line) - y),
        tol=1e-9,
    )
    return float(best.x[0] / odds.std()), intercept


def decision_curve(y: Array, probability: Array) -> pd.DataFrame:
    """Net benefit of treating from each threshold of risk up, and of treating everyone."""
    threshold = GRID[1:-1]
    harm = threshold / (1 - threshold)
    fp, tp = (
        (len(risks) - risks.searchsorted(threshold)) / len(y)
        for risks in (np.sort(probability[y == 0]), np.sort(probability[y == 1]))
    )
    treat_all = y.mean() - (1 - y.mean()) * harm
    return pd.DataFrame({"threshold": threshold, "net_benefit": tp - fp * harm, "treat_all": treat_all})
