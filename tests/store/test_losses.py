"""Losses and overlaps that must not end in an overwritten table or a stale result. Ray plays no part."""

import shutil
from dataclasses import replace

import pandas as pd
import pytest
from support import run_inline, toy_frame

import hfsweep
from hfsweep import InputError, api
from hfsweep.analysis import explained, ranking
from hfsweep.engine import tally
from hfsweep.publishing import republish
from hfsweep.store import parts


def project(folder, rows=120, extra="", learners="logistic, naive_bayes"):
    folder.mkdir(exist_ok=True)
    toy_frame(rows).to_csv(folder / "ward.csv", index=False)
    toy_frame(60, 1).to_csv(folder / "other.csv", index=False)
    (sweep := folder / "ward.yaml").write_text(
        f"datasets: [{{path: ward.csv, target: died{extra}}}]\nlearners: [{learners}]\n"
        "seeds: 1\nvalidation: {folds: 3}\ntuning: none\n"
    )
    return sweep, folder / "runs/ward"


def cell_parts(out):
    return set(out.glob("parts/*.part.parquet"))


def interrupt(*_):
    raise KeyboardInterrupt


def test_a_lost_part_is_restored_although_an_earlier_attempt_remains(tmp_path):
    sweep, out = project(tmp_path)
    run_inline(sweep, out)
    earlier = cell_parts(out)
    expected = run_inline(sweep, out, fresh=True).results
    for file in cell_parts(out) - earlier:
        file.unlink()
    pd.testing.assert_frame_equal(republish(str(out)).results, expected)


def test_predictions_that_are_the_last_copy_are_not_overwritten(tmp_path):
    sweep, out = project(tmp_path)
    run_inline(sweep, out)
    for file in (*cell_parts(out), out / "results.parquet"):
        file.unlink()
    with pytest.raises(InputError, match="Nothing was overwritten"):
        republish(str(out))
    assert len(pd.read_parquet(out / "predictions.parquet")) == 240


def test_a_final_fit_that_was_interrupted_is_computed_after_a_report(tmp_path, monkeypatch):
    sweep, out = project(tmp_path, extra=", external: other.csv")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(api, "final_fits", interrupt)
        run_inline(sweep, out)
    republish(str(out), (notes := []).append)
    assert "has not scored its external cohort" in notes[0]
    assert len(run_inline(sweep, out).external) == 60


def test_a_cohorts_predictions_stay_until_a_new_leader_has_scored_it(tmp_path, monkeypatch):
    sweep, out = project(tmp_path, extra=", external: other.csv")
    before, leaders = run_inline(sweep, out).external, ranking.leaders
    former = before.candidate_id[0]
    monkeypatch.setattr(explained, "leaders", lambda rows, by: leaders(rows[rows.candidate_id != former], by))
    pd.testing.assert_frame_equal(republish(str(out)).external, before)
    after = run_inline(sweep, out).external
    assert len(after) == 60 and former not in set(after.candidate_id)


def test_a_cell_that_timed_out_is_not_charged_for_its_old_folds(tmp_path, monkeypatch):
    sweep, out = project(tmp_path, learners="logistic")
    sweep.write_text(sweep.read_text() + "timeout: 100\n")
    monkeypatch.setattr("hfsweep.engine.batching.BATCH_SECONDS", 1e-6)
    add = tally.Tally.add

    def taking(seconds):
        def slowed(self, attempts, node):
            timed = [replace(each, seconds=seconds) for each in attempts] if node else attempts
            return add(self, timed, node)

        monkeypatch.setattr(tally.Tally, "add", slowed)
        return run_inline(sweep, out).results.status.tolist()

    assert taking(99) == ["timeout"]
    assert taking(10) == ["ok"]


def test_a_run_never_shows_the_tables_of_a_later_sweep(tmp_path):
    first = run_inline(*project(tmp_path, learners="logistic"))
    run_inline(*project(tmp_path, learners="naive_bayes"))
    assert set(first.results.learner) == {"logistic"}
    with pytest.raises(InputError, match="another sweep has been run"):
        first.read("predictions")


def test_a_run_that_is_opened_while_it_is_written_survives_the_merge(tmp_path, monkeypatch):
    run_inline(*project(tmp_path, learners="logistic"))
    sweep, out = project(tmp_path)
    opened, merge = [], parts.Parts.merge

    def open_then_merge(self, invocation):
        opened.extend([hfsweep.load(out), hfsweep.load(out)])
        assert len(opened[0].results) == 2
        merge(self, invocation)

    monkeypatch.setattr(parts, "MERGE_ABOVE", 1)
    monkeypatch.setattr(parts.Parts, "merge", open_then_merge)
    run_inline(sweep, out)
    assert [len(run.predictions) for run in opened] == [240, 240]


def test_a_run_among_strangers_files_finds_its_own_data(tmp_path):
    sweep, out = project(tmp_path / "ours")
    expected = run_inline(sweep, out).refit().predict_proba(toy_frame(10))
    _, moved = project(tmp_path / "theirs", rows=90)
    shutil.move(out, moved)
    assert hfsweep.load(moved).refit().predict_proba(toy_frame(10)) == pytest.approx(expected)
