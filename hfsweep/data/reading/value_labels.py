"""A statistics package stores codes, and labels for them. Settings and other files may have either."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from hfsweep.arrays import Floats
from hfsweep.data.findings import Finding
from hfsweep.data.reading import spelling
from hfsweep.data.reading.table import Codebook, TextColumn, TextTable
from hfsweep.errors import InputError
from hfsweep.spec.dataset import DatasetSpec, Value


def with_labels(table: TextTable, spec: DatasetSpec) -> TextTable:
    """Labels stand in for the codes where every value has one. An age with one labelled value is a number."""
    settled = {}
    for name, cells in table.columns.items():
        if cells.codebook.labels:
            cells = without_unknown(cells, cells.codebook, spec.missing_codes(name))
            unlabelled = _looked_up(cells, cells.codebook.labels).isna().to_numpy() & ~cells.blank()
            are_words = np.isnan(_numbers(cells)[unlabelled]).all()
            applied = name not in spec.numeric and (are_words or name in (*spec.categorical, spec.target))
            settled[name] = _recoded(cells, replace(cells.codebook, applied=bool(applied)), are_codes=True)
    return table.with_cells(settled)


def partly_labelled(name: str, cells: TextColumn) -> list[Finding]:
    """Its codes may be categories, or a label may say that a code means unknown."""
    book = cells.codebook
    if book.applied or not book.labels or not (count := _looked_up(cells, book.labels).count()):
        return []
    text = (
        f"{name!r} has labels for only {count:,} of its {(~cells.blank()).sum():,} values, so it is read as "
        "numbers. If they are codes, list it under `categorical`. A label that means unknown goes under "
        "`missing`."
    )
    return [Finding("partly_labelled", name, text)]


def spelled(values: Sequence[Value], book: Codebook) -> list[Value]:
    """A setting's codes or labels, as the column has them."""
    if not book.labels or not values:
        return list(values)
    given = TextColumn.of(pa.array([str(value) for value in values]))
    return list(_recoded(given, book, are_codes=not book.applied).text().to_pylist())


def conformed(
    table: TextTable,
    name: str,
    known: Codebook,
    missing: Sequence[Value] = (),
    understood: Callable[[TextColumn], int] = lambda cells: 0,
) -> TextTable:
    """The table with a column in the terms of its `known` namesake: as labels, or as codes.

    If only this file has labels, they count unless more of its codes are `understood`.
    """
    cells = table[name]
    own = cells.codebook
    if own.applied or not (own.labels or known.labels or known.unknown or known.unknown_ranges):
        return table
    if own.labels:
        # This file may give a category the code that meant unknown there, but not its label.
        unknown = [label for label in own.labels.values() if label in known.unknown]
        book = replace(own, unknown_ranges=[] if known.applied else known.unknown_ranges)
        codes = without_unknown(cells, book, [*unknown, *spelled(missing, known)])
        labels = _recoded(codes, replace(own, applied=True), are_codes=True)
        applied = known.applied if known.labels else understood(labels) >= understood(codes)
        return table.with_cells({name: labels if applied else codes})
    cells = without_unknown(cells, known)
    cells = _recoded(cells, known, _are_codes(table.with_cells({name: cells}), name, known))
    return table.with_cells({name: without_unknown(cells, Codebook(), spelled(missing, known))})


def without_unknown(cells: TextColumn, book: Codebook, missing: Sequence[Value] = ()) -> TextColumn:
    unknown = cells.blank([*book.unknown, *spelled(missing, book)], cells.evident_decimal or ".")
    for low, high in book.unknown_ranges:
        unknown |= (low <= _numbers(cells)) & (_numbers(cells) <= high)
    return cells.respelled(_levels(cells).mask(unknown, ""))


def _are_codes(table: TextTable, name: str, book: Codebook) -> bool:
    """Whether a file without labels has the codes. It matters where one code's label is another code."""
    cells = table[name]
    label, code = _looked_up(cells, book.labels), _looked_up(cells, _inverse(book))
    is_code, is_label = label.notna().to_numpy(), code.notna().to_numpy()
    only_codes, only_labels = (is_code & ~is_label).any(), (is_label & ~is_code).any()
    doubtful = is_code & is_label & (label != code.map(book.labels)).to_numpy() & (only_codes == only_labels)
    # With 1 for no and 2 for yes, a column of 0 and 1 would be all noes.
    if book.applied and {"0", "1"} <= set(spelling.canonical(book.labels.values())):
        doubtful |= ~(is_code | is_label | np.isnan(_numbers(cells)))
    if doubtful.any():
        listed = ", ".join(f"{code} for {label!r}" for code, label in list(book.labels.items())[:12])
        raise InputError(
            f"{table.cite(name, doubtful)}, which cannot be matched to the development data's {listed}. "
            "Write the labels, or save the file with its value labels."
        )
    return bool(only_codes)


def _recoded(cells: TextColumn, book: Codebook, are_codes: bool) -> TextColumn:
    """`are_codes` says how to take a value that is both a code and a label."""
    label, code = _looked_up(cells, book.labels), _looked_up(cells, _inverse(book))
    other = (
        label.where(code.isna() | are_codes) if book.applied else code.where(label.isna() | (not are_codes))
    )
    return replace(cells.respelled(other.fillna(_levels(cells))), codebook=book)


def _looked_up(cells: TextColumn, mapping: Mapping[str, str]) -> "pd.Series[str]":
    """For each level, what the key maps to that equals it: as written, in another case, or as a number."""
    keys = spelling.numbers(pa.array(list(mapping), pa.string()))
    by_number = {key: value for key, value in zip(keys, mapping.values(), strict=True) if not np.isnan(key)}
    by_case = {key.lower(): value for key, value in mapping.items()}
    found = _levels(cells).map(mapping).astype("str")
    found = found.fillna(_levels(cells).str.lower().map(by_case).astype("str"))
    return found.fillna(pd.Series(_numbers(cells)).map(by_number).astype("str"))


def _inverse(book: Codebook) -> dict[str, str]:
    return {label: code for code, label in book.labels.items()}


def _levels(cells: TextColumn) -> "pd.Series[str]":
    return pd.Series(cells.levels, dtype="str")


def _numbers(cells: TextColumn) -> Floats:
    return cells.numbers(cells.evident_decimal or ".")
