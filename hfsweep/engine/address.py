"""Which Ray to use. A cluster is tried first, since Ray itself would wait for many minutes."""

import os
import socket
import subprocess
import sys

from hfsweep.errors import InputError

LOCAL = "local"
CONNECT_SECONDS = 6
ANSWER_SECONDS = 15
# In a process of its own, since nothing else can cut the call short.
PROBE = """
import os, sys, ray
try:
    nodes = ray._raylet.GcsClient(address=sys.argv[1]).get_all_node_info().values()
    if not any(os.path.exists(node.raylet_socket_name) for node in nodes):
        print("this machine is none of its nodes. Run hfsweep on one, or use `ray job submit`.")
except Exception as error:
    print(error)
"""


def checked_address(given: str | None) -> str:
    address = given or os.environ.get("RAY_ADDRESS") or LOCAL
    if address == LOCAL:
        return address
    if address == "auto":
        address = _last_started()
    host, _, port = address.rpartition(":")
    if "://" in address or not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(
            f"cannot use the Ray address {address}. On a node of the cluster, give the head's HOST:PORT or "
            "`auto`; from elsewhere, send the sweep with `ray job submit`."
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot reach a Ray cluster at {address}: {error}") from None
    try:
        probe = subprocess.run(
            [sys.executable, "-c", PROBE, address], capture_output=True, text=True, timeout=ANSWER_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"something listens at {address}, but it does not answer as a Ray head") from None
    if probe.returncode or probe.stdout.strip():
        raise InputError(f"cannot join the Ray cluster at {address}: {probe.stdout.strip()}")
    return address


def _last_started() -> str:
    from ray._private.services import get_ray_address_from_environment

    try:
        return str(get_ray_address_from_environment("auto", None))
    except ConnectionError:
        raise InputError("--address auto found no Ray cluster on this machine") from None
