"""The main job: plan a sweep, compute what its folder lacks, and publish."""

import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from hfsweep.analysis.analysed import AnalysedRun, Summary
from hfsweep.analysis.mistakes import Inquiry
from hfsweep.analysis.picking import picked_cells
from hfsweep.cli.progress import Terminal
from hfsweep.digest import digest
from hfsweep.engine import Engine
from hfsweep.engine.address import LOCAL, checked_address
from hfsweep.engine.batching import make_batches
from hfsweep.errors import InputError
from hfsweep.plan import Plan, SweepLike, make_plan
from hfsweep.plan.mistakes import trial_batches
from hfsweep.plan.picks import Picked
from hfsweep.plan.stages import final_fits
from hfsweep.publishing import is_published, publish
from hfsweep.runs import Run, snapshot
from hfsweep.store.folder import Folder
from hfsweep.store.lock import locked, refuse_namesake
from hfsweep.store.manifest import FORMAT_VERSION, MANIFEST, previous_manifest, with_relative_paths
from hfsweep.store.mending import mended
from hfsweep.store.parts import Parts
from hfsweep.store.recorder import Recorder

QUICK_TO_PUBLISH = 2_000_000
"""After an interruption the tables are brought up to date if they have at most this many predictions."""


def run_folder(plan: Plan, out: str | os.PathLike[str] | None) -> Folder:
    if out is not None:
        return Folder(out)
    folder = Folder(Path("runs", plan.name))
    refuse_namesake(folder, plan.manifest)
    return folder


def run(
    sweep: SweepLike,
    out: str | os.PathLike[str] | None = None,
    *,
    address: str | None = None,
    cpus: int | None = None,
    seeds: int | None = None,
    fresh: bool = False,
    report: bool = True,
    quiet: bool = False,
) -> Run:
    """Compute what the folder `out` lacks, then write its tables and report.

    `sweep` is a file, the name of a built-in sweep or paper, or a mapping with a sweep file's keys. Bad input
    raises `InputError`. A cell that fails is recorded in `results` and raises nothing.
    """
    started, invocation, terminal = time.monotonic(), uuid.uuid4().hex[:12], Terminal(quiet)
    if cpus is not None and cpus < 1:
        raise InputError("cpus must be at least 1")
    plan = make_plan(sweep, seeds)
    terminal.introduce(plan)
    folder, wanted = run_folder(plan, out), set(plan.tables["cells"].cell_id)
    manifest = with_relative_paths(plan.manifest, folder) | {"format_version": FORMAT_VERSION}
    this_time: dict[str, Any] = {"plan": _hash(plan, manifest), "invocation": invocation, "fresh": fresh}
    this_time |= {"started_at": _now(), "reused": len(wanted)}
    with locked(folder):
        before = previous_manifest(folder)
        if not fresh and before.get("plan") == this_time["plan"] and is_published(folder, before, report):
            terminal.count(plan, missing=0)
            folder.write_json(MANIFEST, before | this_time | {"finished_at": _now()})
            return snapshot(folder, plan)

        parts, notes = mended(folder, invocation, must_restore=False)
        for note in notes:
            terminal.warn(note)
        missing = wanted if fresh else wanted - parts.finished()
        terminal.count(plan, len(missing))
        # With no cell to compute, the cluster is tried only if later work turns out to need it.
        reach = cache(partial(checked_address, address))
        address = reach() if missing else LOCAL
        machines = {machine["node"]: machine for machine in ([] if fresh else before.get("machines", []))}
        manifest |= this_time | {"reused": len(wanted) - len(missing), "machines": list(machines.values())}
        parts.write_plan(manifest | {"finished_at": None, "wall_seconds": None}, plan.tables)

        engine = Engine(plan, Recorder(parts, invocation), address, cpus, terminal)
        with _published_if_interrupted(plan, folder, terminal), engine:
            fitted = [each for each in plan.candidates if not isinstance(each, Picked)]
            engine.compute(make_batches(fitted, missing), parts.saved_folds(() if fresh else missing))
            if len(fitted) < len(plan.candidates):
                engine.recorder.add([*picked_cells(plan.candidates, missing, AnalysedRun(folder, {}))])
                engine.recorder.save()
            claims = _try_mistakes(plan, folder, engine, reach)
            summarised = _fit_leaders(plan, folder, engine, reach)
        with terminal.status("Writing the tables and the report" if report else "Writing the tables"):
            Parts(folder).merge(invocation)
            ending = {"finished_at": _now(), "wall_seconds": round(time.monotonic() - started, 1)}
            finished = AnalysedRun(
                folder, ending | {"machines": [*(machines | engine.machines).values()]}, summarised
            )
            finished.claims = claims
            publish(finished, terminal.warn, report=report)
        for failed in finished.inspections.query("status != 'ok'").itertuples():
            terminal.warn(
                f"The {failed.task} of {failed.dataset}'s model could not be computed: {failed.error}"
            )
        return snapshot(folder, plan, finished.summarised)


def _fit_leaders(plan: Plan, folder: Folder, engine: Engine, reach: Callable[[], str]) -> Summary:
    """The stage after the cells. It needs their summary to know who leads."""
    so_far = AnalysedRun(folder, {})
    work, done = so_far.later_work, so_far.computed.query("status == 'ok'").cell_id
    if len(wanted := work[~work.cell_id.isin(done)].drop_duplicates("cell_id")):
        engine.address = reach()
        engine.compute(final_fits(plan, wanted, so_far.read))
    return so_far.summarised


def _try_mistakes(plan: Plan, folder: Folder, engine: Engine, reach: Callable[[], str]) -> pd.DataFrame:
    """First on the headlines that reruns do not reach, then on the other rows of their tables."""
    claims, tried = AnalysedRun(folder, {}).claims, set[str]()
    while len(claims):
        wanted = Inquiry(AnalysedRun(folder, {}), claims).wanted
        if not (new := [trial for trial in wanted.values() if trial.cell_id not in tried]):
            break
        engine.address, tried = reach(), tried | set(wanted)
        engine.compute(trial_batches(plan.candidates, new))
    return claims


@contextmanager
def _published_if_interrupted(plan: Plan, folder: Folder, terminal: Terminal) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if sum(len(c.dataset.y) * len(c.seeds) for c in plan.candidates) <= QUICK_TO_PUBLISH:
            publish(AnalysedRun(folder, {}), terminal.warn, analyse=False, report=False)
        raise


def _hash(plan: Plan, manifest: dict[str, Any]) -> str:
    cells, rows = (pd.util.hash_pandas_object(plan.tables[name]).sum() for name in ("cells", "rows"))
    return digest(manifest, int(cells), int(rows), list(plan.tables["rows"]))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
