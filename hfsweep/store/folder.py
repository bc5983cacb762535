"""Files in a run's folder, on a disk or in a bucket. A file appears whole or not at all."""

import json
import os
import uuid
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from hfsweep.errors import InputError

PARTS = "parts"
UNFINISHED = ".tmp"
ROW_GROUP = 200_000
PARQUET = {"compression": "zstd", "write_page_checksum": True}
REQUESTS_AT_ONCE = 32
KEPT_BYTES = 250_000_000

Content = bytes | tuple[pa.Schema, Iterable[pa.Table]]


class Damaged(InputError):
    """A file of the run is there, but cannot be read."""


class Folder:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        location = os.fspath(location)
        scheme, is_uri, _ = location.partition("://")
        if is_uri:
            try:
                # A small file then takes one request, and not the three of an upload in several pieces.
                option = f"{'&' if '?' in location else '?'}allow_delayed_open=true" * (scheme == "s3")
                self.fs, root = fs.FileSystem.from_uri(location + option)
            except (pa.ArrowException, OSError) as error:
                cause = str(error).replace(location, "the address")
                raise InputError(f"cannot open {scheme}:// storage: {cause}") from None
            self.root = root.rstrip("/")
            # Without any keys or options that the address carried.
            self.location = f"{scheme}://{self.root}"
        else:
            self.fs, self.location = fs.LocalFileSystem(), str(Path(location).expanduser())
            self.root = Path(self.location).absolute().as_posix()
        self.is_local = isinstance(self.fs, fs.LocalFileSystem)
        self._kept: dict[str, bytes] = {}

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def shown(self, name: str) -> str:
        return f"{self.location}/{name}"

    def listing(self, folder: str = "") -> dict[str, int | None]:
        """Each entry's size; None for a folder."""
        path = self.path(folder) if folder else self.root
        if self.is_local and Path(path).is_file():
            raise InputError(f"{self.shown(folder).rstrip('/')} is a file, and a run needs a folder")
        found = self.fs.get_file_info(fs.FileSelector(path, allow_not_found=True))
        return {info.base_name: info.size for info in found if info.type != fs.FileType.NotFound}

    def size(self, name: str) -> int | None:
        size: int | None = (
            len(self._kept[name]) if name in self._kept else self.fs.get_file_info(self.path(name)).size
        )
        return size

    def make(self, folder: str) -> None:
        if self.is_local:  # A bucket has no folders.
            self.fs.create_dir(self.path(folder))

    def delete(self, names: Iterable[str]) -> None:
        def delete(name: str) -> None:
            self._kept.pop(name, None)
            with suppress(FileNotFoundError):
                self.fs.delete_file(self.path(name))

        self._for_each(delete, names)

    def _for_each(self, action: Callable[[str], Any], names: Iterable[str]) -> dict[str, Any]:
        """A bucket is slow to answer, and answers many at once."""
        names = list(names)
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            return dict(zip(names, (map if self.is_local else pool.map)(action, names), strict=True))

    def read(self, name: str) -> bytes:
        if name in self._kept:
            return self._kept[name]
        with self.fs.open_input_stream(self.path(name), compression=None) as stream:
            return bytes(stream.read())

    def prefetch(self, sizes: Mapping[str, int]) -> None:
        """Keep files of a bucket in memory, as far as there is room. Another writer's changes go unseen."""
        room, wanted = KEPT_BYTES - sum(map(len, self._kept.values())), []
        for name in [] if self.is_local else sizes.keys() - self._kept.keys():
            if (room := room - sizes[name]) >= 0:
                wanted.append(name)
        with suppress(FileNotFoundError):
            self._kept |= self._for_each(self.read, wanted)

    def read_json(self, name: str) -> Any:
        with self.reading(name):
            return json.loads(self.read(name))

    @contextmanager
    def parquet(self, name: str) -> Iterator[pq.ParquetFile]:
        kept = self._kept.get(name)
        with (
            self.reading(name),
            pa.BufferReader(kept) if kept else self.fs.open_input_file(self.path(name)) as stream,
        ):
            yield pq.ParquetFile(stream, page_checksum_verification=True, pre_buffer=not self.is_local)

    def read_batches(
        self, name: str, columns: Sequence[str] | None = None, skip: Container[int] = ()
    ) -> Iterator[pa.Table]:
        """A table for each row group; for an empty file, one that keeps its columns."""
        with self.parquet(name) as file:
            if not file.num_row_groups:
                yield file.read(columns)
            for group in range(file.num_row_groups):
                if group not in skip:
                    yield file.read_row_group(group, columns, use_threads=False)

    def read_table(self, name: str) -> pa.Table:
        return pa.concat_tables(self.read_batches(name))

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, PermissionError, InputError):
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            # Arrow raises the same error for a failed checksum and a failed request.
            if getattr(error, "errno", None) or "AWS Error" in str(error):
                raise InputError(f"cannot read {self.shown(name)}: {error}") from None
            raise self.damaged(name, error) from None

    def damaged(self, name: str, cause: object) -> Damaged:
        remedy = (
            f"`hfsweep report {self.location}` rebuilds what it can, and `hfsweep run` computes the rest."
        )
        return Damaged(f"{self.shown(name)} is damaged ({cause}). {remedy}")

    def write_json(self, name: str, content: Any) -> None:
        self.write(name, json.dumps(content, indent=1, ensure_ascii=False).encode())

    def write_all(self, files: Mapping[str, Content]) -> dict[str, int]:
        return self._for_each(lambda name: self.write(name, files[name]), files)

    def write(self, name: str, content: Content) -> int:
        """Gives the size. A bucket shows a file only once it is closed, so it needs no temporary name."""
        draft = f"{PARTS}/{uuid.uuid4().hex}{UNFINISHED}" if self.is_local else name
        self._kept.pop(name, None)
        try:
            self.make(PARTS)
            self.make(name.rpartition("/")[0])
            with self.fs.open_output_stream(self.path(draft), compression=None) as stream:
                stream.write(content) if isinstance(content, bytes) else _write_batches(stream, *content)
                size: int = stream.tell()
            if self.is_local:
                with Path(self.path(draft)).open("rb") as written:
                    os.fsync(written.fileno())
                self.fs.move(self.path(draft), self.path(name))
        except BaseException as error:
            # Closing a stream to a bucket publishes it even after an error. Bytes go whole or not at all.
            with suppress(OSError):
                self.delete([draft] if self.is_local or not isinstance(content, bytes) else [])
            if isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
                cause = os.strerror(error.errno) if error.errno else error
                raise InputError(
                    f"cannot write {self.shown(name)}: {cause}. What was saved before is intact; "
                    "remove the cause and run the same command again."
                ) from None
            raise
        has_room = not self.is_local and sum(map(len, [*self._kept.values()])) + size < KEPT_BYTES
        if has_room and isinstance(content, bytes):
            self._kept[name] = content
        return size


def as_table(frame: pd.DataFrame, declared: Iterable[pa.Field] = ()) -> pa.Table:
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    # A column without values has no type, which not every reader takes.
    fields = {f.name: f.with_type(pa.string()) if pa.types.is_null(f.type) else f for f in table.schema}
    return table.cast(
        pa.schema(list((fields | {f.name: f for f in declared}).values()), table.schema.metadata)
    )


def parquet_bytes(table: pa.Table, **options: Any) -> bytes:
    pq.write_table(table, stream := pa.BufferOutputStream(), **PARQUET | options)
    return bytes(stream.getvalue())


def _write_batches(stream: pa.NativeFile, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
    with pq.ParquetWriter(stream, schema, **PARQUET) as writer:
        waiting: list[pa.Table] = []
        for batch in batches:
            waiting.append(batch)
            if sum(map(len, waiting)) >= ROW_GROUP:
                writer.write_table(pa.concat_tables(waiting), 2 * ROW_GROUP)
                waiting.clear()
        if waiting:
            writer.write_table(pa.concat_tables(waiting))
