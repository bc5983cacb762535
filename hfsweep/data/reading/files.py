"""Read a file of any format into a table of text."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from hfsweep.data.reading import limits
from hfsweep.data.reading.archive import is_archive, unpacked
from hfsweep.data.reading.delimited import read_delimited
from hfsweep.data.reading.frames import FRAME, read_frame, read_parquet
from hfsweep.data.reading.packages import PACKAGES, read_package
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Layout

__all__ = ["FRAME", "read_file", "read_frame"]

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_START = b"PAR1"
OTHER_FORMATS = {".json", ".jsonl", ".rds", ".rdata", ".pkl", ".por", ".tar", ".tgz", ".7z", ".rar", ".bz2"}
OTHER_FORMATS |= {".xz", ".feather", ".pdf", ".docx", ".numbers", ".html", ".xml"}


def read_file(path: Path, layout: Layout, wanted: Collection[str], usual: Layout | None = None) -> TextTable:
    """`wanted` are some of its columns, and `usual` is how the development data was written."""
    try:
        start = _start(path)
        if not is_archive(path, start):
            return _read_table(path, start, layout, wanted, usual)
        with unpacked(path, start, layout.member) as (file, member):
            if is_archive(file, start := _start(file)):
                raise InputError(f"{path.name} holds another packed file, {file.name}. Unpack it first.")
            table = _read_table(file, start, layout, wanted, usual)
        source = f"{file.name} in {path.name}" if member else path.name
        return replace(table, source=source, layout=table.layout.but(member=member))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None


def _start(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is a folder." if path.is_dir() else f"there is no file {path}.")
    if path.suffix.lower() in OTHER_FORMATS:
        raise InputError(f"{path.name}: this format is not read. Save it as CSV, Excel or Parquet.")
    limits.check("bytes", path.stat().st_size, path.name)
    with path.open("rb") as file:
        return file.read(4)


def _read_table(
    path: Path, start: bytes, layout: Layout, wanted: Collection[str], usual: Layout | None
) -> TextTable:
    """The first bytes tell a workbook, since exports often call a text file `.xls`."""
    if start == PARQUET_START:
        return read_parquet(path, layout.decimal)
    if start in WORKBOOK_STARTS:
        from hfsweep.data.reading.workbook import read_workbook

        return read_workbook(path, layout, wanted)
    if path.suffix.lower() in PACKAGES:
        return read_package(path, layout)
    return read_delimited(path, layout, wanted, usual or Layout())
