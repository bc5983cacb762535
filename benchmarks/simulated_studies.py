"""Small studies of known populations, with learners fast enough to fit a million times."""

import pickle

import numpy as np
import pandas as pd
import sklearn
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.predictions import HeldOut
from hfsweep.outcomes.metrics import BINARY_METRICS, cell_metrics, one_metric

ROWS = 300
FRESH_ROWS = 2000
SLOPES = np.array([1.0, -0.8, 0.6, 0.5, -0.4, 0.3, 0.0, 0.0])
# The intercept, and a multiplier of the slopes.
POPULATIONS = {"strong": (-0.3, 1.5), "weak": (-1.3, 0.7), "noise": (0.0, 0.0)}
# The first setting of each learner is its untuned one, which is scikit-learn's default.
PENALTIES = np.array([1.0, 0.01, 10.0, 100.0])
DEPTHS = (ROWS, 2, 4, 6)
TUNINGS = ("untuned", "tuned by AUC", "tuned by log loss")
LEARNERS = tuple(f"{learner}, {tuning}" for learner in ("logistic", "tree") for tuning in TUNINGS)


def draw_patients(population, count, rng):
    intercept, strength = POPULATIONS[population]
    X = rng.normal(size=(count, len(SLOPES))).astype(np.float32)
    risk = expit(intercept + strength * (X @ SLOPES + 0.4 * X[:, 0] * X[:, 1]))
    return X, (rng.random(count) < risk).astype(np.int64)


def stratified_folds(y, folds, rng):
    fold = np.empty(len(y), np.int64)
    fold[np.lexsort((rng.random(len(y)), y))] = np.arange(len(y)) % folds
    return fold


def logistic(X, y, new):
    """Ridge logistic regression's probabilities for `new`, a row for each penalty, by Newton's method."""
    X, new = (np.column_stack([np.ones(len(part)), part]) for part in (X, new))
    ridge = PENALTIES[:, None] * (np.arange(X.shape[1]) > 0)
    diagonal = ridge[:, :, None] * np.eye(X.shape[1])
    slopes = np.zeros_like(ridge)
    for _ in range(6):
        risk = expit(slopes @ X.T)
        curvature = (X.T * (risk * (1 - risk))[:, None]) @ X + diagonal
        slopes += np.linalg.solve(curvature, ((y - risk) @ X - ridge * slopes)[..., None])[..., 0]
    return expit(slopes @ new.T)


def tree(X, y, new):
    """A tree's probabilities for `new`, a row for each depth: a shallow tree is the top of a deep one."""
    # On labels of 0 and 1, squared error splits as Gini does, and the regressor checks less.
    with sklearn.config_context(skip_parameter_validation=True):
        model = DecisionTreeRegressor(random_state=0).fit(X, y, check_input=False)
    path = model.tree_.decision_path(new)
    stops = np.minimum(path.indptr[:-1] + np.array(DEPTHS)[:, None], path.indptr[1:] - 1)
    return model.tree_.value[path.indices[stops], 0, 0]


def untuned_and_tuned(learner, X, y, new, rng):
    """A row for each of TUNINGS. Tuning takes the best setting on three folds of the training rows."""
    fold = stratified_folds(y, 3, rng)
    auc = loss = 0
    for test in fold == np.arange(3)[:, None]:
        scores = learner(X[~test], y[~test], X[test])
        auc += np.array([one_metric("roc_auc", y[test], score > 0.5, score) for score in scores])
        loss -= np.log(np.where(y[test], scores, 1 - scores).clip(np.finfo(float).eps)).mean(axis=1)
    return learner(X, y, new)[[0, np.argmax(auc), np.argmin(loss)]]


def study(population, number, seeds=10, folds=5):
    """One data set's labels, its folds (seed, row), its held-out scores (learner, seed, row),
    and what the first seed's models score on fresh patients (learner, metric)."""
    rng = np.random.default_rng([list(POPULATIONS).index(population), number])
    X, y = draw_patients(population, ROWS, rng)
    fold = np.array([stratified_folds(y, folds, rng) for _ in range(seeds)])
    scores, on_fresh = np.empty((len(LEARNERS), seeds, ROWS)), []
    for seed in range(seeds):
        for test in fold[seed] == np.arange(folds)[:, None]:
            fresh, outcome = draw_patients(population, FRESH_ROWS if seed == 0 else 0, rng)
            new = np.concatenate([X[test], fresh])
            both = [untuned_and_tuned(learner, X[~test], y[~test], new, rng) for learner in (logistic, tree)]
            scores[:, seed, test], fresh_scores = np.split(np.concatenate(both), [test.sum()], axis=1)
            if seed == 0:
                on_fresh.append([all_metrics(outcome, score) for score in fresh_scores])
    return y, fold, scores, np.mean(on_fresh, axis=0)


def all_metrics(y, score):
    figures = cell_metrics(y, (score > 0.5).astype(np.int64), score, np.zeros_like(y), "probability")
    return [figures[name] for name in BINARY_METRICS]


def studies(population, numbers, cache):
    """These studies, from the folder `cache` if they were fitted before."""
    file = cache / f"{population}-{numbers.start}-{numbers.stop}.pickle"
    if not file.exists():
        cache.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps([study(population, number) for number in numbers]))
    return pickle.loads(file.read_bytes())


def untuned_scores(learner, X, y, fold):
    scores = np.empty(len(y))
    for test in fold == np.unique(fold)[:, None]:
        scores[test] = learner(X[~test], y[~test], X[test])[0]
    return scores


def as_cell(seed, y, fold, score, tuned=False):
    predicted = (score > 0.5).astype(np.int64)
    return HeldOut(seed, "probability", np.arange(len(y)), fold, y, predicted, score, tuned)


def bootstrap_of(group):
    return Bootstrap(pd.DataFrame({"row": np.arange(len(group)), "group": group}))
