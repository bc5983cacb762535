"""One seeded, sequential Optuna study for one outer fold, scored inner fold by inner fold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from hfsweep.evaluation.metrics import LOSSES, Array, one_metric
from hfsweep.evaluation.model import fit_learner
from hfsweep.learners import learner_record, search_space
from hfsweep.learners.building import build_learner, predict_with_score
from hfsweep.learners.record import Problem
from hfsweep.spec.protocol import Protocol
from hfsweep.spec.step import Choices, Range, Step

RANDOM_TRIALS = 10
UNPRUNED_TRIALS = 3
SIZE_GROWTH = 1.4
"""Boosters are scored each time their rounds have grown by this factor."""
SIZE_PATIENCE = 2
"""They stop after this many scores in a row that are no better."""


@dataclass(frozen=True)
class Trial:
    params: dict[str, Any]
    value: float | None
    state: str


class Search:
    def __init__(
        self, step: Step, problems: Sequence[Problem], protocol: Protocol, fit_seed: int, search_seed: int
    ) -> None:
        assert protocol.tuning is not None
        self.step, self.problems, self.tuning = step, problems, protocol.tuning
        self.fit_seed, self.search_seed = fit_seed, search_seed
        self.threshold = protocol.threshold if isinstance(protocol.threshold, float) else None
        self.record = learner_record(step.name)
        self.sign = -1 if self.tuning.metric in LOSSES else 1
        self.space = dict(sorted(search_space(step).items()))
        self.size_name, self.default_size = self.record.size or ("", 1)
        # A range of sizes is not sampled: each trial reads them all from one fit.
        sizes = self.space.get(self.size_name) if self.record.shortcut else None
        self.sizes = _ladder(sizes) if isinstance(sizes, Range) else []
        if self.sizes:
            del self.space[self.size_name]
        self._curves: dict[tuple[str, int], Array] = {}

    def run(self) -> tuple[dict[str, Any], list[Trial]]:
        """The best parameters, and every trial."""
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(
                seed=self.search_seed, n_startup_trials=RANDOM_TRIALS, multivariate=True, constant_liar=False
            ),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=UNPRUNED_TRIALS, n_warmup_steps=0),
        )
        distributions = {name: _distribution(values) for name, values in self.space.items()}
        trials, failure = [], None
        for _ in range(self.tuning.trials):
            asked = study.ask(distributions)
            params = {name: _chosen(self.space[name], value) for name, value in asked.params.items()}
            try:
                trial = self._score(asked, params)
            except Exception as error:  # One corner of a space may be invalid. The rest is still searched.
                trial, failure = Trial(params, None, "failed"), error
            if trial.value is not None and trial.state == "complete":
                study.tell(asked, self.sign * trial.value)
            else:
                study.tell(asked, state=TrialState.PRUNED if trial.state == "pruned" else TrialState.FAIL)
            trials.append(trial)
        if failure and all(trial.state == "failed" for trial in trials):
            raise failure
        return trials[study.best_trial.number].params, trials

    def _score(self, asked: optuna.Trial, params: dict[str, Any]) -> Trial:
        total = np.zeros(len(self.sizes) or 1)
        for done in range(1, len(self.problems) + 1):
            total += self._curve(params, done - 1)
            value = float(total.max()) / done
            asked.report(value, done)
            if pruned := done < len(self.problems) and asked.should_prune():
                break
        size = {self.size_name: self.sizes[total.argmax()]} if self.sizes else {}
        return Trial(params | size, self.sign * value, "pruned" if pruned else "complete")

    def _curve(self, params: dict[str, Any], number: int) -> Array:
        """The metric on one inner fold at each size, higher being better. A repeated trial costs nothing."""
        key = repr(params), number
        if key not in self._curves:
            problem, values = self.problems[number], list[float]()
            for predicted, score in self._predictions(params, problem):
                if self.threshold is not None:
                    predicted = score >= self.threshold
                values.append(
                    self.sign * one_metric(self.tuning.metric, problem.y_held_out, predicted, score)
                )
                if len(values) - np.argmax(values) > SIZE_PATIENCE:
                    break
            if not np.isfinite(values).all():
                raise ValueError(f"{self.tuning.metric} is undefined on a tuning fold")
            self._curves[key] = np.array(values + values[-1:] * (len(self.sizes) - len(values)))
        return self._curves[key]

    def _predictions(self, params: dict[str, Any], problem: Problem) -> Iterator[tuple[Array, Array]]:
        if self.record.shortcut is None:
            learner = build_learner(self.step, self.fit_seed, params)
            training = problem.copy() if self.step.is_plugin else problem
            yield predict_with_score(
                fit_learner(learner, training.X, training.y, training.weights), training.X_held_out
            )
            return
        params = {"random_state": self.fit_seed, **self.record.defaults, **self.step.fixed, **params}
        for score in self.record.shortcut(
            params, problem, self.sizes or [params.get(self.size_name, self.default_size)]
        ):
            yield score > 0.5, score


def _ladder(sizes: Range) -> list[int]:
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
