"""Batches cells into Ray tasks, and sees them through: time-outs, retries, progress and interruption."""

from contextlib import closing
from typing import Any

from rich.console import Console

from hfsweep.cli.progress import ProgressBar
from hfsweep.engine import dispatch
from hfsweep.engine.batching import make_batches
from hfsweep.engine.signals import Interruption
from hfsweep.engine.tally import Tally
from hfsweep.plan import Plan
from hfsweep.store.parts import Recorder


def compute(
    plan: Plan, missing: set[str], recorder: Recorder, address: str, cpus: int | None, console: Console
) -> dict[str, dict[str, Any]]:
    """Compute and record the missing cells. Returns the machines that took part, by name."""
    batches = make_batches(plan.candidates, missing)
    tally, machines = Tally(batches), {}
    with (
        Interruption() as interruption,
        ProgressBar(tally, console) as bar,
        closing(dispatch.reports(plan, batches, tally, address, cpus, console)) as reports,
    ):
        try:
            for report in reports:
                if report.attempts:
                    machines[report.machine["node"]] = report.machine
                recorder.add(tally.add(report.attempts, report.machine.get("node", "")))
                bar.update(report.cores)
                interruption.check()
        finally:
            recorder.save()
    return machines
