"""Test rows help only where a leak is named."""

import numpy as np
import pandas as pd
import pytest
from support import run_inline, toy_frame


def noise(seed, copies=1, rows=200, columns=500):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    frame["y"] = (random.random(rows) < 0.35).astype(int)
    return {"name": f"noise{seed}", "frame": pd.concat([frame] * copies, ignore_index=True), "target": "y"}


def on_noise(out, copies=1, sets=3, **settings):
    sweep = {
        "datasets": [noise(seed, copies) for seed in range(sets)],
        "selectors": [{"chi2": {"k": 10}}],
        "learners": ["logistic", "knn"],
        "resample": "smote",
        "seeds": 1,
        "validation": {"folds": 3},
        "tuning": {"trials": 4, "folds": 2},
    }
    run = run_inline(sweep | settings, out)
    assert (run.results.status == "ok").all()
    return run


@pytest.mark.parametrize("copies", [1, 4])
def test_nothing_is_learned_from_noise(copies, tmp_path):
    run = on_noise(tmp_path, copies)
    assert run.results.roc_auc.mean() == pytest.approx(0.5, abs=0.06)
    assert run.trials.query("state == 'complete'").value.mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(
    ("leak", "copies"), [("prepare_before_split", 1), ("duplicates", 4), ("resample_before_split", 1)]
)
def test_each_leak_of_the_protocol_finds_signal_in_noise(leak, copies, tmp_path):
    run = on_noise(
        tmp_path,
        copies,
        sets=1,
        leaks=[leak],
        learners=[{"random_forest": {"n_estimators": 20}}],
        tuning="none",
    )
    assert run.results.roc_auc.mean() > 0.62
    assert (run.results.leaks == leak).all()


@pytest.mark.parametrize("mode", ["oversample", "smote"])
def test_rows_made_before_the_split_have_no_row(mode, tmp_path):
    frame = toy_frame()
    sweep = {
        "datasets": [{"frame": frame, "target": "died"}],
        "learners": ["logistic"],
        "tuning": "none",
        "seeds": 1,
    }
    held_out = run_inline(
        sweep | {"resample": mode, "leaks": ["resample_before_split"]}, tmp_path
    ).predictions
    assert held_out.y_true.mean() == 0.5
    assert sorted(held_out.row.dropna()) == list(range(len(frame)))
    assert held_out.row.isna().sum() == len(frame) - 2 * frame.died.sum()


def test_a_test_row_changes_nothing_that_was_fitted(tmp_path):
    def run_on(frame, name):
        sweep = {
            "datasets": [{"frame": frame, "target": "died"}],
            "selectors": [
                "none",
                {"correlation": {"threshold": 0.15}},
                {"chi2": {"k": 3}},
                "interaction_pca",
                ["crosses", "chi2"],
            ],
            "learners": ["logistic", {"xgboost": {"n_estimators": {"low": 5, "high": 20}}}],
            "prepare": {"impute": "mean", "outliers": "replace", "bins": {"noise": 4}},
            "resample": "smote",
            "calibrate": True,
            "threshold": {"sensitivity": 0.8},
            "train_metrics": True,
            "seeds": 1,
            "validation": {"test_size": 0.25},
            "tuning": {"trials": 3, "folds": 2},
        }
        run = run_inline(sweep, tmp_path / name)
        assert (run.results.status == "ok").all()
        names = run.results.set_index("cell_id")[["selector", "learner"]].agg(" ".join, axis=1)
        tables = run.predictions, run.folds.drop(columns="seconds"), run.trials
        return [
            t.assign(cell_id=t.cell_id.map(names)).sort_values("cell_id", kind="stable", ignore_index=True)
            for t in tables
        ]

    frame = toy_frame()
    predictions, folds, trials = run_on(frame, "before")
    row = predictions.row[0]
    frame.loc[row, ["age", "pressure", "noise", "smoker", "pain"]] = (
        900,
        np.nan,
        -40,
        1 - frame.smoker[row],
        "a new kind",
    )
    changed_predictions, changed_folds, changed_trials = run_on(frame, "after")

    pd.testing.assert_frame_equal(folds, changed_folds)
    pd.testing.assert_frame_equal(trials, changed_trials)
    others = (predictions.row != row).to_numpy(bool)
    pd.testing.assert_frame_equal(predictions[others], changed_predictions[others], atol=1e-12, rtol=0)
    assert (predictions.score[~others] != changed_predictions.score[~others]).any()


def test_three_yes_no_columns_that_decide_the_label_are_learned(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(200, 3)), columns=list("abc"))
    frame["y"] = frame.sum(axis=1) % 2
    sweep = {
        "datasets": [{"frame": frame, "target": "y"}],
        "learners": ["decision_tree"],
        "seeds": 1,
        "tuning": {"trials": 12},
    }
    assert run_inline(sweep, tmp_path).results.accuracy.item() == 1
