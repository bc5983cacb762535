"""One writer to a folder at a time, and never into a folder that holds something else."""

import fcntl
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hfsweep.errors import InputError
from hfsweep.store.folder import PARTS, UNFINISHED, Folder
from hfsweep.store.lease import MARK, Taken, lease
from hfsweep.store.manifest import places, previous_manifest
from hfsweep.store.part import NAME

LOCK = f"{PARTS}/lock"
OURS = re.compile(rf"lock|{MARK}[0-9a-f-]+|[0-9a-f]{{32}}\.tmp|{NAME.pattern}(\.damaged)?")
HARMLESS = {"lost+found", ".DS_Store", ".gitkeep"}


def refuse_foreign(folder: Folder) -> None:
    entries, parts = set(folder.listing()) - HARMLESS, folder.listing(PARTS)
    if any(".plan." in name and OURS.fullmatch(name) for name in parts):
        return
    is_run = "manifest.json" in entries and any(map(OURS.fullmatch, parts))
    foreign = sorted(entries - {PARTS} | {f"{PARTS}/{name}" for name in parts if not OURS.fullmatch(name)})
    if foreign and not is_run:
        raise InputError(
            f"{folder.location} holds other files ({', '.join(foreign[:3])}) and is not a run that can be "
            "continued. Nothing was changed; choose an empty or new folder with --out."
        )


def refuse_namesake(folder: Folder, manifest: Mapping[str, Any]) -> None:
    """A sweep may replace its own earlier report and model, and not those of another with the same name."""

    def subjects(of: Mapping[str, Any]) -> set[Any]:
        cards = [(entry["data_id"], entry["card"]) for entry in of["datasets"]]
        return {each for key, card in cards for each in (key, (card["name"], card["source"], card["target"]))}

    if not (before := previous_manifest(folder)):
        return
    earlier = next(places(before["file"], before, folder)) if before.get("file") else None
    if earlier and earlier.exists() and manifest["file"]:
        is_another = earlier != Path(manifest["file"])
    else:
        is_another = subjects(before).isdisjoint(subjects(manifest))
    if is_another:
        raise InputError(
            f"{folder.location} holds another sweep of this name, made by `{before['command']}`. Give this "
            "one its own `name`, or another folder with --out. To replace that report, use "
            f"--out {folder.location}."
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
        drafts = folder.listing(PARTS) if folder.is_local else {}
        folder.delete(f"{PARTS}/{name}" for name in drafts if name.endswith(UNFINISHED))
        yield


def _busy(folder: Folder) -> InputError:
    return InputError(
        f"another hfsweep is writing to {folder.location}. Wait for it (`hfsweep status {folder.location}`), "
        "or choose another folder with --out."
    )


@contextmanager
def _file_lock(folder: Folder) -> Iterator[None]:
    """The system releases it however the process ends."""
    with Path(folder.path(LOCK)).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _busy(folder) from None
        except OSError:  # Some network file systems have no locks.
            pass
        else:
            yield
            return
    with _lease(folder):
        yield


@contextmanager
def _lease(folder: Folder) -> Iterator[None]:
    try:
        with lease(folder):
            yield
    except Taken:
        raise _busy(folder) from None
