"""A category with many levels is kept sparse between fits, which changes no result."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import OneHotEncoder
from support import toy_frame

from hfsweep.evaluation import preparation
from hfsweep.evaluation.evaluate import FoldScorer
from hfsweep.evaluation.folds import Splits
from hfsweep.evaluation.preparation import Arrays, Cleaner, Encoder
from hfsweep.plan import make_plan


def candidates(rows, levels, columns=slice(None), **settings):
    frame = toy_frame(rows).loc[:, columns]
    frame["clinic"] = [f"clinic {code}" for code in np.random.default_rng(1).integers(levels, size=rows)]
    dataset = {"frame": frame, "target": "died", "categorical": ["clinic"], "use": ["clinic"]}
    sweep = {"datasets": [dataset], "seeds": 1, "tuning": {"trials": 2}, "learners": ["naive_bayes"]}
    return make_plan(sweep | settings).candidates


def scores(candidates):
    first = candidates[0]
    scorer = FoldScorer(Splits(first.dataset, first.recipe.protocol, first.recipe.leaks, 0).fold(0))
    return [scorer.score(candidate.recipe).predictions["score"] for candidate in candidates]


@pytest.mark.parametrize("seed", range(5))
def test_sparse_columns_are_scikit_learns(monkeypatch, seed):
    monkeypatch.setattr(preparation, "SPARSE_BYTES", 0)
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({str(levels): random.integers(levels, size=120) for levels in (1, 2, 3, 90)})
    training, new = frame[:60].astype("category"), frame[60:].astype("category")
    encoded = Encoder().fit(Cleaner().fit_transform(training)).apply(Arrays.of(new))
    expected = OneHotEncoder(drop="if_binary", handle_unknown="ignore").fit(training)
    with pytest.warns(UserWarning, match="unknown categories"):
        np.testing.assert_array_equal(encoded.toarray(), expected.transform(new).toarray())


@pytest.mark.parametrize(
    "settings",
    [
        {
            "learners": ["logistic", "knn", "svm", "lightgbm", {"xgboost": {"n_estimators": 5}}],
            "calibrate": True,
        },
        {"selectors": [{"chi2": {"k": 5}}, "sklearn.feature_selection:VarianceThreshold"]},
        {"resample": "smote", "columns": slice("smoker", None), "learners": ["logistic"]},
        {"resample": "oversample", "leaks": ["prepare_before_split"], "train_metrics": True},
    ],
)
def test_scores_are_those_of_dense_rows(monkeypatch, settings):
    planned = candidates(200, 40, **settings)
    expected = scores(planned)
    monkeypatch.setattr(preparation, "SPARSE_BYTES", 0)
    np.testing.assert_array_equal(scores(planned), expected)


def test_inner_folds_and_selectors_do_not_multiply_the_memory():
    rows, levels = 5_000, 400
    selectors = ["none", "correlation", {"chi2": {"k": 6}}]
    planned = candidates(rows, levels, learners=["logistic"], selectors=selectors, calibrate=True)
    scores(planned[:1])  # For the imports.
    tracemalloc.start()
    try:
        scores(planned)
        assert tracemalloc.get_traced_memory()[1] < 2 * (8 * rows * levels)
    finally:
        tracemalloc.stop()
