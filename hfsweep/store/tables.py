"""What a run's folder holds, as data frames."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa

from hfsweep.errors import InputError
from hfsweep.outcomes.metrics import COUNTS, count_metrics
from hfsweep.store.folder import Folder
from hfsweep.store.manifest import MANIFEST, checked, previous_manifest
from hfsweep.store.parts import Parts, of_cells
from hfsweep.store.records import SCHEMAS, conformed

PLAN_TABLES = ("cells", "rows", "experiments")
SMALL_BYTES = 4_000_000
T = TypeVar("T")


class Replaced(InputError):
    def __init__(self, location: str) -> None:
        super().__init__(
            f"another sweep has been run into {location} since it was opened. Load it again, or give each "
            "sweep its own `out`."
        )


class StoredRun:
    """A table comes from its file at the top of the folder, or from the parts while that file lags behind.

    With `ending`, which adds to the plan's manifest, all comes from the parts.
    """

    def __init__(
        self, location: str | os.PathLike[str] | Folder, ending: dict[str, Any] | None = None
    ) -> None:
        self.folder = location if isinstance(location, Folder) else Folder(location)
        self.location, self.parts = self.folder.location, Parts(self.folder)
        self._groups: dict[tuple[str, int | None], list[list[str]]] = {}
        manifest, state = None, self.parts.state
        if ending is None and self.folder.size(MANIFEST) is not None:
            manifest = checked(self.folder.read_json(MANIFEST), self.folder)
        elif not state:
            raise InputError(f"{self.location} is not a run: it has no {MANIFEST}")
        # A copy that was handed on without its parts has only the files at the top to go by.
        self.is_published = bool(manifest and (not state or describes(manifest, state)))
        self.manifest = manifest if manifest and self.is_published else self.parts.plan | (ending or {})
        files = self.manifest.get("files", {}) if self.is_published else {}
        self.folder.prefetch(
            {n: size for n, size in files.items() if n.endswith("parquet") and size < SMALL_BYTES}
        )

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every cell of the sweep, computed or not."""
        return self._planned("cells")

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self._planned("rows")

    @cached_property
    def experiments(self) -> pd.DataFrame:
        return self._planned("experiments")

    @cached_property
    def results(self) -> pd.DataFrame:
        if self.is_published:
            results = self.stored("results")
        else:
            results = self.cells.merge(self.computed.drop(columns="part"), on="cell_id")
        results = results.reindex(columns=results.columns.union(SCHEMAS["results"].names, sort=False))
        # A metric that an earlier version did not store may follow from the counts.
        counted = results[COUNTS].dropna()
        results = results.fillna(pd.DataFrame(count_metrics(*counted.to_numpy(float).T), counted.index))
        # A failure makes them floats, even one that is no longer in the sweep.
        return results.astype(dict.fromkeys(COUNTS, "int64")) if len(counted) == len(results) else results

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.read("predictions")

    @cached_property
    def folds(self) -> pd.DataFrame:
        return self.read("folds")

    @cached_property
    def trials(self) -> pd.DataFrame:
        return self.read("trials")

    @cached_property
    def computed(self) -> pd.DataFrame:
        """The parts' results that this run may use, of its cells and of other work."""
        latest = self._from_parts(lambda: self.parts.latest)
        return latest[latest.computed_by == self.manifest["invocation"]] if self.manifest["fresh"] else latest

    def read(
        self, table: str, cell_ids: Collection[str] | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Part of `predictions`, `folds` or `trials`, for runs whose tables do not fit in memory."""
        empty = conformed(SCHEMAS[table].empty_table(), table, columns)
        pieces = self._from_parts(lambda: [*self.scan(table, cell_ids, columns)])
        frame: pd.DataFrame = pa.concat_tables([empty, *pieces]).to_pandas()
        return frame.astype({"row": "Int64"}) if "row" in frame else frame

    def scan(
        self, table: str, cell_ids: Collection[str] | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """The same as Arrow tables of bounded size."""
        if not self.is_published:
            wanted = self.computed.cell_id.isin(self.cells.cell_id if cell_ids is None else cell_ids)
            yield from self.parts.gather(table, self.computed[wanted], columns)
        elif (file := f"{table}.parquet") in self.manifest.get("files", [file]):  # Else it is a newer table.
            self._require(file)
            groups = [] if cell_ids is None else self._cells_by_group(file)
            ids = set(() if cell_ids is None else cell_ids)
            skip = {number for number, held in enumerate(groups) if ids.isdisjoint(held)}
            for batch in self.folder.read_batches(file, columns and [*{"cell_id", *columns}], skip):
                yield conformed(batch if cell_ids is None else of_cells(batch, ids), table, columns)

    def stored(self, table: str) -> pd.DataFrame:
        """The file at the top of the folder."""
        self._require(file := f"{table}.parquet")
        frame: pd.DataFrame = self.folder.read_table(file).to_pandas()
        return frame

    def _cells_by_group(self, file: str) -> list[list[str]]:
        """So that reading a large table piece by piece does not go through all of it for every piece."""
        version = file, self.folder.size(file)  # Another process may have published since.
        if version not in self._groups:
            groups = self.folder.read_batches(file, ["cell_id"])
            self._groups[version] = [group["cell_id"].unique().to_pylist() for group in groups]
        return self._groups[version]

    def _planned(self, table: str) -> pd.DataFrame:
        return (
            self.stored(table)
            if self.is_published
            else self._from_parts(lambda: self.parts.plan_table(table))
        )

    def _from_parts(self, read: Callable[[], T]) -> T:
        """A writer may have merged the parts since they were listed."""
        while True:
            try:
                return read()
            except FileNotFoundError:
                parts = Parts(self.folder)
                if parts.sizes == self.parts.sizes:
                    raise
                if parts.state != self.parts.state:
                    raise Replaced(self.location) from None
                self.parts = parts
                vars(self).pop("computed", None)

    def _require(self, file: str) -> None:
        plan = self.manifest.get("plan")
        if self.is_published and previous_manifest(self.folder).get("plan", plan) != plan:
            raise Replaced(self.location)
        if self.folder.size(file) is None:
            remedy = f" `hfsweep report {self.location}` rebuilds it." if self.parts.state else ""
            raise InputError(f"{self.folder.shown(file)} is missing.{remedy}")


def describes(manifest: dict[str, Any], state: str | None) -> bool:
    """Whether the manifest was written in full under this plan. Format 1 hashed its state."""
    written = manifest.get("state")
    return bool(written and state and (written == state or state.endswith(manifest["invocation"])))
