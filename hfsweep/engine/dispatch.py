"""Keeps a bounded number of batches running as Ray tasks, and finds the culprit when one dies or hangs."""

import math
import pickle
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import NodeDiedError, ObjectLostError, OutOfMemoryError, RayError, RayTaskError
from rich.console import Console

from hfsweep.engine.connection import connected
from hfsweep.engine.tally import Tally
from hfsweep.engine.worker import REPORT_SECONDS
from hfsweep.errors import InputError
from hfsweep.evaluation.units import Batch, Outcome
from hfsweep.plan import Plan
from hfsweep.versions import fingerprint

POLL_SECONDS = 0.2
SURVEY_SECONDS = 1.0
GRACE_SECONDS = 1.0
ATTEMPTS = 3
"""A cell that runs alone is blamed only after this many workers have died under the same fold."""


@dataclass(frozen=True)
class Report:
    cores: int
    outcomes: list[Outcome] = field(default_factory=list)
    machine: dict[str, Any] = field(default_factory=dict)


@dataclass
class Flight:
    batch: Batch
    node_id: str | None = None
    machine: dict[str, Any] = field(default_factory=dict)
    heard_at: float | None = None


@ray.remote(max_retries=0)
def _task(expected: dict[str, str], shared: list[Any], batch: bytes) -> Iterator[Any]:
    """Travels with its code and imports inside, so that it can also speak for a node with another hfsweep."""
    import ray

    node_id = ray.get_runtime_context().get_node_id()
    try:
        from hfsweep.versions import fingerprint

        found = fingerprint(name for name in expected if name not in ("python", "hfsweep code"))
    except ImportError:
        found = {}
    if differing := {name: found.get(name) for name in expected if found.get(name) != expected[name]}:
        yield {"node_id": node_id, "node": ray.util.get_node_ip_address(), "differing": differing}
        return
    from hfsweep.imports import heavy_imports

    with heavy_imports():
        from hfsweep.engine import worker

    yield {"node_id": node_id, "machine": worker.machine()}
    yield from worker.work(shared[0], batch)


def reports(
    plan: Plan,
    batches: Sequence[Batch],
    tally: Tally,
    address: str,
    cpus: int | None,
    console: Console,
) -> Generator[Report, None, None]:
    """Outcomes as they arrive, for the caller to add to `tally`. Some report comes several times a second."""
    data_bytes = sum(int(dataset.values.memory_usage().sum()) for dataset in plan.datasets)
    with connected(address, cpus, data_bytes) as is_private:
        # A private Ray's one node never changes. Asking again would hang once a scheduler has ended Ray.
        nodes = cache(ray.nodes) if is_private else ray.nodes
        dispatcher = Dispatcher(plan, batches, tally, nodes, cpus, console)
        try:
            yield from dispatcher.run()
        finally:
            for task in dispatcher.flights:
                ray.cancel(task, force=True)


class Dispatcher:
    def __init__(
        self,
        plan: Plan,
        batches: Sequence[Batch],
        tally: Tally,
        nodes: Callable[[], Any],
        cpus: int | None,
        console: Console,
    ) -> None:
        self.nodes = nodes
        self.queue, self.tally, self.cpus, self.console = deque(batches), tally, cpus, console
        self.flights: dict[Any, Flight] = {}
        self.expected = fingerprint(plan.code.distributions)
        needed = {batch.data_id for batch in batches}
        # Identifiers and the data card decide no result, so they stay with the driver.
        self.shared = {
            dataset.data_id: ray.put(
                (replace(dataset, annotations=dataset.annotations[[]], card={}), plan.code.own)
            )
            for dataset in plan.datasets
            if dataset.data_id in needed
        }
        self.refused: dict[str, str] = {}
        self.deaths = Counter[tuple[str, int]]()
        self.surveyed_at = -math.inf
        self.cores, self.slots, self.smallest_node = 0, 0, 1

    def run(self) -> Iterator[Report]:
        yield Report(self.cores)  # A signal may have come while Ray started.
        while self.tally.finished < self.tally.total:
            if time.monotonic() - self.surveyed_at >= SURVEY_SECONDS:
                self._survey()
                yield from self._end_overdue()
            self._submit()
            tasks = list(self.flights)
            if not ray.wait(tasks, timeout=POLL_SECONDS)[0]:
                yield Report(self.cores)
            # Waiting costs as much as there are tasks, so all that are ready share one wait.
            for task in ray.wait(tasks, num_returns=len(tasks), timeout=0)[0]:
                yield self._receive(task)

    def _survey(self) -> None:
        """Nodes come and go."""
        self.surveyed_at = time.monotonic()
        sizes = [int(node["Resources"].get("CPU", 0)) for node in self._usable_nodes()]
        cores = sum(sizes)
        if self.refused and not cores:
            raise InputError("no node with the driver's versions is left. " + " ".join(self.refused.values()))
        self.cores, self.smallest_node = min(cores, self.cpus or cores), min(filter(None, sizes), default=1)
        # Waiting tasks keep the workers fed, and tell an autoscaler that there is more to do.
        self.slots = self.cpus if self.cpus and self.cpus < cores else max(2 * cores, 2)

    def _usable_nodes(self) -> list[dict[str, Any]]:
        return [node for node in self.nodes() if node["Alive"] and node["NodeID"] not in self.refused]

    def _submit(self) -> None:
        while self.queue and len(self.flights) < self.slots:
            if batch := self.tally.remainder(self.queue.popleft()):
                # A worker may have died for the memory that its neighbours took. The last try has none.
                is_last_try = len(batch.units) == 1 and self.deaths[_suspect(batch)] >= ATTEMPTS - 1
                elsewhere = {"ray.io/node-id": f"!in({','.join(self.refused)})"} if self.refused else None
                task = _task.options(
                    num_cpus=self.smallest_node if is_last_try else 1, label_selector=elsewhere
                ).remote(self.expected, [self.shared[batch.data_id]], cloudpickle.dumps(batch))
                self.flights[task] = Flight(batch)

    def _receive(self, task: Any) -> Report:
        flight = self.flights[task]
        try:
            message = ray.get(next(task))
        except StopIteration:
            self._retry(self.flights.pop(task).batch)  # Nothing is left of it, unless its node was refused.
        except RayError as error:
            return self._died(self.flights.pop(task), error)
        else:
            if isinstance(message, bytes):
                flight.heard_at = time.monotonic()
                return Report(self.cores, pickle.loads(message), flight.machine)
            flight.node_id = message["node_id"]
            if "differing" in message:
                self._refuse(**message)
            else:
                flight.machine = message["machine"]
        return Report(self.cores)

    def _refuse(self, node_id: str, node: str, differing: dict[str, str | None]) -> None:
        if node_id not in self.refused:
            found = [
                f"{name} {version or 'missing'} (driver: {self.expected[name]})"
                for name, version in differing.items()
            ]
            absent = "hfsweep" in differing and differing["hfsweep"] is None
            self.refused[node_id] = (
                f"Node {node} is refused: {'hfsweep is not installed' if absent else ', '.join(found)}."
            )
            self.console.print(self.refused[node_id], style="yellow", soft_wrap=True)
            self.surveyed_at = -math.inf

    def _retry(self, batch: Batch, singly: bool = False) -> None:
        if left := self.tally.remainder(batch):
            self.queue.extendleft([replace(left, units=(unit,)) for unit in left.units] if singly else [left])

    def _died(self, flight: Flight, error: RayError) -> Report:
        usable = {node["NodeID"] for node in self._usable_nodes()}
        if isinstance(error, NodeDiedError | ObjectLostError) or flight.node_id not in (None, *usable):
            self._retry(flight.batch)
            return Report(self.cores)
        if (left := self.tally.remainder(flight.batch)) and len(flight.batch.units) == 1:
            self.deaths[_suspect(left)] += 1
            if self.deaths[_suspect(left)] >= ATTEMPTS:
                return self._blame(flight, 0.0, error=_cause_of_death(error))
        self._retry(flight.batch, singly=True)
        return Report(self.cores)

    def _end_overdue(self) -> Iterator[Report]:
        """Only killing its worker stops a learner that hangs in native code."""
        for task, flight in list(self.flights.items()):
            if flight.heard_at is None:
                continue
            silence = time.monotonic() - flight.heard_at - REPORT_SECONDS - GRACE_SECONDS
            if silence <= 0 or task.next_ready():
                continue
            left = self.tally.remainder(flight.batch)
            if left and silence <= max(self.tally.time_left(work.cell_id) for work, _ in left.units):
                continue
            ray.cancel(task, force=True)
            del self.flights[task]
            if left and len(flight.batch.units) == 1:
                yield self._blame(flight, silence, timed_out=True)
            else:
                self._retry(flight.batch, singly=True)

    def _blame(self, flight: Flight, seconds: float, **cause: Any) -> Report:
        ((work, _),) = flight.batch.units
        return Report(self.cores, [Outcome(work.cell_id, -1, seconds, **cause)], flight.machine)


def _suspect(batch: Batch) -> tuple[str, int]:
    """Deaths are counted by fold, so that a long cell does not collect the blame for unrelated ones."""
    work, folds = batch.units[0]
    return work.cell_id, folds[0]


def _cause_of_death(error: RayError) -> str:
    if isinstance(error, OutOfMemoryError):
        return f"ran out of memory, {ATTEMPTS} times"
    if isinstance(error, RayTaskError):
        return f"{type(error.cause).__name__}: {error.cause}"
    return f"its worker process died {ATTEMPTS} times: a crash in native code, or too little memory"
