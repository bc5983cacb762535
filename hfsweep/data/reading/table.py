"""What every format is read into: named columns of text, and where each row stood."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsweep.arrays import Codes, Floats, Mask
from hfsweep.data.findings import Finding
from hfsweep.data.reading import spelling
from hfsweep.data.reading.spelling import Text
from hfsweep.spec.dataset import Layout

SHOWN_CHARACTERS = 40


@dataclass(frozen=True)
class TextColumn:
    """A column as its distinct values and a code for each row, so that each value is examined once."""

    levels: Text
    codes: Codes
    typed: bool = False  # the format stored numbers as numbers, so their decimal mark is not in doubt

    @classmethod
    def of(cls, text: Text, typed: bool = False) -> Self:
        encoded = pc.dictionary_encode(pc.utf8_trim(text.fill_null(""), spelling.PADDING))
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return cls(encoded.dictionary, np.asarray(encoded.indices), typed)

    def take(self, rows: Mask) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.levels)) > 0
        renumbered = (np.cumsum(used) - 1).astype(codes.dtype)
        return replace(self, levels=self.levels.filter(used), codes=renumbered[codes])

    @cached_property
    def counts(self) -> Codes:
        return np.bincount(self.codes, minlength=len(self.levels))

    @cached_property
    def point_numbers(self) -> Floats:
        return spelling.numbers(self.levels, ".")

    @cached_property
    def comma_numbers(self) -> Floats:
        return self.point_numbers if self.typed else spelling.numbers(self.levels, ",")

    def numbers(self, decimal: str) -> Floats:
        return self.point_numbers if decimal == "." else self.comma_numbers

    @cached_property
    def evident_decimal(self) -> str | None:
        """The mark under which more of the cells are numbers, if there is one."""
        point, comma = (self.counts[~np.isnan(self.numbers(mark))].sum() for mark in ".,")
        return None if point == comma else "." if point > comma else ","

    def blank(self, missing: Sequence[object] = (), decimal: str = ".") -> Mask:
        """Which levels are a usual mark for a missing value, or one of the user's own codes."""
        codes = [str(code).strip().lower() for code in missing]
        blank = spelling.among(self.levels, [*spelling.BLANKS, *codes])
        if codes:
            blank |= np.isin(self.numbers(decimal), spelling.numbers(pa.array(codes)))
        return blank

    def text(self) -> Text:
        return self.levels.take(self.codes)


@dataclass(frozen=True)
class TextTable:
    columns: dict[str, TextColumn]
    lines: Codes  # where each row stands in the file
    source: str  # the file's name, for messages
    unit: str = "line"  # what `lines` counts
    layout: Layout = field(default_factory=Layout)  # as given or found; `decimal` only as given
    findings: list[Finding] = field(default_factory=list)

    def __getitem__(self, name: str) -> TextColumn:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Mask) -> Self:
        if rows.all():
            return self
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    @cached_property
    def evident_decimals(self) -> set[str]:
        """The decimal marks that the columns of numbers show."""
        return {
            mark
            for cells in self.columns.values()
            if (mark := cells.evident_decimal)
            and cells.counts[~np.isnan(cells.numbers(mark)) | cells.blank()].sum() > len(self) / 2
        }

    def cite(self, name: str, offending: Mask) -> str:
        """The start of a message about the first cell of a column that holds an offending level."""
        cells = self[name]
        row = offending[cells.codes].argmax()
        value = cells.levels[cells.codes[row]].as_py()
        return f"{self.source}, {self.unit} {self.lines[row]}: column {name!r} has {shown(value)}"


def shown(value: str) -> str:
    return repr(value if len(value) <= SHOWN_CHARACTERS else value[:SHOWN_CHARACTERS] + "...")
