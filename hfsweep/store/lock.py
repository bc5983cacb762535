"""One writer to a folder at a time, and never into a folder that holds something else."""

import re
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from hfsweep.errors import InputError
from hfsweep.store.folder import PARTS, UNFINISHED, Folder
from hfsweep.store.parts import NAME

LOCK = f"{PARTS}/lock"
OURS = re.compile(rf"lock|[0-9a-f]{{32}}\.tmp|{NAME.pattern}")
HARMLESS = {"lost+found", ".DS_Store", ".gitkeep"}
SETTLE_SECONDS = 0.5
RENEW_SECONDS = 3
LAPSE_SECONDS = 10


def refuse_foreign(folder: Folder) -> None:
    entries, parts = set(folder.listing()) - HARMLESS, folder.listing(PARTS)
    if any(name.endswith(".plan.json") and OURS.fullmatch(name) for name in parts):
        return
    is_run = "manifest.json" in entries and any(map(OURS.fullmatch, parts))
    foreign = sorted(entries - {PARTS} | {f"{PARTS}/{name}" for name in parts if not OURS.fullmatch(name)})
    if foreign and not is_run:
        raise InputError(
            f"{folder.location} holds other files ({', '.join(foreign[:3])}) and is not a run that can be "
            "continued. Nothing was changed; choose an empty or new folder with --out."
        )


@contextmanager
def locked(folder: Folder) -> Iterator[None]:
    refuse_foreign(folder)
    try:
        folder.make(PARTS)
    except OSError as error:
        raise InputError(
            f"cannot create {folder.location} ({error}). Choose another folder with --out."
        ) from None
    with _file_lock(folder) if folder.is_local else _lease(folder):
        folder.delete(f"{PARTS}/{name}" for name in folder.listing(PARTS) if name.endswith(UNFINISHED))
        yield


def _busy(folder: Folder) -> InputError:
    return InputError(
        f"another hfsweep is writing to {folder.location}. Wait for it (`hfsweep status {folder.location}`), "
        "or choose another folder with --out."
    )


@contextmanager
def _file_lock(folder: Folder) -> Iterator[None]:
    """The system releases it however the process ends."""
    try:
        held = FileLock(folder.path(LOCK)).acquire(timeout=0)
    except Timeout:
        raise _busy(folder) from None
    with held:
        yield


@contextmanager
def _lease(folder: Folder) -> Iterator[None]:
    """A bucket has no locks. The writer keeps changing a file; one that stays the same is from a crash."""

    def holder() -> bytes | None:
        with suppress(FileNotFoundError):
            return folder.read(LOCK)
        return None

    def renew() -> bytes:
        mark = uuid.uuid4().bytes
        with folder.fs.open_output_stream(folder.path(LOCK)) as stream:
            stream.write(mark)
        return mark

    def keep_renewing() -> None:
        while not released.wait(RENEW_SECONDS):
            with suppress(OSError):  # The writer itself meets and reports a bucket that has gone.
                renew()

    if seen := holder():
        for _ in range(LAPSE_SECONDS):
            time.sleep(1)
            if holder() not in (seen, None):
                raise _busy(folder)
    mark = renew()
    time.sleep(SETTLE_SECONDS)  # Of two that start together, the later writer wins.
    if holder() != mark:
        raise _busy(folder)
    released = threading.Event()
    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        released.set()
        renewer.join()
        with suppress(OSError):
            folder.delete([LOCK])
