"""A head and workers on hosts of their own. The workers see neither the data, the plug-in nor the run."""

import importlib.util
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from processes import (
    PROXIES,
    RECORDING_PROXY,
    Host,
    assert_same_results,
    needs_hosts,
    run_command,
    saved_cells,
    wait_until,
    write_orders,
    write_sweep,
)
from support import run_inline

import hfsweep

pytestmark = needs_hosts
NODE = Path(__file__).parents[2] / "cluster/node.sh"
HEAD = "10.77.0.1:6379"
HAS_JOBS = importlib.util.find_spec("aiohttp") is not None


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.private, self.hosts = folder, folder / "private", {}
        self.sweep, self.reference = write_sweep(self.private, seeds=8), self.private / "local"
        run_inline(self.sweep, self.reference)
        self.env = {
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_AUTH_MODE": "token",
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }

    def add_host(self, number):
        host = self.hosts[number] = self.enter_context(Host())
        host.env = self.env | write_orders(self.orders(number), {})
        if number == 1:
            host.run("ip", "link", "add", "eth0", "up", "type", "bridge")
        else:
            # From outside the hosts' process namespaces, where both have an id.
            cable = ["ip", "link", "add", f"to{number}", "up", "master", "eth0", "type", "veth"]
            inside = ["nsenter", "--target", self.hosts[1].pid, "--net"]
            subprocess.run(
                list(map(str, [*inside, *cable, "peer", "name", "eth0", "netns", host.pid])), check=True
            )
            host.run("ip", "link", "set", "eth0", "up")
        host.run("ip", "address", "add", f"10.77.0.{number}/24", "dev", "eth0")
        return host

    def add_node(self, number, **env):
        host = self.add_host(number)
        role = ["--head", "--num-cpus", 0, "--include-dashboard", HAS_JOBS]
        if number == 1:
            self.proxy = self.enter_context(host.start(sys.executable, "-c", RECORDING_PROXY))
            self.proxy.until(lambda: self.proxy.output, "the proxy")
            env |= PROXIES | dict.fromkeys(["no_proxy", "NO_PROXY"], "localhost,127.0.0.1,10.77.0.1")
        else:
            host.cover(self.private)
            role = ["--address", HEAD, "--num-cpus", 1]
        common = ["--node-ip-address", f"10.77.0.{number}", "--object-store-memory", 10**8]
        host.cover(disk := self.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        node = self.enter_context(host.start(NODE, *role, *common, env=env | {"RAY_TMPDIR": disk}))
        node.until(lambda: "Ray runtime started" in node.output, f"node {number}")

    def orders(self, number):
        return self.folder / f"orders{number}"

    def is_held(self, number):
        return (self.orders(number) / "held").exists()

    def release(self, number):
        for name in ("all", "held"):
            (self.orders(number) / name).unlink()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        for number in (1, 2, 3):
            cluster.add_node(number)
        yield cluster


def nodes_of(out):
    return {int(node.rpartition(".")[2]) for node in hfsweep.load(out).results.node}


def hold_both_workers(cluster, driver):
    driver.until(lambda: cluster.is_held(2) and cluster.is_held(3), "both workers to be at work")


@pytest.mark.skipif(not HAS_JOBS, reason="Ray's jobs need the extra hfsweep[cluster]")
def test_a_submitted_job_equals_the_local_run(cluster):
    assert not list(cluster.hosts[2].path(cluster.private).iterdir())
    out = cluster.private / "job"
    for number in (2, 3):
        write_orders(cluster.orders(number), {"all": "hold"})
    submit = ["ray", "job", "submit", "--address", "http://127.0.0.1:8265", "--"]
    with cluster.hosts[1].start(*submit, *run_command(cluster.sweep, out)) as driver:
        hold_both_workers(cluster, driver)
        cluster.release(2), cluster.release(3)
        assert driver.finish() == 0
    assert nodes_of(out) == {2, 3}
    assert_same_results(out, cluster.reference)


def test_nodes_that_die_join_late_or_have_other_versions(cluster):
    out = cluster.private / "run"
    (other := cluster.folder / "other/scikit_learn-0.1.dist-info").mkdir(parents=True)
    (other / "METADATA").write_text("Name: scikit-learn\nVersion: 0.1\n")
    for number in (2, 3):
        write_orders(cluster.orders(number), {"all": "hold"})

    with cluster.hosts[1].start(*run_command(cluster.sweep, out, "--address", HEAD)) as driver:
        hold_both_workers(cluster, driver)
        cluster.add_node(4, PYTHONPATH=os.pathsep.join([str(other.parent), os.environ.get("PYTHONPATH", "")]))
        driver.until(
            lambda: "Node 10.77.0.4 is refused: scikit-learn 0.1 (driver: " in driver.output, "refusal"
        )
        cluster.hosts[3].switch_off()
        cluster.add_node(5)
        driver.until(lambda: saved_cells(out), "a cell from the late node")
        cluster.release(2)
        assert driver.finish() == 0
        assert "Traceback" not in driver.output
    assert nodes_of(out) == {2, 5}
    assert not (cluster.orders(4) / "fits").exists()
    assert_same_results(out, cluster.reference)


def test_a_stopped_run_frees_a_worker_that_hangs(cluster):
    workers = [number for number in cluster.hosts if number > 1]
    for number in workers:
        write_orders(cluster.orders(number), {"all": "hang"})
        (cluster.orders(number) / "held").unlink(missing_ok=True)  # Of a host that was switched off.
    command = run_command(cluster.sweep, cluster.private / "stopped", "--address", "auto", "--cpus", 1)
    with cluster.hosts[1].start(*command) as driver:
        driver.until(lambda: any(map(cluster.is_held, workers)), "a learner to hang")
        (number,) = filter(cluster.is_held, workers)
        worker = cluster.hosts[number].path(f"/proc/{(cluster.orders(number) / 'pid').read_text()}")
        assert worker.exists()
        next(p for p in driver.family() if p.ppid() == driver.popen.pid).send_signal(signal.SIGINT)
        assert driver.finish() == 130
    wait_until(lambda: not worker.exists(), "the worker to end", seconds=60)
    for number in workers:
        for name in ("all", "held"):
            (cluster.orders(number) / name).unlink(missing_ok=True)


def test_the_head_asks_no_outside_address(cluster):
    assert cluster.proxy.output == "ready\n"


def test_a_wrong_token_is_refused(cluster):
    command = run_command(cluster.sweep, cluster.private / "refused", "--address", HEAD)
    output = cluster.hosts[1].run(*command, env={"RAY_AUTH_TOKEN": "wrong"}, status=2)
    assert f"cannot join the Ray cluster at {HEAD}" in output and "token" in output


def test_a_driver_outside_the_cluster_is_told_what_to_do(cluster):
    command = run_command(cluster.sweep, cluster.private / "outside", "--address", HEAD)
    assert "ray job submit" in cluster.add_host(9).run(*command, status=2)
