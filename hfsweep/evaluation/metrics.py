"""Every metric, from counts and ranks, equal to scikit-learn's and far cheaper.

Row weights have the shape (..., rows), so that one call also scores a whole bootstrap.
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


def rank_metrics(y: Array, score: Array) -> dict[str, float]:
    """Both are means over the positives, of what is ranked ahead of each one or level with it."""
    positives, negatives = np.sort(-score[y == 1]), np.sort(-score[y == 0])
    tp, fp = positives.searchsorted(positives, "right"), negatives.searchsorted(positives, "right")
    misranked = (fp.sum() + negatives.searchsorted(positives, "left").sum()) / 2
    pairs = len(positives) * len(negatives)
    return {
        "roc_auc": (pairs - misranked) / pairs if pairs else np.nan,
        "average_precision": (tp / (tp + fp)).sum() / max(len(positives), 1),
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


def cell_metrics(y: Array, predicted: Array, score: Array, fold: Array, score_kind: str) -> dict[str, float]:
    """All metrics of one cell's held-out rows. Margins have no losses."""
    weights = np.ones(len(y))
    ranked = [rank_metrics(y[rows], score[rows]) for rows in ranked_together(y, fold)]
    figures = (
        count_metrics(*confusion(y, predicted, weights))
        | {name: sum(each[name] for each in ranked) / len(ranked) for name in RANK_METRICS}
        | (losses(y, score, weights) if score_kind == "probability" else {})
    )
    return {name: float(value) for name, value in figures.items()}


def one_metric(name: str, y: Array, predicted: Array, score: Array) -> float:
    if name in RANK_METRICS:
        return float(rank_metrics(y, score)[name])
    if name in LOSSES:
        return float(losses(y, score, np.ones(len(y)))[name])
    return float(count_metrics(*confusion(y, predicted, np.ones(len(y))))[name])
