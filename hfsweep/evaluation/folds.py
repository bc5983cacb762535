"""The folds of one data set and seed. Each is prepared once, for all the learners and trials that use it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from hfsweep.arrays import Array
from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.preparation import Arrays, Cleaner, Encoder, Matrix, dense
from hfsweep.evaluation.randomness import random_state
from hfsweep.evaluation.resampling import balance, drawn_by_weight, made_up_rows, repeats
from hfsweep.evaluation.selection import apply_selectors, fit_selectors, inputs_of
from hfsweep.evaluation.units import NO_ROW
from hfsweep.learners.record import Problem
from hfsweep.outcomes.observed import FollowUp
from hfsweep.selectors.chosen import Chosen
from hfsweep.spec.protocol import Protocol, Recipe
from hfsweep.spec.step import Step
from hfsweep.validation import splitter_for

Steps = list[tuple[str, Any]]
Censoring = Literal["rows", "weights", "follow_up"]
"""How a learner is told of the censored: by repeating the other rows, by weighting them, or in full."""


def inputs(dataset: Dataset, selectors: tuple[Step, ...], leaks: Collection[str] = ()) -> pd.DataFrame:
    """The user's columns that a candidate reads."""
    every = dataset.features(leaks).join(dataset.scores)
    return every[list(_names_read(every.columns, dataset.scores.columns, selectors))]


def _names_read(
    names: Iterable[str], scores: Collection[str], selectors: tuple[Step, ...]
) -> tuple[str, ...]:
    """An existing score is read only where it is asked for by name."""
    chosen = Chosen(**selectors[0].fixed) if selectors and selectors[0].name == "columns" else Chosen()
    return tuple(name for name in chosen.among(names) if chosen.keep is not None or name not in scores)


class Splits:
    """The records that a protocol evaluates on. Leaks that change a fit take effect here and in `Fold`."""

    def __init__(self, dataset: Dataset, protocol: Protocol, leaks: tuple[str, ...], seed: int) -> None:
        self.protocol, self.leaks, self.seed = protocol, leaks, seed
        self.features, self.scores = dataset.features(leaks).join(dataset.scores), set(dataset.scores.columns)
        self.observed, self.rows = dataset.observed, dataset.rows
        self.splitter = splitter_for(protocol.validation)
        self.records = self.splitter.records(self.observed.strata, dataset.groups(leaks), dataset.extras)
        state = random_state(seed, 0, "resample")
        if "repeated_rows" in leaks:
            origins = repeats(len(self.y), state)
            self._add_rows(self.features.take(origins), origins)
        if "resample_before_split" in leaks and protocol.makes_up_rows:
            self._add_rows(*made_up_rows(self.features, self.y, protocol.resample, state))
        self.columns = Arrays.of(self.features)
        self.searches: dict[Recipe, Any] = {}
        """Under `tune_on_test` one search serves every fold."""

    @property
    def y(self) -> Array:
        return self.observed.y

    def _add_rows(self, made: pd.DataFrame, origins: Array) -> None:
        """Each counts as a record of its own."""
        self.features = pd.concat([self.features, made], ignore_index=True)
        every_row = np.append(np.arange(len(self.y)), origins)
        self.observed = self.observed.take(every_row)
        self.rows = np.concatenate([self.rows, np.full(len(made), NO_ROW)])
        groups = self.records.groups
        if groups is not None:
            groups = np.concatenate([groups, groups.max() + 1 + np.arange(len(made))])
        self.records = self.records.take(every_row)._replace(groups=groups)

    @cached_property
    def held_out(self) -> list[Array]:
        return self.splitter.test_sets(self.records, self.seed)

    def fold(self, number: int) -> "Fold":
        test = self.held_out[number]
        if "score_on_training" in self.leaks:
            return Fold(self, number, self.whole.train, test)
        return Fold(self, number, self.splitter.training_set(self.records, test), test)

    @cached_property
    def folds(self) -> list["Fold"]:
        return [self.fold(number) for number in range(len(self.held_out))]

    @cached_property
    def whole(self) -> "Fold":
        """All records as training rows."""
        everything = np.arange(len(self.y))
        return Fold(self, 0, everything, everything[:0])


@dataclass
class Prepared:
    """A fold's rows as a learner takes them, with the fitted steps that made them so."""

    steps: Steps
    training: Matrix
    held_out: Matrix
    balanced: dict[Any, tuple[Any, dict[Any, Any]]] = field(default_factory=dict)
    """For each way to resample: the rows, labels and weights to fit on, and what learners cache of them."""

    @property
    def X(self) -> Array:
        return dense(self.training)

    @property
    def X_held_out(self) -> Array:
        return dense(self.held_out)

    def place(self, parameter: str, value: Any, library: str) -> Any:
        return inputs_of(self.steps).place(parameter, value, library)


class _SparseProblem(Problem):
    """Expands its rows for each use, so that of all inner folds and selectors only one is whole at a time."""

    def __getattribute__(self, name: str) -> Any:
        return dense(super().__getattribute__(name))


class Fold:
    def __init__(
        self, splits: Splits, number: int, train: Array, test: Array, is_inner: bool = False
    ) -> None:
        self.splits, self.number, self.train, self.test = splits, number, train, test
        self.observed, self.observed_held_out = splits.observed.take(train), splits.observed.take(test)
        self.y, self.y_held_out, self.is_inner = self.observed.y, self.observed_held_out.y, is_inner
        self._prepared: dict[tuple[Step, ...], Prepared] = {}
        self._cleaned: dict[tuple[str, ...], tuple[Cleaner, Arrays, Arrays]] = {}

    @cached_property
    def truth(self) -> dict[str, Array]:
        """The held-out rows' columns of predictions.parquet.

        A random fold is too small to show how patients are lost, so its weights come from all of the rows
        that were split. A site or a period loses them in its own way.
        """
        if self.observed.weights is None or (self.splits.splitter.has_fixed_splits and not self.is_inner):
            return self.observed_held_out.truth()
        others = self.train[~np.isin(self.train, self.test)]
        everyone = self.splits.observed.take(np.append(self.test, others)).truth()
        return {name: values[: len(self.test)] for name, values in everyone.items()}

    @property
    def tunes_on_test(self) -> bool:
        return "tune_on_test" in self.splits.leaks and self is not self.splits.whole

    @cached_property
    def inner(self) -> list["Fold"]:
        """Folds of the training rows alone, for tuning, calibration and thresholds."""
        if self.tunes_on_test:
            return self.splits.folds
        splitter = self.splits.splitter.inner(self.splits.protocol.inner_folds)
        seed = random_state(self.splits.seed, self.number, "tuning_folds")
        pairs = splitter.split(self.splits.records.take(self.train), seed)
        return [
            Fold(self.splits, self.number, self.train[train], self.train[test], True) for train, test in pairs
        ]

    def prepared(self, selectors: tuple[Step, ...]) -> Prepared:
        if selectors not in self._prepared:
            if "prepare_before_split" in self.splits.leaks and self is not self.splits.whole:
                whole = self.splits.whole.prepared(selectors)
                rows = whole.training
                self._prepared[selectors] = Prepared(whole.steps, rows[self.train], rows[self.test])
            else:
                self._prepared[selectors] = self._prepare(selectors)
        return self._prepared[selectors]

    def problem(self, selectors: tuple[Step, ...], resample: str, censoring: Censoring = "rows") -> Problem:
        prepared = self.prepared(selectors)
        if (key := (resample, self.observed.weights is not None and censoring)) not in prepared.balanced:
            prepared.balanced[key] = self._training_rows(prepared.training, resample, censoring), {}
        (X, y, weights), cache = prepared.balanced[key]
        is_sparse = issparse(prepared.training)  # A cache holds expanded rows, so it goes with its learner.
        timed = [
            each if isinstance(each, FollowUp) else None for each in (self.observed, self.observed_held_out)
        ]
        return (_SparseProblem if is_sparse else Problem)(
            *(X, y, weights, prepared.held_out, self.y_held_out, prepared.place, {} if is_sparse else cache),
            follow_up=timed[0] if censoring == "follow_up" else None,
            held_out_follow_up=timed[1],
            held_out_weights=self.truth.get("weight"),
        )

    def _training_rows(
        self, X: Matrix, resample: str, censoring: Censoring
    ) -> tuple[Matrix, Array, Array | None]:
        state, weights = random_state(self.splits.seed, self.number, "resample"), self.observed.weights
        if weights is None or censoring == "follow_up":
            return balance(X, self.y, resample, state)
        if censoring == "weights" and resample in ("none", "weights"):
            known = np.flatnonzero(weights)
            return balance(X[known], self.y[known], resample, state, weights[known])
        drawn = drawn_by_weight(weights, state)
        return balance(X[drawn], self.y[drawn], resample, state)

    def _clean(self, names: tuple[str, ...]) -> tuple[Cleaner, Arrays, Arrays]:
        every, prepare = self.splits.columns, self.splits.protocol.prepare
        columns = Arrays({name: every.arrays[name] for name in names}, every.rows)
        training = columns.take(self.train)
        cleaner = Cleaner(prepare.impute, prepare.outliers, prepare.bins).learn(training)
        return cleaner, cleaner.apply(training), cleaner.apply(columns.take(self.test))

    def _prepare(self, selectors: tuple[Step, ...]) -> Prepared:
        if (
            names := _names_read(self.splits.columns.arrays, self.splits.scores, selectors)
        ) not in self._cleaned:
            self._cleaned[names] = self._clean(names)
        cleaner, training, held_out = self._cleaned[names]
        state = random_state(self.splits.seed, self.number, "select")
        fitted, training = fit_selectors(selectors, training, self.y, self.observed.weights, state)
        encoder = Encoder(self.splits.protocol.prepare.scale).learn(training)
        X = encoder.apply(training)
        X_held_out = encoder.apply(apply_selectors(fitted, held_out)) if held_out.rows else X[:0]
        return Prepared([("clean", cleaner), *fitted, ("encode", encoder)], X, X_held_out)
