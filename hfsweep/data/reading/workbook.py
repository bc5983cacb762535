"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum

from hfsweep.data.reading import limits, spelling
from hfsweep.data.reading.layout import HEAD_ROWS, Row, build_table, count_filled, count_named
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError, nearest, unknown
from hfsweep.spec.dataset import Layout

Sheet = Callable[[], Iterator[tuple[int, Any]]]  # gives each row's number and values
BLOCK_BYTES = 1 << 22
FEW_CELLS = 2_000_000


def read_workbook(path: Path, layout: Layout, wanted: Collection[str]) -> TextTable:
    try:
        with (_streamed if _is_mostly_empty(path) else _laid_out)(path) as sheets:
            name = _choose_sheet(sheets, path.name, layout.sheet, wanted)
            rows = _rows(sheets[name], layout.decimal or ".")
            return build_table(rows, path.name, "row", layout.but(sheet=name), wanted)
    except InputError:
        raise
    except Exception as error:  # A damaged file makes the libraries raise errors of many kinds.
        problem = f"{path.name} cannot be read as a workbook ({error})."
        raise InputError(f"{problem} Save it again, or as CSV.") from None


def _is_mostly_empty(path: Path) -> bool:
    """Whether a stray cell makes some sheet span more cells than it has bytes. Checks the size too."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        limits.check("bytes", sum(part.file_size for part in archive.infolist()), f"{path.name}, unpacked,")
        for part in archive.infolist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
                width = height = 0
                with archive.open(part) as file:
                    while block := file.read(BLOCK_BYTES):
                        columns = set(re.findall(rb' r="([A-Z]{1,3})[0-9]', block))
                        width = max([width, *map(_column_number, columns)])
                        height = max([height, *map(int, re.findall(rb' r="([0-9]{1,9})"', block))])
                if width * height > max(FEW_CELLS, part.file_size):
                    return True
    return False


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


@contextmanager
def _laid_out(path: Path) -> Iterator[dict[str, Sheet]]:
    """Quick, but with memory for every cell between the first and the last."""

    @lru_cache(maxsize=1)
    def load(name: str) -> Any:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        limits.check("cells", sheet.height * sheet.width, f"{path.name}, sheet {name!r},")
        return sheet

    def rows(name: str) -> Iterator[tuple[int, Any]]:
        sheet = load(name)
        return enumerate(sheet.iter_rows() if sheet.height else (), 1)

    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        yield {sheet.name: partial(rows, sheet.name) for sheet in sheets}


@contextmanager
def _streamed(path: Path) -> Iterator[dict[str, Sheet]]:
    """Slower, but an empty row costs nothing."""
    from openpyxl import load_workbook

    def rows(sheet: Any) -> Iterator[tuple[int, Any]]:
        sheet.reset_dimensions()
        width = max(map(len, sheet.values), default=0)
        limits.check("columns", width, path.name, "Delete the cells that stand far from the table.")
        for number, row in enumerate(sheet.values, 1):
            if any(value is not None for value in row):
                yield number, [_as_laid_out(value) for value in row] + [""] * (width - len(row))

    with (
        warnings.catch_warnings(action="ignore"),  # of features that it does not read
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True)) as workbook,
    ):
        yield {sheet.title: partial(rows, sheet) for sheet in workbook.worksheets}


def _as_laid_out(value: object) -> object:
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return "" if value is None else float(value) if type(value) is int else value


def _choose_sheet(sheets: dict[str, Sheet], source: str, name: str | None, wanted: Collection[str]) -> str:
    """The named sheet; else the only one with data, or the only one whose header has the wanted columns."""
    if name is not None:
        if name not in sheets:
            raise InputError(f"{source}: " + unknown("sheet", name, sheets), "sheet", keys=["sheet"])
        return name
    headers = {name: found for name, sheet in sheets.items() if (found := _possible_headers(sheet))}
    if not headers:
        raise InputError(f"{source} is empty.")
    fitting = [name for name, found in headers.items() if set(map(spelling.tidy, found)) & set(wanted)]
    fitting = fitting or [name for name, found in headers.items() if count_named(found, wanted)]
    if len(choices := fitting or list(headers)) == 1:
        return choices[0]
    listed = ", ".join(map(repr, choices))
    problem = f"{source} has several sheets that could be meant: {listed}. Name one"
    if not fitting:
        column = next(iter(wanted))
        hint = f" Did you mean {near!r}?" if (near := nearest(column, chain(*headers.values()))) else ""
        problem = f"{source}: no sheet has a column {column!r}.{hint} Correct it, or give one of {listed}"
    raise InputError(f"{problem} as `sheet`.", keys=["sheet"])


def _possible_headers(sheet: Sheet) -> list[str]:
    """A code book names the columns too, but down its first column, which so counts only atop a table."""
    if not (head := [fields for _, fields in islice(_rows(sheet), HEAD_ROWS)]):
        return []
    fullest = max(head, key=count_filled)
    return [*head[0][:1], *fullest[:1], *(field for fields in head for field in fields[1:])]


def _rows(sheet: Sheet, decimal: str = ".") -> Iterator[Row]:
    for line, row in sheet():
        yield line, [_text(value, decimal) for value in row]


def _text(value: object, decimal: str) -> str:
    """A stored 1.234 is written 1.2340, so that its mark cannot be taken to set off thousands."""
    if not isinstance(value, float):
        return str(value)
    text = spelling.written(float(f"{value:.15g}"))  # the digits that a spreadsheet shows and exports
    if text[-4:-3] == "." and text[-3:].isdigit():
        text += "0"
    return text.replace(".", decimal)
