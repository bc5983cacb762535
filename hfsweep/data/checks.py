"""Findings about a predictor that has been read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.data import spelling
from hfsweep.data.columns import LARGEST, Column
from hfsweep.data.findings import Finding
from hfsweep.data.spelling import Codes, Floats
from hfsweep.data.table import Cells
from hfsweep.data.unusable import MANY_VALUES

GIVES_AWAY = 0.95
FEWEST_OF_A_CLASS = 5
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


def check_values(column: Column, cells: Cells, values: "pd.Series[Any]") -> Iterator[Finding]:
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


def gives_label_away(name: str, values: "pd.Series[Any]", y: Codes) -> Finding | None:
    known = values.notna().to_numpy()
    aucs = [_auc(known.astype(float), y)]  # a cause of death is blank for the living
    if values.dtype == "float64":
        if known.mean() >= 0.5:
            aucs.append(_auc(values.to_numpy()[known], y[known]))
    elif values.nunique() * FEWEST_OF_A_CLASS <= len(y):
        aucs.append(_auc(_rate_among_the_others(pd.factorize(values, use_na_sentinel=False)[0], y), y))
    if max(aucs) < GIVES_AWAY:
        return None
    text = (
        f"{name!r} alone nearly gives the label away (AUC {max(aucs):.2f}), and it is a predictor. "
        "If it is known only after the outcome, list it under `outcome_columns`; if it is sound, under `use`."
    )
    return Finding("gives_label_away", name, text)


def _rate_among_the_others(codes: Codes, y: Codes) -> Floats:
    """The rate of each row's category in the other half of the rows: a rare one would fit any label."""
    half = np.where(y == 1, np.cumsum(y), np.cumsum(1 - y)) % 2
    size = 2 * codes.max() + 2
    rows, positives = (np.bincount(2 * codes + half, weights, size) for weights in (None, y))
    rates: Floats = ((positives + y.mean()) / (rows + 1))[2 * codes + 1 - half]
    return rates


def _auc(score: Floats, y: Codes) -> float:
    positives, negatives = np.sort(score[y == 1]), np.sort(score[y == 0])
    if min(len(positives), len(negatives)) < FEWEST_OF_A_CLASS:
        return 0.5
    below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    auc = float(below.mean() / 2 / len(negatives))
    return max(auc, 1 - auc)
