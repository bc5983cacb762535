"""Every learner and selector as plain data: the same scores, nothing of a patient, and no way to run code."""

import json
import sys
from functools import cache

import numpy as np
import pytest
from support import toy_frame

from hfsweep.evaluation.fitting import decide, fit_all_rows
from hfsweep.learners import LEARNERS
from hfsweep.plan import make_plan
from hfsweep.predictor.portable.packing import pack, unpack
from hfsweep.predictor.portable.parts import PARTS
from hfsweep.selectors import SELECTORS
from hfsweep.spec.grid import read_entry
from hfsweep.spec.protocol import Protocol, Recipe

ROWS = 137  # No model has this many of anything but patients.
FEW = {"n_estimators": 7}
SETTINGS = {
    **dict.fromkeys(("random_forest", "gradient_boosting", "xgboost", "lightgbm", "xgboost_survival"), FEW),
    **dict.fromkeys(("catboost", "catboost_survival"), {"iterations": 7}),  # noqa: RUF024
    "voting": {"members": ["logistic", "svm", "svm_knn"]},
    "cnn1d": {"epochs": 1},
    "mlp": {"max_iter": 9},
    "chi2": {"k": 3},
    "boruta": {"max_iter": 6, "n_estimators": 10},
    "columns": {"keep": ["age", "pain"]},
}
HOLD_ROWS = {"knn", "svm", "svm_knn", "pnn", "voting", "crosses"}


@cache
def patients(seed):
    frame, random = toy_frame(ROWS, seed), np.random.default_rng(seed + 10)
    return frame.assign(
        noise=random.normal(size=ROWS),
        stage=random.integers(1, 4, ROWS),
        days=random.exponential(100, ROWS).round() + 1,
    )


@cache
def dataset(is_timed):
    keys = {"time": "days", "horizon": 60} if is_timed else {"drop": ["days"]}
    entry = {"frame": patients(0), "target": "died", "categorical": ["stage"]} | keys
    return make_plan({"datasets": [entry], "learners": ["logistic"]}).datasets[0]


def round_trip(learner, selectors=(), is_timed=False, **protocol):
    """The packed pipeline and its parts, once the copy is seen to score other rows as the original does."""
    *chain, step = (read_entry(each).steps()[0] for each in (*selectors, learner))
    recipe = Recipe(tuple(chain), step, Protocol(tuning=None, **protocol))
    pipeline, parts = fit_all_rows(dataset(is_timed), recipe, 0), set()
    packed = json.loads(json.dumps(pack(pipeline, parts), allow_nan=False))
    new = patients(1).replace({"pain": {"mild": "new"}}).astype({"pain": "category", "stage": "category"})
    (predicted, score), (expected, expected_score) = decide(unpack(packed), new), decide(pipeline, new)
    assert score == pytest.approx(expected_score, abs=1e-7)
    assert (predicted == expected).all()
    return packed, parts


def lists_in(data):
    if isinstance(data, list | dict):
        yield from [data] if isinstance(data, list) else []
        for each in data.values() if isinstance(data, dict) else data:
            yield from lists_in(each)


@pytest.mark.parametrize("name", [*LEARNERS, *SELECTORS])
def test_every_learner_and_selector_comes_back_and_says_if_it_holds_rows(name):
    step = {name: SETTINGS[name]} if name in SETTINGS else name
    if name in LEARNERS:
        packed, parts = round_trip(step, is_timed=LEARNERS[name].needs_follow_up)
    else:
        packed, parts = round_trip("logistic", [step])
    assert any(PARTS[part].holds for part in parts & PARTS.keys()) == (name in HOLD_ROWS)
    if name not in HOLD_ROWS:
        assert ROWS not in map(len, lists_in(packed))
        text = json.dumps(packed)
        assert not [value for value in patients(0).noise if f"{value:.9f}"[:-1] in text][1:]  # but the median
        assert not [
            word for word in ("leaf_count", "leaf_weight", "internal_", "train_finish") if word in text
        ]


@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        ({"random_forest": FEW | {"oob_score": True, "class_weight": "balanced"}}, {"calibrate": "isotonic"}),
        ({"gradient_boosting": FEW | {"loss": "exponential", "subsample": 0.6}}, {"is_timed": True}),
        ({"xgboost": FEW | {"rate_drop": 0.3}}, {}),
        ({"xgboost": FEW | {"booster": "gblinear"}}, {}),
        ({"lightgbm": FEW | {"linear_tree": True}}, {}),
        ({"lightgbm": FEW | {"min_child_samples": 500}}, {}),
        ({"catboost": {"iterations": 7, "grow_policy": "Lossguide"}}, {}),
        ({"svm": {"kernel": "poly", "coef0": 1}}, {"calibrate": True, "threshold": {"sensitivity": 0.9}}),
        ({"knn": {"weights": "distance", "metric": "cosine"}}, {"resample": "smote"}),
        ({"voting": {"members": ["naive_bayes", "svm", {"xgboost": FEW}], "voting": "hard"}}, {}),
        ("logistic", {"prepare": {"outliers": "replace", "scale": "minmax", "bins": {"age": 3}}}),
        ("logistic", {"selectors": ["crosses", {"chi2": {"k": 4}}, "interaction_pca"]}),
    ],
)
def test_other_settings_come_back_too(learner, settings):
    packed, _ = round_trip(learner, **settings)
    assert "knn" in learner or ROWS not in map(len, lists_in(packed))


def test_a_tree_tells_no_counts():
    packed, _ = round_trip({"xgboost": FEW})
    booster = unpack(packed)[-1].learner_.model
    assert not booster.trees_to_dataframe().Cover.any()


@pytest.mark.parametrize(
    "data",
    [
        {"is": "this"},
        {"is": "this:s"},
        {"is": "sklearn.svm:SVC"},
        {"is": "constant", "share": 0.5, "predict_proba": {"is": "kept", "names": []}},
        {
            "is": "voting",
            "classes_": [],
            "n_features_in_": 1,
            "members_": [],
            "voting": "soft",
            "members": ["this:s"],
        },
        {"is": "array", "of": "V8", "shape": [1], "values": [1]},
    ],
)
def test_a_file_can_name_no_other_class_or_attribute(data):
    with pytest.raises((ValueError, KeyError)):
        unpack(data)
    assert "this" not in sys.modules


def test_no_attribute_hides_a_method():
    for name, part in PARTS.items():
        attributes = part.attributes.split()
        kind = type(unpack({"is": name} | dict.fromkeys(attributes)))
        assert not [each for each in attributes if callable(getattr(kind, each, None))]


def test_a_tree_that_points_anywhere_neither_crashes_nor_hangs():
    packed, _ = round_trip("decision_tree")
    pipeline, new = unpack(packed), patients(1).astype({"stage": "category"})
    tree = pipeline[-1].learner_.trees[0]
    tree.left[:], tree.right[:] = 0, 0
    assert len(decide(pipeline, new)[1]) == ROWS
    tree.left[:] = 10**9
    with pytest.raises(IndexError):
        decide(pipeline, new)
