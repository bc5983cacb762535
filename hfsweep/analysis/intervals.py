"""95% intervals for a candidate's metrics. docs/statistics.md gives the rule and its measured coverage."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap, Draws, Measure
from hfsweep.analysis.predictions import HeldOut, one_candidate
from hfsweep.evaluation.metrics import cell_metrics

Interval = tuple[float, float, float]

Z = 1.959964
# Resampling predictions misses that other patients would also have trained other models.
TRAINING_FACTOR = 2.0
SIGNED = ("kappa", "mcc")


def variance(draws: Draws, factor: float = TRAINING_FACTOR) -> float:
    errors = draws.errors
    errors = errors[~np.isnan(errors)]
    return factor * float(errors.var(ddof=1)) if len(errors) > 1 else math.nan


def wilson(share: float, size: float, z: float = Z) -> tuple[float, float]:
    pull = z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def limits(metric: str) -> tuple[float, float]:
    return -1.0 if metric in SIGNED else 0.0, math.inf if metric == "log_loss" else 1.0


def bounds(metric: str, mean: float, spread: float, patients: float) -> tuple[float, float]:
    if math.isnan(mean + spread):
        return math.nan, math.nan
    if metric == "log_loss":
        stretch = math.exp(Z * math.sqrt(spread) / mean)
        return mean / stretch, mean * stretch
    floor, _ = limits(metric)
    span = 1 - floor
    share = min(max((mean - floor) / span, 0.0), 1.0)
    size = share * (1 - share) * span**2 / spread if spread > 1e-20 else 0
    low, high = wilson(share, size or patients)
    return min(mean, floor + span * low), max(mean, floor + span * high)


def intervals(
    cells: Sequence[HeldOut],
    bootstrap: Bootstrap,
    measure: Measure = cell_metrics,
    factor: float = TRAINING_FACTOR,
) -> dict[str, Interval]:
    patients = len(np.unique(np.concatenate([bootstrap.units(cell) for cell in cells])))
    return {
        metric: (draws.mean, *bounds(metric, draws.mean, variance(draws, factor), patients / factor))
        for metric, draws in bootstrap.draws(cells, measure).items()
    }


def candidate_intervals(
    predictions: pd.DataFrame, results: pd.DataFrame, rows: pd.DataFrame, measure: Measure = cell_metrics
) -> dict[str, Interval]:
    """(mean, low, high) of each metric, for the finished cells of one candidate and its data set's rows."""
    if results.empty:
        return {}
    return intervals(one_candidate(predictions, results), Bootstrap(rows), measure)
