"""Starts a private Ray on this machine, or joins the user's cluster, from a child process.

Ray reads its environment at import, takes over signals and prints. The user's program is spared that.
"""

import os
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from multiprocessing import Pipe
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import TYPE_CHECKING, Any, cast

import joblib

from hfsweep.errors import InputError

if TYPE_CHECKING:
    from hfsweep.engine.relay import Relay

LOCAL = "local"
OBJECT_STORE_BYTES = 400_000_000
MAX_TMPDIR = 19
"""Ray keeps sockets deep below its temporary folder, and their paths are limited to about 100 bytes."""
RELAY = Path(__file__).with_name("relay.py")
# Ray ties most of its processes to its driver's life, but its agents outlive a `kill -9` during their start.
# The janitor waits for a byte, or for the end of its input, which comes when this process dies.
JANITOR = """
import os, shutil, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.stdin.read(1)
try:
    os.killpg(int(sys.argv[1]), signal.SIGKILL)
    time.sleep(0.1)
finally:
    shutil.rmtree(sys.argv[2], ignore_errors=True)
"""


@contextmanager
def connected(address: str, cpus: int | None, data_bytes: int) -> Iterator["Relay"]:
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        from hfsweep.engine.relay import Relay

        # The user's program has its own connection, and keeps it.
        with closing(Relay()) as relay:
            yield relay
        return
    with Child() as child:
        if address == LOCAL:
            child.start_private(cpus or joblib.cpu_count(), OBJECT_STORE_BYTES + 2 * data_bytes)
        else:
            child.join(address)
        yield cast("Relay", child)


class Child(ExitStack):
    """Stands in for a `Relay` in a child process. Closing it ends all that the process has started."""

    def __init__(self, patience: float | None = None) -> None:
        super().__init__()
        self.patience = patience
        fits = len(os.fsencode(tempfile.gettempdir())) <= MAX_TMPDIR
        folder = tempfile.TemporaryDirectory(prefix="hfsweep", dir=None if fits else "/tmp")
        self.folder = Path(self.enter_context(folder))

    def start_private(self, cpus: int, store_bytes: int) -> None:
        """A Ray that listens on loopback only and asks no outside address."""
        # Without this file a head node asks three cloud metadata services, even with usage statistics off.
        (self.folder / "ray_bootstrap_config.yaml").write_text("{}")
        self._spawn(
            HOME=str(self.folder),
            PYTHONUSERBASE=site.getuserbase(),
            RAY_TMPDIR=str(self.folder),
            RAY_AUTH_MODE="token",
            RAY_AUTH_TOKEN=secrets.token_hex(32),
            RAY_USAGE_STATS_ENABLED="0",
            RAY_USAGE_STATS_REPORT_URL="none",  # A head may report even that its reports are off.
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
            RAY_DASHBOARD_STARTUP_TIMEOUT_S="0",  # Ray starts one even if told not to, but need not wait.
            RAY_enable_metrics_collection="0",
            RAY_process_group_cleanup_enabled="0",  # It would take each worker out of the janitor's reach.
        )
        # Ray would ask a metadata service about a TPU.
        sizes = {"num_cpus": cpus, "num_gpus": 0, "resources": {"TPU": 0}, "object_store_memory": store_bytes}
        try:
            self.connect(LOCAL, include_dashboard=False, **sizes)
        except ConnectionError as error:
            raise InputError(f"cannot start Ray: {error}") from None

    def join(self, address: str, **environment: str) -> str:
        """Gives the head's HOST:PORT."""
        if "RAY_AUTH_TOKEN" in os.environ:  # Older versions of Ray ignore a token unless they are told.
            environment["RAY_AUTH_MODE"] = "token"
        self._spawn(**environment)
        try:
            return str(self.connect(address))
        except ConnectionError as error:
            advice = "Run hfsweep on one of its nodes, with its token, or use `ray job submit`."
            raise InputError(f"cannot join the Ray cluster at {address}: {error}\n{advice}") from None

    def _spawn(self, **environment: str) -> None:
        # Under `uv run`, Ray would upload the working folder, patients' files and all.
        env = os.environ | environment | {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
        env["PYTHONPATH"] = os.pathsep.join(map(str, sys.path))
        self.pipe, theirs = Pipe()
        self.enter_context(self.pipe)
        start = partial(Popen, stdout=DEVNULL, stderr=DEVNULL, text=True, process_group=0)
        with theirs, (self.folder / "errors").open("w") as errors:
            command = [sys.executable, "-P", RELAY, str(theirs.fileno()), sys.argv[0]]
            relay = start(command, env=env, pass_fds=[theirs.fileno()], stdin=DEVNULL, stderr=errors)
        janitor = start([sys.executable, "-IS", "-c", JANITOR, str(relay.pid), self.folder], stdin=PIPE)
        self.callback(relay.wait)
        self.callback(relay.kill)  # In case that a scheduler has ended the janitor.
        self.callback(janitor.communicate, ".")

    def __getattr__(self, method: str) -> Any:
        return partial(self._call, method)

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        try:
            self.pipe.send((method, arguments, options))
            is_mute = self.patience and not self.pipe.poll(self.patience)
            error, answer = ("it does not answer as a Ray head.", None) if is_mute else self.pipe.recv()
        except (EOFError, OSError):
            last_words = (self.folder / "errors").read_text(errors="replace").strip().rpartition("\n")[2]
            error = f"Ray has ended unexpectedly. {last_words}"
        if error:
            raise ConnectionError(error)
        return answer
