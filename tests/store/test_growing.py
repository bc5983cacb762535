"""A run outlives the version that wrote it, its folder's place, and an interruption."""

import json
import shutil

import pandas as pd
import pyarrow as pa
import pytest
from processes import assert_same_results, write_sweep
from support import run_inline, toy_frame

import hfsweep
from hfsweep.engine import tally
from hfsweep.evaluation.evaluate import FoldScorer
from hfsweep.evaluation.extras import EXTRAS, Extra
from hfsweep.store import parts
from hfsweep.store.records import BY_FOLD, SCHEMAS

SWEEP = {
    "datasets": [{"frame": toy_frame(60), "target": "died"}],
    "learners": ["naive_bayes"],
    "validation": {"folds": 3},
    "tuning": {"trials": 2, "folds": 2},
}


def with_one_more_table_and_column(patch):
    """What a later version would get from one more entry in EXTRAS, and one more detail of a fold."""
    patch.setitem(EXTRAS, "sizes", Extra({"rows": int}, lambda fold, fit: [{"rows": len(fold.y)}]))
    patch.setitem(BY_FOLD, "sizes", {"rows": int})
    patch.setitem(
        SCHEMAS, "sizes", pa.schema({"cell_id": pa.string(), "fold": pa.int64(), "rows": pa.int64()})
    )
    patch.setitem(SCHEMAS, "folds", SCHEMAS["folds"].append(pa.field("novelty", pa.float64())))


def test_parts_with_and_without_a_table_are_read_and_merged_together(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "MERGE_ABOVE", 1)
    run_inline(SWEEP, tmp_path, seeds=1)
    with monkeypatch.context() as later:
        with_one_more_table_and_column(later)
        assert hfsweep.load(tmp_path).read("sizes").empty
        assert hfsweep.load(tmp_path).folds.novelty.isna().tolist() == [True] * 3
        run = run_inline(SWEEP, tmp_path, seeds=2)
        assert (run.manifest["reused"], len(run.folds)) == (1, 6)
        assert pd.read_parquet(tmp_path / "sizes.parquet").rows.tolist() == [40] * 3
    assert run_inline(SWEEP, tmp_path, seeds=3).manifest["reused"] == 2
    with_one_more_table_and_column(monkeypatch)
    assert len(run_inline(SWEEP, tmp_path, seeds=2).read("sizes")) == 3


def test_finished_folds_of_a_long_cell_survive_an_interruption(tmp_path, monkeypatch):
    run_inline(SWEEP, tmp_path / "unbroken", seeds=1)
    monkeypatch.setattr(tally, "WORTH_SAVING_SECONDS", 0)
    monkeypatch.setattr("hfsweep.engine.batching.BATCH_SECONDS", 1e-6)
    score, scored = FoldScorer.score, []

    def stop_at_the_third(scorer, recipe):
        scored.append(scorer.fold.number)
        if len(scored) == 3:
            raise KeyboardInterrupt
        return score(scorer, recipe)

    monkeypatch.setattr(FoldScorer, "score", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        run_inline(SWEEP, tmp_path / "run", seeds=1)
    assert hfsweep.load(tmp_path / "run").results.empty
    run = run_inline(SWEEP, tmp_path / "run", seeds=1)
    assert scored == [0, 1, 2, 2]
    assert_same_results(tmp_path / "run", tmp_path / "unbroken")
    pd.testing.assert_frame_equal(run.trials, hfsweep.load(tmp_path / "unbroken").trials)


@pytest.mark.parametrize("moved", ["project", "project/runs/sweep"])
def test_a_project_or_a_run_that_was_moved_predicts(tmp_path, moved):
    expected = run_inline(write_sweep(tmp_path / "project"), tmp_path / "project/runs/sweep").refit()
    assert json.loads((tmp_path / "project/runs/sweep/manifest.json").read_text())["folder"] == "../.."
    now = shutil.move(tmp_path / moved, tmp_path / "elsewhere")
    out = now / "runs/sweep" if moved == "project" else now
    assert (hfsweep.load(out).refit().predict_proba(toy_frame()) == expected.predict_proba(toy_frame())).all()
    sweep = (now if moved == "project" else tmp_path / "project") / "sweep.yaml"
    assert run_inline(sweep, out).manifest["reused"] == 4


def test_two_sweeps_of_one_name_do_not_replace_each_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (write_sweep(tmp_path / name, learners=1) for name in ("first", "second"))
    run_inline(first, None)
    with pytest.raises(hfsweep.InputError, match="another sweep of this name"):
        run_inline(second, None)
    assert len(run_inline(write_sweep(tmp_path / "first", learners=2), None).results) == 2
    assert len(run_inline(second, "runs/sweep").results) == 1

    run_inline(SWEEP | {"name": "notebook"}, None, seeds=1)
    assert len(run_inline(SWEEP | {"name": "notebook"}, None, seeds=2).results) == 2
    with pytest.raises(hfsweep.InputError, match="another sweep of this name"):
        run_inline(SWEEP | {"name": "notebook", "datasets": ["cleveland"]}, None)
