"""A learner's fault fails its own cell, and no other of its batch."""

import json

import pyarrow.parquet as pq
from processes import Process, assert_same_results, run_command, write_orders, write_sweep
from support import cli, run_inline, toy_frame

import hfsweep
from hfsweep.engine.batching import make_batches
from hfsweep.plan import make_plan

FAULTS = {1: "raise", 2: "hang", 4: "crash", 5: "exhaust memory", 6: "lose two workers"}


def test_each_fault_fails_only_its_cell_and_the_next_run_retries_only_those(tmp_path, monkeypatch):
    sweep, out = write_sweep(tmp_path, learners=8, timeout=3, validation={"test_size": 0.3}), tmp_path / "run"
    plan = make_plan(sweep)
    assert len(make_batches(plan.candidates, set(plan.tables["cells"].cell_id))) == 1

    with Process(run_command(sweep, out), write_orders(tmp_path / "orders", FAULTS)) as driver:
        assert driver.finish() == 1
        assert "Traceback" not in driver.output and "raylet" not in driver.output
    results = hfsweep.load(out).results
    results = results.set_index(results.learner_params.map(lambda params: json.loads(params)["number"]))
    failed = results[results.status != "ok"]
    assert failed.status.to_dict() == {1: "failed", 2: "timeout", 4: "failed", 5: "failed"}
    assert failed.error[1] == "ArithmeticError: asked to fail"
    assert "worker process died" in failed.error[4]
    assert "MemoryError" in failed.error[5]
    assert failed.accuracy.isna().all()
    assert pq.read_schema(out / "results.parquet").field("tp").type == "int64"
    assert set(hfsweep.load(out).predictions.cell_id) == set(results.cell_id) - set(failed.cell_id)

    status = cli("status", out)
    assert status.returncode == 1
    assert "8 cells, 4 done, 4 failed, 0 missing" in status.stdout
    assert "asked to fail" in status.stdout

    run_inline(sweep, tmp_path / "unbroken")
    monkeypatch.setenv("UNRULY", write_orders(tmp_path / "no orders", {})["UNRULY"])
    run_inline(sweep, out)
    assert sorted((tmp_path / "no orders/fits").read_text().split()) == ["1", "2", "4", "5"]
    assert_same_results(out, tmp_path / "unbroken")


HANGS_ON_ALL_ROWS = """
import time
from sklearn.naive_bayes import GaussianNB

class Hanging(GaussianNB):
    def fit(self, X, y):
        time.sleep(3600 * (len(y) == 80))
        return super().fit(X, y)
"""


def test_a_final_fit_that_hangs_is_timed_out_like_a_cell(tmp_path):
    data = {"path": "ward.csv", "target": "died", "external": "other.csv"}
    sweep = write_sweep(tmp_path, datasets=[data], timeout=5)
    sweep.write_text(json.dumps(json.loads(sweep.read_text()) | {"learners": ["hanging:Hanging"]}))
    (tmp_path / "hanging.py").write_text(HANGS_ON_ALL_ROWS)
    toy_frame(40, seed=1).to_csv(tmp_path / "other.csv", index=False)
    done = cli("run", sweep, "--out", tmp_path / "run", "--no-report")
    assert done.returncode == 1
    assert "could not be scored with hanging:Hanging: ran for more than the timeout" in done.stdout
    assert hfsweep.load(tmp_path / "run").results.status.tolist() == ["ok"]
