"""All that the driver asks of Ray. As a script, it answers for a process that does not load Ray itself.

It starts quickly because it imports nothing else of hfsweep: data, batches and attempts pass through pickled.
"""

import logging
import pickle
import signal
import sys
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

import ray
from ray.exceptions import NodeDiedError, ObjectLostError, OutOfMemoryError, RayError, RayTaskError

Message = tuple[str, Any]
"""Its kind and its content. A task's last one is `died`, or `ended` if it is not to blame."""


@ray.remote(max_retries=0)
def _task(expected: dict[str, str], shared: list[Any], batch: bytes) -> Iterator[Message]:
    """Travels with its code and imports inside, so that it can also speak for a node with another hfsweep."""
    import ray

    node_id, node = ray.get_runtime_context().get_node_id(), ray.util.get_node_ip_address()
    try:
        from hfsweep.versions import fingerprint

        found = fingerprint(name for name in expected if name not in ("python", "hfsweep code"))
    except ImportError:
        found = {}
    if differing := {name: found.get(name) for name in expected if found.get(name) != expected[name]}:
        yield "refused", (node_id, node, differing)
        return
    from hfsweep.imports import heavy_imports

    with heavy_imports():
        from hfsweep.engine import worker

    yield "started", (node_id, worker.machine(node))
    try:
        yield from (("attempts", attempts) for attempts in worker.work(shared[0], batch))
    except Exception as error:  # As text, since the relay may be unable to import its class.
        raise RuntimeError(f"{type(error).__name__}: {error}") from None


class Relay:
    def __init__(self) -> None:
        self.shared: dict[str, Any] = {}
        self.tasks: dict[int, Any] = {}

    def connect(self, address: str, **options: Any) -> str:
        ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL, **options)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Ray's handler would wait for a call that hangs.
        return str(ray.get_runtime_context().gcs_address)

    def cores_by_node(self) -> dict[str, int]:
        return {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]}

    def share(self, key: str, pickled: bytes, arrays: list[bytes]) -> None:
        """A node's workers read the arrays in place, with no copy each."""
        self.shared[key] = ray.put((pickled, list(map(pickle.PickleBuffer, arrays))))

    def submit(self, number: int, expected: dict[str, str], key: str, batch: bytes, **options: Any) -> None:
        self.tasks[number] = _task.options(**options).remote(expected, [self.shared[key]], batch)

    def receive(self, seconds: float) -> dict[int, Message]:
        """The next message of each task that has one. Waits this long for the first."""
        numbers = {task: number for number, task in self.tasks.items()}
        ray.wait(list(numbers), timeout=seconds)
        # Waiting costs as much as there are tasks, so all that are ready share one wait.
        ready, _ = ray.wait(list(numbers), num_returns=len(numbers), timeout=0)
        return {numbers[task]: self._next_message(numbers[task]) for task in ready}

    def cancel(self, number: int) -> None:
        ray.cancel(self.tasks.pop(number), force=True)

    def close(self) -> None:
        for number in list(self.tasks):
            self.cancel(number)

    def _next_message(self, number: int) -> Message:
        task = self.tasks.pop(number)
        try:
            message: Message = ray.get(next(task))
        except (StopIteration, NodeDiedError, ObjectLostError):
            return "ended", None
        except OutOfMemoryError:
            return "died", "ran out of memory"
        except RayTaskError as error:
            return "died", str(error.cause)
        except RayError:
            return "died", "its worker process died, of a crash in native code or of too little memory"
        self.tasks[number] = task
        return message


if __name__ == "__main__":
    # Without aiohttp, Ray leaves out the dashboard's web servers, which would double its start-up time.
    sys.modules["aiohttp"] = None  # type: ignore[assignment]
    # Ray lets workers import from the folder of the script, which should be the user's.
    _, descriptor, sys.argv[0] = sys.argv
    parent, relay = Connection(int(descriptor)), Relay()
    while True:
        method, arguments, options = parent.recv()
        try:
            parent.send((None, getattr(relay, method)(*arguments, **options)))
        except Exception as error:  # Ray raises the plain kind too.
            parent.send((str(error) or repr(error), None))
