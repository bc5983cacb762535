"""Find the table in rows of text: its header, what stands above it, and what below."""

import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from hfsweep.arrays import Codes
from hfsweep.data.findings import Finding
from hfsweep.data.reading import limits, spelling
from hfsweep.data.reading.table import TextColumn, TextTable, shown
from hfsweep.errors import InputError, Problems
from hfsweep.spec.dataset import Layout

Row = tuple[int, list[str]]  # a line number, and the fields
HEAD_ROWS = 50
MISFITS = 20  # rows, from which the layout is in doubt and reading on is no use
CELLS_AT_A_TIME = 200_000
UNNAMED = "Unnamed: "  # as pandas calls such columns
TOTALS = re.compile(r"((grand )?totals?|sum|summe|mean|average|gesamt)( ?\(.*\))?:?", re.IGNORECASE)


def build_table(
    rows: Iterable[Row], source: str, unit: str, layout: Layout, wanted: Collection[str]
) -> TextTable:
    """`wanted` are column names that the header should hold, which is the surest way to tell it."""
    first_line = 1 if isinstance(layout.header, bool | list | None) else layout.header
    body: Iterator[Row] = (
        row for row in rows if row[0] >= first_line and "".join(row[1]).strip(spelling.PADDING)
    )
    head = list(islice(body, HEAD_ROWS))
    if not head:
        raise InputError(f"{source} is empty" + (f" from {unit} {first_line} on." if first_line > 1 else "."))
    start, has_header = _find_start(head, layout, wanted)
    line, fields = head[start]
    limits.check("columns", _used_width(fields), source)
    findings = []
    if start:
        text = f"The table starts on {unit} {line}; what stands above it is skipped. `header` overrides this."
        findings.append(Finding("layout", None, text))

    if has_header:
        names, repeated = column_names(fields)
    elif isinstance(layout.header, list):
        names, repeated = column_names(layout.header)
    else:
        width = max(_used_width(fields) for _, fields in head)
        names, repeated = column_names(f"column{number + 1}" for number in range(width))
        text = f"There is no header, so the columns are column1 to {names[-1]}."
        findings.append(Finding("layout", None, text))

    body = _fitted(
        chain(head[start + has_header :], body), names, f"{source}, {unit}", problems := Problems()
    )
    lines, gathered = _gather(body, names, source)
    if not len(lines):
        problems.stop()
        raise InputError(f"{source} has a header and no rows below it.")
    columns = {name: TextColumn.of(gathered.pop(name)) for name in names}
    margins = {name for name in names if name.startswith(UNNAMED) and columns[name].levels.tolist() == [""]}
    columns = {name: cells for name, cells in columns.items() if name not in margins}
    found = layout.but(header=line if has_header else layout.header or False)
    return _without_footer(TextTable(columns, lines, source, unit, found, findings, repeated, problems))


def column_names(fields: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """A name for each column, and those columns that share one in the file. The later ones get a number."""
    given = [spelling.tidy(field) or f"{UNNAMED}{position}" for position, field in enumerate(fields)]
    counts, seen = Counter(given), Counter[str]()
    names: dict[str, str] = {}
    for name in given:
        unique = name
        while unique in names or (unique != name and unique in counts):
            seen[name] += 1
            unique = f"{name} ({seen[name] + 1})"
        names[unique] = name
    return list(names), {unique: name for unique, name in names.items() if counts[name] > 1}


def count_named(fields: Iterable[str], wanted: Collection[str]) -> int:
    """How many of the wanted names are among the fields, in any case."""
    return len({spelling.tidy(field).casefold() for field in fields} & {name.casefold() for name in wanted})


def _find_start(head: list[Row], layout: Layout, wanted: Collection[str]) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header. Titles fill few of the columns."""
    if layout.header is False or isinstance(layout.header, list):
        return next((index for index, (_, fields) in enumerate(head) if count_filled(fields) > 1), 0), False
    if layout.header is not None and layout.header is not True:
        return 0, True
    filled = [count_filled(fields) for _, fields in head]
    wide = [index for index, count in enumerate(filled) if count > np.median(filled) / 2]
    for index in wide:
        if count_named(head[index][1], wanted):
            return index, True
    # The wanted names are misspelled, or there is no header.
    first = max(wide[:5], key=lambda index: filled[index] >= np.median(filled))
    has_numbers = spelling.matches(
        pa.array([field.strip() for field in head[first][1]]), spelling.NUMBER["."]
    ).any()
    if layout.header or not (has_numbers or any(re.fullmatch(r"column\d+", name) for name in wanted)):
        return first, True
    return _find_start(head, layout.but(header=False), wanted)


def count_filled(fields: list[str]) -> int:
    return sum(bool(field.strip(spelling.PADDING)) for field in fields)


def _used_width(fields: list[str]) -> int:
    return max((index + 1 for index, field in enumerate(fields) if field.strip(spelling.PADDING)), default=0)


def _fitted(rows: Iterable[Row], names: list[str], where: str, problems: Problems) -> Iterator[Row]:
    """Refuse a row whose values may stand under the wrong names. A lone field may be a footnote."""
    width = len(names)
    named = _used_width(["" if name.startswith(UNNAMED) else name for name in names])
    for line, fields in rows:
        if len(fields) != width:
            if 1 < len(fields) < named or _used_width(fields) > width:
                problem = (
                    f"{where} {line} has {len(fields):,} fields where the table has {width:,} columns: "
                    f"{shown(' | '.join(fields))}."
                )
                fix = (
                    " Give every row one field for each column, with quotes around a value that holds the "
                    "delimiter; or set `delimiter` or `header`."
                )
                problems.append(InputError(problem + fix * (not problems), keys=["delimiter", "header"]))
                if len(problems) == MISFITS:
                    raise InputError(f"{problems[0]} Many other rows are like it.", keys=problems[0].keys)
                continue
            fields = fields[:width] + [""] * (width - len(fields))
        yield line, fields


def _gather(rows: Iterator[Row], names: list[str], source: str) -> tuple[Codes, dict[str, spelling.Text]]:
    """Move the rows into Arrow a few at a time: as Python strings they are five times the size."""
    lines = array("q")
    chunks: dict[str, list[spelling.Text]] = {name: [] for name in names}
    while batch := list(islice(rows, max(100, CELLS_AT_A_TIME // len(names)))):
        lines.extend(line for line, _ in batch)
        limits.check_shape(len(lines), len(names), source)
        for name, column in zip(names, zip(*(row for _, row in batch), strict=True), strict=True):
            chunks[name].append(pa.array(column, pa.string()))
    return np.array(lines), {name: pa.chunked_array(parts, pa.string()) for name, parts in chunks.items()}


def _without_footer(table: TextTable) -> TextTable:
    """Leave out the totals and footnotes that end a table."""

    def is_footer(row: int) -> bool:
        filled = [(cells, cells.codes[row]) for cells in table.columns.values()]
        filled = [(cells, code) for cells, code in filled if cells.levels[code].as_py()]
        cells, code = filled[0]
        if cells.counts[code] > 1 or not np.isnan(cells.point_numbers[code]):
            return False
        text = cells.levels[code].as_py()
        # A lone word may be the identifier of a patient of whom nothing is known.
        is_note = len(filled) == 1 and len(table.columns) > 2 and not re.fullmatch(r"[\w-]+", text)
        return is_note or bool(TOTALS.fullmatch(text))

    end = len(table)
    while end > max(1, len(table) - HEAD_ROWS) and is_footer(end - 1):
        end -= 1
    if end == len(table):
        return table
    text = f"The totals or notes from {table.unit} {table.lines[end]} on are skipped."
    table = replace(table, findings=[*table.findings, Finding("layout", None, text)])
    return table.take(np.arange(len(table)) < end)
