"""Before anything is written, damaged parts are set aside, and lost cells are taken back from the tables."""

from contextlib import suppress

import pyarrow as pa

from hfsweep.errors import InputError
from hfsweep.store.folder import PARTS, Damaged, Folder
from hfsweep.store.part import CELLS, FORMAT_1, NAME, PLAN
from hfsweep.store.parts import Parts, of_cells
from hfsweep.store.recorder import SAVE_ROWS
from hfsweep.store.records import SCHEMAS, conformed

SET_ASIDE = ".damaged"


def mended(folder: Folder, invocation: str, must_restore: bool) -> tuple[Parts, list[str]]:
    """The parts, and what was done to them, in sentences. The folder is locked."""
    parts, notes = Parts(folder), []
    parts.prefetch()
    for part in (*parts.of_kind[PLAN], *parts.of_kind[CELLS]):
        try:
            if part.kind == PLAN:
                parts.plan  # noqa: B018  # A later format is refused before anything is touched.
            part.tables()
        except (Damaged, FileNotFoundError):
            for file in part.files:
                with suppress(FileNotFoundError):
                    folder.fs.move(folder.path(file), folder.path(file + SET_ASIDE))
            notes.append(f"{folder.shown(part.files[0])} is damaged, and was set aside.")
    parts = Parts(folder) if notes else parts
    try:
        restored = _restore(parts, invocation)
    except (Damaged, FileNotFoundError) as error:
        if must_restore:
            raise InputError(
                f"{folder.location} has lost cells from both its {PARTS}/ and its tables. Nothing was "
                "overwritten; run the sweep again to compute them."
            ) from error
        restored = 0
    notes += [f"Cells that {PARTS}/ had lost were restored from the tables: {restored:,}."] * bool(restored)
    # Format 1 wrote a part as several files, and a crash could leave some without the last.
    whole = {part.stem for kind in FORMAT_1 for part in parts.of_kind[kind]}
    early = {name for _, *names in FORMAT_1.values() for name in names}
    found = filter(None, map(NAME.fullmatch, parts.sizes))
    folder.delete(
        f"{PARTS}/{name[0]}" for name in found if name["kind"] in early and name["stem"] not in whole
    )
    return Parts(folder) if restored else parts, notes


def _in_other_tables(folder: Folder) -> set[str]:
    for name in ("folds.parquet", "predictions.parquet"):
        with suppress(Damaged, FileNotFoundError):
            batches = folder.read_batches(name, ["cell_id"])
            return {cell_id for batch in batches for cell_id in batch["cell_id"].unique().to_pylist()}
    return set()


def _restore(parts: Parts, invocation: str) -> int:
    try:
        results = conformed(parts.folder.read_table("results.parquet"), "results")
    except (Damaged, FileNotFoundError):
        if _in_other_tables(parts.folder) - set(parts.latest.cell_id):
            raise
        return 0
    cells = results.to_pandas().drop_duplicates("cell_id")
    # The parts may still hold an earlier attempt at a lost cell.
    held = parts.latest.set_index("cell_id").computed_at.reindex(cells.cell_id).set_axis(cells.index)
    lost = cells[~(held >= cells.computed_at) & (cells.status == "ok")]
    files = parts.folder.listing() if len(lost) else {}
    # In pieces, each of which fits in memory.
    for _, ids in lost.groupby((lost.tp + lost.fp + lost.fn + lost.tn).cumsum() // (10 * SAVE_ROWS)).cell_id:
        tables = {
            name: pa.concat_tables(
                of_cells(batch, ids) for batch in parts.folder.read_batches(f"{name}.parquet")
            )
            for name in SCHEMAS
            if name != "results" and (f"{name}.parquet" in files or name in ("predictions", "folds"))
        }
        if any(len(tables[name]["cell_id"].unique()) < len(ids) for name in ("predictions", "folds")):
            raise FileNotFoundError
        parts.write(CELLS, invocation, tables | {"results": results.take(ids.index.to_numpy())})
    return len(lost)
