"""What hfsweep knows of a learner: how to build it, where to search, and how to tune it cheaply."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import one_metric
from hfsweep.outcomes.observed import FollowUp
from hfsweep.spec.step import Space

LONGEST_STRIDE = 5
FEWEST_AT_FIRST, FEWEST_AT_LAST = 3, 20
"""Rounds left of the smallest and the largest count. Fewer would not average out the sampling of columns."""
NO_STRIDES = (("solver", "lbfgs"), ("booster", "dart"), ("boosting_type", "dart"), ("boosting_type", "rf"))
"""With these settings the rounds do not add up to a path."""
OWN_STOPPING = ("early_stopping", "n_iter_no_change")
"""These count rounds, so with strides a trial would go further than the final fit."""

Change = Callable[[str, Any, str], Any]
"""Takes a parameter's usual name, its value and its learner's name, and gives a new value."""


@dataclass(frozen=True)
class Problem:
    """Encoded, resampled training rows, and the rows to score."""

    X: Array
    y: Array
    weights: Array | None
    X_held_out: Array
    y_held_out: Array
    place: Change = lambda parameter, value, learner: value
    """Turns the names of the user's columns in a parameter's value into positions in `X`."""
    cache: dict[Any, Any] = field(default_factory=dict)
    follow_up: FollowUp | None = None
    """Of the training rows, if a survival learner is to fit them."""
    held_out_follow_up: FollowUp | None = None
    held_out_weights: Array | None = None

    def figure(self, metric: str, predicted: Array, score: Array) -> float:
        """On the held-out rows."""
        if metric == "c_index" and self.held_out_follow_up:
            return float(
                self.held_out_follow_up.c_index(score, np.zeros(len(score)), np.ones((len(score), 1)))[0]
            )
        return one_metric(metric, self.y_held_out, predicted, score, self.held_out_weights)

    def thinned(self, share: float, held_out_share: float, seed: int) -> "Problem":
        """A random share of the training rows, and of the held-out ones."""

        def some(values: Array | FollowUp | None, kept: Array) -> Any:
            return None if values is None else values.take(np.flatnonzero(kept))

        def thin() -> Problem:
            random = np.random.default_rng(seed)
            train = random.random(len(self.y)) < share
            test = random.random(len(self.y_held_out)) < held_out_share
            training = self.X[train], self.y[train], some(self.weights, train)
            held_out = self.X_held_out[test], self.y_held_out[test]
            followed = some(self.follow_up, train), some(self.held_out_follow_up, test)
            return Problem(*training, *held_out, self.place, {}, *followed, some(self.held_out_weights, test))

        thinned: Problem = self.once(("thinned", share, held_out_share, seed), thin)
        return thinned

    def once(self, key: Any, make: Callable[[], Any]) -> Any:
        """Share something costly, such as binned data, among the trials that need it."""
        if key not in self.cache:
            self.cache[key] = make()
        return self.cache[key]


Shortcut = Callable[[Mapping[str, Any], Problem, Sequence[int], str], Iterator[Array]]
"""Takes parameters, a problem, rising sizes and the tuning metric; gives held-out probabilities by size."""


@dataclass(frozen=True)
class Cost:
    """Rough seconds for one fit on 20 columns. It orders and batches work, and decides no result."""

    fixed: float
    per_thousand_rows: float
    per_million_pairs: float = 0

    def seconds(self, rows: int, columns: int) -> float:
        work = self.per_thousand_rows * rows / 1e3 + self.per_million_pairs * rows**2 / 1e6
        return self.fixed + work * max(columns, 5) / 20


@dataclass(frozen=True)
class Learner:
    about: str
    estimator: str
    cost: Cost
    space: Space = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Set unless the user says otherwise. Everything else is the library's default."""
    size: tuple[str, int] | None = None
    """The parameter that counts trees or rounds, and the library's default for it."""
    rate: tuple[str, float] | None = None
    """The parameter that scales each round's step, and how far tuning may raise it to save rounds."""
    adds_up: Callable[[Mapping[str, Any]], bool] = lambda params: True
    """Whether, with these settings, the first rounds of a long fit are the same as a short fit."""
    shortcut: Shortcut | None = None
    """A cheaper stand-in for fitting, used on tuning folds only."""
    kept_share: float = 0.15
    """The share of trials that go on to the next inner fold."""
    has_pure_leaves: bool = False
    """It is one tree, whose probability is often exactly 0 or 1."""
    synonyms: Callable[[], Mapping[str, str]] | None = None
    """For a library that checks parameters only as it fits: each name it takes, with the name used here."""
    needs_follow_up: bool = False
    """It learns from the times, and so serves no binary outcome. The others serve both kinds."""
    takes: Literal["numbers", "nothing"] = "numbers"
    """Numbers are imputed, scaled and one-hot coded. One that takes nothing sees the outcome alone."""
    needs: Callable[[dict[str, Any]], dict[str, Any]] = lambda given: {}
    """The settings that the given ones need beside them. They replace defaults, and None removes one."""
    notation: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """For parameters that the library does not take as plain lists."""
    decides_by: Literal["probability", "margin"] | None = None
    """The score that `predict` merely cuts in two, so that it need not be called."""
    scoring: Mapping[str, Any] = field(default_factory=dict)
    """Keywords for `predict_proba`."""
    members: str | None = None
    """The parameter that lists other learners, written as in a sweep."""

    def usual_name(self, parameter: str) -> str:
        return self.synonyms().get(parameter, parameter) if self.synonyms else parameter

    def in_strides(
        self, params: Mapping[str, Any], sizes: Sequence[int]
    ) -> tuple[Mapping[str, Any], Sequence[int]]:
        """Settings that follow much the same path in fewer rounds: k at rate r go as far as one at k × r."""
        name, highest = self.rate or ("", 0.0)
        is_path = self.adds_up(params) and not any(params.get(key) == value for key, value in NO_STRIDES)
        if not (params.get(name) and is_path) or any(map(params.get, OWN_STOPPING)):
            return params, sizes
        stride = min(
            highest / params[name], LONGEST_STRIDE, sizes[0] / FEWEST_AT_FIRST, sizes[-1] / FEWEST_AT_LAST
        )
        fewer = [round(size / stride) for size in sizes]
        if stride <= 1 or len(set(fewer)) < len(sizes):
            return params, sizes
        return {**params, name: params[name] * stride}, fewer
