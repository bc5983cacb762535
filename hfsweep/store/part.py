"""One immutable file under `parts/`. It holds some named tables, and lists them itself."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from hfsweep.store.folder import PARTS, Folder, parquet_bytes

NAME = re.compile(r"(?P<stem>\d{6,}-[0-9a-f]+)\.(?P<kind>\w+\.(parquet|json))")
CELLS, PLAN = "part.parquet", "plan.parquet"
# Format 1 had a file for each table, and wrote the first of these last.
FORMAT_1 = {
    CELLS: ("results.parquet", "predictions.parquet", "folds.parquet", "trials.parquet"),
    PLAN: ("plan.json", "cells.parquet", "rows.parquet", "experiments.parquet"),
}


@dataclass(frozen=True)
class Part:
    """A Parquet file with a row for each table, whose content is Parquet again, or JSON."""

    folder: Folder
    stem: str
    kind: str
    size: int

    @property
    def files(self) -> list[str]:
        return [f"{PARTS}/{self.stem}.{self.kind}"]

    def write(self, tables: Mapping[str, pa.Table], **documents: Any) -> None:
        contents = {f"{name}.json": json.dumps(document).encode() for name, document in documents.items()}
        contents |= {f"{name}.parquet": parquet_bytes(table) for name, table in tables.items()}
        packed = pa.table({"name": list(contents), "content": pa.array(contents.values(), pa.large_binary())})
        options = {
            "compression": "none",
            "row_group_size": 1,
            "write_statistics": False,
            "use_dictionary": False,
        }
        self.folder.write(self.files[0], parquet_bytes(packed, **options))

    def contents(self, *wanted: str) -> Iterator[tuple[str, bytes]]:
        """Those of the wanted members that it has, or all."""
        with self.folder.parquet(self.files[0]) as file:
            for number, name in enumerate(file.read(["name"])["name"].to_pylist()):
                if name in wanted or not wanted:
                    yield name, file.read_row_group(number, ["content"])["content"][0].as_py()

    def tables(self, *wanted: str) -> dict[str, pa.Table]:
        found = dict(self.contents(*(f"{name}.parquet" for name in wanted)))
        with self.folder.reading(self.files[0]):
            return {
                name.removesuffix(".parquet"): pq.ParquetFile(
                    pa.BufferReader(content), page_checksum_verification=True
                ).read(use_threads=False)
                for name, content in found.items()
                if name.endswith(".parquet")
            }

    def document(self, name: str) -> Any:
        ((_, content),) = self.contents(f"{name}.json")
        with self.folder.reading(self.files[0]):
            return json.loads(content)


class PartOfFormat1(Part):
    @property
    def files(self) -> list[str]:
        return [f"{PARTS}/{self.stem}.{name}" for name in FORMAT_1[self.kind]]

    def contents(self, *wanted: str) -> Iterator[tuple[str, bytes]]:
        for name, file in zip(FORMAT_1[self.kind], self.files, strict=True):
            if name in wanted or not wanted:
                yield name, self.folder.read(file)
