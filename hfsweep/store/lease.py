"""Where there are no locks, the writer keeps leaving new marks. Marks that stay the same are from a crash.

Each mark is a file of its own, written on a thread of its own. A bucket can stall one request, or every
request for one name, for longer than a lease lasts.
"""

import random
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

from hfsweep.store.folder import PARTS, Folder

MARK = "lease-"
SETTLE_SECONDS = 0.3
RENEW_SECONDS = 2
LAPSE_SECONDS = 10
RENEWALS_AT_ONCE = 8


class Taken(Exception):
    """Another writer is alive."""


@contextmanager
def lease(folder: Folder) -> Iterator[None]:
    mine, released = f"{MARK}{uuid.uuid4().hex}-", threading.Event()

    def renew(number: int) -> None:
        with suppress(OSError):  # The writer itself meets and reports a bucket that has gone.
            _leave(folder, f"{mine}{number}")
            _remove(folder, {f"{mine}{number - 1}"})

    def keep_renewing() -> None:
        with ThreadPoolExecutor(RENEWALS_AT_ONCE) as pool:
            for number in count(1):
                if released.wait(RENEW_SECONDS):
                    return
                pool.submit(renew, number)

    lapsed = _acquire(folder, f"{mine}0")
    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    try:
        _remove(folder, lapsed)
        yield
    finally:
        released.set()
        renewer.join()
        with suppress(OSError):
            _remove(folder, {name for name in _marks(folder) if name.startswith(mine)})


def _acquire(folder: Folder, first: str) -> set[str]:
    """Gives the marks that a crash has left."""
    while True:
        seen, deadline = _marks(folder), time.monotonic() + LAPSE_SECONDS
        while seen and time.monotonic() < deadline:
            time.sleep(RENEW_SECONDS / 2)
            now = _marks(folder)
            if any(not name.endswith("-0") for name in now - seen):  # A first mark may only be a rival's.
                raise Taken
            deadline += LAPSE_SECONDS * bool(now - seen)
            seen = now
        _leave(folder, first)
        time.sleep(SETTLE_SECONDS)
        if _marks(folder) <= {*seen, first}:
            return seen
        _remove(folder, {first})  # Two have started together. Both step back, and one returns sooner.
        time.sleep(random.SystemRandom().uniform(0, 3 * SETTLE_SECONDS))


def _marks(folder: Folder) -> set[str]:
    return {name for name in folder.listing(PARTS) if name.startswith(MARK)}


def _leave(folder: Folder, name: str) -> None:
    folder.fs.open_output_stream(folder.path(f"{PARTS}/{name}")).close()


def _remove(folder: Folder, names: set[str]) -> None:
    folder.delete(f"{PARTS}/{name}" for name in names)
