"""Real processes for the tests of faults and clusters: drivers to signal, and hosts to run them on."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from support import COMMAND, run_inline, toy_frame

import hfsweep
from hfsweep.store.folder import Folder
from hfsweep.store.parts import Parts

DEADLINE = 300
"""Generous, since the machine may be busy. No test passes by being fast."""
ISOLATED = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc"]
RECORDING_PROXY = """
import socket
server = socket.create_server(("127.0.0.1", 3128))
print("ready", flush=True)
while True:
    print(server.accept()[0].recv(200), flush=True)
"""
PROXIES = dict.fromkeys(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"], "http://127.0.0.1:3128")


def wait_until(condition, what, unless=lambda: False, seconds=DEADLINE):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline and (not unless() or condition()), f"gave up waiting for {what}"
        time.sleep(0.05)


def write_sweep(folder, learners=4, **settings):
    """A sweep with its own data file and plug-in."""
    folder.mkdir(exist_ok=True)
    toy_frame(80).to_csv(folder / "ward.csv", index=False)
    shutil.copy(Path(__file__).with_name("unruly.py"), folder)
    sweep = {
        "datasets": [{"name": "ward", "path": "ward.csv", "target": "died"}],
        "learners": [{"unruly:Unruly": {"number": {"grid": list(range(learners))}}}],
        "seeds": 1,
        "validation": {"folds": 2},
        "tuning": "none",
    }
    (folder / "sweep.yaml").write_text(json.dumps(sweep | settings))
    return folder / "sweep.yaml"


def write_orders(folder, orders):
    """For `unruly`. Returns the environment in which it finds them."""
    folder.mkdir(exist_ok=True)
    for number, order in orders.items():
        (folder / str(number)).write_text(order)
    return {"UNRULY": str(folder)}


def saved_cells(out):
    with suppress(FileNotFoundError):  # Parts are being merged.
        parts = Parts(Folder(out))
        return parts.finished() - set(parts.latest.cell_id[parts.latest.tp.isna()])  # Those scored no row.
    return set()


def assert_same_results(out, reference):
    """By the files alone: no cell lost, doubled or different."""
    incidental = ["seconds", "computed_at", "computed_by", "node"]
    orders = {"results": ["cell_id"], "predictions": ["cell_id", "row"], "folds": ["cell_id", "fold"]}
    for table, order in (orders | {"summary": ["candidate_id", "metric"]}).items():
        found, expected = (
            pd.read_parquet(Path(folder, f"{table}.parquet"))
            .drop(columns=incidental, errors="ignore")
            .sort_values(order, ignore_index=True)
            for folder in (out, reference)
        )
        assert len(expected)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


def assert_continues(sweep, out, reference):
    """What was saved is reused, and the rest makes it equal to an unbroken run."""
    saved = saved_cells(out)
    run = run_inline(sweep, out)
    assert set(run.results.cell_id[run.results.computed_by != run.manifest["invocation"]]) == saved
    assert_same_results(out, reference)
    assert hfsweep.load(out).manifest["finished_at"]


class Process:
    """In a session of its own, by which all that it starts can be found."""

    def __init__(self, command, env=None, cwd=None):
        self.log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.popen = subprocess.Popen(
            list(map(str, command)),
            env={**os.environ, "COLUMNS": "200", **(env or {})},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()
        print(self.output)  # For pytest to show if the test failed.
        self.log.close()

    @property
    def output(self):
        return Path(self.log.name).read_text()

    def family(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                if os.getsid(process.pid) == self.popen.pid and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def until(self, condition, what):
        wait_until(condition, what, unless=lambda: self.popen.poll() is not None)

    def finish(self):
        """The exit status, once nothing that it started is left."""
        status = self.popen.wait(DEADLINE)
        wait_until(lambda: not self.family(), "its processes to end", seconds=20)
        return status


def run_command(sweep, out, *options):
    return [*COMMAND, "run", sweep, "--out", out, "--no-report", *options]


def _can_isolate():
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip", "mount")))
    return tools and subprocess.run([*ISOLATED, "true"], capture_output=True).returncode == 0


needs_hosts = pytest.mark.skipif(
    not _can_isolate(), reason="needs Linux namespaces, which take root, util-linux and iproute2"
)


class Host:
    """A machine of the test's own: its network leads nowhere, and its mounts and processes are its own."""

    def __init__(self):
        # When this shell's input closes, as it does if pytest dies, the kernel kills all on the host.
        first = ["bash", "-c", "ip link set lo up && echo && read"]
        self._holder = subprocess.Popen([*ISOLATED, *first], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._holder.stdout.readline()
        self.pid = psutil.Process(self._holder.pid).children()[0].pid
        self.env = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.switch_off()

    def switch_off(self):
        if self._holder.returncode is None:
            self._holder.communicate()

    def start(self, *command, env=None, cwd="/"):
        enter = ["nsenter", "--target", self.pid, "--net", "--mount", "--pid", "env", "--chdir", cwd]
        return Process([*enter, *command], self.env | (env or {}))

    def run(self, *command, status=0, **options):
        with self.start(*command, **options) as process:
            assert process.popen.wait(DEADLINE) == status
            return process.output

    def path(self, path):
        """A path of the host's, as seen from outside."""
        return Path(f"/proc/{self.pid}/root{path}")

    def cover(self, folder, size="1g"):
        """Put an empty disk of the host's own in the folder's place."""
        self.run("mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder)
