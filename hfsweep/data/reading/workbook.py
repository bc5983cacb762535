"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from hfsweep.data.reading import limits, spelling
from hfsweep.data.reading.layout import HEAD_ROWS, Row, build_table, count_filled, names_any
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError, nearest, unknown
from hfsweep.spec.dataset import Layout


def read_workbook(path: Path, layout: Layout, wanted: Collection[str]) -> TextTable:
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose_sheet(workbook, path.name, layout.sheet, wanted)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook ({error}). Save it again, or as CSV."
        ) from None
    limits.check_shape(sheet.height, sheet.width, path.name)
    return build_table(
        _rows(sheet, layout.decimal or "."), path.name, "row", layout.but(sheet=sheet.name), wanted
    )


def _check_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            limits.check(
                "bytes", sum(part.file_size for part in archive.infolist()), f"{path.name}, unpacked,"
            )


def _choose_sheet(
    workbook: CalamineWorkbook, source: str, name: str | None, wanted: Collection[str]
) -> CalamineSheet:
    """The named sheet; else the only one with data, or the only one whose header has the wanted columns."""
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    read = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if name is not None:
        if name not in names:
            raise InputError(f"{source}: " + unknown("sheet", name, names), "sheet", keys=["sheet"])
        return read(name)
    sheets = [sheet for sheet in map(read, names) if sheet.height]
    if not sheets:
        raise InputError(f"{source} is empty.")
    headers = {sheet.name: _possible_headers(sheet) for sheet in sheets}
    fitting = [sheet for sheet in sheets if names_any(headers[sheet.name], wanted)]
    if len(choices := fitting or sheets) == 1:
        return choices[0]
    listed = ", ".join(repr(sheet.name) for sheet in choices)
    problem = f"{source} has several sheets that could be meant: {listed}. Name one"
    if not fitting:
        column = next(iter(wanted))
        hint = f" Did you mean {near!r}?" if (near := nearest(column, chain(*headers.values()))) else ""
        problem = f"{source}: no sheet has a column {column!r}.{hint} Correct it, or give one of {listed}"
    raise InputError(f"{problem} as `sheet`.", keys=["sheet"])


def _possible_headers(sheet: CalamineSheet) -> list[str]:
    """A code book names the columns too, but down its first column, which so counts only atop a table."""
    head = [fields for _, fields in islice(_rows(sheet), HEAD_ROWS)]
    fullest = max(head, key=count_filled)
    return [*head[0][:1], *fullest[:1], *(field for fields in head for field in fields[1:])]


def _rows(sheet: CalamineSheet, decimal: str = ".") -> Iterator[Row]:
    for line, row in enumerate(sheet.iter_rows(), start=1):
        yield line, [_text(value, decimal) for value in row]


def _text(value: object, decimal: str) -> str:
    """A stored 1.234 is written 1.2340, so that its mark cannot be taken to set off thousands."""
    if not isinstance(value, float):
        return str(value)
    text = spelling.written(float(f"{value:.15g}"))  # the digits that a spreadsheet shows and exports
    if text[-4:-3] == "." and text[-3:].isdigit():
        text += "0"
    return text.replace(".", decimal)
