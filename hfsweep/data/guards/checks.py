"""Findings about a predictor that has been read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Floats
from hfsweep.data.findings import Finding
from hfsweep.data.guards.unusable import MANY_VALUES
from hfsweep.data.reading import spelling
from hfsweep.data.reading.columns import LARGEST, Column
from hfsweep.data.reading.table import TextColumn

MANY_CATEGORIES = 50
USUAL_CODES = (-9999, -999, -99, -9, 0, 99, 999, 9999, 99999)


def constant(name: str, values: "pd.Series[Any]") -> Finding | None:
    if values.nunique() > 1:
        return None
    if values.isna().all():
        text = "is empty, so it is no predictor."
    elif values.isna().any():
        text = "has one value and blanks, so it is no predictor. If a blank means no, write that in."
    else:
        text = "has the same value in every row, so it is no predictor."
    return Finding("constant", name, f"{name!r} {text}")


def check_values(column: Column, cells: TextColumn, values: "pd.Series[Any]") -> Iterator[Finding]:
    name, filled = column.name, ~cells.blank(column.missing)
    if column.kind == "words":
        spelled = {spelling.tidy(word) for word in cells.levels.filter(filled).to_pylist()}
        if len(spelled) > values.nunique():
            text = (
                f"{name!r} has {len(spelled):,} spellings of {values.nunique():,} categories, which differ "
                "only in case or punctuation and were merged. To keep them apart, list it under `use`."
            )
            yield Finding("spellings", name, text)
    elif count := cells.counts[filled & (np.abs(cells.numbers(column.decimal or ".")) > LARGEST)].sum():
        yield Finding(
            "infinite", name, f"{name!r} is infinite in {count:,} of the rows, which count as missing."
        )
    if column.kind != "numbers":
        if values.nunique() > MANY_CATEGORIES:
            text = f"{name!r} has {values.nunique():,} categories, and each becomes a column."
            yield Finding("many_categories", name, text)
    elif (code := _missing_code(values.dropna().to_numpy())) is not None:
        text = (
            f"{name!r} has {code} far from its other values. If that means unknown, list it under `missing`."
        )
        yield Finding("missing_code", name, text)


def _missing_code(values: Floats) -> int | None:
    """A usual code for unknown that lies far from the other values, or a zero well below a measurement's."""
    coded = np.isin(values, USUAL_CODES)
    others = values[~coded]
    if not coded.any() or not len(others):
        return None
    low, first, third, high = np.quantile(others, [0, 0.25, 0.75, 1])
    for code in np.unique(values[coded]):
        if code == 0:
            apart = low > third - first and len(np.unique(others)) > MANY_VALUES
        else:
            apart = code < 0 <= low or not 2 * low - high <= code <= 2 * high - low
        if apart:
            return int(code)
    return None
