"""Every metric against scikit-learn's."""

import warnings

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn import metrics

from hfsweep.analysis.measuring import measure
from hfsweep.analysis.predictions import HeldOut
from hfsweep.evaluation.metrics import METRICS, cell_metrics, one_metric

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
    assert set(plain) == set(METRICS)
    ours = cell_metrics(y, predicted, score, fold, "probability")
    assert ours == pytest.approx(plain, abs=1e-9, nan_ok=True)
    assert {name: one_metric(name, y, predicted, score) for name in METRICS} == pytest.approx(
        plain, abs=1e-9, nan_ok=True
    )
    weighted = measure([HeldOut(0, "probability", fold, fold, y, predicted, score)], 1.0 * weight[:, None])
    assert {name: value.item() for name, value in weighted.items()} == pytest.approx(
        reference(y, predicted, score, weight), abs=1e-9, nan_ok=True
    )


@pytest.mark.parametrize(("positives_in_last_fold", "pooled"), [(5, False), (4, True), (0, True)])
def test_rankings_are_averaged_over_folds_unless_one_is_too_small(positives_in_last_fold, pooled):
    fold = np.repeat([0, 1, 2], 20)
    y = np.concatenate([np.arange(20) < count for count in (8, 10, positives_in_last_fold)]).astype(int)
    score = np.random.default_rng(0).normal(y + fold).round(1)
    ours = cell_metrics(y, y, score, fold, "margin")
    parts = [slice(None)] if pooled else [fold == number for number in range(3)]
    for name, theirs in (
        ("roc_auc", metrics.roc_auc_score),
        ("average_precision", metrics.average_precision_score),
    ):
        assert ours[name] == pytest.approx(np.mean([theirs(y[part], score[part]) for part in parts]))
    assert "brier" not in ours
