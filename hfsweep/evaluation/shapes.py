"""Partial dependence: the mean score if every patient had the same value in one column."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from hfsweep.arrays import Array, Codes
from hfsweep.data.card import SMALLEST_COUNT
from hfsweep.evaluation.preparation import Arrays
from hfsweep.evaluation.variants import scores_of

AVERAGED_ROWS = 200
MOST_LEVELS, MOST_STEPS = 8, 14
MOST_TRIED = 100
TAIL = 0.025


def shapes(
    pipeline: Pipeline, table: Arrays, patients: Codes, names: Sequence[str], random: np.random.Generator
) -> Iterator[dict[str, Any]]:
    sample = table.take(random.permutation(table.rows)[:AVERAGED_ROWS])
    rows = np.arange(sample.rows)
    for name in names:
        if len(points := fixed_points(table.arrays[name], patients)) < 2:
            continue
        # The points are further rows, which lend their value to all the others.
        longer = sample.take(np.append(rows, np.zeros(len(points), int)))
        longer.arrays[name][sample.rows :] = points
        variants = [([name], np.full(sample.rows, row)) for row in range(sample.rows, longer.rows)]
        key = "level" if isinstance(table.arrays[name], pd.Categorical) else "value"
        scores, shown = scores_of(pipeline, longer, rows, variants).mean(axis=1), np.arange(len(points))
        if key == "level":  # Of many, those with the lowest and the highest scores.
            points = list(map(str, points))
            shown = np.sort(np.delete(scores.argsort(), np.s_[MOST_LEVELS // 2 : -MOST_LEVELS // 2]))
        yield from ({"feature": name, key: points[each], "score": scores[each]} for each in shown)


def fixed_points(values: Any, patients: Codes) -> list[Any]:
    """Values that ten patients share, or round numbers with ten patients at or beyond each end."""
    each = pd.Series(values).groupby(patients)
    is_category = isinstance(values, pd.Categorical)
    if is_category or len(np.unique(values[~np.isnan(values)])) <= MOST_LEVELS:
        counts = pd.Series(patients).groupby(values, observed=True).nunique()
        return counts[counts >= SMALLEST_COUNT].nlargest(MOST_TRIED).sort_index().index.tolist()
    lowest, highest = np.sort(each.min().dropna()), np.sort(each.max().dropna())
    if len(lowest) < 2 * SMALLEST_COUNT:
        return []
    low, high = lowest[SMALLEST_COUNT - 1], highest[-SMALLEST_COUNT]
    first, last = np.nanquantile(values, [TAIL, 1 - TAIL])
    if first < last:  # Else nearly all have one value, and the tail is all there is to show.
        low, high = max(low, first), min(high, last)
    return _round_numbers(low, high, values) if low < high else []


def _round_numbers(low: float, high: float, values: Array) -> list[float]:
    finest = max((high - low) / MOST_STEPS, 0 if np.nansum(values % 1) else 1)
    power = int(np.floor(np.log10(finest)))
    step = next(step for step in np.array([1, 2, 5, 10]) * 10.0**power if step >= finest)
    multiples = np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    return [round(float(multiple * step), -power) + 0.0 for multiple in multiples]
