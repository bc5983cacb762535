"""The metrics. On one test set they equal scikit-learn's, and are far cheaper.

With follow-up, each row counts by its censoring weight. Each formula also takes arrays with further axes,
so that one call scores a whole bootstrap.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hfsweep.arrays import Array, ratio
from hfsweep.outcomes.base import Metric
from hfsweep.outcomes.concordance import paired_figure

# In smaller folds, precision flatters: a guess that ranks one positive among three rows averages 0.61.
FEWEST_CURVE_ROWS = 10
TINY = np.finfo(float).eps


class Confusion(NamedTuple):
    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @property
    def other_class(self) -> "Confusion":
        return Confusion(*self[::-1])


class Ranking(NamedTuple):
    """For each step from the top: the positives and negatives so far, and the negatives level with it."""

    tp: Array
    fp: Array
    tied: Array
    positives: Any
    negatives: Any
    over_positives: Callable[[Array], Any]
    """Sums a value of the steps over the positives that they hold."""


def _recall(c: Confusion) -> Array:
    return ratio(c.tp, c.tp + c.fn)


def _precision(c: Confusion) -> Array:
    return ratio(c.tp, c.tp + c.fp)


def _balanced_accuracy(c: Confusion) -> Array:
    return ratio(_recall(c) + _recall(c.other_class), np.sign(c.tp + c.fn) + np.sign(c.tn + c.fp), np.nan)


def _kappa(c: Confusion) -> Array:
    by_chance = (c.tp + c.fp) * (c.tn + c.fp) + (c.tp + c.fn) * (c.tn + c.fn)
    return ratio(2 * (c.tp * c.tn - c.fp * c.fn), by_chance, np.nan)


def _mcc(c: Confusion) -> Array:
    margins = 1.0 * (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(margins))


def _roc_auc(r: Ranking) -> Array:
    pairs, misranked = r.positives * r.negatives, r.over_positives(r.fp) - r.over_positives(r.tied) / 2
    return ratio(pairs - misranked, pairs, np.nan)


def _average_precision(r: Ranking) -> Array:
    return ratio(r.over_positives(r.tp / np.maximum(r.tp + r.fp, TINY)), r.positives)


def _log_loss(y: Array, risk: Array) -> Any:
    return -np.log(np.where(y == 1, risk, 1 - risk).clip(TINY, 1 - TINY))


METRICS = {
    "accuracy": Metric("accuracy", "counts", lambda c: ratio(c.tp + c.tn, sum(c), np.nan), 1.5, "everyone"),
    "balanced_accuracy": Metric("balanced accuracy", "counts", _balanced_accuracy, chance=0.5),
    "precision": Metric("precision", "counts", _precision, 1.0, "called"),
    "recall": Metric("recall", "counts", _recall, rests_on="positives"),
    "specificity": Metric("specificity", "counts", lambda c: _recall(c.other_class), rests_on="negatives"),
    "npv": Metric("NPV", "counts", lambda c: _precision(c.other_class), 1.25, "cleared"),
    "f1": Metric("F1", "counts", lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn), 2.5),
    "kappa": Metric("kappa", "counts", _kappa, limits=(-1.0, 1.0), chance=0.0),
    "mcc": Metric("MCC", "counts", _mcc, limits=(-1.0, 1.0), chance=0.0),
    "roc_auc": Metric("ROC AUC", "ranks", _roc_auc, 1.5, chance=0.5),
    "average_precision": Metric("average precision", "ranks", _average_precision, 1.75),
    "brier": Metric("Brier score", "risks", lambda y, risk: (risk - y) ** 2, 1.5, "everyone"),
    "log_loss": Metric("log loss", "risks", _log_loss, 1.5, limits=(0.0, np.inf)),
    "c_index": Metric("C-index", "pairs", paired_figure, 1.5, "events", chance=0.5),
}
OTHER_NAMES = {
    "recall": ("sensitivity", "tpr", "true_positive_rate"),
    "specificity": ("tnr", "true_negative_rate"),
    "precision": ("ppv", "positive_predictive_value"),
    "npv": ("negative_predictive_value",),
    "f1": ("f1_score", "f_measure"),
    "kappa": ("cohen_kappa",),
    "roc_auc": ("auc", "auroc", "auc_roc", "c_statistic"),
    "c_index": ("concordance", "concordance_index", "harrell_c"),
    "brier": ("brier_score",),
    "log_loss": ("logloss", "cross_entropy"),
}
COUNTS = list(Confusion._fields)
COUNT_METRICS, RANK_METRICS, LOSSES = (
    tuple(name for name, metric in METRICS.items() if metric.takes == takes)
    for takes in ("counts", "ranks", "risks")
)
BINARY_METRICS = (*COUNT_METRICS, *RANK_METRICS, *LOSSES)


def confusion(y: Array, predicted: Array, weights: Array | None = None) -> Confusion:
    counts = (np.ones(len(y)) if weights is None else weights) @ np.eye(4)[2 * y + predicted]
    return Confusion(counts[..., 3], counts[..., 1], counts[..., 2], counts[..., 0])


def ranking(y: Array, score: Array, weights: Array | None = None) -> Ranking:
    """A step for each positive."""
    order = np.argsort(-score)
    falling, is_positive = -score[order], y[order] == 1
    weight = np.ones(len(y)) if weights is None else weights[order]
    tp, fp = (np.append(0, np.cumsum(weight * of_class)) for of_class in (is_positive, ~is_positive))
    before, through = (falling.searchsorted(falling[is_positive], side) for side in ("left", "right"))
    own = weight[is_positive]
    return Ranking(
        tp[through], fp[through], fp[through] - fp[before], tp[-1], fp[-1], lambda of: (own * of).sum()
    )


def count_metrics(*counts: Any) -> dict[str, Array]:
    return {name: METRICS[name].formula(Confusion(*counts)) for name in COUNT_METRICS}


def mean_loss(name: str, y: Array, risk: Array, weights: Array) -> Array:
    return ratio(weights @ METRICS[name].formula(y, risk), weights.sum(axis=-1), np.nan)


def one_metric(name: str, y: Array, predicted: Array, score: Array, weights: Array | None = None) -> float:
    """On one test set."""
    if name in LOSSES:
        return float(mean_loss(name, y, score, np.ones(len(y)) if weights is None else weights))
    taken = ranking(y, score, weights) if name in RANK_METRICS else confusion(y, predicted, weights)
    return float(METRICS[name].formula(taken))


def folds_of(fold: Array) -> list[Array]:
    order = np.argsort(fold, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(fold[order])) + 1)


def ranked_together(y: Array, fold: Array) -> list[Array]:
    """The rows of each fold that has both classes. Each fold's model scores on a scale of its own."""
    return [rows for rows in folds_of(fold) if 0 < y[rows].sum() < len(rows)]


def fold_weight(positives: Any, negatives: Any) -> Array:
    """Mantel and Haenszel's: about the inverse of the variance of the fold's AUC."""
    return ratio(positives * negatives, positives + negatives)


def has_curves(folds: Sequence[Array]) -> bool:
    """Whether these folds give curves and average precision. A row's fold must, on average, be large."""
    sizes = np.array(list(map(len, folds)))
    return len(folds) == 1 or bool(ratio(sizes @ sizes, sizes.sum()) >= FEWEST_CURVE_ROWS)


def cell_metrics(
    y: Array, predicted: Array, score: Array, fold: Array, score_kind: str, weights: Array | None = None
) -> dict[str, float]:
    """Of one cell's held-out rows. Margins have no losses."""
    weights = np.ones(len(y)) if weights is None else weights
    figures, folds = count_metrics(*confusion(y, predicted, weights)), ranked_together(y, fold)
    rankings = [ranking(y[rows], score[rows], weights[rows]) for rows in folds]
    weight = np.array([fold_weight(each.positives, each.negatives) for each in rankings])
    for name in RANK_METRICS:
        by_fold = np.nan_to_num([*map(METRICS[name].formula, rankings)])
        figures[name] = ratio((weight * by_fold).sum(), weight.sum(), np.nan)
    figures |= {name: mean_loss(name, y, score, weights) for name in LOSSES if score_kind == "probability"}
    found = {name: float(value) for name, value in figures.items()}
    return found if has_curves(folds) else found | {"average_precision": np.nan}


def without_features(y: Array, weights: Array | None, rows: int) -> tuple[Array, Array]:
    """What a model without features gives to some rows: the commoner class, and the prevalence."""
    prevalence = float(np.average(y, weights=weights))
    return np.full(rows, int(prevalence > 0.5)), np.full(rows, prevalence)
