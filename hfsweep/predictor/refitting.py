"""A candidate as an ordinary scikit-learn pipeline that takes the user's own data frame."""

import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags

from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.data.describe import printable
from hfsweep.data.guards.units import Scale, refuse_other_units
from hfsweep.data.reading.columns import Column
from hfsweep.data.reading.files import read_frame
from hfsweep.data.reading.new_rows import read_features
from hfsweep.errors import InputError
from hfsweep.plan import Plan
from hfsweep.predictor import folder
from hfsweep.predictor.choice import choose
from hfsweep.predictor.fitted import Reading
from hfsweep.predictor.training import features_of, fit, manifest_entry, software_caution, training_data

# A category to hfsweep, and a missing value to `pandas.read_csv`.
NONE = "None"


class FrameReader(TransformerMixin, BaseEstimator):
    """Picks the predictors from a data frame and reads them as the training file's were read.

    `none_is_certain` names the columns that have the category None, and says whether they had no blanks.
    """

    def __init__(
        self,
        columns: list[Column],
        unnamed: list[str],
        target: str,
        none_is_certain: dict[str, bool],
        scales: dict[str, Scale],
        same_units: Collection[str] = (),
    ) -> None:
        self.columns = columns
        self.unnamed = unnamed
        self.target = target
        self.none_is_certain = none_is_certain
        self.scales = scales
        self.same_units = same_units

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            raise InputError(f"the model takes a data frame with named columns, not a {type(X).__name__}.")
        table, features = read_features(read_frame(X), self.columns, self.unnamed, self.target)
        for name, certain in self.none_is_certain.items():
            empty = np.asarray(table[name].text()) == ""
            if empty.any() and NONE not in features[name].cat.categories:
                features[name] = _with_none(features[name], empty, certain)
        answer = "call set_params(read__same_units=[COLUMN]) on the model"
        if any(column.thousands_points and table[column.name].typed for column in self.columns):
            answer += ". If pandas took thousands points for decimal points, read the file with dtype=str"
        refuse_other_units(features, self.scales, self.same_units, table.source, answer)
        return features

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return np.array([column.name for column in self.columns], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def _with_none(values: "pd.Series[Any]", empty: Any, certain: bool) -> "pd.Series[Any]":
    if certain:
        return values.astype("str").mask(empty, NONE).astype("category")
    warnings.warn(
        f"{values.name!r} had both blanks and the category {NONE!r} in training, and pandas reads both as "
        "missing. To keep them apart, read the file with keep_default_na=False.",
        stacklevel=2,
    )
    return values


def refit(
    run: AnalysedRun,
    candidate: str | None = None,
    dataset: str | None = None,
    data: pd.DataFrame | None = None,
    plan: Plan | None = None,
) -> Pipeline:
    """The best or a named candidate, fitted on all rows. 1 is the event, by the horizon if there is one."""
    chosen = choose(run.summary, run.manifest["metric"], candidate, dataset)
    training, _ = training_data(run, manifest_entry(run, chosen), data, plan)
    if caution := software_caution(run):
        warnings.warn(caution, stacklevel=3)  # the caller of Run.refit
    pipeline = fit(run, chosen, training, plan)
    reading = Reading.of(training, features_of(chosen, training)[pipeline[0].feature_names_in_])
    return _taking_frames(reading, pipeline)


def load_model(location: Path) -> Pipeline:
    """An exported model, as `refit` gave it."""
    model = folder.load(location)
    for caution in model.about.cautions:
        warnings.warn(printable(caution), stacklevel=3)  # the caller of hfsweep.load_model
    return _taking_frames(model.about, model.pipeline)


def _taking_frames(reading: Reading, pipeline: Pipeline) -> Pipeline:
    certain = {each.name: not each.had_blanks for each in reading.inputs if NONE in (each.values or ())}
    columns = [each.column for each in reading.inputs]
    reader = FrameReader(columns, reading.unnamed, reading.target, certain, reading.scales)
    return Pipeline([("read", reader), *pipeline.steps])
