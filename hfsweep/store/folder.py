"""Files in a run's folder, on a disk or in a bucket. A file appears whole or not at all."""

import json
import os
import uuid
from collections.abc import Container, Iterable, Iterator, Sequence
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


class Folder:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        location = os.fspath(location)
        scheme, is_uri, _ = location.partition("://")
        if is_uri:
            try:
                self.fs, root = fs.FileSystem.from_uri(location)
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

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def shown(self, name: str) -> str:
        return f"{self.location}/{name}"

    def listing(self, folder: str = "") -> dict[str, int | None]:
        """Each entry's size; None for a folder."""
        path = self.path(folder) if folder else self.root
        if self.fs.get_file_info(path).is_file:
            raise InputError(f"{self.shown(folder).rstrip('/')} is a file, and a run needs a folder")
        found = self.fs.get_file_info(fs.FileSelector(path, allow_not_found=True))
        return {info.base_name: info.size for info in found if info.type != fs.FileType.NotFound}

    def size(self, name: str) -> int | None:
        size: int | None = self.fs.get_file_info(self.path(name)).size
        return size

    def make(self, folder: str) -> None:
        if self.is_local:  # A bucket has no folders.
            self.fs.create_dir(self.path(folder))

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                self.fs.delete_file(self.path(name))

    def read(self, name: str) -> bytes:
        with self.fs.open_input_stream(self.path(name)) as stream:
            return bytes(stream.read())

    def read_json(self, name: str) -> Any:
        with self._reading(name):
            return json.loads(self.read(name))

    def read_batches(
        self, name: str, columns: Sequence[str] | None = None, skip: Container[int] = ()
    ) -> Iterator[pa.Table]:
        """A table for each row group; for an empty file, one that keeps its columns."""
        with self._reading(name), self.fs.open_input_file(self.path(name)) as stream:
            file = pq.ParquetFile(stream, page_checksum_verification=True)
            if not file.num_row_groups:
                yield file.read(columns)
            for group in range(file.num_row_groups):
                if group not in skip:
                    yield file.read_row_group(group, columns, use_threads=False)

    def read_table(self, name: str) -> pa.Table:
        return pa.concat_tables(self.read_batches(name))

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, PermissionError):
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            if "AWS Error" in str(error):  # The bucket failed, and the file may be sound.
                raise InputError(f"cannot read {self.shown(name)}: {error}") from None
            remedy = (
                "Move it out of the folder and run the sweep again: only what it held is computed anew."
                if name.startswith(PARTS)
                else f"`hfsweep report {self.location}` rebuilds it from the folder's {PARTS}/."
            )
            raise InputError(f"{self.shown(name)} is damaged or unreadable ({error}). {remedy}") from None

    def write(self, name: str, content: bytes) -> None:
        with self._writing(name) as stream:
            stream.write(content)

    def write_json(self, name: str, content: Any) -> None:
        self.write(name, json.dumps(content, indent=1, ensure_ascii=False).encode())

    def write_table(self, name: str, frame: pd.DataFrame, declared: Iterable[pa.Field] = ()) -> None:
        table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
        # A column without values has no type, which not every reader takes.
        fields = {f.name: f.with_type(pa.string()) if pa.types.is_null(f.type) else f for f in table.schema}
        schema = pa.schema(list((fields | {f.name: f for f in declared}).values()), table.schema.metadata)
        self.write_batches(f"{name}.parquet", schema, [table.cast(schema)])

    def write_batches(self, name: str, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
        with (
            self._writing(name) as stream,
            pq.ParquetWriter(stream, schema, compression="zstd", write_page_checksum=True) as writer,
        ):
            waiting: list[pa.Table] = []
            for batch in batches:
                waiting.append(batch)
                if sum(map(len, waiting)) >= ROW_GROUP:
                    writer.write_table(pa.concat_tables(waiting), 2 * ROW_GROUP)
                    waiting.clear()
            if waiting:
                writer.write_table(pa.concat_tables(waiting))

    @contextmanager
    def _writing(self, name: str) -> Iterator[pa.NativeFile]:
        """Through a temporary name, since closing a stream to S3 publishes it even after an error."""
        temporary = f"{PARTS}/{uuid.uuid4().hex}{UNFINISHED}"
        try:
            self.make(PARTS)
            self.make(name.rpartition("/")[0])
            with self.fs.open_output_stream(self.path(temporary), compression=None) as stream:
                yield stream
            if self.is_local:
                with Path(self.path(temporary)).open("rb") as written:
                    os.fsync(written.fileno())
            self.fs.move(self.path(temporary), self.path(name))
        except BaseException as error:
            with suppress(OSError):
                self.delete([temporary])
            if isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
                cause = os.strerror(error.errno) if error.errno else error
                raise InputError(
                    f"cannot write {self.shown(name)}: {cause}. What was saved before is intact; "
                    "remove the cause and run the same command again."
                ) from None
            raise
