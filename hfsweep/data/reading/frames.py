"""Data frames and Parquet, which have types and so need no guessing."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hfsweep.data.reading import limits
from hfsweep.data.reading.layout import column_names
from hfsweep.data.reading.table import TextColumn, TextTable
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Layout, Mark

FRAME = "the data frame"


def read_parquet(path: Path, decimal: Mark | None) -> TextTable:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            about = file.metadata
            limits.check_shape(about.num_rows, about.num_columns, path.name)
            unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            limits.check("bytes", unpacked, f"{path.name}, unpacked,")
            frame = file.read().to_pandas(types_mapper=pd.ArrowDtype)
    except InputError:
        raise
    except (pa.ArrowException, ValueError, KeyError, TypeError) as error:  # the last from pandas's own notes
        raise InputError(f"{path.name} cannot be read as Parquet ({error}). Export it again.") from None
    return read_frame(frame, decimal, path.name)


def read_frame(frame: pd.DataFrame, decimal: Mark | None = None, source: str = FRAME) -> TextTable:
    """A named index counts as a column, since it often says whose row it is."""
    limits.check_shape(*frame.shape, source)
    if frame.empty:
        raise InputError(f"{source} is empty.")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names, repeated = column_names(map(str, frame.columns))
    columns = {name: _cells(frame.iloc[:, position]) for position, name in enumerate(names)}
    return TextTable(
        columns, np.arange(1, len(frame) + 1), source, "row", Layout(decimal=decimal), repeated=repeated
    )


def _cells(column: "pd.Series[Any]") -> TextColumn:
    try:
        values = pa.array(column, from_pandas=True)
        if pa.types.is_dictionary(values.type):
            values = values.cast(values.type.value_type)
        kinds = pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal
        return TextColumn.of(values.cast(pa.large_string()), any(is_a(values.type) for is_a in kinds))
    except (pa.ArrowException, OverflowError):  # objects of several types, or of one that Arrow cannot print
        return TextColumn.of(pa.array(column.astype(object).map(str, na_action="ignore").astype("str")))
