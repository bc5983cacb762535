"""95% intervals for a candidate's metrics. docs/statistics.md gives the rule and its measured coverage."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap, Draws
from hfsweep.analysis.measuring import Measure, measure
from hfsweep.analysis.predictions import HeldOut, one_candidate
from hfsweep.arrays import Array, ratio
from hfsweep.outcomes import METRICS
from hfsweep.outcomes.observed import EVENT
from hfsweep.proportions import Z, wilson

Interval = tuple[float, float, float]

# These, the metrics' own factors and the weights in `variance` were set by simulation, not derived.
TRAINING_FACTOR = 2.0
# For recall or specificity, whichever belongs to the rarer class.
RARER_CLASS_FACTOR = 2.5
# Tuning now and then picks a very different model, which a few fits may not show. The variance grows by
# this share over their number. Log loss has no ceiling, so with very few fits no widening is enough.
UNSEEN_TUNING, UNSEEN_LOG_LOSS = 1.0, 10.0
FEWEST_TUNED_MODELS = 15


def model_variance(draws: Draws) -> float:
    """How much the figure differs between fitted models, scaled to one test of every patient."""
    sizes = draws.block_sizes
    blocks = np.count_nonzero(sizes, axis=1)
    if blocks.max() < 2:
        return float(draws.values[:, 0].var(ddof=1)) * draws.tested_share if len(draws.seeds) > 1 else 0.0
    share = ratio(sizes, sizes.sum(axis=1, keepdims=True))
    figures = np.where(sizes > 0, draws.by_block, 0)
    deviations = figures - (share * figures).sum(axis=1, keepdims=True)
    return float((share * deviations**2).sum() / (blocks - 1).clip(0).sum())


def variance(draws: Draws, factor: float | None = TRAINING_FACTOR) -> float:
    """Of the mean over seeds. No factor means one fixed model, so that only the patients vary.

    It is NaN where no interval can be trusted.
    """
    if not len(draws.seeds):
        return math.nan
    errors = draws.errors
    of_mean = float(errors.mean(axis=0).var(ddof=1))
    if factor is None:
        return of_mean
    of_one_seed = float(errors.var(axis=1, ddof=1).mean()) * draws.tested_share
    if draws.has_made_rows:
        of_mean = of_one_seed
    unexplained = max(0.0, model_variance(draws) - of_one_seed)
    seen = factor * (2 * of_mean + of_one_seed) / 3 + (1 + 2 / len(draws.seeds)) * unexplained
    if not (fits := draws.tuned_fits * len(draws.seeds)):
        return seen
    if draws.metric != "log_loss":
        return seen * (1 + UNSEEN_TUNING / fits)
    return seen * (1 + UNSEEN_LOG_LOSS / fits) if fits >= FEWEST_TUNED_MODELS else math.nan


def limits(metric: str) -> tuple[float, float]:
    return METRICS[metric].limits


def bounds(metric: str, mean: float, spread: float, patients: float) -> tuple[float, float]:
    """Bounds that respect the metric's range. Where no resample moves it, `patients` decides their width."""
    if math.isnan(mean + spread):
        return math.nan, math.nan
    if math.isinf(limits(metric)[1]):
        stretch = math.exp(Z * math.sqrt(spread) / mean)
        return mean / stretch, mean * stretch
    floor, _ = limits(metric)
    span = 1 - floor
    share = min(max((mean - floor) / span, 0.0), 1.0)
    size = share * (1 - share) * span**2 / spread if spread > 1e-20 else 0
    # A handful of patients can agree by chance, and then resampling them hardly moves the figure.
    low, high = wilson(share, min(size or patients, max(patients, patients**2)))
    return min(mean, floor + span * low), max(mean, floor + span * high)


def patients_behind(cells: Sequence[HeldOut], bootstrap: Bootstrap) -> dict[str, float]:
    """How many distinct patients each metric rests on. For most, that is the smaller class."""
    y = np.concatenate([np.where(cell.weights > 0, cell.y, -1) for cell in cells])
    events = np.concatenate(
        [cell.follow_up.event == EVENT if cell.follow_up else cell.y == 1 for cell in cells]
    )
    units = np.concatenate([bootstrap.units(cell) for cell in cells])
    ranked = np.concatenate([_is_ranked(cell) for cell in cells])
    everyone, positives, negatives, ever, *ranked_by_class = (
        float(np.count_nonzero(np.bincount(units[some])))
        for some in (y >= 0, y == 1, y == 0, events, ranked & (y == 1), ranked & (y == 0))
    )
    rarer = min(positives, negatives)
    called = everyone * float(np.concatenate([cell.predicted for cell in cells]).mean())
    sizes = {"everyone": everyone, "positives": positives, "negatives": negatives, "events": ever}
    sizes |= {"called": called, "cleared": everyone - called}
    return {
        name: min(ranked_by_class) if metric.takes == "ranks" else sizes.get(metric.rests_on, rarer)
        for name, metric in METRICS.items()
    }


def _is_ranked(cell: HeldOut) -> Array:
    return np.asarray(np.isin(cell.fold, np.intersect1d(cell.fold[cell.y == 0], cell.fold[cell.y == 1])))


def intervals(
    cells: Sequence[HeldOut], bootstrap: Bootstrap, measure: Measure = measure, fixed_model: bool = False
) -> dict[str, Interval]:
    return intervals_from(bootstrap.draws(cells, measure), patients_behind(cells, bootstrap), fixed_model)


def intervals_from(
    drawn: Mapping[str, Draws], patients: Mapping[str, float], fixed_model: bool = False
) -> dict[str, Interval]:
    factors = {min("recall", "specificity", key=patients.__getitem__): RARER_CLASS_FACTOR}
    found = {}
    for metric, draws in drawn.items():
        factor = None if fixed_model else factors.get(metric, METRICS[metric].training_factor)
        size = patients[metric] / (1 if fixed_model else TRAINING_FACTOR)
        found[metric] = (draws.mean, *bounds(metric, draws.mean, variance(draws, factor), size))
    return found


def candidate_intervals(
    predictions: pd.DataFrame, results: pd.DataFrame, rows: pd.DataFrame, measure: Measure = measure
) -> dict[str, Interval]:
    """(mean, low, high) of each metric, for the finished cells of one candidate and its data set's rows."""
    if results.empty:
        return {}
    return intervals(one_candidate(predictions, results), Bootstrap(rows), measure)
