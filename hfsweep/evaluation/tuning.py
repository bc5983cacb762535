"""One seeded, sequential Optuna study for one outer fold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState
from scipy.optimize import brentq
from scipy.special import expit, logit

from hfsweep.arrays import Array
from hfsweep.evaluation.model import fit_learner
from hfsweep.evaluation.rungs import Rung, rungs_of
from hfsweep.learners import learner_record, search_space
from hfsweep.learners.building import (
    isolated,
    learner_for,
    learner_params,
    needs_follow_up,
    predict_with_score,
    score_kind,
    seeded,
    variants,
)
from hfsweep.learners.columns import changed_params
from hfsweep.learners.parts import rebalances
from hfsweep.learners.record import Problem
from hfsweep.outcomes.metrics import LOSSES, METRICS
from hfsweep.spec.protocol import Protocol
from hfsweep.spec.step import Choices, Range, Step

RANDOM_TRIALS = 10
UNPRUNED_TRIALS = 2
SIZE_GROWTH = 1.5
"""A range of round counts is scored each time the count has grown by this factor."""
SIZE_PATIENCE, SIZE_GAIN = 2, 3e-4
"""Rounds stop after this many scores in a row that gain less than this; for a loss, this share of it."""
DOUBT = 0.05
"""A tree's 0 or 1 moves this far towards the prevalence, or one wrong row would decide a search."""


@dataclass(frozen=True)
class Trial:
    params: dict[str, Any]
    value: float | None
    state: str


def with_tuning_metric(protocol: Protocol, step: Step) -> Protocol:
    """Log loss where the scores are meant as risks, since AUC is blind to their scale. Otherwise AUC."""
    if protocol.tuning is None or protocol.tuning.metric:
        return protocol
    gives_risks = all(score_kind(learner) == "probability" for learner in variants(step)) and (
        protocol.calibrate or not _is_shifted(protocol, step)
    )
    tuning = protocol.tuning.model_copy(update={"metric": "log_loss" if gives_risks else "roc_auc"})
    return protocol.model_copy(update={"tuning": tuning})


def _is_shifted(protocol: Protocol, step: Step) -> bool:
    is_resampled = protocol.resample != "none" and not needs_follow_up(step)
    return is_resampled or any(map(rebalances, variants(step)))


class Search:
    def __init__(self, step: Step, protocol: Protocol, fit_seed: int) -> None:
        assert protocol.tuning is not None and protocol.tuning.metric is not None
        self.step, self.fit_seed = step, fit_seed
        self.trials, self.metric = protocol.tuning.trials, protocol.tuning.metric
        # Calibration will undo a shift, so a trial must not be rewarded for undoing it by overfitting.
        self.recentres = self.metric in LOSSES and bool(protocol.calibrate) and _is_shifted(protocol, step)
        # Trials are not calibrated, so a threshold on calibrated scores does not apply to theirs.
        self.threshold = None if protocol.learns_decision else protocol.threshold
        self.record = learner_record(step.name)
        self.sign = METRICS[self.metric].direction
        self.space = dict(sorted(search_space(step).items()))
        self.size_name, self.default_size = self.record.size or ("", 1)
        # A range of sizes is not sampled: each trial reads them all from one fit.
        sizes = self.space.get(self.size_name) if self.record.shortcut else None
        self.sizes = _rising_sizes(sizes) if sizes else []
        if self.sizes:
            del self.space[self.size_name]
        self._curves: dict[tuple[str, int], Array] = {}

    def run(self, problems: Sequence[Problem], seed: int) -> tuple[dict[str, Any], list[Trial]]:
        """The best parameters, and every trial."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(
            seed=seed, n_startup_trials=RANDOM_TRIALS, multivariate=True, constant_liar=False
        )
        # Optuna's pruners judge a trial by its best step, which misleads where folds differ in difficulty.
        study = optuna.create_study(direction="maximize", sampler=sampler, pruner=optuna.pruners.NopPruner())
        distributions = {name: _distribution(values) for name, values in self.space.items()}
        rungs = rungs_of(problems, self.record.kept_share, seed)
        trials, failure = [], None
        for _ in range(self.trials):
            asked = study.ask(distributions)
            params = {name: _chosen(self.space[name], value) for name, value in asked.params.items()}
            try:
                trials.append(self._climb(asked, params, rungs))
            except Exception as error:  # One corner of a space may be invalid. The rest is still searched.
                failure = error
                trials.append(Trial(params, None, "failed"))
                study.tell(asked, state=TrialState.FAIL)
        if failure and not any(trial.state == "complete" for trial in trials):
            raise failure
        return trials[study.best_trial.number].params, trials

    def _climb(self, asked: optuna.Trial, params: dict[str, Any], rungs: list[Rung]) -> Trial:
        may_prune = len(rungs[-1].values) >= UNPRUNED_TRIALS
        for height, rung in enumerate(rungs, 1):
            curve = np.mean([self._curve(params, problem) for problem in rung.problems], axis=0)
            value = float(curve.max())
            if pruned := not rung.passes(value) and may_prune and height < len(rungs):
                asked.report(value, height)
                asked.study.tell(asked, state=TrialState.PRUNED)
                break
        else:
            asked.study.tell(asked, value)
        size = {self.size_name: self.sizes[curve.argmax()]} if self.sizes else {}
        return Trial(params | size, self.sign * value, "pruned" if pruned else "complete")

    def _curve(self, params: dict[str, Any], problem: Problem) -> Array:
        """The metric at each size, higher being better. A repeated trial costs nothing."""
        key = repr(params), id(problem)
        if key not in self._curves:
            values: list[float] = []
            share = float(np.average(problem.y_held_out, weights=problem.held_out_weights))
            for predicted, score in self._predictions(params, problem):
                if isinstance(self.threshold, float):
                    predicted = score >= self.threshold
                if self.record.has_pure_leaves and self.metric == "log_loss":
                    score = score.clip(DOUBT * share, 1 - DOUBT * (1 - share))
                if self.recentres:
                    score = _recentred(score, share)
                values.append(self.sign * problem.figure(self.metric, predicted, score))
                if _has_stalled(values, SIZE_GAIN * (-max(values) if self.metric in LOSSES else 1)):
                    break
            if not np.isfinite(values).all():
                raise ValueError(f"{self.metric} is undefined on a tuning fold")
            self._curves[key] = np.array(values + values[-1:] * (len(self.sizes) - len(values)))
        return self._curves[key]

    def _predictions(self, params: dict[str, Any], problem: Problem) -> Iterator[tuple[Array, Array]]:
        if self.record.shortcut is None:
            own = isolated(self.step, problem, self.fit_seed)
            learner = fit_learner(
                learner_for(own, self.step, self.fit_seed, params), own.X, own.y, own.weights, own.follow_up
            )
            yield predict_with_score(learner, own.X_held_out)
            return
        given = seeded(learner_params(self.step, params), self.fit_seed)
        given |= changed_params(given, self.step.name, problem.place)
        settings, sizes = self.record.in_strides(
            given, self.sizes or [given.get(self.size_name, self.default_size)]
        )
        for score in self.record.shortcut(settings, problem, sizes, self.metric):
            yield score > 0.5, score


def _recentred(probability: Array, share: float) -> Any:
    """With all odds multiplied alike, so that the mean is the share of positives."""
    log_odds = logit(probability.clip(1e-4, 1 - 1e-4))
    return expit(log_odds + brentq(lambda shift: expit(log_odds + shift).mean() - share, -30, 30))


def _has_stalled(values: list[float], gain: float) -> bool:
    """A score that has never moved is no sign of a peak: early rounds often call every row negative."""
    earlier, recent = values[:-SIZE_PATIENCE], values[-SIZE_PATIENCE:]
    return bool(earlier) and max(recent) < max(earlier) + gain and len(set(values)) > 1


def _rising_sizes(sizes: Range | Choices) -> list[int]:
    if isinstance(sizes, Choices):
        return sorted(set(sizes.extremes))
    steps = math.ceil(math.log(sizes.high / sizes.low, SIZE_GROWTH))
    return sorted({round(size) for size in np.geomspace(sizes.low, sizes.high, steps + 1)})


def _distribution(values: Range | Choices) -> BaseDistribution:
    if isinstance(values, Choices):  # By position, since Optuna takes no lists as choices.
        return CategoricalDistribution(range(len(values.extremes)))
    if values.whole:
        return IntDistribution(int(values.low), int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)


def _chosen(values: Range | Choices, sampled: Any) -> Any:
    return values.extremes[sampled] if isinstance(values, Choices) else sampled
