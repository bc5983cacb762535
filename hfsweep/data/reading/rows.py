"""Choose the rows: those with a label that pass `where` and `distinct`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Array, Codes, Mask
from hfsweep.data.copies import patterns
from hfsweep.data.reading import spelling, value_labels
from hfsweep.data.reading.columns import infer
from hfsweep.data.reading.labels import read_target
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError, unknown
from hfsweep.outcomes import Binary
from hfsweep.spec.dataset import Bounds, Condition, DatasetSpec


@dataclass(frozen=True)
class Rows:
    table: TextTable
    y: Codes
    positions: Codes  # among the file's data rows
    left_out: list[dict[str, Any]]

    def only(self, passing: Mask, reason: str) -> "Rows":
        if passing.all():
            return self
        if len(np.unique(self.y[passing])) < len(np.unique(self.y)):
            raise InputError(
                f"{self.table.source}: once rows are left out for {reason}, fewer than two classes remain."
            )
        left_out = [*self.left_out, {"reason": reason, "rows": int((~passing).sum())}]
        return Rows(self.table.take(passing), self.y[passing], self.positions[passing], left_out)


def labelled(table: TextTable, outcome: Binary, spec: DatasetSpec) -> Rows:
    label = read_target(table, outcome, spec.missing_codes(outcome.target))
    rows = Rows(table, (label == 1).astype(np.int64), np.arange(len(table)), [])
    return rows.only(~np.isnan(label), "a blank label")


def filtered(rows: Rows, where: Mapping[str, Condition], spec: DatasetSpec) -> Rows:
    for name, condition in where.items():
        rows = rows.only(_passes(rows.table, name, condition, spec), f"`where` on {name}")
    return rows


def _passes(table: TextTable, name: str, condition: Condition, spec: DatasetSpec) -> Mask:
    cells, missing = table[name], spec.missing_codes(name)
    if isinstance(condition, list):
        labels = spelling.canonical(cells.levels.to_pylist())
        wanted = spelling.canonical(value_labels.spelled(condition, cells.codebook))
        if absent := [given for given, label in zip(condition, wanted, strict=True) if label not in labels]:
            problem = unknown("value", absent[0], cells.levels[:1000].to_pylist())
            raise InputError(f"{table.source}, column {name!r}: {problem}", "where", name)
        return np.isin(labels, wanted)[cells.codes]
    if condition == "present":
        return ~cells.blank(missing)[cells.codes]
    column = infer(table, name, missing, categorical=False, as_written=False)
    if column.kind == "words":
        raise InputError(
            f"{table.source}: column {name!r} holds no numbers. List the values to keep.", "where", name
        )
    values = column.read(table).to_numpy()
    if isinstance(condition, Bounds):
        low = -np.inf if condition.low is None else condition.low
        high = np.inf if condition.high is None else condition.high
        return np.asarray((values >= low) & (values <= high))
    return np.asarray(values == np.floor(values))


def first_of_equals(values: pd.DataFrame, *outcome: Array) -> Mask:
    return ~pd.DataFrame(dict(enumerate([patterns(values), *outcome]))).duplicated().to_numpy()
