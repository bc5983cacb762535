"""Recognise a column of new rows that is plainly in other units or codes than in training."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from hfsweep.arrays import Floats
from hfsweep.errors import InputError

SEVERAL = 5
"""Fewer values than this must be further off, since one patient can be extreme."""


@dataclass(frozen=True)
class Scale:
    """What a column held in training. `sizes` are those of its values other than zero."""

    codes: frozenset[Any] | None
    sizes: tuple[float, float, float] | None
    """The 1st percentile, the median and the 99th."""

    @classmethod
    def of(cls, values: "pd.Series[Any]") -> Self:
        if values.dtype != "float64" or values.nunique() <= 2:
            return cls(frozenset(values.dropna().unique()), None)
        low, median, high = np.quantile(_sizes(values), [0.01, 0.5, 0.99])
        return cls(None, (low, median, high))

    def objection(self, values: "pd.Series[Any]") -> str | None:
        if self.sizes is None:
            unseen = ~values.dropna().isin(self.codes or ())
            # 1 and 2 for 0 and 1 can leave most of the rows looking familiar.
            share = 0.05 if values.dtype == "float64" else 0.5
            if len(unseen) < SEVERAL or unseen.sum() < 3 or unseen.mean() <= share:
                return None
            return f"has a value that training never saw in {unseen.sum():,} of {len(unseen):,} rows"
        (low, median, high), sizes = self.sizes, _sizes(values)
        if not len(sizes):
            return None
        ratio = float(np.median(sizes)) / median
        far = max(np.sum(sizes < low / 5), np.sum(sizes > high * 5))
        if len(sizes) < SEVERAL:
            plain = far == len(sizes) and not 1 / 15 < ratio < 15
        else:
            outside = max(np.mean(sizes < low), np.mean(sizes > high))
            # Inches, pounds and Fahrenheit differ from the metric unit by little more than twofold.
            plain = outside >= (0.75 if 1 / 6 < ratio < 6 else 0.25) and not 1 / 2 < ratio < 2
        if not plain:
            mixed = far >= max(SEVERAL, 0.05 * len(sizes))
            return (
                f"lies five times beyond training's range in {far:,} of {len(sizes):,} rows"
                if mixed
                else None
            )
        size = f"{ratio:,.0f} times as large as" if ratio > 1 else f"1/{1 / ratio:,.0f} of"
        return f"is typically about {size} what it was in training"


def _sizes(values: "pd.Series[Any]") -> Floats:
    sizes = np.abs(values.to_numpy(float))
    return np.asarray(sizes[sizes > 0])


def scales_of(known: pd.DataFrame) -> dict[str, Scale]:
    return {str(name): Scale.of(values) for name, values in known.items()}


def other_units(features: pd.DataFrame, scales: Mapping[str, Scale], same: Collection[str]) -> dict[str, str]:
    """The evidence by column, apart from the columns that the user says are the `same`."""
    found = {name: scales[name].objection(features[name]) for name in features.columns if name not in same}
    return {name: f"{name!r} {objection}." for name, objection in found.items() if objection}


def refuse_other_units(
    features: pd.DataFrame, scales: Mapping[str, Scale], same: Collection[str], source: str, answer: str
) -> None:
    if objections := other_units(features, scales, same):
        raise InputError(
            f"does {source} use other units or codes than the training data? {' '.join(objections.values())} "
            f"If so, convert them. If the patients really differ this much, {answer}."
        )
