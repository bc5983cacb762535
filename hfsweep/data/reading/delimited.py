"""Text files with a delimiter: CSV, TSV and columns set apart by spaces."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import TextIO

from hfsweep.data.findings import Finding
from hfsweep.data.reading import limits
from hfsweep.data.reading.arff import arff_rows
from hfsweep.data.reading.layout import Row, build_table, count_named
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Layout

BLOCK_BYTES = 1 << 22
DELIMITERS = [",", ";", "\t", "|", " "]
# What spreadsheets save. With more to choose from, the few accents in a table are guessed worse.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += ["cp1252", "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5"]
WRAPPED = re.compile(r'"(?:[^"]|"")*+"\s*')  # a whole line in quotes
SAMPLE_LINES = 60
SAMPLE_CHARACTERS = 5_000


def read_delimited(path: Path, layout: Layout, wanted: Collection[str], usual: Layout) -> TextTable:
    """`usual` is how the development data was written. It counts only where this file bears it out."""
    _check_length(path)
    encoding = layout.encoding or _detect_encoding(path, usual.encoding)
    try:
        with path.open(encoding=encoding) as file:
            lines = _lines(file, path.name)
            layout, guessed = layout.but(encoding=encoding), not layout.encoding
            if path.suffix.lower() == ".arff":
                rows = arff_rows(lines, path.name)
                table = build_table(rows, path.name, "line", layout.but(header=1, decimal="."), wanted)
                table = replace(table, layout=table.layout.but(header=None))
            else:
                head = list(islice(lines, SAMPLE_LINES))
                delimiter = layout.delimiter or _detect_delimiter(head, usual.delimiter, wanted)
                rows = _unwrapped(_rows(chain(head, lines), delimiter, path.name), delimiter)
                table = build_table(rows, path.name, "line", layout.but(delimiter=delimiter), wanted)
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not {encoding} text ({error}). Set `encoding`.", "encoding", keys=["encoding"]
        ) from None
    if guessed and not encoding.startswith("utf"):
        text = f"The file is not Unicode and was read as {encoding}. If accents look wrong, set `encoding`."
        table.findings.append(Finding("layout", None, text))
    return table


def _check_length(path: Path) -> None:
    """Counting bytes is a hundred times quicker than finding out by parsing."""
    counts = dict.fromkeys((b"\n", b"\r", b",", b";", b"\t"), 0)
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            if b"\n" not in block and b"\r" not in block:
                limits.check("characters in a line", len(block) // 4, path.name, "Is it a table?")
            counts = {mark: count + block.count(mark) for mark, count in counts.items()}
            limits.check("rows", max(counts[b"\n"], counts[b"\r"]) - 1, path.name)
            limits.check("cells", max(counts.values()), path.name)


def _detect_encoding(path: Path, usual: str | None) -> str:
    import chardet

    # All of it, since the only accent may be in the last row.
    content = path.read_bytes()
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"]
    found = (found or "").lower().replace("ascii", "utf-8")
    if usual and not (found.startswith("utf") or usual.lower().startswith("utf")):
        return usual
    if not found:
        fix = "Save it as CSV, Excel or Parquet, or set `encoding`."
        raise InputError(f"{path.name} is not text in a known encoding. {fix}", keys=["encoding"])
    return found


def _detect_delimiter(head: list[str], usual: str | None, wanted: Collection[str]) -> str:
    from clevercsv import Detector

    head = [line.strip()[1:-1].replace('""', '"') if WRAPPED.fullmatch(line) else line for line in head]
    if usual and any(count_named(line.replace('"', "").split(usual), wanted) > 1 for line in head):
        return usual
    # Padding that aligns columns would count as so many empty fields. Titles come first, so take the end.
    lines = [re.sub("[ \0]+", " ", line[:SAMPLE_CHARACTERS]).strip(" \n") for line in head if line.strip()]
    whole_lines = max(3, SAMPLE_CHARACTERS // (1 + max(map(len, lines), default=0)))
    dialect = Detector().detect("\n".join(lines[-whole_lines:]), delimiters=[*DELIMITERS, *(usual or "")])
    return (dialect and dialect.delimiter) or ","


def _lines(file: TextIO, source: str) -> Iterator[str]:
    while line := file.readline(limits.LIMITS["characters in a line"] + 1):
        limits.check("characters in a line", len(line), source, "Is it a table?")
        yield line.removeprefix("\ufeff")


def _unwrapped(rows: Iterator[Row], delimiter: str) -> Iterator[Row]:
    """A spreadsheet that has opened a file as one column saves its lines in quotes: all of them, or some."""

    def split(fields: list[str]) -> list[str]:
        if len(fields) != 1 or "\n" in fields[0]:
            return fields
        return next(csv.reader(fields, delimiter=delimiter, skipinitialspace=True), fields)

    head = list(islice(rows, SAMPLE_LINES))
    width = mode([len(split(fields)) for _, fields in head if fields] or [0])
    # Among plain lines, "1,5" is one number.
    in_doubt = width <= 2 and any(len(split(fields)) == len(fields) for _, fields in head if fields)
    all_wrapped = all(len(fields) <= 1 for _, fields in head)
    for line, fields in chain(head, rows):
        if len(fields) == 1 and not in_doubt and (len(inner := split(fields)) == width or all_wrapped):
            fields = inner
        yield line, fields


def _rows(lines: Iterator[str], delimiter: str, source: str) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # No line is longer than this, so a field that is has swallowed the lines after an open quote.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LIMITS["characters in a line"]))
    # Strict, because otherwise a quote that is never closed swallows the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for fields in reader:
            yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line}: {error}. A quoted value must end with a quote just before the "
            "delimiter, and a quote inside it is written twice."
        ) from None
