"""The steps before and after selection. They work on arrays inside, since they run for every fold."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, hstack, issparse
from sklearn.base import BaseEstimator, TransformerMixin

from hfsweep.arrays import Array
from hfsweep.selectors.columns import claim_name

OUTLIER_FENCE = 1.5
"""In interquartile ranges beyond the quartiles."""
SKEWED = 0.5
SPARSE_BYTES, SPARSE_SHARE = 2_000_000, 0.25
"""An encoded table is kept sparse if it is this large, and at most this share of its cells can be filled."""

Matrix: TypeAlias = Array | csr_matrix


def is_kept_sparse(rows: int, columns: int, encoded_columns: int) -> bool:
    return 8 * rows * encoded_columns >= SPARSE_BYTES and columns <= SPARSE_SHARE * encoded_columns


def dense(matrix: Matrix) -> Array:
    expanded: Array = csr_matrix.toarray(matrix) if issparse(matrix) else matrix
    return expanded


@dataclass(frozen=True)
class Arrays:
    """A table as plain arrays: making a data frame costs as much as fitting a small model."""

    arrays: dict[str, Any]
    """Each is floats or a Categorical."""
    rows: int

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        arrays: dict[str, Any] = {}
        for position, name in enumerate(frame.columns):
            values = frame._get_column_array(position)  # type: ignore[operator]  # Without making a Series.
            if isinstance(values, pd.Categorical):
                arrays[name] = values
            else:
                is_numeric = values.dtype.kind in "biuf"
                arrays[name] = np.asarray(values, float) if is_numeric else pd.Categorical(values)
        return cls(arrays, len(frame))

    def take(self, rows: Array) -> "Arrays":
        return Arrays({name: values[rows] for name, values in self.arrays.items()}, len(rows))

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.arrays, pd.RangeIndex(self.rows), copy=False)


class Cleaner(TransformerMixin, BaseEstimator):
    """Replaces outliers, fills what is missing, and bins. Categories become those of the training rows.

    A category that training never saw stays missing, which the encoder turns into no category at all.
    """

    def __init__(self, impute: str = "median", outliers: str = "keep", bins: Mapping[str, Any] | None = None):
        self.impute = impute
        self.outliers = outliers
        self.bins = bins

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        return self.learn(Arrays.of(X))

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return self.apply(Arrays.of(X)).frame

    def learn(self, columns: Arrays) -> Self:
        self.feature_names_in_ = np.array(list(columns.arrays), dtype=object)
        self.rules_: dict[str, _Numbers | _Categories] = {}
        for name, values in columns.arrays.items():
            if isinstance(values, pd.Categorical):
                if (values.codes >= 0).any():
                    self.rules_[name] = _Categories(values)
            elif len(present := values[~np.isnan(values)]):
                self.rules_[name] = _Numbers(present, self.impute, self.outliers, (self.bins or {}).get(name))
        empty = [name for name in columns.arrays if name not in self.rules_]
        self.note_ = f"left out, as empty in the training rows: {', '.join(empty)}" if empty else ""
        return self

    def apply(self, columns: Arrays) -> Arrays:
        cleaned = {name: rule.apply(columns.arrays[name]) for name, rule in self.rules_.items()}
        return Arrays(cleaned, columns.rows)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(list(self.rules_), dtype=object)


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
        return self.learn(Arrays.of(X))

    def transform(self, X: pd.DataFrame) -> Array:
        return dense(self.apply(Arrays.of(X)))

    def learn(self, columns: Arrays) -> Self:
        self.dummies_: dict[str, tuple[pd.Index, Array]] = {}
        for name, values in columns.arrays.items():
            if isinstance(values, pd.Categorical):
                seen = np.flatnonzero(np.bincount(values.codes[values.codes >= 0]))
                self.dummies_[name] = values.categories, seen[1:] if len(seen) == 2 else seen
        self.numeric_ = [name for name in columns.arrays if name not in self.dummies_]
        self.origins_ = self.numeric_ + [name for name, (_, codes) in self.dummies_.items() for _ in codes]
        numbers = self._numbers(columns)
        if self.scale == "none":
            self.offset_, spread = np.zeros(numbers.shape[1]), np.ones(numbers.shape[1])
        elif self.scale == "minmax":
            self.offset_, spread = numbers.min(axis=0), np.ptp(numbers, axis=0)
        else:
            self.offset_, spread = _mean_and_deviation(numbers)
        # Rounding leaves a constant column a tiny spread, which must not be blown up.
        self.spread_ = np.where(spread > 1e-12 * np.abs(self.offset_), spread, 1.0)
        return self

    def apply(self, columns: Arrays) -> Matrix:
        numbers = (self._numbers(columns) - self.offset_) / self.spread_
        if not (finite := np.isfinite(numbers).all(axis=0) & np.isfinite(self.spread_)).all():
            raise ValueError(f"column {self.numeric_[finite.argmin()]!r} has missing or too large values")
        blocks = [
            (_codes(columns.arrays[name], levels), codes) for name, (levels, codes) in self.dummies_.items()
        ]
        if is_kept_sparse(columns.rows, len(columns.arrays), len(self.origins_)):
            return hstack([csr_matrix(numbers), *(_sparse_dummies(*block) for block in blocks)], "csr")
        return np.ascontiguousarray(
            np.hstack([numbers, *(found[:, None] == codes for found, codes in blocks)])
        )

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        taken = set(self.numeric_)
        dummies = [
            f"{name}={levels[code]}" for name, (levels, codes) in self.dummies_.items() for code in codes
        ]
        return np.array([*self.numeric_, *(claim_name(name, taken) for name in dummies)], dtype=object)

    def _numbers(self, columns: Arrays) -> Array:
        by_column = [columns.arrays[name] for name in self.numeric_]
        return np.reshape(by_column, (len(by_column), columns.rows)).T


def _sparse_dummies(found: Array, codes: Array) -> csr_matrix:
    rows = np.flatnonzero(np.isin(found, codes))
    return csr_matrix((np.ones(len(rows)), (rows, codes.searchsorted(found[rows]))), (len(found), len(codes)))


def _mean_and_deviation(numbers: Array) -> tuple[Array, Array]:
    """Rounded as StandardScaler rounds: the last bit can move a value across the edge of a booster's bin."""
    mean, rows = numbers.mean(axis=0), len(numbers)
    centred = numbers - mean
    return mean, np.sqrt(((centred**2).sum(axis=0) - centred.sum(axis=0) ** 2 / rows).clip(0) / rows)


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
