"""Every metric, from counts and ranks. On one test set they equal scikit-learn's, and are far cheaper.

Row weights have the shape (..., rows), so that one call also scores a whole bootstrap.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hfsweep.arrays import Array, ratio

COUNT_METRICS = ("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "kappa", "mcc")
RANK_METRICS = ("roc_auc", "average_precision")
LOSSES = ("brier", "log_loss")
METRICS = (*COUNT_METRICS, *RANK_METRICS, *LOSSES)

# In smaller folds, precision flatters: a guess that ranks one positive among three rows averages 0.61.
FEWEST_CURVE_ROWS = 10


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
    """The rows of each fold that has both classes. Each fold's model scores on a scale of its own."""
    order = np.argsort(fold, kind="stable")
    folds = np.split(order, np.flatnonzero(np.diff(fold[order])) + 1)
    return [rows for rows in folds if 0 < y[rows].sum() < len(rows)]


def fold_weight(positives: Any, negatives: Any) -> Array:
    """Mantel and Haenszel's: about the inverse of the variance of the fold's AUC."""
    return ratio(positives * negatives, positives + negatives)


def has_curves(folds: Sequence[Array]) -> bool:
    """Whether these folds give curves and average precision. A row's fold must, on average, be large."""
    sizes = np.array(list(map(len, folds)))
    return len(folds) == 1 or bool(ratio(sizes @ sizes, sizes.sum()) >= FEWEST_CURVE_ROWS)


def _over_folds(y: Array, score: Array, fold: Array) -> dict[str, Any]:
    folds = ranked_together(y, fold)
    each = [rank_metrics(y[rows], score[rows]) for rows in folds]
    weight = np.array([fold_weight(y[rows].sum(), (1 - y[rows]).sum()) for rows in folds])
    means = {
        name: ratio((weight * [own[name] for own in each]).sum(), weight.sum(), np.nan)
        for name in RANK_METRICS
    }
    return means if has_curves(folds) else means | {"average_precision": np.nan}


def cell_metrics(y: Array, predicted: Array, score: Array, fold: Array, score_kind: str) -> dict[str, float]:
    """All metrics of one cell's held-out rows. Margins have no losses."""
    weights = np.ones(len(y))
    figures = (
        count_metrics(*confusion(y, predicted, weights))
        | _over_folds(y, score, fold)
        | (losses(y, score, weights) if score_kind == "probability" else {})
    )
    return {name: float(value) for name, value in figures.items()}


def one_metric(name: str, y: Array, predicted: Array, score: Array) -> float:
    if name in RANK_METRICS:
        return float(rank_metrics(y, score)[name])
    if name in LOSSES:
        return float(losses(y, score, np.ones(len(y)))[name])
    return float(count_metrics(*confusion(y, predicted, np.ones(len(y))))[name])
