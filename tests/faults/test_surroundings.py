"""A local run in awkward surroundings, and what it leaves in them."""

import ipaddress
import json
import os
import shutil
import socket
import sys
from pathlib import Path

import psutil
import pytest
from processes import (
    PROXIES,
    RECORDING_PROXY,
    Host,
    Process,
    assert_same_results,
    needs_hosts,
    run_command,
    saved_cells,
    write_orders,
    write_sweep,
)
from support import COMMAND, run_inline

import hfsweep
from hfsweep import InputError
from hfsweep.engine import address

TWICE_AFTER_IMPORTING_RAY = """
import os, signal, sys
import psutil, ray
from hfsweep import run

def surroundings():
    return dict(os.environ), signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)

before = surroundings()
for out in sys.argv[2:]:
    run(sys.argv[1], out, cpus=1, report=False, quiet=True)
    assert surroundings() == before and not ray.is_initialized() and not psutil.Process().children()
"""
WITH_ITS_OWN_CONNECTION = """
import sys, ray, hfsweep

ray.init()
job = ray.get_runtime_context().get_job_id()
hfsweep.run(sys.argv[1], sys.argv[2], address="local", report=False, quiet=True)
assert ray.get(ray.remote(lambda: ray.get_runtime_context().get_job_id()).remote()) == job
"""
LOCAL_CLUSTER = Path(__file__).parents[2] / "cluster/local.sh"
WITH_RAY = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


@pytest.fixture
def host():
    """It has an address and a default route, as a laptop does. The cable ends in the same host."""
    with Host() as host:
        host.run("sh", "-c", "echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6 || true")
        host.run("ip", "link", "add", "eth0", "up", "type", "veth", "peer", "name", "end")
        host.run("ip", "link", "set", "end", "up")
        host.run("ip", "address", "add", "10.77.0.1/24", "dev", "eth0")
        host.run("ip", "route", "add", "default", "via", "10.77.0.2")
        yield host


def listening(host):
    found = set()
    for table in Path(f"/proc/{host.pid}/net").glob("tcp*"):
        for _, local, _, state, *_ in map(str.split, table.read_text().splitlines()[1:]):
            if state == "0A":
                raw = bytes.fromhex(local.partition(":")[0])
                ip = ipaddress.ip_address(b"".join(raw[i : i + 4][::-1] for i in range(0, len(raw), 4)))
                found.add(getattr(ip, "ipv4_mapped", None) or ip)
    return found


def packets_sent(host):
    lines = Path(f"/proc/{host.pid}/net/dev").read_text().splitlines()
    return next(int(line.split()[10]) for line in lines if "eth0:" in line)


def hold_and_check_sockets(host, driver, orders):
    driver.until((orders / "held").exists, "a fit")
    assert all(ip.is_loopback for ip in listening(host)) and listening(host)
    commands = [" ".join(process.cmdline()) for process in driver.family()]
    (orders / "all").unlink()
    return commands


@needs_hosts
def test_a_run_keeps_to_itself_with_one_core_a_long_tmpdir_and_read_only_folders(host, tmp_path):
    sweep, out, orders = write_sweep(tmp_path / "work"), tmp_path / "run", tmp_path / "orders"
    home, long = tmp_path / "home", tmp_path / ("long" * 30)
    home.mkdir(), long.mkdir()
    for folder in (home, sweep.parent):
        host.run("mount", "--bind", "-o", "ro", folder, folder)
    env = {"HOME": str(home), "TMPDIR": str(long), "no_proxy": "", "NO_PROXY": ""} | PROXIES
    one_core = ["taskset", "--cpu-list", psutil.Process().cpu_affinity()[0]]

    with host.start(sys.executable, "-c", RECORDING_PROXY) as proxy:
        proxy.until(lambda: proxy.output, "the proxy")
        env |= write_orders(orders, {"all": "hold"})
        with host.start(
            *one_core, *COMMAND, "run", sweep.name, "--out", out, env=env, cwd=sweep.parent
        ) as driver:
            (raylet,) = (
                line for line in hold_and_check_sockets(host, driver, orders) if "raylet/raylet " in line
            )
            assert driver.finish() == 0
            output = driver.output
        assert proxy.output == "ready\n"
    assert packets_sent(host) == 0
    assert ",CPU,1," in raylet
    assert output.splitlines()[-1] == f"Report: {out}/report.html"
    assert not [word for word in ("warning", "error", "ray") if word in output.lower().replace(str(out), "")]
    assert not Path(raylet.partition("--temp_dir=")[2].split()[0]).exists()
    assert not list(long.iterdir())

    refusal = host.run(*COMMAND, "run", sweep.name, cwd=sweep.parent, status=2)
    assert "cannot create runs/sweep" in refusal and "--out" in refusal


@needs_hosts
def test_two_runs_in_one_program_that_imported_ray_first(host, tmp_path):
    sweep, orders, outs = (
        write_sweep(tmp_path / "work"),
        tmp_path / "orders",
        [tmp_path / "1", tmp_path / "2"],
    )
    (home := tmp_path / "home").mkdir()
    env = write_orders(orders, {"all": "hold"}) | {"HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
    with host.start(
        sys.executable, "-c", TWICE_AFTER_IMPORTING_RAY, sweep, *outs, env=env, cwd=home
    ) as driver:
        hold_and_check_sockets(host, driver, orders)
        assert driver.finish() == 0
        assert driver.output == ""
    assert packets_sent(host) == 0
    assert not list(home.iterdir())
    assert_same_results(*outs)


@needs_hosts
def test_under_uv_run_nothing_is_uploaded_and_workers_have_a_new_token_and_no_gpu(host, tmp_path):
    sweep, orders = write_sweep(tmp_path / "work"), tmp_path / "orders"
    # Ray looks for a parent called `uv run`. On finding one, it starts workers in a copy of the folder.
    (uv := tmp_path / "uv").symlink_to(shutil.which("bash"))
    (sweep.parent / "run").write_text('"$@"; exit')
    theirs = {"RAY_AUTH_MODE": "disabled", "RAY_AUTH_TOKEN": "theirs", "JAX_PLATFORMS": "cuda"}
    env = write_orders(orders, {"all": "describe"}) | theirs
    host.run(uv, "run", *run_command(sweep, tmp_path / "run", "--cpus", 1), env=env, cwd=sweep.parent)
    worker = json.loads((orders / "worker").read_text())
    assert len(worker.pop("RAY_AUTH_TOKEN")) == 64
    assert worker == {"folder": str(sweep.parent), "RAY_AUTH_MODE": "token", "JAX_PLATFORMS": "cpu"}


@needs_hosts
def test_the_local_cluster_keeps_to_itself_and_a_program_keeps_its_own_connection(host, tmp_path):
    sweep, out, orders = write_sweep(tmp_path / "work"), tmp_path / "run", tmp_path / "orders"
    env = write_orders(orders, {"all": "hold"}) | WITH_RAY | {"WORKERS": "1"}
    with host.start(LOCAL_CLUSTER, "python", "-c", WITH_ITS_OWN_CONNECTION, sweep, out, env=env) as driver:
        commands = hold_and_check_sockets(host, driver, orders)
        assert driver.finish() == 0
    assert sum("gcs_server " in command for command in commands) == 1
    assert packets_sent(host) == 0
    # Not by cell: the plug-in's psutil is part of a cell's identity, and importing Ray brings in Ray's copy.
    found, expected = hfsweep.load(out), run_inline(sweep, tmp_path / "inline")
    assert sorted(found.predictions.score) == sorted(expected.predictions.score)


@needs_hosts
def test_a_full_disk_destroys_nothing(tmp_path):
    sweep, disk = write_sweep(tmp_path, seeds=2), tmp_path / "disk"
    disk.mkdir()
    with Host() as host:
        host.cover(disk, size="1m")
        out = host.path(disk) / "run"
        run_inline(sweep, out, seeds=1)
        # Free a little more each time, so that the disk fills at one write after another.
        filler, failures = host.path(disk) / "filler", set()
        with filler.open("wb", buffering=0) as file:
            size = file.write(bytes(2**20))
            while True:
                try:
                    run_inline(sweep, out)
                    break
                except InputError as error:
                    assert "No space left on device" in str(error) and "intact" in str(error)
                    failures.add(str(error).partition(":")[0].rsplit(".", 2)[-2])
                assert len(saved_cells(out)) >= 4
                size = file.truncate(size - 8192)
        assert len(failures) >= 3
        run_inline(sweep, tmp_path / "unbroken")
        assert_same_results(out, tmp_path / "unbroken")


def test_a_closed_port_is_refused_before_the_run_is_touched(tmp_path):
    sweep, out = write_sweep(tmp_path), tmp_path / "run"
    run_inline(sweep, out)
    before = saved_cells(out), (out / "manifest.json").read_bytes(), sorted(out.glob("parts/0*"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        target = f"127.0.0.1:{closed.getsockname()[1]}"
        with Process(run_command(sweep, out, "--fresh"), {"RAY_ADDRESS": target}) as driver:
            assert driver.finish() == 2
            assert f"cannot reach a Ray cluster at {target}" in driver.output
    assert before == (saved_cells(out), (out / "manifest.json").read_bytes(), sorted(out.glob("parts/0*")))


def test_a_mute_port_is_given_up(monkeypatch):
    assert address.CONNECT_SECONDS + address.ANSWER_SECONDS < 25
    monkeypatch.setenv("RAY_AUTH_TOKEN", "any")
    monkeypatch.setattr(address, "ANSWER_SECONDS", 3)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(InputError, match="does not answer"):
        address.checked_address(f"127.0.0.1:{mute.getsockname()[1]}")


@needs_hosts
def test_auto_without_a_cluster_starts_none(host, tmp_path):
    command = run_command(write_sweep(tmp_path), tmp_path / "run", "--address", "auto")
    output = host.run(*command, env={"RAY_TMPDIR": str(tmp_path)}, status=2)
    assert "cannot join the Ray cluster at auto" in output and "Traceback" not in output


@pytest.mark.parametrize("given", ["ray://127.0.0.1:10001", "http://127.0.0.1:8265", "head", ":1", "a:99999"])
def test_what_is_no_address_of_a_head(given):
    with pytest.raises(InputError, match="HOST:PORT"):
        address.checked_address(given)
