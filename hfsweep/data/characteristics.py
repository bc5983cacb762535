"""Patient characteristics by outcome and cohort, for the data card.

No count of one to nine patients is given, and none follows from subtracting the others, or the card's bars,
from a total. Only a column's blanks in a whole cohort are exempt, as they are on the card.
"""

from collections.abc import Collection, Sequence
from itertools import islice, takewhile
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Floats
from hfsweep.data.card import SMALLEST_COUNT
from hfsweep.data.dataset import Dataset
from hfsweep.data.subgroups import Series, levels
from hfsweep.outcomes.observed import UNKNOWN

MOST_COLUMNS, MOST_CATEGORIES = 60, 12
GROUPS = {0: "negative", 1: "positive", UNKNOWN: "censored"}


def characteristics(
    development: Dataset, external: Dataset | None, columns: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    """`columns` are the card's. A list has a cohort's figure and then each group's; null is withheld."""
    predictors = list(islice((column for column in columns if column["role"] == "feature"), MOST_COLUMNS))
    found = {"development": _describe(development, predictors, has_bars=True)}
    return found | ({"external": _describe(external, predictors, has_bars=False)} if external else {})


def _describe(dataset: Dataset, predictors: list[dict[str, Any]], has_bars: bool) -> dict[str, Any]:
    cohort, features, described = _Cohort(dataset), dataset.features(), {}
    for column in predictors:
        values, bars = features[column["name"]], has_bars and column["distribution"]
        described[column["name"]] = (
            cohort.numbers(values.to_numpy())
            if column["kind"] == "numeric"
            else cohort.categories(values, bars["labels"] if bars else None)
        )
    return {
        "groups": cohort.names,
        "rows": cohort.with_total(np.bincount(cohort.group), True),
        "follow_up": cohort.numbers(dataset.follow_up.time) if dataset.follow_up else None,
        "columns": described,
    }


class _Cohort:
    def __init__(self, dataset: Dataset) -> None:
        patient = dataset.groups()
        # A patient's rows add up to one, so that ten visits do not pass for ten patients.
        self.share = np.ones(len(dataset.y)) if patient is None else 1 / np.bincount(patient)[patient]
        strata, names = dataset.observed.strata, GROUPS
        if not _safe(np.bincount(strata, self.share)) and (strata == UNKNOWN).any():
            strata, names = dataset.y, GROUPS | {0: "negative or censored"}
        if not _safe(np.bincount(strata, self.share)):
            strata, names = np.zeros_like(strata), {}
        present = np.flatnonzero(np.bincount(strata))
        self.group = present.searchsorted(strata)
        self.members = [np.flatnonzero(strata == stratum) for stratum in present]
        self.names = [names[stratum] for stratum in present.tolist()] if names else []

    def with_total(self, counts: Codes, by_group: bool) -> list[int | None]:
        return [int(counts.sum()), *(int(n) if by_group else None for n in counts[: len(self.names)])]

    def count(self, codes: Codes, kinds: int) -> tuple[Codes, Floats]:
        """Rows and patients, by code and group."""
        groups = len(self.members)
        cells = codes * groups + self.group
        return (
            np.bincount(cells, minlength=kinds * groups).reshape(kinds, groups),
            np.bincount(cells, self.share, kinds * groups).reshape(kinds, groups).astype(np.float64),
        )

    def numbers(self, values: Floats) -> dict[str, Any]:
        rows, patients = self.count(np.isnan(values).astype(np.int64), 2)
        parts = [values, *(values[members] for members in self.members[: len(self.names)])]
        sizes = [patients[0].sum(), *patients[0, : len(self.names)]]
        quartiles = [_quartiles(part, size) for part, size in zip(parts, sizes, strict=True)]
        return {"quartiles": _rounded(quartiles), "blank": self.with_total(rows[1], _safe(patients))}

    def categories(self, values: Series, bars: Collection[str] | None) -> dict[str, Any]:
        coded = levels(values).cat
        names, blank = coded.categories.tolist(), len(coded.categories)
        rows, patients = self.count(np.where(values.isna(), blank, coded.codes.to_numpy(np.int64)), blank + 1)
        # The card's last bar pools what it does not name. Any part of that would give the rest away.
        may_split = np.append(pd.Index(names).isin(names if bars is None else list(bars)), True)
        totals = patients.sum(axis=1)

        by_preference = np.lexsort((-totals[:blank], ~may_split[:blank])).tolist()
        listed = list(takewhile(lambda level: _safe(totals[level]), by_preference[:MOST_CATEGORIES]))
        while listed and not _safe(np.delete(totals[:blank], listed).sum()):
            listed.pop()

        # Of "no" and "yes", it is "yes" that a reader looks for.
        preferred = sorted(listed, reverse=True) if blank == 2 else listed
        split = [level for level in (*preferred, blank) if may_split[level] and _safe(patients[level])]
        while not _safe(np.delete(patients, split, axis=0).sum(axis=0)) and split:
            split.pop()
        return {
            "categories": {
                names[level]: self.with_total(rows[level], level in split) for level in sorted(listed)
            },
            "blank": self.with_total(rows[blank], blank in split or not rows[blank].any()),
        }


def _safe(patients: Any) -> bool:
    return bool(np.all((patients == 0) | (np.round(patients, 6) >= SMALLEST_COUNT)))


def _quartiles(values: Floats, patients: float) -> list[float]:
    """All three, the median alone, or nothing: each of the parts into which they cut needs ten patients."""
    parts = round(patients, 6) // SMALLEST_COUNT
    if parts < 2:
        return []
    cuts = np.quantile(np.sort(values[~np.isnan(values)]), [0.25, 0.5, 0.75] if parts >= 4 else [0.5])
    return [float(cut) for cut in cuts]


def _rounded(quartiles: list[list[float]]) -> list[list[float]]:
    """To whole numbers, or to two digits of the whole cohort's spread if that is finer."""
    whole = quartiles[0] or [0.0]
    spread = whole[-1] - whole[0] or max((abs(cut) for cuts in quartiles for cut in cuts), default=0) / 10
    digits = 1 - int(np.floor(np.log10(spread))) if 0 < spread < np.inf else 0
    return [[round(cut, max(digits, 0)) for cut in cuts] for cuts in quartiles]
