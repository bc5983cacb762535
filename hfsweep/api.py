"""The main job: plan a sweep, compute what its folder lacks, and publish."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from rich.console import Console

from hfsweep.cli.cards import print_findings
from hfsweep.digest import digest
from hfsweep.engine import compute
from hfsweep.engine.address import LOCAL, checked_address
from hfsweep.errors import InputError
from hfsweep.plan import Plan, SweepLike, make_plan
from hfsweep.plan.feasibility import slow_learners
from hfsweep.publishing import is_published, previous_manifest, publish
from hfsweep.runs import MANIFEST, Run
from hfsweep.store.folder import Folder
from hfsweep.store.lock import locked
from hfsweep.store.parts import Parts, Recorder, check_format
from hfsweep.store.records import FORMAT_VERSION

QUICK_TO_PUBLISH = 2_000_000
"""After an interruption the tables are brought up to date if they have at most this many predictions."""


def run_folder(plan: Plan, out: str | os.PathLike[str] | None) -> Folder:
    return Folder(Path("runs", plan.name) if out is None else out)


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
    started, invocation = time.monotonic(), uuid.uuid4().hex[:12]
    console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False)
    if cpus is not None and cpus < 1:
        raise InputError("cpus must be at least 1")
    plan = make_plan(sweep, seeds)
    cards = {(dataset.name, repr(dataset.card["findings"])): dataset.card for dataset in plan.datasets}
    for card in cards.values():
        if card["findings"]:
            console.print(f"Findings in {card['name']}:")
            print_findings(card, console)
    for warning in slow_learners(plan.candidates):
        console.print(warning, style="yellow")

    folder = run_folder(plan, out)
    recipes = {candidate.id: candidate.recipe for candidate in plan.candidates}
    datasets = {dataset.data_id: dataset for dataset in plan.datasets}
    with locked(folder):
        parts, before = Parts(folder), previous_manifest(folder)
        if known := before or (parts.has_plan and parts.plan):
            check_format(known, folder)
        wanted = set(plan.tables["cells"].cell_id)
        missing = wanted if fresh else wanted - parts.finished()
        reused = len(wanted) - len(missing)
        console.print(f"{plan.name}: {len(wanted):,} cells, {reused:,} done, {len(missing):,} to compute")
        this_time = {
            "plan": _plan_hash(plan),
            "invocation": invocation,
            "started_at": _now(),
            "fresh": fresh,
            "reused": reused,
        }
        same_plan = before.get("plan") == this_time["plan"]
        if same_plan and not missing and is_published(folder, before, parts.state, report):
            folder.write_json(MANIFEST, before | this_time | {"finished_at": _now()})
            return Run(folder, recipes=recipes, datasets=datasets)

        address = checked_address(address) if missing else LOCAL
        machines = [] if fresh else before.get("machines", [])
        unfinished = {"finished_at": None, "wall_seconds": None, "machines": machines}
        manifest = {"format_version": FORMAT_VERSION} | plan.manifest | this_time | unfinished
        parts.write_plan(manifest, plan.tables)
        if missing:
            with _published_if_interrupted(plan, folder):
                took_part = compute(plan, missing, Recorder(folder, invocation), address, cpus, console)
            machines = list(({machine["node"]: machine for machine in machines} | took_part).values())
        with console.status("Writing the tables and the report" if report else "Writing the tables"):
            Parts(folder).compact(invocation)
            finished = Run(folder, from_parts=True, recipes=recipes, datasets=datasets)
            seconds = round(time.monotonic() - started, 1)
            finished.manifest |= {"finished_at": _now(), "wall_seconds": seconds, "machines": machines}
            publish(finished, report=report, score_external=True)
        return finished


@contextmanager
def _published_if_interrupted(plan: Plan, folder: Folder) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if sum(len(c.dataset.y) * len(c.seeds) for c in plan.candidates) <= QUICK_TO_PUBLISH:
            publish(Run(folder, from_parts=True), analyse=False, report=False)
        raise


def _plan_hash(plan: Plan) -> str:
    cells, rows = (pd.util.hash_pandas_object(plan.tables[name]).sum() for name in ("cells", "rows"))
    return digest(plan.manifest, int(cells), int(rows), list(plan.tables["rows"]))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
