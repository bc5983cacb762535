"""The steps before and after selection. They work on arrays inside, since they run for every fold."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from hfsweep.evaluation.metrics import Array
from hfsweep.selectors.columns import claim_name

OUTLIER_FENCE = 1.5
"""In interquartile ranges beyond the quartiles."""
SKEWED = 0.5


class Cleaner(TransformerMixin, BaseEstimator):
    """Replaces outliers, fills what is missing, and bins. Categories become those of the training rows.

    A category that training never saw stays missing, which the encoder turns into no category at all.
    """

    def __init__(self, impute: str = "median", outliers: str = "keep", bins: Mapping[str, Any] | None = None):
        self.impute = impute
        self.outliers = outliers
        self.bins = bins

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        self.feature_names_in_ = np.array(X.columns, dtype=object)
        columns = _arrays(X)
        self.rules_: dict[str, _Numbers | _Categories] = {}
        for name, values in columns.items():
            if isinstance(values, pd.Categorical):
                if (values.codes >= 0).any():
                    self.rules_[name] = _Categories(values)
            elif len(present := values[~np.isnan(values)]):
                self.rules_[name] = _Numbers(present, self.impute, self.outliers, (self.bins or {}).get(name))
        empty = [name for name in columns if name not in self.rules_]
        self.note_ = f"left out, as empty in the training rows: {', '.join(empty)}" if empty else ""
        return self._apply(columns, len(X))

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return self._apply(_arrays(X), len(X))

    def _apply(self, columns: dict[str, Any], rows: int) -> pd.DataFrame:
        cleaned = {name: rule.apply(columns[name]) for name, rule in self.rules_.items()}
        return pd.DataFrame(cleaned, pd.RangeIndex(rows), copy=False)


class _Numbers:
    def __init__(self, present: Array, impute: str, outliers: str, bins: int | list[float] | None) -> None:
        self.fences: tuple[float, float] | None = None
        self.edges: Array | None = None
        if outliers == "replace":
            first, third = np.quantile(present, [0.25, 0.75])
            if third > first:  # Otherwise every yes of a rare yes/no column would be an outlier.
                self.fences = first - OUTLIER_FENCE * (third - first), third + OUTLIER_FENCE * (third - first)
                skew = np.mean((present - present.mean()) ** 3) / present.std() ** 3
                usual = present[(present >= self.fences[0]) & (present <= self.fences[1])]
                self.replacement = _median(usual) if abs(skew) > SKEWED else usual.mean()
                present = self._tame(present)
        self.fill = _median(present) if impute == "median" else present.mean()
        if isinstance(bins, int):
            self.edges = np.unique(np.quantile(present, np.arange(1, bins) / bins))
        elif bins:
            self.edges = np.array(bins)

    def _tame(self, values: Array) -> Array:
        if self.fences is None:
            return values
        return np.where((values < self.fences[0]) | (values > self.fences[1]), self.replacement, values)

    def apply(self, values: Array) -> Array:
        values = np.where(np.isnan(values), self.fill, self._tame(values))
        return values if self.edges is None else np.digitize(values, self.edges).astype(float)


class _Categories:
    def __init__(self, values: pd.Categorical) -> None:
        counts = np.bincount(values.codes[values.codes >= 0], minlength=len(values.categories))
        self.dtype = values.dtype if counts.all() else pd.CategoricalDtype(values.categories[counts > 0])
        self.mode = counts[counts > 0].argmax()

    def apply(self, values: pd.Categorical) -> pd.Categorical:
        codes = np.where(values.codes < 0, self.mode, _codes(values, self.dtype.categories))
        return pd.Categorical.from_codes(codes, dtype=self.dtype, validate=False)


class Encoder(TransformerMixin, BaseEstimator):
    """Scaled numeric columns, then a 0/1 column for each category; only one where there are two."""

    def __init__(self, scale: str = "standard") -> None:
        self.scale = scale

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> Array:
        columns = _arrays(X)
        self.numeric_ = [name for name, values in columns.items() if not isinstance(values, pd.Categorical)]
        self.dummies_: dict[str, tuple[pd.Index, Array]] = {}
        for name, values in columns.items():
            if isinstance(values, pd.Categorical):
                seen = np.flatnonzero(np.bincount(values.codes[values.codes >= 0]))
                self.dummies_[name] = values.categories, seen[1:] if len(seen) == 2 else seen
        self.origins_ = self.numeric_ + [name for name, (_, codes) in self.dummies_.items() for _ in codes]
        encoded = self._encode(columns, len(X))
        numbers = encoded[:, : len(self.numeric_)]
        if self.scale == "none":
            self.offset_, spread = np.zeros(numbers.shape[1]), np.ones(numbers.shape[1])
        elif self.scale == "minmax":
            self.offset_, spread = numbers.min(axis=0), np.ptp(numbers, axis=0)
        else:
            self.offset_, spread = numbers.mean(axis=0), numbers.std(axis=0)
        # Rounding leaves a constant column a tiny spread, which must not be blown up.
        self.spread_ = np.where(spread > 1e-12 * np.abs(self.offset_), spread, 1.0)
        return self._scale(encoded)

    def transform(self, X: pd.DataFrame) -> Array:
        return self._scale(self._encode(_arrays(X), len(X)))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        taken = set(self.numeric_)
        dummies = [
            f"{name}={levels[code]}" for name, (levels, codes) in self.dummies_.items() for code in codes
        ]
        return np.array([*self.numeric_, *(claim_name(name, taken) for name in dummies)], dtype=object)

    def _encode(self, columns: dict[str, Any], rows: int) -> Array:
        blocks = [columns[name][:, None] for name in self.numeric_]
        blocks += [
            _codes(columns[name], levels)[:, None] == codes for name, (levels, codes) in self.dummies_.items()
        ]
        return np.hstack([np.empty((rows, 0)), *blocks])

    def _scale(self, encoded: Array) -> Array:
        numbers = encoded[:, : len(self.numeric_)]
        numbers -= self.offset_
        numbers /= self.spread_
        if not (finite := np.isfinite(numbers).all(axis=0) & np.isfinite(self.spread_)).all():
            raise ValueError(f"column {self.numeric_[finite.argmin()]!r} has missing or too large values")
        return encoded


def _arrays(frame: pd.DataFrame) -> dict[str, Any]:
    """Each column as floats or as a Categorical."""
    arrays: dict[str, Any] = {}
    for position, name in enumerate(frame.columns):
        # Making a Series of each column would cost more than all else in this file.
        values = frame._get_column_array(position)  # type: ignore[operator]
        if isinstance(values, pd.Categorical):
            arrays[name] = values
        else:
            arrays[name] = (
                np.asarray(values, float) if values.dtype.kind in "biuf" else pd.Categorical(values)
            )
    return arrays


def _codes(values: pd.Categorical, levels: pd.Index) -> Array:
    """Positions among `levels`; -1 for what is missing or not among them."""
    if values.categories is levels:
        return values.codes
    recoded: Array = np.append(levels.get_indexer(values.categories), -1)[values.codes]
    return recoded


def _median(values: Array) -> float:
    """As `numpy.median`, without its overhead on short arrays."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
