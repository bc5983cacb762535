"""What the selectors share: data frames in and out, and a record of where each column came from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from hfsweep.arrays import Floats
from hfsweep.errors import InputError
from hfsweep.selectors.columns import Integers, Numbers
from hfsweep.selectors.parameters import check_parameters


class Selector(TransformerMixin, BaseEstimator, ABC):
    """A transformer of imputed, unscaled columns. A data frame gives a data frame, an array an array.

    After `fit`, `sources_` maps each output column to the input columns behind it, and `note_` says what
    was out of the ordinary, or is empty.
    """

    sources_: dict[str, list[str]]

    @abstractmethod
    def _fit(self, columns: Numbers, y: Any) -> None:
        """Learn from the training rows and set `sources_`."""

    @abstractmethod
    def _transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the columns that `sources_` lists."""

    def fit(
        self, X: pd.DataFrame | ArrayLike, y: ArrayLike | None = None, weights: Floats | None = None
    ) -> Self:
        check_parameters(self)
        columns = Numbers.of(self._frame(X, reset=True))
        if not len(columns.values):
            raise InputError(f"{type(self).__name__} needs at least one training row.")
        if not (finite := np.isfinite(columns.values).all(axis=0)).all():
            name = columns.names[finite.argmin()]
            raise InputError(f"column {name!r} has missing or infinite values. Impute them before selecting.")
        self.note_ = ""
        self.categories_ = columns.categories
        if weights is not None:  # Uneven weights are worth fewer rows than they add up to.
            columns = replace(columns, weights=weights * weights.sum() / (weights @ weights))
        self._fit(columns, y)
        if not self.sources_:
            self._note("no column was kept")
        return self

    def transform(self, X: pd.DataFrame | ArrayLike) -> pd.DataFrame | NDArray[Any]:
        check_is_fitted(self, "sources_")
        selected = self._transform(self._frame(X, reset=False))
        return selected if isinstance(X, pd.DataFrame) else selected.to_numpy(float)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        check_is_fitted(self, "sources_")
        return np.array(list(self.sources_), dtype=object)

    def _frame(self, X: pd.DataFrame | ArrayLike, reset: bool) -> pd.DataFrame:
        array = validate_data(self, X, reset=reset, skip_check_array=isinstance(X, pd.DataFrame))
        if isinstance(array, pd.DataFrame):
            return array
        return pd.DataFrame(array, columns=[f"x{position}" for position in range(array.shape[1])])

    def _note(self, text: str) -> None:
        self.note_ = f"{self.note_}; {text}" if self.note_ else text

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


class Filter(Selector):
    """A selector that keeps some of the columns, unchanged and in their order."""

    @abstractmethod
    def _choose(self, columns: Numbers, y: Any) -> Iterable[int]:
        """Return the positions of the columns to keep."""

    def _fit(self, columns: Numbers, y: Any) -> None:
        self.kept_ = sorted(int(position) for position in self._choose(columns, y))
        self.sources_ = {columns.names[position]: [columns.names[position]] for position in self.kept_}

    def _transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.take(self.kept_, axis=1)


class Supervised(BaseEstimator):
    """Marks a selector that looks at the outcome."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def class_codes(y: ArrayLike | None, columns: Numbers) -> Integers:
    """Number the classes from 0."""
    labels = np.asarray(y)
    if labels.shape != columns.values.shape[:1]:
        raise InputError(f"y should be a 1d array with a label for each of the {len(columns.values)} rows.")
    return np.unique(labels, return_inverse=True)[1]
