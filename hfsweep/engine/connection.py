"""Starts a private Ray on this machine, or joins the user's cluster."""

import logging
import os
import secrets
import shutil
import site
import socket
import subprocess
import sys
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
from ray.exceptions import AuthenticationError

from hfsweep.engine.signals import handled_by
from hfsweep.errors import InputError

SCRATCH_PREFIX = "hfsweep"
MAX_SCRATCH_PATH = 35
"""Ray keeps sockets below its temporary folder, and their paths are limited to about 100 bytes."""
OBJECT_STORE_BYTES = 400_000_000
CONNECT_SECONDS = 8
ANSWER_SECONDS = 15


@contextmanager
def connected(address: str | None, cpus: int | None, data_bytes: int) -> Iterator[None]:
    if ray.is_initialized():  # The user's program has its own connection, and keeps it.
        yield
        return
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    with ExitStack() as stack:
        if address == "local":
            scratch = stack.enter_context(_scratch_folder())
            stack.callback(AuthenticationTokenLoader.instance().reset_cache)
            stack.callback(ray.shutdown)
            _start_local(scratch, cpus or usable_cpus(), data_bytes)
        else:
            stack.callback(ray.shutdown)
            _join(address)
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
            "local",
            num_cpus=cpus,
            num_gpus=0,
            object_store_memory=OBJECT_STORE_BYTES + 2 * data_bytes,
            include_dashboard=False,
            _temp_dir=str(scratch),
            _system_config={"enable_metrics_collection": False},
        )


def _join(address: str) -> None:
    if "://" in address:
        raise InputError(
            f"cannot use the Ray address {address}: give the head's HOST:PORT and run hfsweep on one of the "
            "cluster's nodes, or send it there with `ray job submit`"
        )
    if address != "auto":
        _check_reachable(address)
    try:
        _init(address)
    except (ConnectionError, AuthenticationError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None


def _check_reachable(address: str) -> None:
    """Left to itself, Ray keeps trying for many minutes."""
    host, _, port = address.rpartition(":")
    if not (host and port.isdigit() and int(port) < 2**16):
        raise InputError(f"{address!r} is no Ray address. Give HOST:PORT, or `auto`")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
        probe = [sys.executable, "-c", "import sys, ray; ray._raylet.GcsClient(address=sys.argv[1])", address]
        subprocess.run(probe, capture_output=True, timeout=ANSWER_SECONDS, check=False)
    except OSError as error:
        raise InputError(f"cannot reach a Ray cluster at {address}: {error}") from None
    except subprocess.TimeoutExpired:
        raise InputError(
            f"something listens at {address}, but it does not answer as a Ray head does"
        ) from None


def _init(address: str, **options: Any) -> None:
    # Under `uv run`, Ray would upload the working folder, patients' files and all.
    with (
        handled_by(),
        warnings.catch_warnings(action="ignore"),
        patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
    ):
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **options)
        except SystemExit:  # Ray's answer to SIGTERM while it starts.
            raise KeyboardInterrupt from None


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
