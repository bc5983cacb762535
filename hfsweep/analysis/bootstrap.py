"""One set of resampled patients for each data set, shared by all its seeds and candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np
import pandas as pd

from hfsweep.analysis.predictions import MADE, HeldOut
from hfsweep.evaluation.metrics import (
    LOSSES,
    RANK_METRICS,
    Array,
    cell_metrics,
    confusion,
    count_metrics,
    losses,
    rank_metrics_over_folds,
)

# Has the signature of `cell_metrics`.
Measure = Callable[[Array, Array, Array, Array, str, Array], dict[str, Array]]

RESAMPLES = 200
# Large data sets get fewer resamples, so that their intervals stay cheap beside the fits.
FEWEST_RESAMPLES = 64
MOST_WEIGHTS = 2_000_000


@dataclass(frozen=True)
class Draws:
    """A figure for each seed: on the patients as they are in column 0, then on each resample."""

    seeds: Array
    values: Array

    @property
    def mean(self) -> float:
        return float(self.values[:, 0].mean())

    @property
    def errors(self) -> Array:
        """How far each resample moves the mean over seeds. NaN where the figure is undefined."""
        moves = self.values[:, 1:] - self.values[:, :1]
        return np.asarray(moves.mean(axis=0))


def weighted_sum(terms: Sequence[tuple[float, Draws]]) -> Draws:
    """Paired resample by resample, on the seeds that all terms have. There may be none."""
    seeds = reduce(np.intersect1d, [draws.seeds for _, draws in terms])
    values = [weight * draws.values[draws.seeds.searchsorted(seeds)] for weight, draws in terms]
    return Draws(seeds, np.sum(values, axis=0))


@lru_cache(maxsize=2)
def unit_weights(units: int, resamples: int) -> Array:
    """How often each unit is drawn. Poisson counts leave a unit's weights the same whatever follows it."""
    drawn = np.random.default_rng(0).poisson(size=(units, resamples))
    return np.column_stack([np.ones(units), drawn])


class Bootstrap:
    """Resamples whole groups of one data set's rows, given their `row` and `group` columns."""

    def __init__(self, rows: pd.DataFrame) -> None:
        row = rows["row"].to_numpy(np.int64)
        groups, codes = np.unique(rows["group"].to_numpy(), return_inverse=True)
        self.groups = len(groups)
        self.group_of = np.zeros(row.max() + 1, np.int64)
        self.group_of[row] = codes
        self.resamples = int(np.clip(MOST_WEIGHTS // len(row), FEWEST_RESAMPLES, RESAMPLES))

    def units(self, cell: HeldOut) -> Array:
        """What is drawn: a row's group, or the row itself if oversampling made it."""
        made = cell.row == MADE
        return np.where(made, self.groups + made.cumsum() - 1, self.group_of[cell.row])

    def draws(self, cells: Sequence[HeldOut], measure: Measure = cell_metrics) -> dict[str, Draws]:
        """Each figure that `measure` gives for all of these cells."""
        units = [self.units(cell) for cell in cells]
        weights = unit_weights(max(self.groups, *(int(unit.max()) + 1 for unit in units)), self.resamples)
        each = [
            measure(cell.y, cell.predicted, cell.score, cell.fold, cell.score_kind, weights[unit].T)
            for cell, unit in zip(cells, units, strict=True)
        ]
        seeds = np.array([cell.seed for cell in cells])
        return {
            name: Draws(seeds, np.array([figures[name] for figures in each]))
            for name in each[0]
            if all(name in figures for figures in each)
        }


def only(metric: str) -> Measure:
    """Measures this metric, and no costlier one."""

    def measure(
        y: Array, predicted: Array, score: Array, fold: Array, _: str, weights: Array
    ) -> dict[str, Array]:
        if metric in RANK_METRICS:
            return rank_metrics_over_folds(y, score, fold, weights)
        if metric in LOSSES:
            return losses(y, score, weights)
        return count_metrics(*confusion(y, predicted, weights))

    return measure
