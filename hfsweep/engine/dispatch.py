"""Keeps a bounded number of batches running as Ray tasks, and finds the culprit when one dies or hangs."""

import math
import pickle
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Any

import cloudpickle

from hfsweep.engine.tally import Tally
from hfsweep.engine.worker import REPORT_SECONDS
from hfsweep.errors import InputError
from hfsweep.evaluation.units import Attempt, Batch
from hfsweep.plan import Plan
from hfsweep.versions import fingerprint

if TYPE_CHECKING:
    from hfsweep.engine.relay import Relay

POLL_SECONDS = 0.2
SURVEY_SECONDS = 1.0
GRACE_SECONDS = 1.0
ATTEMPTS = 3
"""A cell that runs alone is blamed only after this many workers have died under the same fold."""


@dataclass(frozen=True)
class Report:
    cores: int
    attempts: list[Attempt] = field(default_factory=list)
    machine: dict[str, Any] = field(default_factory=dict)


@dataclass
class Flight:
    batch: Batch
    node_id: str | None = None
    machine: dict[str, Any] = field(default_factory=dict)
    heard_at: float = math.inf


@dataclass
class Dispatcher:
    relay: "Relay"
    plan: Plan
    cpus: int | None
    warn: Callable[[str], None]

    def __post_init__(self) -> None:
        self.expected = fingerprint(self.plan.code.distributions)
        self.unshared = {dataset.data_id: dataset for dataset in self.plan.datasets}
        self.flights: dict[int, Flight] = {}
        self.numbers = count()
        self.refused: dict[str, str] = {}
        self.deaths = Counter[tuple[str, int]]()
        self.surveyed_at = -math.inf
        self.cores, self.slots, self.smallest_node = 0, 0, 1

    def run(self, batches: Sequence[Batch], tally: Tally) -> Iterator[Report]:
        """Attempts as they arrive, for the caller to add to `tally`. Some come several times a second."""
        self.queue, self.tally = deque(batches), tally
        yield Report(self.cores)  # A signal may have come while Ray started.
        while self.tally.finished < self.tally.total:
            if is_due := time.monotonic() - self.surveyed_at >= SURVEY_SECONDS:
                self._survey()
            self._submit()
            asked_at = time.monotonic()
            for number, (kind, content) in self.relay.receive(POLL_SECONDS).items():
                yield from self._receive(number, kind, content)
            if is_due:
                yield from self._end_overdue(asked_at)
            yield Report(self.cores)

    def _survey(self) -> None:
        """Nodes come and go."""
        self.surveyed_at = time.monotonic()
        sizes = self._usable_nodes().values()
        cores = sum(sizes)
        if self.refused and not cores:
            raise InputError("no node with the driver's versions is left. " + " ".join(self.refused.values()))
        self.cores, self.smallest_node = min(cores, self.cpus or cores), min(filter(None, sizes), default=1)
        # Waiting tasks keep the workers fed, and tell an autoscaler that there is more to do.
        self.slots = self.cpus if self.cpus and self.cpus < cores else max(2 * cores, 2)

    def _usable_nodes(self) -> dict[str, int]:
        return {node: cores for node, cores in self.relay.cores_by_node().items() if node not in self.refused}

    def _submit(self) -> None:
        while self.queue and len(self.flights) < self.slots:
            if batch := self.tally.remainder(self.queue.popleft()):
                # A worker may have died for the memory that its neighbours took. The last try has none.
                is_last_try = len(batch.units) == 1 and self.deaths[_suspect(batch)] >= ATTEMPTS - 1
                elsewhere = {"ray.io/node-id": f"!in({','.join(self.refused)})"} if self.refused else None
                options = {"num_cpus": self.smallest_node if is_last_try else 1, "label_selector": elsewhere}
                self._share(batch.data_id)
                self.flights[number := next(self.numbers)] = Flight(batch)
                self.relay.submit(number, self.expected, batch.data_id, cloudpickle.dumps(batch), **options)

    def _share(self, data_id: str) -> None:
        if dataset := self.unshared.pop(data_id, None):
            # Identifiers and the data card decide no result, so they stay with the driver.
            bare = replace(dataset, annotations=dataset.annotations[[]], card={}, external=None)
            arrays: list[pickle.PickleBuffer] = []
            pickled = cloudpickle.dumps((bare, self.plan.code.own), buffer_callback=arrays.append)
            self.relay.share(data_id, pickled, [bytes(array.raw()) for array in arrays])

    def _receive(self, number: int, kind: str, content: Any) -> Iterator[Report]:
        flight = self.flights[number]
        match kind:
            case "refused":
                self._refuse(*content)
            case "started":
                flight.node_id, flight.machine = content
            case "attempts":
                flight.heard_at = time.monotonic()
                yield Report(self.cores, pickle.loads(content), flight.machine)
            case "died" if flight.node_id in (None, *self._usable_nodes()):
                yield from self._died(self.flights.pop(number), content)
            case _:  # Nothing is left of it, unless its node was refused or lost.
                self._retry(self.flights.pop(number).batch)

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
            self.warn(self.refused[node_id])
            self.surveyed_at = -math.inf

    def _retry(self, batch: Batch, singly: bool = False) -> None:
        if left := self.tally.remainder(batch):
            self.queue.extendleft([replace(left, units=(unit,)) for unit in left.units] if singly else [left])

    def _died(self, flight: Flight, cause: str) -> Iterator[Report]:
        if (left := self.tally.remainder(flight.batch)) and len(flight.batch.units) == 1:
            self.deaths[_suspect(left)] += 1
            if self.deaths[_suspect(left)] >= ATTEMPTS:
                yield self._blame(flight, 0.0, error=f"{cause} ({ATTEMPTS} tries)")
        self._retry(flight.batch, singly=True)

    def _end_overdue(self, asked_at: float) -> Iterator[Report]:
        """Only killing its worker stops a learner that hangs in native code."""
        for number, flight in list(self.flights.items()):
            # Time that the driver has spent since it asked, such as on saving, is no task's silence.
            silence = asked_at - flight.heard_at - REPORT_SECONDS - GRACE_SECONDS
            if silence <= 0:
                continue
            left = self.tally.remainder(flight.batch)
            if left and silence <= max(self.tally.time_left(work.cell_id) for work, _ in left.units):
                continue
            self.relay.cancel(number)
            del self.flights[number]
            if left and len(flight.batch.units) == 1:
                yield self._blame(flight, silence, timed_out=True)
            else:
                self._retry(flight.batch, singly=True)

    def _blame(self, flight: Flight, seconds: float, **cause: Any) -> Report:
        ((work, _),) = flight.batch.units
        return Report(self.cores, [Attempt(work.cell_id, -1, seconds, **cause)], flight.machine)


def _suspect(batch: Batch) -> tuple[str, int]:
    """Deaths are counted by fold, so that a long cell does not collect the blame for unrelated ones."""
    work, folds = batch.units[0]
    return work.cell_id, folds[0]
