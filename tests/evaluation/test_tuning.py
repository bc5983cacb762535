import json
from itertools import product

import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import spearmanr
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from support import binary_learners, run_inline, toy_frame

from hfsweep.evaluation.rungs import rungs_of
from hfsweep.learners import LEARNERS
from hfsweep.learners.building import build_learner
from hfsweep.learners.record import Problem
from hfsweep.spec.step import Step


def tuned(out, learners, frame=None, **settings):
    dataset = {"frame": toy_frame(160) if frame is None else frame, "target": "died"}
    sweep = {"datasets": [dataset], "learners": learners, "seeds": 1, "validation": {"test_size": 0.3}}
    return run_inline(sweep | {"tuning": {"trials": 8}} | settings, out)


def chosen(run):
    return json.loads(run.folds.params[0])


def problem(weighted=False):
    X, y = make_classification(400, 8, n_informative=4, flip_y=0.1, random_state=0)
    return Problem(X[:250], y[:250], 1.0 + y[:250] if weighted else None, X[250:], y[250:])


def test_every_learner_is_tuned_within_its_space_and_learns(tmp_path):
    run = tuned(tmp_path, binary_learners(), tuning={"trials": 3, "folds": 2}, resample="weights")
    results = run.results.set_index("learner")
    assert results.error.dropna().to_dict() == {}
    assert results.roc_auc.drop("baseline").min() > 0.6
    assert "failed" not in set(run.trials.state)
    for name, params in run.folds.merge(run.results, on="cell_id")[["learner", "params"]].to_numpy():
        assert set(json.loads(params)) == set(LEARNERS[name].space)


def test_with_a_range_only_the_ranges_are_tuned(tmp_path):
    run = tuned(tmp_path, [{"random_forest": {"n_estimators": 7, "max_depth": {"low": 2, "high": 4}}}])
    assert {tuple(json.loads(params)) for params in run.trials.params} == {("max_depth",)}
    assert chosen(run)["n_estimators"] == 7
    assert chosen(run)["max_depth"] in (2, 3, 4)


def test_a_fixed_value_is_never_tuned_even_under_another_name(tmp_path):
    run = tuned(tmp_path, [{"catboost": {"max_depth": 3, "n_estimators": 11}}], tuning={"trials": 2})
    assert set(json.loads(run.trials.params[0])) == set(LEARNERS["catboost"].space) - {"depth", "iterations"}
    assert (chosen(run)["depth"], chosen(run)["iterations"]) == (3, 11)


def test_a_fixed_size_holds_in_the_final_fit(tmp_path):
    run = tuned(tmp_path, [{"random_forest": {"n_estimators": 61}}], tuning={"trials": 2})
    assert len(run.refit(data=toy_frame(160))[-1].learner_.estimators_) == 61


@pytest.mark.parametrize(("metric", "best"), [("roc_auc", max), ("log_loss", min), ("f1", max)])
def test_the_best_complete_trial_is_used(metric, best, tmp_path):
    run = tuned(tmp_path, ["logistic"], tuning={"trials": 12, "metric": metric})
    complete = run.trials.query("state == 'complete'")
    assert len(run.trials) == 12
    assert run.folds.params[0] in set(complete.params[complete.value == best(complete.value)])
    assert (complete.value > 0).all()


def test_whole_ends_on_a_real_parameter_mean_all_numbers_between(tmp_path):
    run = tuned(tmp_path, [{"logistic": {"C": {"low": 1, "high": 2}}}])
    assert run.trials.params.nunique() == 8


def test_an_invalid_corner_fails_only_its_trials(tmp_path):
    run = tuned(tmp_path, [{"knn": {"n_neighbors": {"choices": [5, 5000]}}}])
    assert set(run.trials.state) >= {"complete", "failed"}
    assert chosen(run) == {"n_neighbors": 5}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("xgboost", {"max_depth": 3, "subsample": 0.8, "reg_lambda": 3.0}),
        ("lightgbm", {"num_leaves": 5, "min_child_samples": 7, "colsample_bytree": 0.6}),
        ("catboost", {"depth": 3, "learning_rate": 0.1, "border_count": 32}),
        ("gradient_boosting", {"max_depth": 2, "min_samples_split": 9}),
    ],
)
def test_round_counts_read_from_one_fit_equal_separate_fits(name, params, weighted):
    data, record = problem(weighted), LEARNERS[name]
    settings = {"random_state": 1, **record.defaults, **params}
    list(
        record.shortcut(settings | {"learning_rate": 0.5}, data, [3], "roc_auc")
    )  # An earlier trial must leave no trace.
    staged = list(record.shortcut(settings, data, [4, 9], "roc_auc"))
    for size, score in zip([4, 9], staged, strict=True):
        learner = build_learner(Step(name, params | {record.size[0]: size}), 1)
        learner.fit(data.X, data.y, sample_weight=data.weights)
        np.testing.assert_allclose(score, learner.predict_proba(data.X_held_out)[:, 1], atol=1e-6)


@pytest.mark.parametrize("kind", ["dart", "rf"])
def test_lightgbms_other_kinds_of_boosting_are_read_as_probabilities(kind):
    data, record = problem(), LEARNERS["lightgbm"]
    params = {"boosting_type": kind, "subsample": 0.7, "subsample_freq": 1}
    *_, score = record.shortcut({"random_state": 1, **record.defaults, **params}, data, [4, 9], "log_loss")
    learner = build_learner(Step("lightgbm", params | {"n_estimators": 9}), 1).fit(data.X, data.y)
    np.testing.assert_allclose(score, learner.predict_proba(data.X_held_out)[:, 1], atol=1e-6)


@pytest.mark.parametrize("name", ["xgboost", "lightgbm", "gradient_boosting", "catboost"])
def test_strides_end_where_the_small_steps_do(name):
    data, record = problem(), LEARNERS[name]
    params = {"learning_rate": 0.02, "depth" if name == "catboost" else "max_depth": 2}
    params |= {"leaf_estimation_iterations": 1} if name == "catboost" else {}
    settings, sizes = record.in_strides({"random_state": 1, **record.defaults, **params}, [100])
    assert (settings["learning_rate"], sizes) == (pytest.approx(0.1), [20])
    (score,) = record.shortcut(settings, data, sizes, "log_loss")

    def after(rounds):
        learner = build_learner(Step(name, params | {record.size[0]: rounds}), 1).fit(data.X, data.y)
        return np.abs(score - learner.predict_proba(data.X_held_out)[:, 1]).mean()

    assert after(100) < min(0.04, after(50), after(200))


@pytest.mark.parametrize(
    ("params", "sizes"),
    [
        ({"learning_rate": 0.2}, [50]),
        ({}, [50]),
        ({"learning_rate": 0.01, "booster": "dart"}, [50]),
        ({"learning_rate": 0.01, "early_stopping": True}, [50]),
        ({"learning_rate": 0.01}, [20]),
        ({"learning_rate": 0.01}, [100, 101]),
    ],
)
def test_no_strides_where_they_would_mislead(params, sizes):
    assert LEARNERS["xgboost"].in_strides(params, sizes) == (params, sizes)


def test_a_tiny_rate_keeps_a_fifth_of_its_rounds():
    assert LEARNERS["xgboost"].in_strides({"learning_rate": 0.001}, [1000]) == (
        {"learning_rate": 0.005},
        [200],
    )


@pytest.mark.parametrize("name", ["gradient_boosting", "random_forest"])
def test_a_depth_beyond_reach_is_no_limit(name):
    huge, none = (
        next(LEARNERS[name].shortcut({"random_state": 0, "max_depth": depth}, problem(), [3], "roc_auc"))
        for depth in (10**12, None)
    )
    np.testing.assert_array_equal(huge, none)


def test_strides_never_reach_the_final_fit(tmp_path):
    learner = {"xgboost": {"learning_rate": 0.02, "n_estimators": {"choices": [50, 100]}}}
    run = tuned(tmp_path, [learner], tuning={"trials": 1})
    fitted = run.refit(data=toy_frame(160))[-1].learner_
    assert fitted.learning_rate == chosen(run)["learning_rate"] == 0.02
    assert {fitted.get_booster().num_boosted_rounds(), chosen(run)["n_estimators"]} <= {50, 100}


@pytest.mark.parametrize("params", [{"n_neighbors": 3}, {"n_neighbors": 70, "p": 1, "weights": "distance"}])
def test_neighbours_read_from_one_search_equal_a_fit(params):
    data = problem()
    (score,) = LEARNERS["knn"].shortcut(params, data, [1], "roc_auc")
    learner = build_learner(Step("knn", params), 0).fit(data.X, data.y)
    np.testing.assert_allclose(score, learner.predict_proba(data.X_held_out)[:, 1])


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"max_depth": 2},
        {"min_samples_leaf": 20, "max_features": 0.5},
        {"min_samples_split": 10, "max_features": "log2"},
        {"criterion": "entropy", "min_samples_leaf": 5, "max_samples": 0.5},
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_a_small_forest_scores_much_like_a_whole_one(params, weighted):
    data = problem(weighted)
    (score,) = LEARNERS["random_forest"].shortcut({"random_state": 0, **params}, data, [100], "roc_auc")
    whole = build_learner(Step("random_forest", params), 0).fit(data.X, data.y, data.weights)
    expected = whole.predict_proba(data.X_held_out)[:, 1]
    assert np.corrcoef(score, expected)[0, 1] > 0.85
    assert score.mean() == pytest.approx(expected.mean(), abs=0.03)


@pytest.mark.parametrize(
    ("params", "tolerance"),
    [
        ({"C": 3.0, "gamma": 0.05, "tol": 1e-3}, 5e-3),
        ({"kernel": "linear"}, 5e-3),
        ({"C": 3.0, "gamma": 0.05}, 0.15),
        ({"C": 0.1, "gamma": 0.01}, 5e-3),
    ],
)
def test_an_svm_on_the_whole_kernel_equals_a_fit(params, tolerance):
    data = problem(weighted=True)
    (score,) = LEARNERS["svm"].shortcut(params, data, [1], "roc_auc")
    learner = build_learner(Step("svm", params), 0).fit(data.X, data.y, data.weights)
    np.testing.assert_allclose(logit(score), learner.decision_function(data.X_held_out), atol=tolerance)


def test_calibration_undoes_resampling_and_keeps_the_ranking(tmp_path):
    frame = toy_frame(2500)
    frame = frame[(frame.died == 0) | (frame.index % 4 == 0)].reset_index(drop=True)
    settings = {"frame": frame, "resample": "oversample", "tuning": "none"}
    raw = tuned(tmp_path / "raw", ["logistic"], **settings).predictions
    assert raw.score.mean() > 2 * raw.y_true.mean()
    for method in ("sigmoid", "isotonic"):
        run = tuned(tmp_path / method, ["logistic", "svm"], calibrate=method, **settings)
        assert set(run.results.score_kind) == {"probability"}
        assert run.predictions.groupby("cell_id").score.mean().tolist() == pytest.approx(
            [raw.y_true.mean()] * 2, abs=0.03
        )
        assert run.results.roc_auc[0] == pytest.approx(roc_auc_score(raw.y_true, raw.score), abs=0.015)


def test_thresholds(tmp_path):
    settings = {"frame": toy_frame(1500), "tuning": "none", "validation": {"folds": 3}}
    fixed = tuned(tmp_path / "fixed", ["logistic"], threshold=0.2, **settings).predictions
    assert (fixed.y_pred == (fixed.score >= 0.2)).all()
    sensitive = tuned(tmp_path / "sensitive", ["logistic", "svm"], threshold={"sensitivity": 0.9}, **settings)
    assert sensitive.results.recall.tolist() == pytest.approx([0.9, 0.9], abs=0.03)
    assert sensitive.folds.threshold.nunique() == 6


def test_selectors_that_agree_share_one_fit(tmp_path, monkeypatch):
    fits, fit = [], LogisticRegression.fit
    monkeypatch.setattr(
        LogisticRegression, "fit", lambda *args, **kwargs: fits.append(1) or fit(*args, **kwargs)
    )
    selectors = ["none", {"correlation": {"threshold": {"grid": [0.9, 0.95]}}}, {"chi2": {"k": 2}}]
    run = tuned(tmp_path, ["logistic"], selectors=selectors, tuning="none")
    assert (len(run.results), len(fits), run.results.log_loss.nunique()) == (4, 2, 2)


def test_large_data_is_screened_on_a_sample_but_the_winner_is_judged_on_a_whole_fold(tmp_path):
    def inner(rows):
        y = np.arange(rows) % 3 // 2
        return [
            Problem(np.zeros((rows, 1)), y, None, np.zeros((rows // 2, 1)), y[: rows // 2]) for _ in range(3)
        ]

    assert [len(rung.problems) for rung in rungs_of(inner(600), 0.15, 0)] == [1, 2, 3]
    sample, whole = rungs_of(inner(16_000), 0.15, 0)
    assert (len(sample.problems[0].y), len(whole.problems[0].y)) == (pytest.approx(2000, rel=0.1), 16_000)

    run = tuned(
        tmp_path, ["decision_tree"], frame=toy_frame(20_000), tuning={"trials": 12, "metric": "roc_auc"}
    )
    assert set(run.trials.state) == {"complete", "pruned"}
    assert run.results.roc_auc[0] == pytest.approx(
        run.trials.query("state == 'complete'").value.max(), abs=0.02
    )


@pytest.mark.parametrize(
    ("name", "varied"),
    [
        ("gradient_boosting", {"learning_rate": (0.02, 0.1, 0.3), "max_depth": (1, 2, 4)}),
        ("random_forest", {"max_features": (0.15, 0.4, 0.9), "max_depth": (1, 2, 5)}),
    ],
)
def test_lightgbm_ranks_settings_as_the_learner_that_it_stands_in_for(name, varied):
    data, losses = problem(), []
    for *values, leaf in product(*varied.values(), (3, 20)):
        params = dict(zip(varied, values, strict=True), min_samples_leaf=leaf, n_estimators=40)
        (score,) = LEARNERS[name].shortcut({"random_state": 0, **params}, data, [40], "log_loss")
        real = build_learner(Step(name, params), 0).fit(data.X, data.y).predict_proba(data.X_held_out)
        losses.append([log_loss(data.y_held_out, score), log_loss(data.y_held_out, real)])
    assert spearmanr(losses).statistic > 0.8


@pytest.mark.parametrize("sizes", [{"low": 30, "high": 120}, {"choices": [30, 60, 120]}])
def test_a_range_of_forest_sizes_is_really_searched(sizes, tmp_path):
    run = tuned(
        tmp_path,
        [{"random_forest": {"n_estimators": sizes}}],
        validation={"folds": 4},
        tuning={"trials": 1, "metric": "log_loss"},
    )
    assert max(json.loads(params)["n_estimators"] for params in run.folds.params) > 30


def test_lightgbms_subsample_takes_effect(tmp_path):
    run = tuned(tmp_path, [{"lightgbm": {"subsample": {"grid": [0.6, 1.0]}}}], tuning="none")
    assert run.results.log_loss.nunique() == 2


def test_calibration_does_not_depend_on_the_scale_of_each_fits_margins(tmp_path):
    """Under a strong penalty, margins grow with the rows: they double from an inner fold to the final fit."""
    learner = {"sklearn.linear_model:RidgeClassifier": {"alpha": 1e5}}
    settings = {"frame": toy_frame(3000), "calibrate": "sigmoid", "tuning": {"folds": 2}}
    held_out = tuned(tmp_path, [learner], **settings).predictions
    slope = LogisticRegression(C=1e9).fit(logit(held_out[["score"]]), held_out.y_true).coef_.item()
    assert slope == pytest.approx(1, abs=0.2)
