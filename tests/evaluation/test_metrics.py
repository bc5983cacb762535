"""Every metric against scikit-learn's."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.intervals import intervals
from hfsweep.analysis.measuring import measure
from hfsweep.analysis.predictions import HeldOut
from hfsweep.outcomes.metrics import BINARY_METRICS, cell_metrics, one_metric

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)
scores = st.one_of(st.sampled_from([0.0, 0.25, 0.5, 1.0]), st.floats(0, 1))
rows = st.lists(
    st.tuples(st.integers(0, 1), st.integers(0, 1), scores, st.integers(1, 3)), min_size=1, max_size=40
)


def reference(y, predicted, score, weight=None):
    w = {"sample_weight": weight}
    with warnings.catch_warnings(action="ignore"):
        return {
            "accuracy": metrics.accuracy_score(y, predicted, **w),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted, **w),
            "precision": metrics.precision_score(y, predicted, **w),
            "recall": metrics.recall_score(y, predicted, **w),
            "npv": metrics.precision_score(y, predicted, pos_label=0, **w),
            "specificity": metrics.recall_score(y, predicted, pos_label=0, **w),
            "f1": metrics.f1_score(y, predicted, **w),
            "kappa": metrics.cohen_kappa_score(y, predicted, labels=[0, 1], **w),
            "mcc": metrics.matthews_corrcoef(y, predicted, **w),
            "roc_auc": metrics.roc_auc_score(y, score, **w),
            "average_precision": metrics.average_precision_score(y, score, **w),
            "brier": metrics.brier_score_loss(y, score, pos_label=1, labels=[0, 1], **w),
            "log_loss": metrics.log_loss(y, score, labels=[0, 1], **w),
        }


@seeded
@given(rows)
@example([(1, 1, 0.5, 1), (1, 0, 0.5, 1)])
@example([(0, 0, 0.0, 1), (0, 0, 1.0, 2)])
def test_every_metric_equals_scikit_learns(table):
    y, predicted, score, weight = map(np.array, zip(*table, strict=True))
    fold = np.zeros(len(y), int)
    plain = reference(y, predicted, score)
    assert set(plain) == set(BINARY_METRICS)
    ours = cell_metrics(y, predicted, score, fold, "probability")
    unranked = {"average_precision": np.nan} if len(set(y)) < 2 else {}
    assert ours == pytest.approx(plain | unranked, abs=1e-9, nan_ok=True)
    assert {name: one_metric(name, y, predicted, score) for name in BINARY_METRICS} == pytest.approx(
        plain, abs=1e-9, nan_ok=True
    )
    weighted = measure([HeldOut(0, "probability", fold, fold, y, predicted, score)], 1.0 * weight[:, None])
    assert {name: value.item() for name, value in weighted.items()} == pytest.approx(
        reference(y, predicted, score, weight) | unranked, abs=1e-9, nan_ok=True
    )


RANKINGS = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}


def over_folds(y, score, fold):
    return cell_metrics(y, y, score, fold, "margin")


@pytest.mark.parametrize(
    ("rows", "positives", "gap"), [(300, 135, 1e-12), (303, 139, 1e-3), (400, 10, 1e-12)]
)
def test_stratified_folds_give_scikit_learns_mean(rows, positives, gap):
    y = (np.arange(rows) < positives).astype(int)
    X = np.random.default_rng(0).normal(y[:, None] / 2, size=(rows, 3))
    splits = StratifiedKFold(5, shuffle=True, random_state=0)
    fold = np.empty(rows, int)
    for number, (_, test) in enumerate(splits.split(X, y)):
        fold[test] = number
    score = cross_val_predict(LogisticRegression(), X, y, cv=splits, method="decision_function")
    ours = over_folds(y, score, fold)
    for name in RANKINGS:
        theirs = cross_val_score(LogisticRegression(), X, y, cv=splits, scoring=name).mean()
        assert ours[name] == pytest.approx(theirs, abs=gap)
    assert "brier" not in ours


@pytest.mark.parametrize("positives", [0, 1, 3])
def test_a_tiny_fold_has_a_tiny_say(positives):
    rng = np.random.default_rng(0)
    fold = np.repeat([0, 1, 2, 3], [200, 200, 200, 6])
    y = np.append(rng.random(600) < np.repeat([0.2, 0.5, 0.8], 200), np.arange(6) < positives).astype(int)
    score = rng.normal(np.where(fold < 3, y, -5 * y) - 2 * fold)
    large = fold < 3
    assert over_folds(y, score, fold) == pytest.approx(
        over_folds(y[large], score[large], fold[large]), abs=0.015
    )


@seeded
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 9), st.integers(0, 5)), min_size=1, max_size=80))
def test_auc_counts_pairs_within_folds_whatever_each_folds_scale(table):
    y, score, fold = map(np.array, zip(*table, strict=True))
    pairs = (y[:, None] > y) & (fold[:, None] == fold)
    weight = pairs / np.bincount(fold)[fold]
    right = (1 + np.sign(score[:, None] - score)) / 2
    expected = (weight * right).sum() / weight.sum() if pairs.any() else np.nan
    rescaled = over_folds(y, score * (1 + fold) - 7 * fold, fold)
    assert rescaled["roc_auc"] == pytest.approx(expected, nan_ok=True)
    assert rescaled == pytest.approx(over_folds(y, score, fold), nan_ok=True)


def test_guessing_on_tiny_folds_scores_a_half_or_nothing():
    y = np.random.default_rng(0).integers(2, size=297)
    for folds, auc in ((100, 0.5), (297, np.nan)):
        fold = np.arange(297) % folds
        prevalence = np.array([y[fold != own].mean() for own in fold])
        found = over_folds(y, prevalence, fold)
        assert [found[name] for name in RANKINGS] == pytest.approx([auc, np.nan], nan_ok=True)


def test_a_perfect_npv_is_only_as_sure_as_the_cleared_patients_make_it():
    y, predicted = np.repeat([0, 1], 100), np.repeat([0, 1], [6, 194])
    cell = HeldOut(0, "margin", np.arange(200), np.zeros(200, int), y, predicted, 1.0 * predicted, False)
    rows = pd.DataFrame({"row": cell.row, "group": cell.row})
    wilson = binomtest(6, 6).proportion_ci(method="wilson")
    assert intervals([cell], Bootstrap(rows), fixed_model=True)["npv"] == pytest.approx((1, wilson.low, 1))
