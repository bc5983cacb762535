"""Cut a column of dates, or of labels that have an order, into the periods that are tested in turn."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes
from hfsweep.data.guards.unusable import SERIAL_DAYS
from hfsweep.data.reading import calendar

MOST_LABELS, MOST_UNITS = 24, 8  # so many labels, or years, quarters or months, are a period each
PERIODS = 5  # more are cut into this many
UNITS: list[Callable[[date], str]] = [
    lambda day: f"{day.year}",
    lambda day: f"{day.year}Q{(day.month + 2) // 3}",
    lambda day: f"{day:%Y-%m}",
    date.isoformat,
]
LARGEST_SHARE = 0.45  # of the rows in one period; beyond it, a finer unit is taken
SPREADSHEET_DAY_0 = date(1899, 12, 30)


def periods(values: "pd.Series[str]") -> tuple["pd.Categorical[Any]", Codes]:
    """Each row's period, and its place in time, which may be finer. A blank has -1 for both."""
    codes, distinct = pd.factorize(values.str.replace(calendar.CLOCK, "", regex=True))
    texts, counts = distinct.tolist(), np.bincount(codes[codes >= 0])
    if dates := calendar.days(texts) or _spreadsheet_days(texts):
        moments = _ranks(dates)
        for unit in UNITS:
            names = list(map(unit, dates))
            period, labels = _cut(_ranks(names), names, counts, MOST_UNITS, join_last=True)
            if np.bincount(period, counts).max() <= LARGEST_SHARE * counts.sum():
                break
    else:
        moments = _ranks(calendar.order_of(texts))
        period, labels = _cut(moments, texts, counts, MOST_LABELS, join_last=False)
    by_row = np.append(period, -1)[codes]
    return pd.Categorical.from_codes(by_row, pd.Index(labels)), np.append(moments, -1)[codes]


def _spreadsheet_days(texts: Sequence[str]) -> list[date] | None:
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce")
    if len(texts) > MOST_LABELS and numbers.between(*SERIAL_DAYS).all():
        return [SPREADSHEET_DAY_0 + timedelta(int(number)) for number in numbers]
    return None


def _ranks(keys: Sequence[Any]) -> Codes:
    rank = {key: place for place, key in enumerate(sorted(set(keys)))}
    return np.array([rank[key] for key in keys], np.int64)


def _cut(
    step: Codes, names: Sequence[str], counts: Codes, most: int, join_last: bool
) -> tuple[Codes, list[str]]:
    """The period of each value, and the periods' labels. A period is a run of consecutive steps."""
    before = np.append(0, np.bincount(step, counts).cumsum()) / max(counts.sum(), 1)
    steps = len(before) - 1
    starts = np.arange(1, steps)
    if steps > most:
        starts = np.unique(
            [starts[abs(before[starts] - part / PERIODS).argmin()] for part in range(1, PERIODS)]
        )
    # A handful of rows from the start of a study train no model, and its last weeks are no year.
    smallest = min(0.1, 0.5 / (len(starts) + 1))
    sound = (before[starts] >= smallest) & ((before[starts] <= 1 - smallest) | (not join_last))
    starts = starts[sound] if sound.any() else starts
    name = dict(zip(step.tolist(), names, strict=True))

    def label(first: int, last: int) -> str:
        """Open at both ends, so as not to give the first patient's date or the last one's."""
        if first == last:
            return name[first]
        if first == 0 or last == steps - 1:
            return f"up to {name[last]}" if first == 0 else f"from {name[first]}"
        return f"{name[first]} to {name[last]}"

    labels = [label(first, end - 1) for first, end in pairwise([0, *starts, steps]) if end]
    return starts.searchsorted(step, "right"), labels
