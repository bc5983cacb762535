"""A table inside a .gz or .zip file."""

import gzip
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from hfsweep.data.reading import limits
from hfsweep.errors import LISTED_NAMES, InputError, unknown

GZIP_START = b"\x1f\x8b"
BLOCK_BYTES = 1 << 20
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype", "content.xml"}
# What comes with a table: folders, the system's own files, descriptions, programs and pictures.
NO_TABLE = re.compile(
    r".*/|(.*/)?(__macosx/.*|(\.|~\$)[^/]*|(readme|licen[cs]e|index)(\.txt)?|thumbs\.db)"
    r"|.*\.(names|md|pdf|docx?|rtf|html?|json|xml|r|py|ipynb|do|sas|sas7bcat|sps|png|jpe?g)",
    re.IGNORECASE,
)
# RuntimeError stands for a password, and for a way of packing that Python lacks.
DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
)


def is_archive(path: Path, start: bytes) -> bool:
    """A workbook is a zip file too."""
    if not start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return start.startswith(GZIP_START)
    with _blamed_on(path), zipfile.ZipFile(path) as archive:
        return not WORKBOOK_PARTS & set(archive.namelist())


@contextmanager
def unpacked(path: Path, start: bytes, member: str | None) -> Iterator[tuple[Path, str | None]]:
    """The table as a file in a private folder that is then removed, and its name if it is in a zip file."""
    with tempfile.TemporaryDirectory() as folder:
        with _blamed_on(path), ExitStack() as opened:
            packed: IO[bytes] | gzip.GzipFile
            if start.startswith(GZIP_START):
                member, name = None, path.stem
                packed = opened.enter_context(gzip.open(path))
            else:
                archive = opened.enter_context(zipfile.ZipFile(path))
                name = member = _choose(archive.namelist(), member, path.name)
                limits.check("bytes", archive.getinfo(member).file_size, f"{path.name}, unpacked,")
                packed = opened.enter_context(archive.open(member))
            file = Path(folder, PurePosixPath(name).name.strip(".") or "table")
            with file.open("wb") as out:
                while block := packed.read(BLOCK_BYTES):
                    limits.check("bytes", out.tell() + len(block), f"{path.name}, unpacked,")
                    out.write(block)
        yield file, member


def _choose(names: list[str], member: str | None, source: str) -> str:
    tables = [name for name in names if not NO_TABLE.fullmatch(name)]
    if member in names:
        return member
    choices = [name for name in tables if member in (None, PurePosixPath(name).name)]
    if len(choices) == 1:
        return choices[0]
    if choices:
        listed = ", ".join(map(repr, choices[:LISTED_NAMES])) + (", ..." if choices[LISTED_NAMES:] else "")
        problem = f"{source} holds several files that could be meant: {listed}."
        raise InputError(f"{problem} Name one as `member`.", keys=["member"])
    if member is None:
        raise InputError(f"{source} holds no table.")
    raise InputError(f"{source}: " + unknown("file", member, tables), "member", keys=["member"])


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{path.name} cannot be unpacked ({error}). Save or unpack it again.") from None
