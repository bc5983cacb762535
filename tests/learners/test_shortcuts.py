"""Every shortcut against the library's own fit, on awkward data and random settings from its space."""

import numpy as np
import pytest
from followed import follow_up_of, followed_frame
from scipy.special import expit

from hfsweep.evaluation.fitting import one_quiet_thread
from hfsweep.learners import LEARNERS
from hfsweep.learners.building import build_learner, learner_params, predict_with_score
from hfsweep.learners.record import Problem
from hfsweep.spec.step import Choices, Step

SHAPES = {"yes/no": (150, 6), "coarse": (150, 5), "wide": (60, 80), "tiny": (24, 3)}
EXACT = {"xgboost": 1e-6, "lightgbm": 1e-6, "catboost": 1e-6, "knn": 1e-6, "svm": 1e-3}
# These draw other random numbers than the library does, or grow slightly different trees.
APPROXIMATE = ["random_forest", "gradient_boosting", "mlp"]

every_kind = pytest.mark.parametrize("kind", SHAPES)


@pytest.fixture(autouse=True)
def quiet():
    with one_quiet_thread():
        yield


def problem(kind, random, weighted=False):
    rows, columns = SHAPES[kind]
    X = random.normal(size=(rows + 100, columns))
    if kind == "yes/no":
        X = 1.0 * (np.linspace(0, 2, columns) < X)
    elif kind == "coarse":
        X = X.round().clip(-1, 1)
    y = (random.logistic(size=len(X)) < 1.5 * X[:, 0] - X[:, 1] - 0.5).astype(int)
    return Problem(X[:rows], y[:rows], 1.0 + y[:rows] if weighted else None, X[rows:], y[rows:])


def drawn(name, random):
    def draw(values):
        if isinstance(values, Choices):
            return values.extremes[random.integers(len(values.extremes))]
        value = random.choice((np.geomspace if values.log else np.linspace)(*values.extremes)).item()
        return round(value) if values.whole else value

    return {key: draw(values) for key, values in LEARNERS[name].space.items()}


def shortcut(name, params, data, sizes):
    record = LEARNERS[name]
    return list(record.shortcut({"random_state": 1, **record.defaults, **params}, data, sizes, "log_loss"))


def own_fit(name, params, data, size, seed=1):
    counted = {LEARNERS[name].size[0]: size} if LEARNERS[name].size else {}
    learner = build_learner(Step(name, params | counted), seed)
    learner.fit(data.X, data.y, **({} if data.weights is None else {"sample_weight": data.weights}))
    score = predict_with_score(learner, data.X_held_out)[1]
    return score if hasattr(learner, "predict_proba") else expit(score)


def assert_exact(name, params, data, sizes):
    scores = shortcut(name, params, data, sizes)
    assert scores
    for size, score in zip(sizes, scores, strict=name != "catboost"):  # CatBoost may stop early.
        np.testing.assert_allclose(score, own_fit(name, params, data, size), atol=EXACT[name], err_msg=params)


def test_no_shortcut_is_left_out():
    assert {name for name, record in LEARNERS.items() if record.shortcut} == {
        *EXACT,
        *APPROXIMATE,
        "xgboost_survival",
    }


@pytest.mark.parametrize("objective", ["survival:cox", "survival:aft"])
def test_the_survival_shortcut_equals_the_final_fit(objective):
    frame, _ = followed_frame(200, competing=0.1)
    X, follow_up = frame[["age", "marker", "noise"]].to_numpy(), follow_up_of(frame[:150])
    data = Problem(X[:150], follow_up.y, None, X[150:], np.zeros(50), follow_up=follow_up)
    step = Step("xgboost_survival", {"objective": objective, "max_depth": 3, "reg_lambda": 5.0})
    scores = LEARNERS[step.name].shortcut(
        learner_params(step) | {"random_state": 0}, data, [5, 30], "log_loss"
    )
    for size, score in zip([5, 30], scores, strict=True):
        model = build_learner(step, 0, {"n_estimators": size}).fit(data.X, follow_up)
        np.testing.assert_allclose(score, model.predict_proba(data.X_held_out)[:, 1], atol=1e-6)


@every_kind
@pytest.mark.parametrize("name", EXACT)
def test_an_exact_shortcut_equals_the_library(name, kind):
    random = np.random.default_rng(0)
    for weighted in (False, name != "knn"):
        data = problem(kind, random, weighted)  # Shared, since a trial must leave no trace in it.
        for _ in range(2 if name == "catboost" else 6):
            params = drawn(name, random)
            if name == "knn":
                params["n_neighbors"] = min(params["n_neighbors"], len(data.y))
            if name == "svm":  # Its own rough tolerance is tested with tuning.
                params["tol"] = 1e-5
            assert_exact(name, params, data, [4, 9, 20] if LEARNERS[name].size else [1])


@every_kind
@pytest.mark.parametrize("name", APPROXIMATE)
def test_a_stand_in_is_about_as_near_to_the_library_as_another_seed_is(name, kind):
    random, size = np.random.default_rng(0), 24
    for trial in range(4):
        data, params = problem(kind, random, weighted=trial == 3), drawn(name, random)
        params[LEARNERS[name].size[0]] = size
        (score,) = shortcut(name, params, data, [size])
        fits = np.array([own_fit(name, params, data, size, seed) for seed in range(4)])
        by_chance = np.abs(fits[1:] - fits[0]).mean()
        assert np.abs(score - fits).mean() < 1.5 * by_chance + 0.03, params


@pytest.mark.parametrize(
    ("name", "params", "sizes"),
    [
        (
            "lightgbm",
            {"min_child_samples": 50, "colsample_bytree": 0.3, "feature_pre_filter": False},
            [5, 30],
        ),
        ("lightgbm", {"min_child_samples": 500}, [4, 9]),
        ("lightgbm", {"sigmoid": 2.0, "class_weight": "balanced"}, [4, 9]),
        ("lightgbm", {"objective": "cross_entropy"}, [4, 9]),
        ("xgboost", {"feature_weights": [9, 1, 1, 1, 1, 1], "colsample_bynode": 0.4}, [4, 9]),
        ("xgboost", {"missing": 0.0, "scale_pos_weight": 2}, [4, 9]),
        ("catboost", {"depth": 2}, [10, 40]),
        ("catboost", {"depth": 2, "learning_rate": 0.02}, [30, 200]),
        ("catboost", {"depth": 4, "learning_rate": 0.9, "leaf_estimation_iterations": 1}, [80, 100]),
        (
            "catboost",
            {
                "learning_rate": 0.1,
                "leaf_estimation_iterations": 1,
                "monotone_constraints": [1, 0, 0, 0, 0, 0],
            },
            [5, 15],
        ),
        ("svm", {"probability": True, "gamma": 0.1}, [1]),
    ],
)
def test_settings_outside_the_spaces(name, params, sizes):
    assert_exact(name, params, problem("yes/no", np.random.default_rng(1)), sizes)


def test_catboost_takes_no_strides_where_it_would_change_its_own_settings():
    params = {"learning_rate": 0.02}
    assert LEARNERS["catboost"].in_strides(params, [300]) == (params, [300])
