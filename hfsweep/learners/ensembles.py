"""Stand-ins for scikit-learn's forest and gradient boosting, for tuning folds.

LightGBM grows much the same trees several times faster, and is used wherever the settings translate.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hfsweep.arrays import Array
from hfsweep.learners.boosters import LIGHTGBM_DEFAULTS, lightgbm_rounds
from hfsweep.learners.record import Problem

TUNING_TREES = 24
TREE_PARAMETERS = {"random_state", "n_estimators", "max_depth", "min_samples_leaf", "max_features"}
DEEPEST_FULL_TREE = 11
"""LightGBM sets memory aside for each leaf that a tree may have, so none has more than a tree this deep."""
IN_A_BOOTSTRAP = 1 - 1 / math.e
"""The share of the rows that are drawn at least once."""
FOREST_BINS = 32
FEW_VALUES = 5


def boosting(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    from sklearn.ensemble import GradientBoostingClassifier

    shape = {"max_depth": 3, **params}
    rate, share = shape.pop("learning_rate", 0.1), shape.pop("subsample", 1.0)
    if trees := _lightgbm_trees(shape, problem):
        yield from lightgbm_rounds(
            trees | {"learning_rate": rate, "subsample": share}, problem, sizes, metric
        )
        return
    model = GradientBoostingClassifier(**{**params, "warm_start": True})
    for size in sizes:
        model.n_estimators = size
        yield model.fit(problem.X, problem.y, problem.weights).predict_proba(problem.X_held_out)[:, 1]


def forest(params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str) -> Iterator[Array]:
    """A few trees rank settings much as many do. On a 0/1 label, squared error is half the Gini impurity."""
    shape = {"max_features": "sqrt", **params}
    sizes = sizes if len(sizes) > 1 else [min(sizes[0], TUNING_TREES)]
    # A forest draws its rows by their weights, which LightGBM cannot.
    if problem.weights is None and (trees := _lightgbm_trees(shape, problem)):
        bagged = {"boosting_type": "rf", "subsample": IN_A_BOOTSTRAP, "max_bin": FOREST_BINS}
        # A tree without a split gives 0, so the label is centred for that to mean the prevalence.
        mean = problem.y.mean()
        centred = problem.once("centred", lambda: replace(problem, y=problem.y - mean, cache={}))
        scores = lightgbm_rounds(trees | bagged | {"objective": "regression"}, centred, sizes, metric)
        return ((score + mean).clip(0, 1) for score in scores)
    return _bare_trees(shape, problem, sizes)


def _is_coarse(problem: Problem) -> bool:
    """Columns are then soon constant in a node. LightGBM stops if it draws those; scikit-learn goes on."""
    columns = problem.X.T
    return bool(problem.once("coarse", lambda: all(len(np.unique(each)) <= FEW_VALUES for each in columns)))


def _lightgbm_trees(shape: Mapping[str, Any], problem: Problem) -> dict[str, Any] | None:
    """The same trees in LightGBM's words. None for what it has no word for, or scikit-learn would refuse."""
    if _is_coarse(problem):
        return None
    rows, columns = problem.X.shape
    depth = rows if shape.get("max_depth") is None else shape["max_depth"]
    leaf = shape.get("min_samples_leaf", 1)
    tried: Any = shape.get("max_features")
    if isinstance(tried, float):
        tried = max(1, int(tried * columns))
    elif tried in (None, "sqrt"):
        tried = math.isqrt(columns) if tried else columns
    counts = depth, leaf, tried
    if not set(shape) <= TREE_PARAMETERS or not all(isinstance(count, int) and count > 0 for count in counts):
        return None
    return LIGHTGBM_DEFAULTS | {
        "random_state": shape["random_state"],
        "max_depth": min(depth, rows),
        "num_leaves": max(2, min(2 ** min(depth, DEEPEST_FULL_TREE), rows // leaf)),
        "min_child_samples": leaf,
        "feature_fraction_bynode": min(1, tried / columns),
        "subsample_freq": 1,
        "feature_pre_filter": False,
        "min_data_in_bin": 1,
    }


def _bare_trees(settings: dict[str, Any], problem: Problem, sizes: Sequence[int]) -> Iterator[Array]:
    """scikit-learn's own trees, grown without a forest's overhead."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
    from sklearn.utils.class_weight import compute_sample_weight

    for of_the_forest in ("n_estimators", "n_jobs", "oob_score", "verbose", "warm_start"):
        settings.pop(of_the_forest, None)
    bootstrap, share = settings.pop("bootstrap", True), settings.pop("max_samples", None)
    rows = len(problem.y)
    drawn = rows if share is None else share if isinstance(share, int) else max(1, int(share * rows))
    weights = np.ones(rows) if problem.weights is None else problem.weights
    if by_class := settings.pop("class_weight", None):
        weights = weights * compute_sample_weight(
            by_class if isinstance(by_class, dict) else "balanced", problem.y
        )
    random = settings["random_state"] = np.random.RandomState(settings["random_state"])
    # A regressor has no classes to check.
    if settings.get("criterion", "gini") == "gini":
        halved = {name: settings.get(name, 0) / 2 for name in ("ccp_alpha", "min_impurity_decrease")}
        tree = DecisionTreeRegressor(**settings | halved | {"criterion": "squared_error"})
    else:
        tree = DecisionTreeClassifier(**settings)
    X, X_held_out, y = problem.once(
        "trees",
        lambda: (
            np.asfortranarray(problem.X, "f4"),
            np.ascontiguousarray(problem.X_held_out, "f4"),
            1.0 * problem.y,
        ),
    )
    total, grown = np.zeros(len(X_held_out)), 0
    for size in sizes:
        while grown < size:
            counts = weights
            if bootstrap:
                draws = np.searchsorted(weights.cumsum(), random.random_sample(drawn) * weights.sum())
                counts = np.bincount(draws.clip(max=rows - 1), minlength=rows).astype(float)
            total += tree.fit(X, y, counts, check_input=False).tree_.predict(X_held_out)[:, -1]
            grown += 1
        yield total / grown
