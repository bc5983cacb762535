"""Fits a recipe on a fold's training rows. Evaluation and refitting both come through here."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from hfsweep.arrays import Array
from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.folds import Censoring, Fold, Splits
from hfsweep.evaluation.model import Calibrator, Model, fit_learner, takes_weights, threshold_for
from hfsweep.evaluation.randomness import random_state
from hfsweep.evaluation.resampling import SMOTE_NEIGHBOURS, smote_neighbours
from hfsweep.evaluation.tuning import Search, Trial
from hfsweep.learners import learner_class, learner_record, search_space
from hfsweep.learners.building import build_learner, isolated, learner_for, needs_follow_up, score_kind
from hfsweep.learners.featureless import Featureless
from hfsweep.spec.protocol import Recipe, Sensitivity
from hfsweep.spec.step import Step


@dataclass(frozen=True)
class Fit:
    model: Model
    params: dict[str, Any]
    trials: list[Trial]
    notes: list[str]


def fit_fold(fold: Fold, recipe: Recipe) -> Fit:
    step, protocol, notes = recipe.learner, recipe.protocol, []
    seed = random_state(fold.splits.seed, fold.number, "fit")
    if not np.isin((0, 1), fold.observed.strata).all():
        raise ValueError("the training rows hold one class only; try stratified folds")
    if not fold.prepared(recipe.selectors).X.shape[1]:
        notes.append("no feature was kept, so the commoner class is predicted")
        return Fit(decided_model(fold, recipe, {}, seed), {}, [], notes)
    resample = _resampling(recipe)
    if (protocol.resample, resample) == ("weights", "oversample"):
        notes.append(f"{step.name} takes no weights, so the rarer class was oversampled")
    if protocol.resample != "none" and needs_follow_up(step):
        notes.append(f"{step.name} learns from the follow-up as it is, so nothing was resampled")
    if resample == "smote" and smote_neighbours(fold.y) < SMOTE_NEIGHBOURS:
        notes.append(f"SMOTE had only {smote_neighbours(fold.y)} neighbours")

    tuned, trials = dict[str, Any](), list[Trial]()
    if protocol.tuning and search_space(step):
        searches = fold.splits.searches if fold.tunes_on_test else {}
        if recipe not in searches:
            searches[recipe] = _search(fold, recipe)
        tuned, trials = searches[recipe]
        if not trials:
            notes.append("no tuning fold kept a feature, so the learner is untuned")
    return Fit(decided_model(fold, recipe, tuned, seed), {**step.fixed, **tuned}, trials, notes)


def _search(fold: Fold, recipe: Recipe) -> tuple[dict[str, Any], list[Trial]]:
    problems = [
        inner.problem(recipe.selectors, _resampling(recipe), _censoring(recipe.learner))
        for inner in fold.inner
        if inner.prepared(recipe.selectors).X.shape[1]
    ]
    if not problems:
        return {}, []
    seed, number = fold.splits.seed, 0 if fold.tunes_on_test else fold.number
    search = Search(recipe.learner, recipe.protocol, random_state(seed, number, "fit"))
    return search.run(problems, random_state(seed, number, "search"))


def _resampling(recipe: Recipe) -> str:
    is_done = "resample_before_split" in recipe.leaks and recipe.protocol.makes_up_rows
    if is_done or learner_record(recipe.learner.name).takes == "nothing" or needs_follow_up(recipe.learner):
        return "none"
    if recipe.protocol.resample != "weights":
        return recipe.protocol.resample
    return "weights" if _censoring(recipe.learner) == "weights" else "oversample"


def _censoring(step: Step) -> Censoring:
    if needs_follow_up(step):
        return "follow_up"
    kind: Any = learner_class(step.name) if step.prototype is None else type(step.prototype)
    return "weights" if takes_weights(kind) else "rows"


def _fit_model(fold: Fold, recipe: Recipe, tuned: dict[str, Any], seed: int) -> Model:
    step, is_featureless = recipe.learner, not fold.prepared(recipe.selectors).X.shape[1]
    resample = "none" if is_featureless else _resampling(recipe)
    censoring = "weights" if is_featureless else _censoring(step)
    problem = isolated(step, fold.problem(recipe.selectors, resample, censoring), seed)
    if is_featureless:
        learner = Featureless(score_kind(build_learner(step, seed, tuned)))
    else:
        learner = learner_for(problem, step, seed, tuned)
    model = Model(learner, resample, random_state=random_state(fold.splits.seed, fold.number, "resample"))
    model.horizon = getattr(fold.observed, "horizon", None)
    return model.adopt(fit_learner(learner, problem.X, problem.y, problem.weights, problem.follow_up))


def _held_out_score(fold: Fold, recipe: Recipe, tuned: dict[str, Any], seed: int) -> Array:
    """A margin is given in standard deviations from its mean, since each fit has a scale of its own."""
    model, prepared = _fit_model(fold, recipe, tuned, seed), fold.prepared(recipe.selectors)
    mean, deviation = _scale(model, prepared.X)
    return (model.decide(prepared.X_held_out.copy())[1] - mean) / deviation


def _scale(model: Model, X: Array) -> tuple[float, float]:
    if model.score_kind == "probability" or not hasattr(model.learner_, "decision_function"):
        return 0, 1
    margin = model.decide(X.copy())[1]
    return margin.mean(), margin.std() if np.ptp(margin) else 1


def decided_model(fold: Fold, recipe: Recipe, tuned: dict[str, Any], seed: int) -> Model:
    """Calibration and threshold come from scores on inner folds, whose held-out rows are never resampled."""
    model, protocol = _fit_model(fold, recipe, tuned, seed), recipe.protocol
    if isinstance(protocol.threshold, float):
        model.threshold = protocol.threshold
    if not protocol.learns_decision:
        return model
    y = np.concatenate([inner.y_held_out for inner in fold.inner])
    weights = (
        None if model.horizon is None else np.concatenate([inner.truth["weight"] for inner in fold.inner])
    )
    score = np.concatenate([_held_out_score(inner, recipe, tuned, seed) for inner in fold.inner])
    mean, deviation = _scale(model, fold.prepared(recipe.selectors).X)
    score = mean + deviation * score
    if protocol.calibrate:
        calibrator = Calibrator(protocol.calibrate, model.score_kind).fit(score, y, weights)
        model.calibrator, score = FrozenEstimator(calibrator), calibrator.predict(score)
    if isinstance(protocol.threshold, Sensitivity):
        model.threshold = threshold_for(protocol.threshold.sensitivity, score, y, weights)
    return model


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """Finding them takes longer than a small fit, so it is done again only after an import."""
    return ThreadpoolController()


@contextmanager
def one_quiet_thread() -> Iterator[None]:
    """One thread gives the same sums on any machine. A search visits settings that do not converge."""
    with _thread_pools(len(sys.modules)).limit(limits=1), warnings.catch_warnings(action="ignore"):
        yield


@contextmanager
def fitting(recipe: Recipe) -> Iterator[None]:
    """Our own steps were checked when the sweep was read, and the encoder lets only finite values through."""
    trusted = not any(step.is_plugin for step in (*recipe.selectors, recipe.learner))
    with config_context(assume_finite=trusted, skip_parameter_validation=trusted):
        yield


def fit_all_rows(dataset: Dataset, recipe: Recipe, seed: int) -> Pipeline:
    """The pipeline that was evaluated, tuned and fitted on every row."""
    fold = Splits(dataset, recipe.protocol, recipe.leaks, seed).whole
    with one_quiet_thread(), fitting(recipe):
        fit = fit_fold(fold, recipe)
    model = fit.model
    if not isinstance(model.learner, Featureless):
        # Fitted again on other rows, the steps before it may move the columns: keep names, not positions.
        model.learner = build_learner(recipe.learner, random_state(seed, fold.number, "fit"), fit.params)
    return Pipeline([*fold.prepared(recipe.selectors).steps, ("model", model)])


def decide(pipeline: Pipeline, features: Any) -> tuple[Array, Array]:
    """A class and a score for each row."""
    with one_quiet_thread():
        predicted, score = pipeline[-1].decide(pipeline[:-1].transform(features))
    return predicted, score
