"""The parts of the data card that describe columns. The card is shared, so it shows no patient's row."""

from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Floats
from hfsweep.data.reading.table import TextColumn
from hfsweep.data.subgroups import Series, band_labels, levels
from hfsweep.outcomes.observed import COMPETING, FollowUp
from hfsweep.spec.dataset import Value

SMALLEST_COUNT = 10
BARS = 10
OTHERS, OR_BLANK = "(others)", " or blank"
CORRELATED_COLUMNS = 40
CORRELATED_ROWS = 100_000


def describe_column(name: str, role: str, values: Series, y: Codes) -> dict[str, Any]:
    missing, distinct = int(pd.isna(values.array).sum()), values.nunique()
    entry = _entry(name, role, values.dtype == "float64", missing, distinct)
    return entry | {"distribution": _distribution(values, distinct, y)}


def describe_unread(name: str, role: str, cells: TextColumn, missing: list[Value]) -> dict[str, Any]:
    """A column that is no predictor is never typed, so that nothing in it can stop a run."""
    blank = cells.blank(missing)
    distinct = int((~blank).sum())
    numbers = cells.numbers(cells.evident_decimal or ".")[~blank]
    numeric = role not in ("identifier", "group") and not np.isnan(numbers).any()
    return _entry(name, role, numeric, int(cells.counts[blank].sum()), distinct) | {"distribution": None}


def _entry(name: str, role: str, numeric: bool, missing: int, distinct: int) -> dict[str, Any]:
    kind = "binary" if distinct == 2 else "numeric" if numeric else "categorical"
    return {"name": name, "kind": kind, "role": role, "missing": missing, "distinct": distinct}


def _distribution(values: Series, distinct: int, y: Codes) -> dict[str, list[Any]] | None:
    """Counts by class, with bars pooled until none holds between 1 and 9 rows of a class."""
    if values.dtype != "float64":
        coded = levels(values)
        labels, counts = _pool_categories(coded.cat.categories.tolist(), _count(coded, y))
    elif distinct <= BARS and _safe(counts := _count(coded := levels(values), y)).all():
        labels = coded.cat.categories.tolist()
    else:
        labels, counts = _pool_bands(values.to_numpy(), y)
    if len(labels) < 2 or not _safe(counts).all():
        return None
    bars = {"labels": labels, "negative": counts[:, 0].tolist(), "positive": counts[:, 1].tolist()}
    return with_few_blanks_pooled(bars, len(y), int(y.sum()))


def with_few_blanks_pooled(bars: dict[str, list[Any]], rows: int, positives: int) -> dict[str, Any] | None:
    """A class's blanks are its rows less its bars. Where that is 1 to 9, all blanks join one bar."""
    labels, counts = list(bars["labels"]), np.column_stack([bars["negative"], bars["positive"]])
    blanks = np.array([rows - positives, positives]) - counts.sum(axis=0)
    if _safe(blanks):
        return bars
    # A bar that lacks a class would show that all the blanks are in the other.
    hosts = np.flatnonzero(counts.all(axis=1)).tolist()
    if not hosts:
        return None
    host = hosts[-1] if labels[hosts[-1]] == OTHERS else hosts[0]
    counts[host] += blanks
    labels[host] += OR_BLANK
    return {"labels": labels, "negative": counts[:, 0].tolist(), "positive": counts[:, 1].tolist()}


def _count(coded: Series, y: Codes) -> Codes:
    codes = coded.cat.codes.to_numpy(dtype=np.int64)
    return np.bincount((2 * codes + y)[codes >= 0], minlength=2 * len(coded.cat.categories)).reshape(-1, 2)


def _safe(counts: Codes) -> Any:
    return ((counts == 0) | (counts >= SMALLEST_COUNT)).all(axis=-1)


def _pool_categories(labels: list[str], counts: Codes) -> tuple[list[str], Codes]:
    largest_first = np.argsort(-counts.sum(axis=1), kind="stable")
    shown = largest_first[(_safe(counts) & counts.any(axis=1))[largest_first]][:BARS].tolist()
    while shown and not _safe(counts.sum(axis=0) - counts[shown].sum(axis=0)):
        shown.pop()
    shown.sort()
    rest = counts.sum(axis=0) - counts[shown].sum(axis=0)
    if not rest.any():
        return [labels[index] for index in shown], counts[shown]
    return [*(labels[index] for index in shown), OTHERS], np.vstack([counts[shown], rest])


def _pool_bands(values: Floats, y: Codes) -> tuple[list[str], Codes]:
    filled = ~np.isnan(values)
    values, y = values[filled], y[filled]
    if not len(values):
        return [], np.zeros((0, 2), dtype=np.int64)
    low, high = np.quantile(values, [0.02, 0.98])
    if high - low < 1e-300:
        return [], np.zeros((0, 2), dtype=np.int64)
    digits = int(-np.floor(np.log10((high - low) / BARS)))
    step = next(
        size * 10.0**-digits for size in (1, 2, 5, 10, 20) if size * 10.0**-digits * BARS >= high - low
    )
    edges = sorted({round(float(n * step), digits) for n in np.floor(low / step) + np.arange(1, BARS + 1)})
    cells = 2 * np.searchsorted(edges, values, side="right") + y
    *below, total = np.bincount(cells, minlength=2 * len(edges) + 2).reshape(-1, 2).cumsum(axis=0).tolist()
    kept, passed = [], [[0, 0]]
    for edge, count in zip(edges, below, strict=True):
        sides = [
            [b - a for a, b in zip(*ends, strict=True)] for ends in ((passed[-1], count), (count, total))
        ]
        if all(any(side) and not any(0 < rows < SMALLEST_COUNT for rows in side) for side in sides):
            kept.append(edge)
            passed.append(count)
    return band_labels(kept) if kept else [], np.diff([*passed, total], axis=0)


def describe_follow_up(follow_up: FollowUp) -> dict[str, Any]:
    """What had become of the rows by the horizon. A count of 1 to 9 is null, and so is what would give it."""
    early = follow_up.time <= follow_up.horizon
    counts = {
        "censored": int((~follow_up.is_known).sum()),
        "competing_events": int((early & (follow_up.event == COMPETING)).sum()),
    }
    counts["event_free"] = len(early) - int(follow_up.y.sum()) - sum(counts.values())
    hidden = {name for name, count in counts.items() if 0 < count < SMALLEST_COUNT}
    if 0 < sum(counts[name] for name in hidden) < SMALLEST_COUNT:
        large = (name for name in reversed(counts) if counts[name] >= SMALLEST_COUNT)
        hidden.update(islice(large, 1))
    times = np.unique(follow_up.time)
    halved = times[follow_up.still_followed(np.nextafter(times, np.inf)) <= 0.5]
    return {
        "horizon": follow_up.horizon,
        "risk": float(follow_up.risk_by(np.array(follow_up.horizon))),
        # By the reverse Kaplan-Meier method, and rounded, since it is some patient's time.
        "median": float(f"{halved[0]:.2g}") if len(halved) else None,
        **{name: None if name in hidden else count for name, count in counts.items()},
    }


def parameters(columns: list[dict[str, Any]]) -> int:
    """What a regression has to estimate: one for a number, and one for each category but the first."""
    predictors = [column for column in columns if column["role"] == "feature"]
    return sum(max(1, c["distinct"] - 1) if c["kind"] == "categorical" else 1 for c in predictors)


def correlation(features: pd.DataFrame) -> dict[str, Any]:
    """Pearson's r between the first numeric and two-valued predictors; null where few rows have both."""
    usable = (name for name, values in features.items() if values.dtype == "float64" or values.nunique() == 2)
    sample = features[list(islice(usable, CORRELATED_COLUMNS))].iloc[:: 1 + len(features) // CORRELATED_ROWS]
    for name in sample.select_dtypes("category"):
        sample[name] = sample[name].cat.codes.where(sample[name].notna())
    matrix = sample.corr(min_periods=SMALLEST_COUNT).round(3).to_numpy().tolist()
    return {
        "columns": list(sample),
        "matrix": [[r if np.isfinite(r) else None for r in row] for row in matrix],
    }
