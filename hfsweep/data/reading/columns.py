"""Decide what a column holds, and read it, or its namesake in another file, as that."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hfsweep.arrays import Floats, Mask
from hfsweep.data.reading import limits, spelling
from hfsweep.data.reading.percent import Sizes
from hfsweep.data.reading.table import Codebook, TextColumn, TextTable, shown
from hfsweep.data.reading.value_labels import conformed
from hfsweep.errors import InputError, Problems
from hfsweep.spec.dataset import Value

# Beyond this a value is infinity or a statistics package's mark for missing, and overflows 32-bit learners.
LARGEST = 1e30
FEW_VALUES = 12
MEASUREMENT = r"[<>≤≥~=]* ?-?[0-9]+([.,][0-9]+)? ?[^0-9]*"  # a number with a unit or a bound
CODE = r"[A-Za-z]{1,2}[0-9]+(\.[0-9A-Za-z]+)?"  # such as V57 or E11.9
Kind = Literal["numbers", "codes", "words"]  # codes are categories that are written as numbers


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: list[Value]
    decimal: str | None = None  # for values that another file leaves in doubt
    yes_no: bool = False
    thousands_points: bool = False  # as in 212.000, which pandas takes for 212
    spellings: dict[str, str] = field(default_factory=dict)  # a folded word -> its commonest spelling
    sizes: Sizes = field(default_factory=Sizes)
    codebook: Codebook = field(default_factory=Codebook)

    def read(self, table: TextTable) -> "pd.Series[Any]":
        table = conformed(table, self.name, self.codebook, self.missing, self._understood)
        cells = table[self.name]
        if self.kind == "words":
            words = [spelling.tidy(word) for word in cells.levels.to_pylist()]
            usual = pd.Series(
                [self.spellings.get(spelling.folded(word), word) for word in words], dtype="str"
            )
            return pd.Series(pd.Categorical(usual.mask(cells.blank(self.missing))).take(cells.codes))
        values = self._numbers(table)
        values[np.abs(values) > LARGEST] = np.nan
        if self.kind == "numbers":
            return pd.Series(values[cells.codes])
        coded = pd.Categorical(values)
        if all(code.is_integer() and abs(code) < 2**53 for code in coded.categories):
            coded = coded.rename_categories(int)
        return pd.Series(coded.take(cells.codes))

    def _understood(self, cells: TextColumn) -> int:
        """How many of the cells are values that this column could hold."""
        if self.kind == "words":
            known = np.array([spelling.folded(word) in self.spellings for word in cells.levels.to_pylist()])
        else:
            known = ~np.isnan(cells.point_numbers) | (self.yes_no & ~np.isnan(spelling.truths(cells.levels)))
        return int(cells.counts[known & ~cells.blank()].sum())

    def _numbers(self, table: TextTable) -> Floats:
        cells = table[self.name]
        decimal = _decimal_mark(table, self.name, self.decimal) or "."
        values = cells.numbers(decimal)
        if self.yes_no:
            values = np.where(np.isnan(values), spelling.truths(cells.levels), values)
        blank = _blank_among_numbers(cells, self.missing, decimal)
        if (stray := np.isnan(values) & ~blank).any():
            raise InputError(
                f"{table.cite(self.name, stray)}, but the column holds numbers. "
                "Correct it, or leave the cell empty if the value is unknown."
            )
        values = np.where(blank, np.nan, values)
        self._refuse_two_scales(table, values)
        return values

    def _refuse_two_scales(self, table: TextTable, values: Floats) -> None:
        has_sign = _has_percent_sign(table[self.name])
        if not has_sign.any() and np.isnan(self.sizes.percent):
            return
        here, sized = Sizes.of(values, has_sign), np.abs(values) > 0
        if here.are_fractions_beside(here):
            offending, others = ~has_sign, "other cells have percentages"
        elif here.are_fractions_beside(self.sizes):
            offending, others = ~has_sign, "the development data has percentages"
        elif self.sizes.are_fractions_beside(here):
            offending, others = has_sign, "the development data has what look like fractions"
        else:
            return
        raise InputError(
            f"{table.cite(self.name, offending & sized)}, but {others}. The text 46% is read as 46, while a "
            "workbook's cell that shows 46% holds 0.46. Write all the values in the same way."
        )


def read_columns(table: TextTable, columns: Iterable[Column]) -> pd.DataFrame:
    problems, values = Problems(), {}
    for column in columns:
        with problems.noted():
            values[column.name] = column.read(table)
    problems.stop()
    return pd.DataFrame(values, pd.RangeIndex(len(table)))


def infer(table: TextTable, name: str, missing: list[Value], categorical: bool, as_written: bool) -> Column:
    """Numbers if every value is one, words if few are. Anything between is the user's to settle."""
    cells = table[name]
    decimal = _decimal_mark(table, name)
    filled = ~_blank_among_numbers(cells, missing, decimal or ".")
    values = cells.numbers(decimal or ".")
    words = filled & np.isnan(values)
    yes_no = bool(np.isin(values[filled & ~words], (0, 1)).all()) and _are_truths(cells.levels.filter(words))
    if yes_no or not words.any():
        points = decimal == "," and bool((cells.comma_numbers > cells.point_numbers).any())
        sizes = Sizes.of(values[filled], _has_percent_sign(cells)[filled])
        kind: Kind = "codes" if categorical else "numbers"
        return Column(name, kind, missing, decimal, yes_no, points, sizes=sizes, codebook=cells.codebook)
    if not categorical:
        _refuse_stray_words(table, name, filled, words)
    check_categories(table, name, int(filled.sum()))
    commonest_last = sorted(zip(cells.counts, map(spelling.tidy, cells.levels.to_pylist()), strict=True))
    spellings = {} if as_written else {spelling.folded(word): word for _, word in commonest_last}
    return Column(name, "words", missing, spellings=spellings, codebook=cells.codebook)


def check_categories(table: TextTable, name: str, count: int) -> None:
    fix = "Merge the rare ones, or list the column under `drop`."
    limits.check("categories", count, f"{table.source}: column {name!r}", fix, "drop")


def _blank_among_numbers(cells: TextColumn, missing: list[Value], decimal: str) -> Mask:
    blank = cells.blank(missing, decimal)
    if np.isnan(cells.numbers(decimal)[~blank]).any():
        blank |= spelling.among(cells.levels, spelling.DASHES)
    return blank


def _has_percent_sign(cells: TextColumn) -> Mask:
    return np.asarray(pc.ends_with(cells.levels, "%"))


def _are_truths(words: spelling.Text) -> bool:
    """Initials count only in their own pairs: N and T may be normal and tumour, and F alone female."""
    if len(words) > FEW_VALUES:
        return False
    initials = {word.lower() for word in words.to_pylist()} - spelling.TRUTHS.keys()
    return initials <= {"y", "n"} or initials == {"t", "f"}


def _decimal_mark(table: TextTable, name: str, usual: str | None = None) -> str | None:
    """None where the mark makes no difference. Only values such as 1,234 leave it in doubt."""
    cells = table[name]
    if cells.typed:
        return None
    if mark := table.layout.decimal or cells.evident_decimal:
        return mark
    doubtful = (cells.point_numbers < cells.comma_numbers) | (cells.point_numbers > cells.comma_numbers)
    if not doubtful.any():
        return None
    if len(table.evident_decimals) == 1:
        return next(iter(table.evident_decimals))
    has_comma = spelling.matches(cells.levels.filter(doubtful), ".*,.*").any()
    # Semicolons go with decimal commas, so that 1.234 may be a thousand.
    if usual or not (has_comma or table.layout.delimiter == ";" or table.evident_decimals):
        return usual or "."
    raise InputError(
        f"{table.cite(name, doubtful)}, where the mark could set off thousands or decimals. "
        'Say which mark is the decimal one: `decimal: "."` or `decimal: ","`.',
        keys=["decimal"],
    )


def _refuse_stray_words(table: TextTable, name: str, filled: Mask, words: Mask) -> None:
    cells = table[name]
    numbers = filled & ~words
    mostly_numbers = cells.counts[numbers].sum() >= cells.counts[words].sum()
    measured = filled & (numbers | spelling.matches(cells.levels, MEASUREMENT))
    if not mostly_numbers and measured.sum() <= max(FEW_VALUES, filled.sum() / 2):
        return
    count = cells.counts[words].sum()
    if spelling.matches(cells.levels.filter(words), CODE).all():
        raise InputError(
            f"{table.cite(name, words)} among numbers. Are these codes, such as diagnoses? If so, list the "
            f"column under `categorical` (it has {filled.sum():,} different ones), or under `drop`.",
            keys=["categorical", "drop"],
        )
    start = (
        table.cite(name, words) + f", which is not a number (cells like it: {count:,} of {len(table):,}). "
    )
    if words.sum() > 1:
        listed = ", ".join(map(shown, cells.levels.filter(words)[:FEW_VALUES].to_pylist()))
        start += f"They are {listed}{' and others' if words.sum() > FEW_VALUES else ''}. "
    if words[~np.isnan(cells.point_numbers) | ~np.isnan(cells.comma_numbers)].any():
        fix = "Write one decimal mark throughout the column, and check `decimal`."
        raise InputError(start + fix, keys=["decimal"])
    raise InputError(
        start + "Correct it; or list the value under `missing` if it means unknown; or list the column under "
        "`categorical` if it holds categories, or under `drop`.",
        keys=["missing", "categorical", "drop"],
    )
