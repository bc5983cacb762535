"""Runs batches as Ray tasks, and sees them through: time-outs, retries, progress and interruption."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from typing import Any, Protocol, Self

from hfsweep.engine.connection import connected
from hfsweep.engine.dispatch import Dispatcher, Report
from hfsweep.engine.signals import Interruption
from hfsweep.engine.tally import Tally
from hfsweep.evaluation.units import Batch, FoldResult
from hfsweep.plan import Plan
from hfsweep.store.recorder import Recorder


class Watcher(Protocol):
    def warn(self, text: str) -> None: ...

    def progress(self, tally: Tally) -> AbstractContextManager[Callable[[int], None]]:
        """Gives what to call, several times a second, with the number of cores."""


class Engine(ExitStack):
    """Ray starts with the first work, and serves every stage until the block ends."""

    def __init__(
        self, plan: Plan, recorder: Recorder, address: str, cpus: int | None, watcher: Watcher
    ) -> None:
        super().__init__()
        self.plan, self.recorder, self.address, self.cpus, self.watcher = (
            plan,
            recorder,
            address,
            cpus,
            watcher,
        )
        self.machines: dict[str, dict[str, Any]] = {}

    def __enter__(self) -> Self:
        self.interruption = self.enter_context(Interruption())
        return self

    def compute(self, batches: Sequence[Batch], saved: Iterable[tuple[str, int, FoldResult]] = ()) -> None:
        """Compute and record these, but for the folds that were saved earlier."""
        if not batches:
            return
        tally = Tally(batches)
        self.recorder.add(tally.resume(saved))
        with self.watcher.progress(tally) as update:
            try:
                for report in self.reports(batches, tally):
                    if report.attempts:
                        self.machines[report.machine["node"]] = report.machine
                    self.recorder.add(tally.add(report.attempts, report.machine.get("node", "")))
                    update(report.cores)
                    self.interruption.check()
            finally:
                self.recorder.save()

    def reports(self, batches: Sequence[Batch], tally: Tally) -> Iterator[Report]:
        return self._dispatcher.run(batches, tally)

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        data_bytes = sum(int(dataset.values.memory_usage().sum()) for dataset in self.plan.datasets)
        relay = self.enter_context(connected(self.address, self.cpus, data_bytes))
        return Dispatcher(relay, self.plan, self.cpus, self.watcher.warn)
