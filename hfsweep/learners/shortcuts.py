"""Cheaper stand-ins for a fit, for tuning folds. The libraries are imported on use."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hfsweep.evaluation.metrics import Array
from hfsweep.learners.record import Problem

SHARED_NEIGHBOURS = 50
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
