"""A data set as the rest of the program sees it: typed, labelled and identified by its content."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hfsweep.arrays import Codes, Mask
from hfsweep.data.copies import join
from hfsweep.data.reading.columns import Column
from hfsweep.outcomes import Binary
from hfsweep.outcomes.observed import FollowUp, Labels, Observed
from hfsweep.spec.dataset import Group, Layout

SPLIT = "split:"
"""In rows.parquet, before the name of the column that decides the splits."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    y: Codes
    rows: Codes  # position of each kept row among the file's data rows
    values: pd.DataFrame  # every column that some leak lets in, with its label-filled cells
    outcome_columns: list[str]
    filled: dict[str, Mask]  # the cells that were filled from the label
    patients: Codes | None  # equal where `group` is
    copies: Codes | None  # equal for copies of a record, if those are held together
    extras: pd.DataFrame  # the columns that `keep` asked for, as text
    annotations: pd.DataFrame  # `id` and the subgroups
    columns: dict[str, Column]  # how to read each of `values` and `scores` in another file
    outcome: Binary
    identifiers: list[str]
    group: Group | None
    unnamed: list[str]  # the columns in order, if the file has no header
    layout: Layout = field(default_factory=Layout)  # how the file is written
    card: dict[str, Any] = field(default_factory=dict)
    external: "Dataset | None" = None
    follow_up: FollowUp | None = None  # with one, `y` says whether the event was seen by the horizon
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)  # existing scores, which are no predictors

    @property
    def observed(self) -> Observed:
        return self.follow_up or Labels(self.y)

    def features(self, leaks: Collection[str] = ()) -> pd.DataFrame:
        """The predictors: float64 or category columns, with NaN for what is missing."""
        features = self.values.drop(columns=[] if "outcome_columns" in leaks else self.outcome_columns)
        if "label_filled" not in leaks:
            for name in self.filled.keys() & set(features):
                features[name] = features[name].mask(self.filled[name])
        return features

    def groups(self, leaks: Collection[str] = ()) -> Codes | None:
        """A code that is equal for rows that must stay on one side of a split; None if there are none."""
        return join([self.patients, None if "duplicates" in leaks else self.copies])

    def row_table(self) -> pd.DataFrame:
        groups = self.groups()
        group = np.arange(len(self.y)) if groups is None else groups
        ended = {"time": self.follow_up.time, "event": self.follow_up.event} if self.follow_up else {}
        table = pd.DataFrame({"row": self.rows, "y": self.y, **ended, "group": group})
        return table.join([self.annotations, self.extras.add_prefix(SPLIT)])

    @cached_property
    def data_id(self) -> str:
        """A hash of all that decides a result, and not of how the file spells it."""
        digest = hashlib.sha256()

        def add(about: object, array: NDArray[Any] | None) -> None:
            digest.update(json.dumps([about, array is None]).encode())
            digest.update(b"" if array is None else np.ascontiguousarray(array, dtype="<f8").tobytes())

        for name in ("y", "rows", "patients", "copies"):
            add(name, getattr(self, name))
        if self.follow_up:
            add(["horizon", self.follow_up.horizon], np.array([self.follow_up.time, self.follow_up.event]))
        for name in self.values.columns:
            column = self.values[name]
            if isinstance(column.dtype, pd.CategoricalDtype):
                add([name, column.cat.categories.tolist()], column.cat.codes.to_numpy())
            else:
                # NaN has many bit patterns; infinity has one, and no column holds it.
                add(name, column.fillna(np.inf).to_numpy())
            add(name in self.outcome_columns, self.filled.get(name))
        for name in self.scores.columns:
            add(["score", name], self.scores[name].fillna(np.inf).to_numpy())
        for name in self.extras.columns:
            codes, levels = pd.factorize(self.extras[name])
            add(["extra", name, levels.tolist()], codes)
        return digest.hexdigest()[:16]
