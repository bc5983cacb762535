"""Cheaper stand-ins for a fit, for tuning folds. The libraries are imported on use."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hfsweep.arrays import Array
from hfsweep.learners.record import Problem

SHARED_NEIGHBOURS = 51
WHOLE_KERNEL_ROWS = 4_000


def neighbours(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    """Every k and weighting is read from one search for neighbours."""
    from sklearn.neighbors import NearestNeighbors

    search = {name: value for name, value in params.items() if name != "random_state"}
    k, weighting = search.pop("n_neighbors", 5), search.pop("weights", "uniform")
    if k > len(problem.y):
        raise ValueError(f"n_neighbors is {k}, but a tuning fold has only {len(problem.y)} training rows")

    def nearest(count: int, rows: Array) -> Any:
        return NearestNeighbors(n_neighbors=count, **search).fit(problem.X).kneighbors(rows)

    shared, key = min(max(k + 1, SHARED_NEIGHBOURS), len(problem.y)), repr(sorted(search.items()))
    found = problem.once(("neighbours", shared, key), lambda: nearest(shared, problem.X_held_out))
    distance, index = (each[:, :k].copy() for each in found)
    # Which of several equally near rows is the last neighbour depends on how many were asked for.
    if k < shared and (tied := np.isclose(found[0][:, k - 1], found[0][:, k])).any():
        distance[tied], index[tied] = problem.once(
            ("tied", k, key), lambda: nearest(k, problem.X_held_out[tied])
        )
    weights = weighting(distance) if callable(weighting) else None
    if weighting == "distance":  # Rows at no distance have the only say.
        weights = np.where(distance[:, :1] == 0, distance == 0, 1 / np.maximum(distance, 1e-300))
    yield np.average(problem.y[index], axis=1, weights=weights)


def epochs(params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str) -> Iterator[Array]:
    """One network, trained further for each count of epochs, in single precision."""
    from sklearn.neural_network import MLPClassifier

    X_held_out, random = problem.X_held_out.astype("f4"), np.random.default_rng(params["random_state"])
    # scikit-learn's shuffling of each batch costs as much as learning from it, so we shuffle now and then.
    network = MLPClassifier(**{**params, "warm_start": True, "shuffle": False})
    for done, size in pairwise([0, *sizes]):
        network.max_iter, order = size - done, random.permutation(len(problem.y))
        weights = None if problem.weights is None else problem.weights[order]
        network.fit(problem.X[order].astype("f4"), problem.y[order], weights)
        yield network.predict_proba(X_held_out)[:, 1].astype(float)


def whole_kernel(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    """NumPy computes a whole RBF kernel faster than libsvm its part. Margins are mapped to 0 to 1."""
    from scipy.special import expit
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    X, y, gamma = problem.X, problem.y, params.get("gamma")
    if params.get("probability") is True:
        yield SVC(**params).fit(X, y, problem.weights).predict_proba(problem.X_held_out)[:, 1]
        return
    if params.get("kernel", "rbf") != "rbf" or not isinstance(gamma, float) or len(y) > WHOLE_KERNEL_ROWS:
        yield expit(SVC(**params).fit(X, y, problem.weights).decision_function(problem.X_held_out))
        return
    # exp(-γ|a - b|²), with the whole exponent from one matrix product.
    squares, ones = -gamma * (X**2).sum(axis=1, keepdims=True), np.ones((len(y), 1))
    kernel = np.hstack([2 * gamma * X, squares, ones]) @ np.hstack([X, ones, squares]).T
    # Margins grow with C × γ up to about 1, and the solver need only be accurate beside them.
    tolerance = np.clip(params.get("C", 1.0) * gamma, 1e-3, 0.1)
    svm = SVC(**{"tol": tolerance, **params, "kernel": "precomputed"}).fit(
        np.exp(kernel, out=kernel), y, problem.weights
    )
    yield expit(rbf_kernel(problem.X_held_out, X[svm.support_], gamma) @ svm.dual_coef_[0] + svm.intercept_)


def survival_rounds(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    from hfsweep.learners.at_horizon import xgboost_rounds

    return xgboost_rounds(params, problem, sizes, metric)
