"""The files of SPSS, Stata and SAS, with their labels and missing codes."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from hfsweep.data.reading import limits, spelling
from hfsweep.data.reading.frames import read_frame
from hfsweep.data.reading.table import Codebook, TextTable
from hfsweep.data.reading.value_labels import without_unknown
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Layout

PACKAGES = {".sav": "SPSS", ".zsav": "SPSS", ".dta": "Stata", ".sas7bdat": "SAS", ".xpt": "SAS transport"}


def read_package(path: Path, layout: Layout) -> TextTable:
    try:
        with warnings.catch_warnings(action="ignore"):  # of repeated names, which it numbers
            frame, about = _within_limits(_reader(path, layout.encoding), path)
    except (InputError, OSError):
        raise
    except Exception as error:  # A damaged file makes the library raise errors of many kinds.
        raise InputError(
            f"{path.name} cannot be read as {PACKAGES[path.suffix.lower()]} data ({error}). Export it "
            "again, or if the fault is in its text, set `encoding`.",
            keys=["encoding"],
        ) from None
    # Stata's usual 7.7 has 32 bits, and would be 7.699999809 with 64.
    short = [name for name in frame.select_dtypes(float) if about.readstat_variable_types[name] == "float"]
    table = read_frame(frame.astype(dict.fromkeys(short, "float32")), layout.decimal, path.name)
    columns = {}
    for (name, cells), stored in zip(table.columns.items(), frame.columns, strict=True):
        book = _codebook(about, str(stored))
        known = without_unknown(cells, book) if book.unknown or book.unknown_ranges else cells
        columns[name] = replace(known, codebook=book)
    return replace(table, columns=columns, layout=table.layout.but(encoding=layout.encoding))


def _reader(path: Path, encoding: str | None) -> Callable[..., Any]:
    import pyreadstat

    # SAS keeps value labels in a file of their own.
    catalogues = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))

    def read_sas(file: Path, **options: Any) -> Any:
        frame, about = pyreadstat.read_sas7bdat(file, **options)
        if catalogue := next(filter(Path.is_file, catalogues), None):
            sets = pyreadstat.read_sas7bcat(catalogue, encoding=encoding)[1].value_labels
            formats = about.variable_to_label.items()
            about.variable_value_labels = {name: sets[used] for name, used in formats if used in sets}
        return frame, about

    readers: dict[str, Callable[..., Any]] = {
        "SPSS": partial(pyreadstat.read_sav, user_missing=True),  # or it would not say which codes these are
        "Stata": pyreadstat.read_dta,
        "SAS": read_sas,
        "SAS transport": pyreadstat.read_xport,
    }
    return partial(readers[PACKAGES[path.suffix.lower()]], path, encoding=encoding)


def _within_limits(read: Callable[..., Any], path: Path) -> tuple[pd.DataFrame, Any]:
    """Not every file says how many rows it has, so at most one too many is read."""
    about = read(metadataonly=True)[1]
    if not all(about.column_names):
        raise ValueError("a column has no name")
    columns = max(about.number_columns, 1)
    # Long text is mostly padding, which is not kept.
    width = max(sum(min(size, 255) for size in about.variable_storage_width.values()), 1)

    def check(rows: int) -> None:
        limits.check_shape(rows, columns, path.name)
        limits.check("bytes", rows * width, f"{path.name}, unpacked,")

    check(about.number_rows or 0)
    most = min(limits.LIMITS["rows"], limits.LIMITS["cells"] // columns, limits.LIMITS["bytes"] // width)
    frame, about = read(row_limit=0 if (about.number_rows or 0) > 0 else most + 1)
    check(len(frame))
    return frame, about


def _codebook(about: Any, name: str) -> Codebook:
    labels = {
        code: text
        for code, label in about.variable_value_labels.get(name, {}).items()
        if (text := spelling.tidy(str(label)))
    }
    ends = [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, [])]
    ranges = [(low, high) for low, high in ends if not isinstance(low, str)]
    unknown = [low for low, _ in ends if isinstance(low, str)]
    is_text = about.readstat_variable_types[name] == "string"

    def is_unknown(code: Any) -> bool:
        if labels[code].lower() in spelling.BLANKS:
            return True
        if isinstance(code, str):  # Among numbers it is a kind of blank, such as Stata's .a.
            return code in unknown or not is_text
        return any(low <= code <= high for low, high in ranges)

    def written(code: Any) -> str:
        return code.strip() if isinstance(code, str) else spelling.written(float(code))

    known = {written(code): label for code, label in labels.items() if not is_unknown(code)}
    for code in filter(is_unknown, labels):
        unknown += [written(code), *({labels[code]} - {*known.values()})]
    title = spelling.tidy(about.column_names_to_labels.get(name) or "")
    return Codebook(title, known, unknown, ranges)
