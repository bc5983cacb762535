"""What every format is read into: named columns of text, and where each row stood."""

from collections.abc import Iterable, Mapping, Sequence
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
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Layout

SHOWN_CHARACTERS = 40


@dataclass(frozen=True)
class Codebook:
    """What a statistics package's file says about a column."""

    title: str = ""  # the column's label
    labels: dict[str, str] = field(default_factory=dict)  # by code
    unknown: list[str] = field(default_factory=list)  # codes that mean missing, and their labels
    unknown_ranges: list[tuple[float, float]] = field(default_factory=list)
    applied: bool = False  # whether the labels stand in for the codes


@dataclass(frozen=True)
class TextColumn:
    """A column as its distinct values and a code for each row, so that each value is examined once."""

    levels: Text
    codes: Codes
    typed: bool = False  # the format stored numbers as numbers, so their decimal mark is not in doubt
    codebook: Codebook = field(default_factory=Codebook)

    @classmethod
    def of(cls, text: Text, typed: bool = False) -> Self:
        encoded = pc.dictionary_encode(pc.utf8_trim(text.fill_null(""), spelling.PADDING))
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return cls(encoded.dictionary, np.asarray(encoded.indices), typed)

    def respelled(self, levels: Iterable[str]) -> Self:
        """With another text for each level. Those that are now equal become one."""
        merged = self.of(pa.array(levels, pa.string()))
        return replace(self, levels=merged.levels, codes=merged.codes[self.codes])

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
        if not missing:
            return self._usual_blanks.copy()
        codes = [str(code).strip().lower() for code in missing]
        is_code = np.isin(self.numbers(decimal), spelling.numbers(pa.array(codes)))
        return self._usual_blanks | is_code | spelling.among(self.levels, codes)

    @cached_property
    def _usual_blanks(self) -> Mask:
        return spelling.among(self.levels, spelling.BLANKS)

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
    repeated: dict[str, str] = field(default_factory=dict)  # columns that share a name, and that name
    problems: list[InputError] = field(default_factory=list)  # rows that could not be read, and are absent

    def __getitem__(self, name: str) -> TextColumn:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Mask) -> Self:
        if rows.all():
            return self
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def with_cells(self, columns: Mapping[str, TextColumn]) -> Self:
        return replace(self, columns={**self.columns, **columns}) if columns else self

    def namesakes(self, names: Iterable[str], by_title: bool = False) -> dict[str, str]:
        """For each name its column: the one so called, or else the only one that is in another case."""
        spellings: dict[str, list[str]] = {}
        titles: dict[str, list[str]] = {}
        for name, cells in self.columns.items():
            spellings.setdefault(name.casefold(), []).append(name)
            if by_title and cells.codebook.title:
                titles.setdefault(cells.codebook.title.casefold(), []).append(name)
        found = {}
        for name in names:
            key = spelling.tidy(name).casefold()
            choices = [name] if name in self.columns else spellings.get(key) or titles.get(key, [])
            if len(choices) == 1:
                found[name] = choices[0]
        return found

    def refuse_repeated(self, name: str, fix: str = "", *keys: str) -> None:
        """For a column that is used."""
        if name in self.repeated:
            line = f", {self.unit} {self.layout.header}" if type(self.layout.header) is int else ""
            problem = f"{self.source}{line}: two columns are called {shown(self.repeated[name])}."
            raise InputError(f"{problem} Rename one{fix}.", keys=keys)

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
