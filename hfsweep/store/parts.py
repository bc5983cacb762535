"""The immutable files under `parts/`: what was computed, and the plan of the latest sweep.

A part is a few tables with one numbered stem. Its last file is its commit mark, so a crash while writing
leaves nothing that counts. Where a cell is in two parts, the later one holds.
"""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hfsweep.digest import digest
from hfsweep.errors import InputError
from hfsweep.evaluation.units import FinishedCell
from hfsweep.store.folder import PARTS, Folder
from hfsweep.store.records import FORMAT_VERSION, SCHEMAS, tables_of

PLAN_TABLES = ("cells", "rows", "experiments")
PLAN_FILES = [*(f"{table}.parquet" for table in PLAN_TABLES), "plan.json"]
PART_FILES = [f"{table}.parquet" for table in SCHEMAS]
NAME = re.compile(r"\d{6,}-[0-9a-f]+\.\w+\.(parquet|json)")
SAVE_SECONDS = 2
SAVE_ROWS = 500_000
COMPACT_ABOVE = 16


def check_format(manifest: Any, folder: Folder) -> None:
    if not (isinstance(manifest, dict) and isinstance(version := manifest.get("format_version"), int)):
        raise InputError(f"{folder.location} is not a run of hfsweep: its manifest has no format version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder.location} is in format {version}, from a later hfsweep. Upgrade to open it."
        )


class Parts:
    """The parts as they were when this was made."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._sizes = {name: size for name, size in folder.listing(PARTS).items() if NAME.fullmatch(name)}
        stems = sorted({name.partition(".")[0] for name in self._sizes}, key=_number)
        self.next_number = _number(stems[-1]) + 1 if stems else 1
        self.committed = [
            stem for stem in stems if all(f"{stem}.{file}" in self._sizes for file in PART_FILES)
        ]
        self._plans = [stem for stem in stems if all(f"{stem}.{file}" in self._sizes for file in PLAN_FILES)]

    @property
    def has_plan(self) -> bool:
        return bool(self._plans)

    @property
    def state(self) -> str:
        """Changes whenever the derived tables should."""
        return digest(
            self._plans[-1:],
            [self._sizes[f"{s}.{f}"] for s in self.committed for f in PART_FILES],
            self.committed,
        )

    @cached_property
    def plan(self) -> dict[str, Any]:
        plan: dict[str, Any] = self.folder.read_json(f"{PARTS}/{self._plans[-1]}.plan.json")
        check_format(plan, self.folder)
        return plan

    def plan_table(self, table: str) -> pd.DataFrame:
        frame: pd.DataFrame = self.folder.read_table(f"{PARTS}/{self._plans[-1]}.{table}.parquet").to_pandas()
        return frame

    @cached_property
    def latest(self) -> pd.DataFrame:
        """The latest result of every cell that was ever computed here, with the `part` that holds it."""
        tables = [self.folder.read_table(f"{PARTS}/{stem}.results.parquet") for stem in self.committed]
        results: pd.DataFrame = pa.concat_tables([SCHEMAS["results"].empty_table(), *tables]).to_pandas()
        results["part"] = pd.Index(self.committed, dtype=str).repeat([len(table) for table in tables])
        return results.drop_duplicates("cell_id", keep="last")

    def finished(self) -> set[str]:
        """A failure is never reused."""
        return set(self.latest.cell_id[self.latest.status == "ok"])

    def gather(
        self, table: str, results: pd.DataFrame, columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """The rows of a table that belong to these rows of `latest`."""
        for stem, cells in results.groupby("part").cell_id:
            wanted = pa.array(cells.tolist(), pa.string())
            for batch in self.folder.read_batches(f"{PARTS}/{stem}.{table}.parquet", columns):
                yield batch.filter(pc.is_in(batch["cell_id"], wanted))

    def write_plan(self, manifest: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
        self._delete_all_but({*self.committed, *self._plans})  # What a crash left half written.
        stem = _stem(self.next_number, manifest["invocation"])
        for table in PLAN_TABLES:
            self.folder.write_table(f"{stem}.{table}", tables[table])
        self.folder.write_json(f"{stem}.plan.json", manifest)
        self._delete_all_but(set(self.committed))

    def compact(self, invocation: str) -> None:
        """Merge many small parts into one. The old ones go only after it is committed."""
        if len(self.committed) > COMPACT_ABOVE:
            for table, schema in SCHEMAS.items():
                name = f"{_stem(self.next_number, invocation)}.{table}.parquet"
                self.folder.write_batches(name, schema, self.gather(table, self.latest))
            self._delete_all_but(set(self._plans))

    def _delete_all_but(self, stems: set[str]) -> None:
        self.folder.delete(f"{PARTS}/{name}" for name in self._sizes if name.partition(".")[0] not in stems)


def _stem(number: int, invocation: str) -> str:
    return f"{PARTS}/{number:06d}-{invocation}"


def _number(stem: str) -> int:
    return int(stem.partition("-")[0])


class Recorder:
    """Saves finished cells as parts, every few seconds."""

    def __init__(self, folder: Folder, invocation: str) -> None:
        self.folder, self.invocation = folder, invocation
        self._number = Parts(folder).next_number
        self._waiting: list[FinishedCell] = []
        self._rows, self._saved_at = 0, 0.0

    def add(self, cells: Sequence[FinishedCell]) -> None:
        self._waiting += cells
        self._rows += sum(len(fold.row) for cell in cells for fold in cell.folds)
        if self._rows >= SAVE_ROWS or time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if not self._waiting:
            return
        tables, stem = tables_of(self._waiting, self.invocation), _stem(self._number, self.invocation)
        for table, schema in SCHEMAS.items():
            self.folder.write_batches(f"{stem}.{table}.parquet", schema, [tables[table]])
        self._number += 1
        self._waiting, self._rows, self._saved_at = [], 0, time.monotonic()
