"""The metrics of `cell_metrics`, for many cells and many resamples at once."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from hfsweep.analysis.predictions import HeldOut
from hfsweep.arrays import Array, ratio
from hfsweep.outcomes.metrics import (
    COUNT_METRICS,
    LOSSES,
    METRICS,
    RANK_METRICS,
    Ranking,
    confusion,
    count_metrics,
    fold_weight,
    has_curves,
    mean_loss,
    ranked_together,
)

# Takes cells and weights, and gives each metric with a row for each cell and a column for each resample.
# The weights have the cells' rows, one cell after another, and a column for each resample.
Measure = Callable[[Sequence[HeldOut], Array], dict[str, Array]]
# TP, FP, FN and TN of the data set's positive class.
Counts = tuple[Array, Array, Array, Array]

# Enough to spread NumPy's cost per call, and few enough for the weights to stay in the processor's cache.
ROWS_AT_ONCE = 2000
NARROW_STEP = 300


def measure(cells: Sequence[HeldOut], weights: Array, metrics: Collection[str] = METRICS) -> dict[str, Array]:
    """These metrics, and those that come with them for free. Margins have no losses."""
    wanted = set(metrics)
    found: dict[str, Array] = {}
    if "c_index" in wanted and cells[0].follow_up:
        by_cell = _with_weights(cells, weights)
        found["c_index"] = np.array(
            [c.follow_up.c_index(c.score, c.fold, own.T) for c, own in by_cell if c.follow_up]
        )
    if wanted & set(COUNT_METRICS):
        found |= count_metrics(*confusions(cells, weights))
    if wanted & set(RANK_METRICS):
        found |= _rank_metrics(cells, _censored(cells, weights))
    if wanted & set(LOSSES) and all(cell.score_kind == "probability" for cell in cells):
        weighted = _with_weights(cells, _censored(cells, weights))
        found |= {
            name: np.array([mean_loss(name, c.y, c.score, own) for c, own in weighted]) for name in LOSSES
        }
    return found


def _censored(cells: Sequence[HeldOut], weights: Array) -> Array:
    return (
        weights * np.concatenate([cell.weights for cell in cells])[:, None] if cells[0].follow_up else weights
    )


def confusions(cells: Sequence[HeldOut], weights: Array) -> Counts:
    each = [
        confusion(cell.y, cell.predicted, own)
        for cell, own in _with_weights(cells, _censored(cells, weights))
    ]
    tp, fp, fn, tn = np.stack(each, axis=1)
    return tp, fp, fn, tn


def batches(sizes: Sequence[int]) -> list[slice]:
    """Cuts items of these sizes into runs that fit ROWS_AT_ONCE even if each is as large as the largest."""
    step = max(1, ROWS_AT_ONCE // max(1, *sizes))
    return [slice(start, start + step) for start in range(0, len(sizes), step)]


def _starts(sizes: Sequence[int] | Array) -> Array:
    return np.asarray(np.cumsum(sizes) - sizes)


def _with_weights(cells: Sequence[HeldOut], weights: Array) -> list[tuple[HeldOut, Array]]:
    starts = _starts([len(cell.y) for cell in cells])
    return [(cell, weights[start : start + len(cell.y)].T) for cell, start in zip(cells, starts, strict=True)]


def _rank_metrics(cells: Sequence[HeldOut], weights: Array) -> dict[str, Array]:
    y, score = np.concatenate([cell.y for cell in cells]), np.concatenate([cell.score for cell in cells])
    by_cell = [ranked_together(cell.y, cell.fold) for cell in cells]
    starts = _starts([len(cell.y) for cell in cells])
    rankings = [start + rows for start, own in zip(starts, by_cell, strict=True) for rows in own]
    owner = np.repeat(np.arange(len(cells)), list(map(len, by_cell)))
    totals = np.zeros((1 + len(RANK_METRICS), len(cells), weights.shape[1]))
    for batch in batches(list(map(len, rankings))) if rankings else ():
        owners, firsts = np.unique(owner[batch], return_index=True)
        totals[:, owners] += np.add.reduceat(_areas(rankings[batch], y, score, weights), firsts, axis=1)
    found = dict(zip(RANK_METRICS, ratio(totals[1:], totals[0], np.nan), strict=True))
    found["average_precision"][[not has_curves(folds) for folds in by_cell]] = np.nan
    return found


def _areas(rankings: Sequence[Array], y: Array, score: Array, weights: Array) -> Array:
    """Each ranking's weight, and that times each of its metrics.

    A ranking is a list of rows, and the shape is (figures, rankings, resamples). One that a resample leaves
    with a single class has no weight.
    """
    ahead, tied, positives = _weights_by_step(rankings, y, score, weights)
    tp, fp = _running_total(positives.copy()), _running_total(np.add(ahead, tied, out=ahead))
    ranking = Ranking(tp, fp, tied, tp[-1], fp[-1], partial(np.einsum, "s...,s...->...", positives))
    weight = fold_weight(tp[-1], fp[-1])
    figures = (np.nan_to_num(METRICS[name].formula(ranking)) for name in RANK_METRICS)
    return np.array([weight, *(weight * figure for figure in figures)])


def _weights_by_step(rankings: Sequence[Array], y: Array, score: Array, weights: Array) -> Array:
    """Each ranking is walked from the top, with a step for each score that a positive has, and one more.

    Gives the weight of the negatives since the step before, of the negatives tied with this step, and of
    its positives, in the shape (3, steps, rankings, resamples).
    """
    rows = np.concatenate(rankings)
    ranking = np.repeat(np.arange(len(rankings)), list(map(len, rankings)))
    key = ranking * len(rows) + np.unique(-score[rows], return_inverse=True)[1]
    stops = np.unique(key[y[rows] == 1])
    passed = stops.searchsorted(key)
    step = passed - stops.searchsorted(ranking * len(rows))
    kind = stops.searchsorted(key, "right") - passed + y[rows]
    shape = (3, step.max() + 1, len(rankings))
    place = np.ravel_multi_index((kind, step, ranking), shape)
    adding = csr_array((np.ones(len(rows)), (place, rows)), shape=(np.prod(shape), len(weights)))
    return np.reshape(adding @ weights, (*shape, -1))


def _running_total(steps: Array) -> Array:
    """In place. Adding whole steps is several times faster than `cumsum`, unless they are narrow."""
    if steps[0].size < NARROW_STEP:
        return np.cumsum(steps, axis=0, out=steps)
    for before, step in pairwise(steps):
        np.add(before, step, out=step)
    return steps
