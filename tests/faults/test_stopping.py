"""Signals to a real driver. Nothing that was saved is lost, and no process stays behind."""

import os
import random
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from processes import (
    Process,
    assert_continues,
    assert_same_results,
    run_command,
    saved_cells,
    write_orders,
    write_sweep,
)
from support import COMMAND, cli, run_inline

KILLS = int(os.environ.get("HFSWEEP_TEST_KILLS", 3))
# So that a short run writes and merges parts as a long one does.
BUSY_WRITER = """
from hfsweep import cli
from hfsweep.store import parts
parts.SAVE_SECONDS, parts.COMPACT_ABOVE = 0, 2
cli.main()
"""


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    sweep = write_sweep(tmp_path_factory.mktemp("sweep"), seeds=6)
    run_inline(sweep, sweep.with_name("unbroken"))
    return sweep


def to_the_group(driver, number):
    os.killpg(driver.popen.pid, number)


def to_every_process(driver, number):
    for process in driver.family():
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def is_running(driver, name):
    with suppress(psutil.NoSuchProcess):
        return any(word.endswith(name) for process in driver.family() for word in process.cmdline()[:3])


@pytest.mark.parametrize(
    ("send", "number"),
    [(to_the_group, signal.SIGINT), (to_every_process, signal.SIGTERM)],
    ids=["Ctrl-C", "SIGTERM from a scheduler"],
)
def test_a_signal_saves_what_is_finished(sweep, tmp_path, send, number):
    out, orders = tmp_path / "run", tmp_path / "orders"
    with Process(run_command(sweep, out, "--cpus", 1), write_orders(orders, {"all": "dawdle"})) as driver:
        driver.until(lambda: saved_cells(out), "a saved cell")
        write_orders(orders, {"all": "hang"})
        driver.until((orders / "held").exists, "the learner to hang")
        if number == signal.SIGINT:
            assert_is_live(sweep, out)
        send(driver, number)
        assert driver.finish() == 130
        assert driver.output.splitlines()[-1].startswith("Interrupted")
        assert "Traceback" not in driver.output
    results = pd.read_parquet(out / "results.parquet")
    assert set(results.status) == {"ok"}
    assert set(results.cell_id) == saved_cells(out)
    assert_continues(sweep, out, sweep.with_name("unbroken"))


def assert_is_live(sweep, out):
    second = cli("run", sweep, "--out", out)
    assert second.returncode == 2
    assert "another hfsweep is writing" in second.stderr
    before, status = len(saved_cells(out)), cli("status", out).stdout
    done = int(status.split()[3])
    assert before <= done <= len(saved_cells(out)) < 24
    assert f"24 cells, {done} done, 0 failed, {24 - done} missing" in status


def test_sigterm_while_ray_starts(sweep, tmp_path):
    with Process(run_command(sweep, tmp_path / "run")) as driver:
        driver.until(lambda: is_running(driver, "gcs_server"), "Ray's first processes")
        driver.popen.terminate()
        assert driver.finish() == 130
        assert "Traceback" not in driver.output
    assert_continues(sweep, tmp_path / "run", sweep.with_name("unbroken"))


@pytest.mark.parametrize("moment", ["Ray's agents start", "a learner hangs"])
def test_kill_leaves_no_process_and_no_temporary_file(sweep, tmp_path, moment):
    orders = tmp_path / "orders"
    # A short path, or Ray's folder would go elsewhere.
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        env = write_orders(orders, {0: "hang"}) | {"TMPDIR": temporary}
        with Process(run_command(sweep, tmp_path / "run", "--cpus", 1), env) as driver:
            has_come = {
                "Ray's agents start": lambda: is_running(driver, "dashboard/agent.py"),
                "a learner hangs": (orders / "held").exists,
            }
            driver.until(has_come[moment], moment)
            assert list(Path(temporary).iterdir())
            driver.popen.kill()
            assert driver.finish() == -signal.SIGKILL
        assert not list(Path(temporary).iterdir())


def test_the_end_of_ray_is_an_error_that_leaves_nothing_behind(sweep, tmp_path):
    orders = tmp_path / "orders"
    with Process(
        run_command(sweep, tmp_path / "run", "--cpus", 1), write_orders(orders, {0: "hang"})
    ) as driver:
        driver.until((orders / "held").exists, "the learner to hang")
        (relay,) = (process for process in driver.family() if "relay.py" in " ".join(process.cmdline()[:3]))
        relay.kill()
        assert driver.finish() == 2
        assert "Ray has ended unexpectedly" in driver.output and "Traceback" not in driver.output
    assert_continues(sweep, tmp_path / "run", sweep.with_name("unbroken"))


def test_kills_at_random_moments(sweep, tmp_path):
    def start(out):
        arguments = run_command(sweep, out, "--cpus", 1)[len(COMMAND) :]
        env = write_orders(tmp_path / "orders", {"all": "dawdle"})
        return Process([sys.executable, "-c", BUSY_WRITER, *arguments], env)

    def until_saving(driver, out):
        driver.until(lambda: saved_cells(out), "a saved cell")
        return time.monotonic()

    started = time.monotonic()
    with start(tmp_path / "whole") as driver:
        saving = until_saving(driver, tmp_path / "whole")
        driver.until((tmp_path / "whole/manifest.json").exists, "the manifest")
        starting, writing = saving - started, time.monotonic() - saving
        assert driver.finish() == 0
    assert_same_results(tmp_path / "whole", sweep.with_name("unbroken"))

    moments, kills = random.Random(1), 0
    for attempt in range(3 * KILLS):
        with start(out := tmp_path / str(attempt)) as driver:
            if attempt % 4:  # Starting takes longest, but most can go wrong afterwards.
                until_saving(driver, out)
            time.sleep(moments.uniform(0, writing if attempt % 4 else starting))
            driver.popen.kill()
            kills += driver.finish() == -signal.SIGKILL  # It may just have ended.
            print(f"{kills} kills; this one with {len(saved_cells(out))} cells saved")
        assert_continues(sweep, out, sweep.with_name("unbroken"))
        if kills == KILLS:
            break
    assert kills == KILLS
