"""One set of resampled patients for each data set, shared by all its seeds and candidates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce

import numpy as np
import pandas as pd

from hfsweep.analysis.measuring import Measure, batches, measure
from hfsweep.analysis.predictions import MADE, HeldOut
from hfsweep.arrays import Array

RESAMPLES = 200
# Large data sets get fewer resamples, so that their intervals stay cheap beside the fits.
FEWEST_RESAMPLES = 64
MOST_WEIGHTS = 2_000_000
# More folds than this are dealt into this many blocks, each large enough to have metrics of its own.
BLOCKS = 5


@dataclass(frozen=True)
class Draws:
    """One figure of one candidate. Each array has a row for each seed."""

    seeds: Array
    # The figure on all test rows, then on each block of folds, then on each resample.
    values: Array
    # The rows in each block; 0 for one that lacks a class or the figure.
    block_sizes: Array
    # The share of the patients ever tested that one seed tests: below 1 only for single splits.
    tested_share: float
    # Rows made by oversampling cannot be followed from one seed to the next.
    has_made_rows: bool
    metric: str
    # How many tuned models one seed fits; 0 without tuning.
    tuned_fits: int

    @property
    def mean(self) -> float:
        return float(self.values[:, 0].mean()) if len(self.seeds) else math.nan

    @property
    def by_block(self) -> Array:
        return self.values[:, 1 : 1 + BLOCKS]

    @property
    def errors(self) -> Array:
        """How far each resample moves each seed's figure; not at all where it leaves that undefined."""
        moves = self.values[:, 1 + BLOCKS :] - self.values[:, :1]
        return np.where(np.isnan(moves), 0, moves)

    def on(self, seeds: Array) -> "Draws":
        kept = self.seeds.searchsorted(seeds)
        return replace(self, seeds=seeds, values=self.values[kept], block_sizes=self.block_sizes[kept])


def weighted_sum(terms: Sequence[tuple[float, Draws]]) -> Draws:
    """Paired resample by resample, on the seeds that all terms have. There may be none."""
    seeds = reduce(np.intersect1d, [draws.seeds for _, draws in terms])
    values = np.sum([weight * draws.on(seeds).values for weight, draws in terms], axis=0)
    share = max(draws.tested_share for _, draws in terms)
    tuned_fits = max(draws.tuned_fits for _, draws in terms)
    return replace(terms[0][1].on(seeds), values=values, tested_share=share, tuned_fits=tuned_fits)


@lru_cache(maxsize=2)
def unit_weights(units: int, resamples: int) -> Array:
    """How often each unit is drawn, laid out as `Draws.values`.

    Poisson counts leave a unit's weights the same however many units follow it.
    """
    drawn = np.random.default_rng(0).poisson(size=(units, resamples))
    return np.column_stack([np.ones((units, 1 + BLOCKS)), drawn])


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

    def draws(self, cells: Sequence[HeldOut], measure: Measure = measure) -> dict[str, Draws]:
        """Each figure that `measure` gives for all of these cells, on the seeds for which it is defined."""
        units = [self.units(cell) for cell in cells]
        drawn = unit_weights(max(self.groups, *(int(unit.max()) + 1 for unit in units)), self.resamples)
        each = []
        for batch in batches(list(map(len, units))):
            weights = drawn[np.concatenate(units[batch])]
            block = np.concatenate([cell.fold for cell in cells[batch]]) % BLOCKS
            weights[:, 1 : 1 + BLOCKS] = block[:, None] == np.arange(BLOCKS)
            each.append(measure(cells[batch], weights))

        seeds, sizes = np.array([cell.seed for cell in cells]), np.array(list(map(block_sizes, cells)))
        real = np.concatenate([cell.row[cell.row != MADE] for cell in cells])
        share = len(real) / len(cells) / np.count_nonzero(np.bincount(real)) if len(real) else 1.0
        made = len(real) < sum(map(len, units))
        tuned_fits = len(np.unique(cells[0].fold)) * cells[0].tuned
        draws = {}
        for name in each[0]:
            if all(name in figures for figures in each):
                values = np.concatenate([figures[name] for figures in each])
                defined = ~np.isnan(values[:, 0])
                measured = sizes * ~np.isnan(values[:, 1 : 1 + BLOCKS])
                draws[name] = Draws(
                    seeds[defined], values[defined], measured[defined], float(share), made, name, tuned_fits
                )
        return draws


def block_sizes(cell: HeldOut) -> Array:
    """A row of `Draws.block_sizes`."""
    by_class = np.bincount(cell.fold % BLOCKS * 2 + cell.y, cell.weight, 2 * BLOCKS).reshape(BLOCKS, 2)
    return np.asarray(by_class.sum(axis=1) * by_class.all(axis=1))


def only(metric: str) -> Measure:
    """Measures this metric, and no costlier one."""
    return partial(measure, metrics=[metric])
