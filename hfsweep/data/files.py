"""Read a file or a data frame into a table of text."""

from pathlib import Path

import pandas as pd

from hfsweep.data.table import Table
from hfsweep.errors import InputError
from hfsweep.spec.dataset import DatasetSpec


def read_plain(path: Path) -> Table:
    """A file that is known to be a tidy CSV."""
    cells = pd.read_csv(path, dtype="str", na_filter=False)
    return Table(cells.set_axis(cells.index + 2), path.name)


def read_file(path: Path, spec: DatasetSpec) -> Table:
    if not path.is_file():
        raise InputError(f"there is no file {path}.", "path")
    return read_plain(path)


def read_frame(frame: pd.DataFrame) -> Table:
    cells = frame.astype("str").fillna("").rename(columns=str)
    return Table(cells.set_axis(pd.RangeIndex(1, len(frame) + 1)), "the data frame", "row")
