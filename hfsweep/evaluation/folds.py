"""The folds of one data set and seed. Each is prepared once, for all the learners and trials that use it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Array
from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.preparation import Arrays, Cleaner, Encoder
from hfsweep.evaluation.randomness import random_state
from hfsweep.evaluation.resampling import balance, made_up_rows
from hfsweep.evaluation.selection import apply_selectors, fit_selectors, inputs_of
from hfsweep.evaluation.splits import held_out_sets, training_set
from hfsweep.evaluation.units import NO_ROW
from hfsweep.learners.record import Problem
from hfsweep.spec.protocol import Protocol, Validation
from hfsweep.spec.step import Step

Steps = list[tuple[str, Any]]


class Splits:
    """The records that a protocol evaluates on. All leaks take effect here and in `Fold.prepared`."""

    def __init__(self, dataset: Dataset, protocol: Protocol, leaks: tuple[str, ...], seed: int) -> None:
        self.protocol, self.leaks, self.seed = protocol, leaks, seed
        self.features, self.y, self.rows = dataset.features(leaks), dataset.y, dataset.rows
        self.groups = dataset.groups(leaks)
        by = protocol.validation.by
        self.sites = None if by is None else pd.factorize(dataset.extras[by], sort=True)[0]
        if "resample_before_split" in leaks and protocol.makes_up_rows:
            self._add_made_up_rows()
        self.columns = Arrays.of(self.features)

    def _add_made_up_rows(self) -> None:
        state = random_state(self.seed, 0, "resample")
        made, origins = made_up_rows(self.features, self.y, self.protocol.resample, state)
        self.features = pd.concat([self.features, made], ignore_index=True)
        self.y = np.concatenate([self.y, self.y[origins]])
        self.rows = np.concatenate([self.rows, np.full(len(made), NO_ROW)])
        if self.groups is not None:
            self.groups = np.concatenate([self.groups, self.groups.max() + 1 + np.arange(len(made))])
        if self.sites is not None:
            self.sites = np.concatenate([self.sites, self.sites[origins]])

    @cached_property
    def held_out(self) -> list[Array]:
        return held_out_sets(self.protocol.validation, self.y, self.groups, self.seed, self.sites)

    def fold(self, number: int) -> "Fold":
        test = self.held_out[number]
        return Fold(self, number, training_set(test, len(self.y), self.groups), test)

    @cached_property
    def whole(self) -> "Fold":
        """All records as training rows."""
        everything = np.arange(len(self.y))
        return Fold(self, 0, everything, everything[:0])


@dataclass
class Prepared:
    """A fold's rows as a learner takes them, with the fitted steps that made them so."""

    steps: Steps
    X: Array
    X_held_out: Array
    problems: dict[str, Problem] = field(default_factory=dict)

    def place(self, parameter: str, value: Any, library: str) -> Any:
        return inputs_of(self.steps).place(parameter, value, library)


class Fold:
    def __init__(self, splits: Splits, number: int, train: Array, test: Array) -> None:
        self.splits, self.number, self.train, self.test = splits, number, train, test
        self.y, self.y_held_out = splits.y[train], splits.y[test]
        self._prepared: dict[tuple[Step, ...], Prepared] = {}

    @cached_property
    def inner(self) -> list["Fold"]:
        """Folds of the training rows alone, for tuning, calibration and thresholds."""
        groups = None if self.splits.groups is None else self.splits.groups[self.train]
        validation = Validation(folds=self.splits.protocol.inner_folds)
        seed = random_state(self.splits.seed, self.number, "tuning_folds")
        return [
            Fold(
                self.splits,
                self.number,
                self.train[training_set(test, len(self.y), groups)],
                self.train[test],
            )
            for test in held_out_sets(validation, self.y, groups, seed)
        ]

    def prepared(self, selectors: tuple[Step, ...]) -> Prepared:
        if selectors not in self._prepared:
            if "prepare_before_split" in self.splits.leaks and self is not self.splits.whole:
                whole = self.splits.whole.prepared(selectors)
                self._prepared[selectors] = Prepared(whole.steps, whole.X[self.train], whole.X[self.test])
            else:
                self._prepared[selectors] = self._prepare(selectors)
        return self._prepared[selectors]

    def problem(self, selectors: tuple[Step, ...], resample: str) -> Problem:
        prepared = self.prepared(selectors)
        if resample not in prepared.problems:
            training = balance(
                prepared.X, self.y, resample, random_state(self.splits.seed, self.number, "resample")
            )
            prepared.problems[resample] = Problem(
                *training, prepared.X_held_out, self.y_held_out, prepared.place
            )
        return prepared.problems[resample]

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
