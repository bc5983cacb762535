"""A data frame as NumPy arrays, and the names and sizes of columns generated from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hfsweep.arrays import Floats, Mask
from hfsweep.errors import InputError

Integers = NDArray[np.intp]

MAX_GENERATED_COLUMNS = 2_000
MAX_VALUES = 250_000_000  # rows × columns of a widened table: 2 GB


@dataclass(frozen=True)
class Numbers:
    """Every column as numbers. A category is itself if it is a number, else its position among the others."""

    names: list[str]
    values: Floats
    categories: "Sequence[pd.Index | None]"
    weights: Floats | None = None
    """How much each row's label counts, where some patients were censored."""

    @classmethod
    def of(cls, frame: pd.DataFrame, categories: "Sequence[pd.Index | None] | None" = None) -> Self:
        """Read `frame`. Given the `categories` of the training rows, any other category becomes NaN."""
        series = [column for _, column in frame.items()]
        if categories is None:
            categories = [_categories(column) for column in series]
        values = np.empty(frame.shape, order="F")
        for position, (column, known) in enumerate(zip(series, categories, strict=True)):
            values[:, position] = column.to_numpy(float) if known is None else _numbers(column, known)
        return cls([str(name) for name in frame.columns], values, categories)

    @property
    def categorical(self) -> Mask:
        return np.array([known is not None for known in self.categories], dtype=bool)

    @property
    def varying(self) -> Mask:
        return np.asarray((self.values != self.values[0]).any(axis=0))

    @property
    def yes_no(self) -> Mask:
        """The columns with just two values, whatever their dtype."""
        at_an_end = (self.values == self.values.min(axis=0)) | (self.values == self.values.max(axis=0))
        return np.asarray(at_an_end.all(axis=0) & self.varying)


def _categories(column: pd.Series) -> "pd.Index | None":
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.dtype.categories
    return None if column.dtype.kind in "biuf" else pd.Categorical(column).categories


def numbered(categories: pd.Index) -> bool:
    return categories.dtype.kind in "iuf"


def _numbers(column: pd.Series, known: pd.Index) -> Floats:
    array = column.array
    if isinstance(array, pd.Categorical) and array.categories.equals(known):
        codes = array.codes
    else:
        codes = known.get_indexer(pd.Index(array))
    numbers = known.to_numpy(float) if numbered(known) else np.arange(len(known))
    # An unknown category has the code -1, and so picks the NaN at the end.
    return np.asarray(np.append(numbers, np.nan)[codes])


def claim_name(wanted: str, taken: set[str]) -> str:
    """Return `wanted`, numbered if another column has that name, and add the result to `taken`."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}#{number}"
    taken.add(name)
    return name


def check_size(rows: int, columns: int, remedy: str) -> None:
    """Refuse to generate a table that would exhaust the memory."""
    if rows * columns > MAX_VALUES:
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is above the limit of {MAX_VALUES:,} values. "
            f"Lower {remedy}, or put chi2 first in a chain to keep fewer columns."
        )
