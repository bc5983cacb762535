"""Starts a private Ray on this machine, or joins the user's cluster."""

import logging
import os
import secrets
import shutil
import site
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from filelock import FileLock
from ray._private import ray_constants
from ray._raylet import AuthenticationTokenLoader

from hfsweep.engine.address import LOCAL
from hfsweep.engine.signals import handled_by
from hfsweep.errors import InputError

SCRATCH_PREFIX = "hfsweep"
MAX_SCRATCH_PATH = 35
"""Ray keeps sockets below its temporary folder, and their paths are limited to about 100 bytes."""
OBJECT_STORE_BYTES = 400_000_000


@contextmanager
def connected(address: str, cpus: int | None, data_bytes: int) -> Iterator[None]:
    with ExitStack() as stack:
        if ray.is_initialized():
            pass  # The user's program has its own connection, and keeps it.
        elif address == LOCAL:
            scratch = stack.enter_context(_scratch_folder())
            stack.callback(AuthenticationTokenLoader.instance().reset_cache)
            stack.callback(ray.shutdown)
            _start_local(scratch, cpus or usable_cpus(), data_bytes)
        else:
            stack.callback(ray.shutdown)
            _init(address)
        yield


def usable_cpus() -> int:
    """Ray heeds a container's quota, but not the process's affinity."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(allowed, int(ray._private.utils.get_num_cpus(override_docker_cpu_warning=True))))


def guarded_environment(home: Path) -> dict[str, str]:
    """For Ray processes that listen on loopback only and ask no outside address."""
    # Without this file a head node asks three cloud metadata services, even with usage statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    }


def _start_local(scratch: Path, cpus: int, data_bytes: int) -> None:
    AuthenticationTokenLoader.instance().reset_cache()  # This instance gets a token of its own.
    # Ray read its environment when it was imported, which the user's program may have done long ago.
    with (
        patch.dict(os.environ, guarded_environment(scratch), RAY_AUTH_TOKEN=secrets.token_hex(32)),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
    ):
        _init(
            LOCAL,
            num_cpus=cpus,
            num_gpus=0,
            object_store_memory=OBJECT_STORE_BYTES + 2 * data_bytes,
            include_dashboard=False,
            _temp_dir=str(scratch),
            _system_config={"enable_metrics_collection": False},
        )


def _init(address: str, **options: Any) -> None:
    with (
        handled_by(),
        warnings.catch_warnings(action="ignore"),
        # Under `uv run`, Ray would upload the working folder, patients' files and all.
        patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        # Ray's own answer to SIGTERM is to exit on the spot, with its processes half started.
        patch("ray._private.utils.set_sigterm_handler"),
    ):
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL, **options)
        except Exception as error:  # Ray raises the plain kind too.
            action = "start Ray" if address == LOCAL else f"join the Ray cluster at {address}"
            raise InputError(f"cannot {action}: {error}") from error


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    parent = Path(tempfile.gettempdir())
    if len(os.fsencode(parent / f"{SCRATCH_PREFIX}12345678")) > MAX_SCRATCH_PATH:
        parent = Path("/tmp")
    _remove_abandoned(parent)
    folder = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=parent))
    try:
        with FileLock(folder / "in-use"):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    """A driver that was killed could not tidy up. Its lock went with it."""
    for mark in parent.glob(f"{SCRATCH_PREFIX}????????/ray_bootstrap_config.yaml"):
        with suppress(OSError), FileLock(mark.with_name("in-use"), timeout=0):
            if mark.stat().st_uid == os.getuid():
                shutil.rmtree(mark.parent, ignore_errors=True)
