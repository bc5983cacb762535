"""Runs a chain of selectors, ours or the user's, and traces what it kept back to the user's columns."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import get_tags

from hfsweep.arrays import Array
from hfsweep.evaluation.preparation import Arrays, Encoder
from hfsweep.evaluation.resampling import drawn_by_weight
from hfsweep.learners.building import build_selector
from hfsweep.learners.columns import Inputs
from hfsweep.spec.step import Step


class Plugin(TransformerMixin, BaseEstimator):
    """Lets any scikit-learn transformer be a selector.

    It gets a data frame, with categorical columns one-hot encoded unless its tags say that it takes them.
    """

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer

    def fit(self, X: pd.DataFrame, y: Array) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Array) -> pd.DataFrame:
        transformer = self.transformer_ = clone(self.transformer)
        is_tagged = hasattr(transformer, "__sklearn_tags__") and get_tags(transformer).input_tags.categorical
        self.encoder_ = None if is_tagged else Encoder("none").fit(X)
        given = self._input(X)
        inputs = dict(zip(given, X if self.encoder_ is None else self.encoder_.origins_, strict=True))
        # Where there is a `fit_transform`, it may differ on purpose: TargetEncoder cross-fits in it.
        if hasattr(transformer, "fit_transform"):
            output = self._frame(transformer.fit_transform(given, y.copy()), len(X))
        else:
            output = self._frame(transformer.fit(given, y.copy()).transform(self._input(X)), len(X))
        # An output that is not simply one of the inputs may come from any of them.
        self.sources_ = {name: [inputs[name]] if name in inputs else list(X) for name in output}
        if (scores := np.asarray(getattr(transformer, "scores_", None))).shape == (len(inputs),):
            self.feature_scores_ = dict(zip(inputs, scores, strict=True))
        return output

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return self._frame(self.transformer_.transform(self._input(X)), len(X))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(list(self.sources_), dtype=object)

    def _frame(self, output: Any, rows: int) -> pd.DataFrame:
        if not isinstance(output, pd.DataFrame):
            named = hasattr(self.transformer_, "get_feature_names_out")
            names = self.transformer_.get_feature_names_out() if named else None
            output = pd.DataFrame(output.toarray() if issparse(output) else output, columns=names)
        if len(output) != rows:
            raise ValueError(f"the selector turned {rows} rows into {len(output)}")
        frame: pd.DataFrame = output.rename(columns=str).reset_index(drop=True)
        if len(repeated := frame.columns[frame.columns.duplicated()]):
            raise ValueError(f"the selector gave more than one column the name {repeated[0]!r}")
        return frame

    def _input(self, X: pd.DataFrame) -> pd.DataFrame:
        if self.encoder_ is None:
            return X.copy()
        return pd.DataFrame(self.encoder_.transform(X), columns=self.encoder_.get_feature_names_out())


def fit_selectors(
    selectors: Sequence[Step], training: Arrays, y: Array, weights: Array | None, random_state: int
) -> tuple[list[tuple[str, Any]], Arrays]:
    """The fitted selectors as named pipeline steps, and the training rows as they leave the last."""
    fitted = []
    for position, step in enumerate(selectors, 1):
        if not training.arrays:
            break
        selector = build_selector(step, random_state)
        if step.is_plugin:
            selector = Plugin(selector)
            np.random.seed(random_state)  # In case it draws from there.
        if weights is None:
            selected = selector.fit_transform(training.frame, y)
        elif step.is_plugin:
            drawn = drawn_by_weight(weights, random_state)
            selected = selector.fit(training.take(drawn).frame, y[drawn]).transform(training.frame)
        else:
            selected = selector.fit(training.frame, y, weights).transform(training.frame)
        training = Arrays.of(selected)
        fitted.append((f"select_{position}", selector))
    return fitted, training


def apply_selectors(fitted: Sequence[tuple[str, Any]], columns: Arrays) -> Arrays:
    for _, selector in fitted:
        columns = Arrays.of(selector.transform(columns.frame))
    return columns


def inputs_of(steps: Sequence[tuple[str, Any]]) -> Inputs:
    cleaner, *selectors, encoder = (step for _, step in steps)
    sources = [{name} for name in encoder.origins_]
    for selector in reversed(selectors):
        sources = [{source for name in names for source in selector.sources_[name]} for names in sources]
    return Inputs(list(cleaner.feature_names_in_), list(encoder.get_feature_names_out()), sources)


def describe_selection(
    steps: Sequence[tuple[str, Any]],
) -> tuple[list[str], dict[str, float], list[str]]:
    """The user's columns that reach the learner, the last selector's feature scores, and any notes."""
    cleaner, *selectors, _ = (step for _, step in steps)
    used = set[str]().union(*inputs_of(steps).sources)
    scores = [selector.feature_scores_ for selector in selectors if hasattr(selector, "feature_scores_")]
    notes = [note for step in (cleaner, *selectors) if (note := getattr(step, "note_", None))]
    return [name for name in cleaner.feature_names_in_ if name in used], scores[-1] if scores else {}, notes
