"""Starts a private Ray on this machine, or joins the user's cluster."""

import logging
import os
import secrets
import site
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import DEFAULT, patch

import ray
from ray._private import ray_constants, services
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from hfsweep.engine.address import LOCAL
from hfsweep.engine.janitor import Scratch, tidied_scratch
from hfsweep.engine.signals import handled_by
from hfsweep.errors import InputError

OBJECT_STORE_BYTES = 400_000_000


@contextmanager
def connected(address: str, cpus: int | None, data_bytes: int) -> Iterator[bool]:
    """Gives whether this is a private Ray."""
    is_private = address == LOCAL and not ray.is_initialized()
    with ExitStack() as stack:
        if ray.is_initialized():
            pass  # The user's program has its own connection, and keeps it.
        elif is_private:
            scratch = stack.enter_context(tidied_scratch())
            stack.callback(AuthenticationTokenLoader.instance().reset_cache)
            stack.callback(_stop_local)
            _start_local(scratch, cpus or usable_cpus(), data_bytes)
        else:
            stack.callback(ray.shutdown)
            _init(address)
        yield is_private


def usable_cpus() -> int:
    """Ray heeds a container's quota, but not the process's affinity."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(allowed, int(ray._private.utils.get_num_cpus(override_docker_cpu_warning=True))))


def _guarded_environment(home: Path) -> dict[str, str]:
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


def _start_local(scratch: Scratch, cpus: int, data_bytes: int) -> None:
    AuthenticationTokenLoader.instance().reset_cache()  # This instance gets a token of its own.
    in_our_group = partial(services.ConsolePopen, process_group=scratch.process_group)
    # Ray read its environment when it was imported, which the user's program may have done long ago.
    with (
        patch.dict(os.environ, _guarded_environment(scratch.folder), RAY_AUTH_TOKEN=secrets.token_hex(32)),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.object(services, "ConsolePopen", in_our_group),
        # A private Ray needs no dashboard, autoscaler or log forwarding, which double its start-up time.
        patch.multiple(Node, start_api_server=DEFAULT, start_monitor=DEFAULT, start_log_monitor=DEFAULT),
        patch("ray._private.utils.get_dashboard_dependency_error", return_value=ImportError()),
    ):
        _init(
            LOCAL,
            num_cpus=cpus,
            num_gpus=0,
            object_store_memory=OBJECT_STORE_BYTES + 2 * data_bytes,
            include_dashboard=False,
            _temp_dir=str(scratch.folder),
            # The second would take each worker out of our process group.
            _system_config={"enable_metrics_collection": False, "process_group_cleanup_enabled": False},
        )


def _stop_local() -> None:
    """Without the second that Ray gives its processes to end: they hold nothing to save."""
    kill = Node.kill_all_processes
    with patch.object(Node, "kill_all_processes", lambda node, **_: kill(node, check_alive=False, wait=True)):
        ray.shutdown()


def _init(address: str, **options: Any) -> None:
    with (
        handled_by(),
        warnings.catch_warnings(action="ignore"),
        # Under `uv run`, Ray would upload the working folder, patients' files and all.
        patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        # Ray's own answer to SIGTERM is to exit on the spot, with its processes half started.
        patch("ray._private.utils.set_sigterm_handler"),
        # It would print a page for each worker that dies, which the dispatcher deals with and reports.
        patch("ray._private.worker.listen_error_messages"),
    ):
        try:
            ray.init(address, log_to_driver=False, logging_level=logging.CRITICAL, **options)
        except Exception as error:  # Ray raises the plain kind too.
            action = "start Ray" if address == LOCAL else f"join the Ray cluster at {address}"
            raise InputError(f"cannot {action}: {error}") from error
