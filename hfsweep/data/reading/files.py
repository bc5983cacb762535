"""Read a file or a data frame into a table of text."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hfsweep.data.reading import limits
from hfsweep.data.reading.delimited import read_delimited
from hfsweep.data.reading.layout import column_names
from hfsweep.data.reading.table import TextColumn, TextTable
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Layout, Mark

FRAME = "the data frame"
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_START = b"PAR1"
OTHER_FORMATS = {".json", ".jsonl", ".sav", ".dta", ".sas7bdat", ".xpt", ".rds", ".rdata", ".pkl", ".arff"}
OTHER_FORMATS |= {".gz", ".zip", ".bz2", ".xz", ".feather", ".pdf", ".docx", ".numbers", ".html", ".xml"}


def read_file(path: Path, layout: Layout, wanted: Collection[str], usual: Layout | None = None) -> TextTable:
    """The first bytes tell the format, since exports often call a text file `.xls`."""
    try:
        if not path.is_file():
            raise InputError(f"{path} is a folder." if path.is_dir() else f"there is no file {path}.")
        if path.suffix.lower() in OTHER_FORMATS:
            raise InputError(f"{path.name}: this format is not read. Save it as CSV, Excel or Parquet.")
        limits.check("bytes", path.stat().st_size, path.name)
        with path.open("rb") as file:
            start = file.read(4)
        if start == PARQUET_START:
            return _read_parquet(path, layout.decimal)
        if start in WORKBOOK_STARTS:
            from hfsweep.data.reading.workbook import read_workbook

            return read_workbook(path, layout, wanted)
        return read_delimited(path, layout, wanted, usual or Layout())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None


def _read_parquet(path: Path, decimal: Mark | None) -> TextTable:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            about = file.metadata
            limits.check_shape(about.num_rows, about.num_columns, path.name)
            unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            limits.check("bytes", unpacked, f"{path.name}, unpacked,")
            frame = file.read().to_pandas(types_mapper=pd.ArrowDtype)
    except pa.ArrowException as error:
        raise InputError(f"{path.name} cannot be read as Parquet ({error}). Export it again.") from None
    return read_frame(frame, decimal, path.name)


def read_frame(frame: pd.DataFrame, decimal: Mark | None = None, source: str = FRAME) -> TextTable:
    """A named index counts as a column, since it often says whose row it is."""
    limits.check_shape(*frame.shape, source)
    if frame.empty:
        raise InputError(f"{source} is empty.")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = column_names(map(str, frame.columns), source)
    columns = {name: _cells(frame.iloc[:, position]) for position, name in enumerate(names)}
    return TextTable(columns, np.arange(1, len(frame) + 1), source, "row", Layout(decimal=decimal))


def _cells(column: "pd.Series[Any]") -> TextColumn:
    try:
        values = pa.array(column, from_pandas=True)
        if pa.types.is_dictionary(values.type):
            values = values.cast(values.type.value_type)
        kinds = pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal
        return TextColumn.of(values.cast(pa.large_string()), any(is_a(values.type) for is_a in kinds))
    except (pa.ArrowException, OverflowError):  # objects of several types, or of one that Arrow cannot print
        return TextColumn.of(pa.array(column.astype(object).map(str, na_action="ignore").astype("str")))
