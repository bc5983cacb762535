"""Every metric, from counts and ranks, equal to scikit-learn's and far cheaper.

Each function takes row weights of shape (..., rows), so one call also scores a whole bootstrap.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

COUNT_METRICS = ("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "kappa", "mcc")
RANK_METRICS = ("roc_auc", "average_precision")
LOSSES = ("brier", "log_loss")
METRICS = (*COUNT_METRICS, *RANK_METRICS, *LOSSES)

# With fewer rows of a class than this, a fold's own ranking says too little, and the folds are pooled.
MIN_CLASS_ROWS = 5


def ratio(part: Any, whole: Any, undefined: float = 0.0) -> Array:
    return np.where(whole != 0, part / np.where(whole != 0, whole, 1), undefined)


def confusion(y: Array, predicted: Array, weights: Array) -> tuple[Array, Array, Array, Array]:
    """TP, FP, FN and TN."""
    counts = weights @ np.eye(4)[2 * y + predicted]
    return counts[..., 3], counts[..., 1], counts[..., 2], counts[..., 0]


def count_metrics(tp: Any, fp: Any, fn: Any, tn: Any) -> dict[str, Array]:
    positives, negatives, called, cleared = tp + fn, tn + fp, tp + fp, tn + fn
    recall, specificity = ratio(tp, positives), ratio(tn, negatives)
    agreement = tp * tn - fp * fn
    return {
        "accuracy": ratio(tp + tn, positives + negatives, np.nan),
        "balanced_accuracy": ratio(recall + specificity, np.sign(positives) + np.sign(negatives), np.nan),
        "precision": ratio(tp, called),
        "recall": recall,
        "specificity": specificity,
        "f1": ratio(2 * tp, called + positives),
        "kappa": ratio(2 * agreement, called * negatives + positives * cleared, np.nan),
        "mcc": ratio(agreement, np.sqrt(1.0 * called * positives * negatives * cleared)),
    }


def running_totals(score: Array, weights: Array, rows: Array) -> tuple[Array, Array, Array]:
    """These rows' negated scores and weights, highest score first, and the weight ahead of each place."""
    rows = rows[np.argsort(-score[rows])]
    ranked = weights.T[rows]
    ahead = np.zeros((len(rows) + 1, *ranked.shape[1:]))
    np.cumsum(ranked, axis=0, out=ahead[1:])
    return -score[rows], ranked, ahead


def rank_metrics(y: Array, score: Array, weights: Array) -> dict[str, Array]:
    """Both are means over the positives, of what is ranked ahead of each one or level with it."""
    positives, weight, tp = running_totals(score, weights, np.flatnonzero(y == 1))
    negatives, _, fp = running_totals(score, weights, np.flatnonzero(y == 0))
    tp_reached = tp[positives.searchsorted(positives, "right")]
    fp_reached = fp[negatives.searchsorted(positives, "right")]
    fp_ahead = fp[negatives.searchsorted(positives, "left")]
    misranked = (weight * (fp_ahead + fp_reached)).sum(axis=0) / 2
    precision = tp_reached / np.maximum(tp_reached + fp_reached, np.finfo(float).tiny)
    return {
        "roc_auc": ratio(tp[-1] * fp[-1] - misranked, tp[-1] * fp[-1], np.nan).T,
        "average_precision": ratio((weight * precision).sum(axis=0), tp[-1]).T,
    }


def losses(y: Array, probability: Array, weights: Array) -> dict[str, Array]:
    tiny = np.finfo(float).eps
    given_to_truth = np.where(y == 1, probability, 1 - probability).clip(tiny, 1 - tiny)
    total = weights.sum(axis=-1)
    return {
        "brier": ratio(weights @ (probability - y) ** 2, total, np.nan),
        "log_loss": ratio(weights @ -np.log(given_to_truth), total, np.nan),
    }


def ranked_together(y: Array, fold: Array) -> list[Array]:
    """Each fold's rows, since its model scores on its own scale; all rows as one if a fold is too small."""
    folds, position = np.unique(fold, return_inverse=True)
    if np.bincount(2 * position + y, minlength=2 * len(folds)).min() < MIN_CLASS_ROWS:
        return [np.arange(len(y))]
    return [np.flatnonzero(fold == each) for each in folds]


def rank_metrics_over_folds(y: Array, score: Array, fold: Array, weights: Array) -> dict[str, Array]:
    parts = ranked_together(y, fold)
    each = [rank_metrics(y[rows], score[rows], weights[..., rows]) for rows in parts]
    if len(each) == 1:
        return each[0]
    # A bootstrap resample can leave a fold with one class. That fold then has no say.
    counted = ~np.isnan([metrics["roc_auc"] for metrics in each])
    return {
        name: ratio(np.sum([metrics[name] for metrics in each], 0, where=counted), counted.sum(0), np.nan)
        for name in RANK_METRICS
    }


def cell_metrics(
    y: Array, predicted: Array, score: Array, fold: Array, score_kind: str, weights: Array | None = None
) -> dict[str, Array]:
    """All metrics of one cell's held-out rows. Margins have no losses."""
    weights = np.ones(len(y)) if weights is None else weights
    return (
        count_metrics(*confusion(y, predicted, weights))
        | rank_metrics_over_folds(y, score, fold, weights)
        | (losses(y, score, weights) if score_kind == "probability" else {})
    )


def one_metric(name: str, y: Array, predicted: Array, score: Array) -> float:
    weights = np.ones(len(y))
    if name in RANK_METRICS:
        return float(rank_metrics(y, score, weights)[name])
    if name in LOSSES:
        return float(losses(y, score, weights)[name])
    return float(count_metrics(*confusion(y, predicted, weights))[name])
