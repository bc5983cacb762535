"""All that a folder's parts hold: what was computed, and the plan of the latest sweep.

Where a cell is in two parts, the later one holds.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hfsweep.evaluation.units import FoldResult, fold_id
from hfsweep.store.folder import PARTS, Folder, as_table
from hfsweep.store.manifest import checked
from hfsweep.store.part import CELLS, FORMAT_1, NAME, PLAN, Part, PartOfFormat1
from hfsweep.store.records import BY_FOLD, SCHEMAS, conformed, fold_of

MERGE_ABOVE, MERGED_BYTES = 16, 4_000_000
"""Small parts are merged when there are this many. Reading any of a part's cells reads all of them."""


def of_cells(table: pa.Table, cell_ids: Collection[str]) -> pa.Table:
    return table.filter(pc.is_in(table["cell_id"], pa.array(list(cell_ids), pa.string())))


class Parts:
    """The parts as they were when this was made."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.sizes = folder, folder.listing(PARTS)
        names = [match for name in self.sizes if (match := NAME.fullmatch(name))]
        names.sort(key=lambda name: int(name["stem"].partition("-")[0]))
        self._number = int(names[-1]["stem"].partition("-")[0]) if names else 0
        self.of_kind: dict[str, list[Part]] = {CELLS: [], PLAN: []}
        for name in names:
            for kind, (last_written, *_) in FORMAT_1.items():
                if form := {kind: Part, last_written: PartOfFormat1}.get(name["kind"]):
                    self.of_kind[kind].append(form(folder, name["stem"], kind, self.sizes[name[0]] or 0))
        self._tables = lru_cache(maxsize=4)(Part.tables)

    @property
    def state(self) -> str | None:
        """Each invocation starts with a new plan, so files that were derived under this one are current."""
        return self.of_kind[PLAN][-1].stem if self.of_kind[PLAN] else None

    @cached_property
    def plan(self) -> dict[str, Any]:
        part = self.of_kind[PLAN][-1]
        return checked(part.document("plan"), self.folder, part.files[0])

    def plan_table(self, table: str) -> pd.DataFrame:
        found = self.of_kind[PLAN][-1].tables(table)
        return found[table].to_pandas() if found else pd.DataFrame()

    def prefetch(self) -> None:
        self.folder.prefetch({file: part.size for part in self.of_kind[CELLS] for file in part.files})

    @cached_property
    def latest(self) -> pd.DataFrame:
        """The latest result of every cell that was ever computed here, with the `part` that holds it."""
        self.prefetch()
        tables = [conformed(part.tables("results")["results"], "results") for part in self.of_kind[CELLS]]
        results: pd.DataFrame = pa.concat_tables([SCHEMAS["results"].empty_table(), *tables]).to_pandas()
        results["part"] = pd.RangeIndex(len(tables)).repeat([len(table) for table in tables])
        return results.drop_duplicates("cell_id", keep="last")

    def finished(self) -> set[str]:
        """A failure is never reused."""
        return set(self.latest.cell_id[self.latest.status == "ok"])

    def gather(
        self, table: str, results: pd.DataFrame, columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """The rows of a table that belong to these rows of `latest`. An older part may lack the table."""
        for number, cells in results.groupby("part").cell_id:
            for found in self._tables(self.of_kind[CELLS][number], table).values():  # type: ignore[index]
                yield conformed(of_cells(found, cells), table, columns)

    def saved_folds(self, cell_ids: Collection[str]) -> Iterator[tuple[str, int, FoldResult]]:
        """The folds that were saved ahead of these unfinished cells.

        After a time-out a cell starts over, or the time of its slow folds would stop it again.
        """
        timed_out = self.latest[self.latest.status == "timeout"].set_index("cell_id").computed_at
        for position, saved in self.latest[self.latest.status == "fold"].iterrows():
            cell_id, _, number = saved.cell_id.partition(fold_id("", ""))
            if cell_id in cell_ids and not (cell_id in timed_out and timed_out[cell_id] >= saved.computed_at):
                own = self.latest.loc[[position]]
                tables = {
                    t: pa.concat_tables([SCHEMAS[t].empty_table(), *self.gather(t, own)]) for t in BY_FOLD
                }
                yield cell_id, int(number), fold_of(tables, saved.score_kind)

    def write(self, kind: str, invocation: str, tables: Mapping[str, pa.Table], **documents: Any) -> None:
        self._number += 1
        Part(self.folder, f"{self._number:06d}-{invocation}", kind, 0).write(tables, **documents)

    def write_plan(self, manifest: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
        self.write(
            PLAN, manifest["invocation"], {name: as_table(t) for name, t in tables.items()}, plan=manifest
        )
        self.folder.delete(file for part in self.of_kind[PLAN] for file in part.files)

    def merge(self, invocation: str) -> None:
        """Join many small parts, whatever tables and columns they have. The old ones go afterwards."""
        parts, latest = self.of_kind[CELLS], self.latest
        small = pd.Series({n: part.size for n, part in enumerate(parts) if part.size < MERGED_BYTES / 2})
        if len(small) <= MERGE_ABOVE:
            return
        # A fold that was saved ahead is of no use once its cell is finished.
        whole = latest.cell_id.str.partition(fold_id("", ""))[0]
        latest = latest[(latest.status != "fold") | ~whole.isin(self.finished())]
        for _, together in small.groupby(small.cumsum() // MERGED_BYTES):
            pieces: dict[str, list[pa.Table]] = {}
            for number in together.index:
                for name, table in parts[number].tables().items():
                    pieces.setdefault(name, []).append(of_cells(table, latest.cell_id[latest.part == number]))
            tables = {name: pa.concat_tables(own, promote_options="default") for name, own in pieces.items()}
            self.write(CELLS, invocation, tables)
            self.folder.delete(file for number in together.index for file in parts[number].files)
