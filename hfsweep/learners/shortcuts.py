"""Cheaper stand-ins for a fit, for tuning folds. The libraries are imported on use."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hfsweep.evaluation.metrics import Array
from hfsweep.learners.record import Problem

TUNING_TREES = 24
SHARED_NEIGHBOURS = 50


def neighbours(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    """Every k and weighting is read from one search for neighbours."""
    from sklearn.neighbors import NearestNeighbors

    search = {name: value for name, value in params.items() if name != "random_state"}
    k, weighting = search.pop("n_neighbors", 5), search.pop("weights", "uniform")
    if k > len(problem.y):
        raise ValueError(f"n_neighbors is {k}, but a tuning fold has only {len(problem.y)} training rows")
    search["n_neighbors"] = min(max(k, SHARED_NEIGHBOURS), len(problem.y))
    distance, index = problem.once(
        ("neighbours", repr(sorted(search.items()))),
        lambda: NearestNeighbors(**search).fit(problem.X).kneighbors(problem.X_held_out),
    )
    distance, labels = distance[:, :k], problem.y[index[:, :k]]
    if callable(weighting):
        weights = weighting(distance)
    else:
        weights = 1 / np.maximum(distance, 1e-12) if weighting == "distance" else None
    yield np.average(labels, axis=1, weights=weights)


def epochs(params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str) -> Iterator[Array]:
    """One network, trained further for each count of epochs, in single precision."""
    from sklearn.neural_network import MLPClassifier

    X, X_held_out = problem.X.astype("f4"), problem.X_held_out.astype("f4")
    network = MLPClassifier(**{**params, "warm_start": True})
    for done, size in pairwise([0, *sizes]):
        network.max_iter = size - done
        yield network.fit(X, problem.y, problem.weights).predict_proba(X_held_out)[:, 1].astype(float)


def small_forest(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    """A few trees rank settings much as many do. They are grown without a forest's overhead."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
    from sklearn.utils.class_weight import compute_sample_weight

    settings = {"max_features": "sqrt", **params}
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
    # On a 0/1 label, squared error is half the Gini impurity, and a regressor has no classes to check.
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
        while grown < (size if len(sizes) > 1 else min(size, TUNING_TREES)):
            counts = weights
            if bootstrap:
                draws = np.searchsorted(weights.cumsum(), random.random_sample(drawn) * weights.sum())
                counts = np.bincount(draws.clip(max=rows - 1), minlength=rows).astype(float)
            total += tree.fit(X, y, counts, check_input=False).tree_.predict(X_held_out)[:, -1]
            grown += 1
        yield total / grown
