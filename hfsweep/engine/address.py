"""Which Ray to use. A cluster is tried first, since Ray itself would wait for many minutes."""

import os
import socket

from hfsweep.engine.connection import LOCAL as LOCAL
from hfsweep.engine.connection import Child
from hfsweep.errors import InputError

CONNECT_SECONDS = 6
ANSWER_SECONDS = 18


def checked_address(given: str | None) -> str:
    from_environment = os.environ.get("RAY_ADDRESS")
    address = (from_environment or given or LOCAL) if given in (None, "", "auto") else str(given)
    if address == LOCAL:
        return address
    if address != "auto":
        _reach(address)
    with Child(patience=ANSWER_SECONDS) as child:
        # Ray would look for a node on this machine for a minute.
        return child.join(address, RAY_gcs_server_request_timeout_seconds="5")


def _reach(address: str) -> None:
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
