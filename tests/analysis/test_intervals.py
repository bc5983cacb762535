import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from simulated_run import chances, simulated_run

from hfsweep.analysis import predictions
from hfsweep.analysis.external import external_summary
from hfsweep.analysis.intervals import candidate_intervals, limits
from hfsweep.analysis.summary import summarize
from hfsweep.outcomes.metrics import BINARY_METRICS
from hfsweep.proportions import wilson

quick = settings(derandomize=True, database=None, deadline=None, max_examples=40)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def y(rng):
    return rng.integers(2, size=300)


def width(summary, metric):
    (row,) = summary[summary["metric"] == metric].itertuples()
    return row.high - row.low


def test_means_are_those_of_the_cells_and_margins_have_no_losses(y, rng):
    scores = [chances(y, 1, rng) for _ in range(3)]
    run = simulated_run(y, [{"scores": scores}, {"scores": scores, "score_kind": "margin"}])
    means = run.summary.pivot(index="candidate_id", columns="metric", values="mean")[list(BINARY_METRICS)]
    expected = run.results.groupby("candidate_id")[list(BINARY_METRICS)].mean()
    np.testing.assert_allclose(means, expected)
    assert len(run.summary) == 2 * len(BINARY_METRICS) - 2


def test_order_and_batches_change_nothing(y, rng, monkeypatch):
    run = simulated_run(y, [{"scores": [chances(y, 1, rng) for _ in range(3)]} for _ in range(4)])
    asked = []
    monkeypatch.setattr(predictions, "ROWS_PER_READ", 1000)
    shuffled, _ = summarize(
        run.results.sample(frac=1, random_state=0),
        run.rows.sample(frac=1, random_state=0),
        lambda ids: asked.append(len(ids)) or run.read(ids),
    )
    pd.testing.assert_frame_equal(shuffled, run.summary, check_exact=True)
    assert max(asked) == 3


def test_failed_cells_are_left_out(y, rng):
    run = simulated_run(y, [{"scores": [chances(y, 1, rng)] * 2} for _ in range(2)])
    results = run.results.assign(status=["ok", "failed", "timeout", "failed"])
    summary = summarize(results, run.rows, run.read)[0]
    assert set(zip(summary["candidate_id"], summary["seeds"], strict=True)) == {("c0", 1)}
    assert list(summarize(results[:0], run.rows, run.read)[0].columns) == list(summary.columns)


def test_two_names_for_the_same_data_each_get_a_summary(y, rng):
    run = simulated_run(y, [{"scores": [chances(y, 1, rng)]}])
    results, rows = (pd.concat([table, table.assign(dataset="twin")]) for table in (run.results, run.rows))
    toy, twin = (part["low"].tolist() for _, part in summarize(results, rows, run.read)[0].groupby("dataset"))
    assert toy == twin == run.summary["low"].tolist()


def test_more_seeds_of_the_same_patients_do_not_shrink_an_interval(y, rng):
    scores = chances(y, 1, rng)
    one, many = (simulated_run(y, [{"scores": [scores] * seeds}], folds=1).summary for seeds in (1, 20))
    assert width(many, "accuracy") == pytest.approx(width(one, "accuracy"))


def test_single_splits_narrow_as_they_reach_more_patients(y, rng):
    scores = chances(y, 1, rng)
    one, many = (simulated_run(y, [{"scores": [scores] * seeds}], test_size=60).summary for seeds in (1, 40))
    assert width(many, "accuracy") / width(one, "accuracy") == pytest.approx(0.2**0.5, rel=0.25)


def test_copies_of_a_patient_add_no_certainty(y, rng):
    scores = chances(y, 1, rng)
    patient = np.repeat(np.arange(300), 4)
    alone = simulated_run(y, [{"scores": [scores]}], folds=1).summary
    copied = simulated_run(y[patient], [{"scores": [scores[patient]]}], folds=1, group=patient).summary
    np.testing.assert_allclose(copied[["low", "high"]], alone[["low", "high"]])


def test_rows_made_by_oversampling_count_as_records(y, rng):
    run = simulated_run(y, [{"scores": [chances(y, 1, rng)]}], folds=1)
    made = run.predictions.assign(row=run.predictions["row"].where(run.predictions["row"] < 200))
    mean, low, high = candidate_intervals(made, run.results, run.rows[:200])["accuracy"]
    assert mean == run.results["accuracy"].item()
    assert high - low == pytest.approx(width(run.summary, "accuracy"), rel=0.2)


def test_a_perfect_score_is_as_uncertain_as_its_class_is_small():
    y = (np.arange(300) < 20).astype(int)
    low = simulated_run(y, [{"scores": [0.1 + 0.8 * y]}]).summary.set_index("metric")["low"]
    assert low["recall"] == pytest.approx(binomtest(10, 10).proportion_ci(method="wilson").low)
    assert low["specificity"] == pytest.approx(binomtest(140, 140).proportion_ci(method="wilson").low)


def test_a_test_set_with_one_class_does_not_void_the_other_seeds(rng):
    y = (np.arange(100) < 8).astype(int)
    run = simulated_run(y, [{"scores": [chances(y, 1, rng)] * 10}], test_size=10)
    assert run.results["roc_auc"].isna().any()
    auc = run.summary.set_index("metric").loc["roc_auc"]
    assert auc["low"] < auc["mean"] == pytest.approx(run.results["roc_auc"].mean())


def test_few_tuned_fits_widen_an_interval_and_withhold_that_of_log_loss(y, rng):
    scores, tuned = chances(y, 1, rng), {"protocol": '{"tuning": {"trials": 5}}'}
    plain, few, many = (
        simulated_run(y, [{"scores": [scores] * seeds} | keys]).summary
        for seeds, keys in ((1, {}), (1, tuned), (10, tuned))
    )
    assert width(few, "brier") > width(plain, "brier")
    assert np.isnan(width(few, "log_loss"))
    assert min(width(plain, "log_loss"), width(many, "log_loss")) > 0


def test_finding_none_of_eight_events_does_not_pin_a_figure_down():
    y = (np.arange(400) < 8).astype(int)
    summary = simulated_run(y, [{"scores": [0.1 + 0.8 * (np.arange(400) > 396)]}], folds=1).summary
    most_found = binomtest(0, 8).proportion_ci(method="wilson").high
    assert summary.set_index("metric")["high"]["balanced_accuracy"] > (most_found + 0.99) / 2


def test_an_auc_from_one_pair_says_nothing():
    y = (np.arange(100) < 50).astype(int)
    run = simulated_run(y, [{"scores": [0.1 + 0.8 * y]}])
    fold = run.predictions["row"].replace(99, 0)
    mean, low, _ = candidate_intervals(run.predictions.assign(fold=fold), run.results, run.rows)["roc_auc"]
    assert mean == 1
    assert low < 0.5


def test_an_external_cohort_gets_the_plain_binomial_interval(y, rng):
    run = simulated_run(y, [{"scores": [chances(y, 1, rng)]}])
    names = {"dataset": "a", "data_id": "d", "candidate_id": "c", "external_id": "e", "score_kind": "margin"}
    cohort = run.predictions.assign(**names, group=run.predictions["row"]).drop(columns=["cell_id", "fold"])
    accuracy = external_summary(cohort).set_index("metric").loc["accuracy"]
    right = int((cohort["y_true"] == cohort["y_pred"]).sum())
    expected = binomtest(right, 300).proportion_ci(method="wilson")
    assert (accuracy["low"], accuracy["high"]) == pytest.approx(expected, abs=0.007)
    assert external_summary(cohort[:0]).empty


@quick
@given(st.integers(0, 50), st.integers(1, 50))
def test_wilson_is_scipys(hits, misses):
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert wilson(hits / (hits + misses), hits + misses) == pytest.approx(expected, abs=1e-6)


@quick
@given(
    st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.3, 0.5, 0.9, 1])), min_size=2, max_size=40),
    st.sampled_from([{"folds": 2}, {"folds": 100}, {"test_size": 3}]),
    st.integers(1, 3),
)
def test_any_interval_holds_its_mean_and_stays_in_range(rows, validation, seeds):
    y, scores = np.array(rows).T
    summary = simulated_run(y.astype(int), [{"scores": [scores] * seeds}], **validation).summary
    for row in summary.dropna(subset="mean").itertuples():
        floor, ceiling = limits(row.metric)
        assert floor - 1e-9 <= row.low <= row.mean <= row.high <= ceiling + 1e-9


def test_summarizing_imports_nothing_slow():
    code = "import sys, hfsweep.analysis.summary; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"scipy.stats", "sklearn"} & set(loaded.stdout.split())
