"""The folds of one data set and seed. Each is prepared once, for all the learners and trials that use it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from hfsweep.arrays import Array
from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.preparation import Arrays, Cleaner, Encoder, Matrix, dense
from hfsweep.evaluation.randomness import random_state
from hfsweep.evaluation.resampling import balance, made_up_rows
from hfsweep.evaluation.selection import apply_selectors, fit_selectors, inputs_of
from hfsweep.evaluation.units import NO_ROW
from hfsweep.learners.record import Problem
from hfsweep.spec.protocol import Protocol
from hfsweep.spec.step import Step
from hfsweep.validation import splitter_for
from hfsweep.validation.base import Records

Steps = list[tuple[str, Any]]


class Splits:
    """The records that a protocol evaluates on. All leaks take effect here and in `Fold.prepared`."""

    def __init__(self, dataset: Dataset, protocol: Protocol, leaks: tuple[str, ...], seed: int) -> None:
        self.protocol, self.leaks, self.seed = protocol, leaks, seed
        self.features, self.y, self.rows = dataset.features(leaks), dataset.y, dataset.rows
        self.outcome, self.splitter = dataset.outcome, splitter_for(protocol.validation)
        column = self.splitter.column
        levels = None if column is None else pd.factorize(dataset.extras[column], sort=True)[0]
        self.records = Records(self.outcome.strata(self.y), dataset.groups(leaks), levels)
        if "resample_before_split" in leaks and protocol.makes_up_rows:
            self._add_made_up_rows()
        self.columns = Arrays.of(self.features)

    def _add_made_up_rows(self) -> None:
        state = random_state(self.seed, 0, "resample")
        made, origins = made_up_rows(self.features, self.y, self.protocol.resample, state)
        self.features = pd.concat([self.features, made], ignore_index=True)
        self.y = np.concatenate([self.y, self.y[origins]])
        self.rows = np.concatenate([self.rows, np.full(len(made), NO_ROW)])
        groups = self.records.groups
        if groups is not None:
            groups = np.concatenate([groups, groups.max() + 1 + np.arange(len(made))])
        self.records = self.records.take(np.append(np.arange(len(self.records.strata)), origins))
        self.records = self.records._replace(groups=groups)

    @cached_property
    def held_out(self) -> list[Array]:
        return self.splitter.test_sets(self.records, self.seed)

    def fold(self, number: int) -> "Fold":
        test = self.held_out[number]
        return Fold(self, number, self.splitter.training_set(self.records, test), test)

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
    balanced: dict[str, tuple[Any, dict[Any, Any]]] = field(default_factory=dict)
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
    def __init__(self, splits: Splits, number: int, train: Array, test: Array) -> None:
        self.splits, self.number, self.train, self.test = splits, number, train, test
        self.y, self.y_held_out = splits.y[train], splits.y[test]
        self._prepared: dict[tuple[Step, ...], Prepared] = {}

    @cached_property
    def inner(self) -> list["Fold"]:
        """Folds of the training rows alone, for tuning, calibration and thresholds."""
        splitter = self.splits.splitter.inner(self.splits.protocol.inner_folds)
        seed = random_state(self.splits.seed, self.number, "tuning_folds")
        pairs = splitter.split(self.splits.records.take(self.train), seed)
        return [Fold(self.splits, self.number, self.train[train], self.train[test]) for train, test in pairs]

    def prepared(self, selectors: tuple[Step, ...]) -> Prepared:
        if selectors not in self._prepared:
            if "prepare_before_split" in self.splits.leaks and self is not self.splits.whole:
                whole = self.splits.whole.prepared(selectors)
                rows = whole.training
                self._prepared[selectors] = Prepared(whole.steps, rows[self.train], rows[self.test])
            else:
                self._prepared[selectors] = self._prepare(selectors)
        return self._prepared[selectors]

    def problem(self, selectors: tuple[Step, ...], resample: str) -> Problem:
        prepared = self.prepared(selectors)
        if resample not in prepared.balanced:
            state = random_state(self.splits.seed, self.number, "resample")
            training = balance(prepared.training, self.y, resample, state, type(self.splits.outcome))
            prepared.balanced[resample] = training, {}
        (X, y, weights), cache = prepared.balanced[resample]
        if issparse(prepared.training):  # A cache holds expanded rows, so it goes with its learner.
            return _SparseProblem(X, y, weights, prepared.held_out, self.y_held_out, prepared.place)
        return Problem(X, y, weights, prepared.X_held_out, self.y_held_out, prepared.place, cache)

    @cached_property
    def _cleaned(self) -> tuple[Cleaner, Arrays, Arrays]:
        columns, prepare = self.splits.columns, self.splits.protocol.prepare
        training = columns.take(self.train)
        cleaner = Cleaner(prepare.impute, prepare.outliers, prepare.bins).learn(training)
        return cleaner, cleaner.apply(training), cleaner.apply(columns.take(self.test))

    def _prepare(self, selectors: tuple[Step, ...]) -> Prepared:
        cleaner, training, held_out = self._cleaned
        state = random_state(self.splits.seed, self.number, "select")
        fitted, training = fit_selectors(selectors, training, self.y, state)
        encoder = Encoder(self.splits.protocol.prepare.scale).learn(training)
        X = encoder.apply(training)
        X_held_out = encoder.apply(apply_selectors(fitted, held_out)) if held_out.rows else X[:0]
        return Prepared([("clean", cleaner), *fitted, ("encode", encoder)], X, X_held_out)
