"""What the finished cells of an experiment's candidate give, in the terms of a claim."""

import json
import math
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial

import numpy as np
import pandas as pd

from hfsweep.analysis.intervals import Interval, candidate_intervals
from hfsweep.analysis.measuring import confusions, measure
from hfsweep.analysis.predictions import HeldOut, Reader, held_out, matching, succeeded
from hfsweep.analysis.readings import Reading
from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import COUNT_METRICS, COUNTS, confusion


class Reruns:
    """One candidate on one experiment's seeds. Cells that failed or are missing have no part in it."""

    def __init__(
        self, cells: pd.DataFrame, rows: pd.DataFrame, predictions: pd.DataFrame, folds: pd.DataFrame
    ):
        self.cells, self.rows, self.predictions, self.folds = cells, rows, predictions, folds

    @cached_property
    def held_out(self) -> list[HeldOut]:
        return [cell for cells in held_out(self.predictions, self.cells).values() for cell in cells]

    @cached_property
    def is_weighted(self) -> bool:
        """Whether anyone was censored before the horizon. The stored counts are then rounded."""
        return "weight" in self.predictions and bool((self.predictions["weight"].dropna() != 1).any())

    @cached_property
    def prevalence(self) -> float:
        """The share of positives among the tested rows."""
        tp, fp, fn, tn = self._counts("test").sum(axis=1)
        return float((tp + fn) / (tp + fp + fn + tn)) if len(self.cells) else math.nan

    def size(self, split: str) -> int | None:
        """How many rows stand behind one rerun's figures."""
        sizes = self._counts(split).sum(axis=0)
        return int(np.median(sizes)) if len(sizes) else None

    def values(self, metrics: Collection[str], reading: Reading, split: str = "test") -> dict[str, Array]:
        """Each metric for each seed. Of the training rows only counts are stored, so they have no AUC."""
        tp, fp, fn, tn = self._counts(split)
        found = reading.metrics((tp, fp, fn, tn))
        if split == "test" and (scored := set(metrics) - set(found)):
            found |= measure_cells(self.held_out, scored, reading)
        values = {name: found.get(name, np.empty(0)) for name in metrics}
        return {name: each_seed[~np.isnan(each_seed)] for name, each_seed in values.items()}

    def intervals(self, metrics: Collection[str], reading: Reading) -> dict[str, Interval]:
        return candidate_intervals(
            self.predictions, self.cells, self.rows, partial(_measure, reading, metrics)
        )

    def keeping(self, features: Iterable[str]) -> Array:
        """For each seed, the share of its folds that kept exactly these columns."""
        claimed = set(features)
        return self._by_seed(self.folds["features"].map(lambda kept: set(kept) == claimed))

    def feature_scores(self) -> dict[str, Array]:
        """For each feature and seed, the mean score over the folds."""
        texts = self.folds["feature_scores"].dropna()
        scores = pd.DataFrame([json.loads(text) for text in texts], index=texts.index)
        return {str(name): self._by_seed(column) for name, column in scores.items()}

    def _by_seed(self, of_folds: pd.Series) -> Array:
        means = of_folds.astype(float).groupby(self.folds["cell_id"]).mean()
        return means.reindex(self.cells["cell_id"]).dropna().to_numpy(float)

    def _counts(self, split: str) -> Array:
        """TP, FP, FN and TN of each seed, summed over its folds."""
        if split == "test" and self.is_weighted:
            return np.array([confusion(cell.y, cell.predicted, cell.weight) for cell in self.held_out]).T
        if split == "test":
            return self.cells[COUNTS].to_numpy(float).T
        counts = self.folds.set_index("cell_id")[[f"train_{name}" for name in COUNTS]].dropna()
        return counts.groupby("cell_id").sum().reindex(self.cells["cell_id"]).dropna().to_numpy(float).T


def _measure(
    reading: Reading, names: Collection[str], cells: Sequence[HeldOut], weights: Array
) -> dict[str, Array]:
    """A `Measure` of the metrics `names`, for the reading's class and averaging."""
    found = reading.metrics(confusions(cells, weights))
    if not reading.positive:
        cells = [cell._replace(y=1 - cell.y, score=1 - cell.score) for cell in cells]
    found |= measure(cells, weights, set(names) - set(COUNT_METRICS))
    return {name: found[name] for name in names if name in found}


def measure_cells(cells: Sequence[HeldOut], metrics: Collection[str], reading: Reading) -> dict[str, Array]:
    """Each metric for each cell that has it."""
    unweighted = np.ones((sum(len(cell.y) for cell in cells), 1))
    found = _measure(reading, metrics, cells, unweighted) if cells else {}
    return {name: found[name][:, 0] if name in found else np.empty(0) for name in metrics}


def gather(
    uses: pd.DataFrame,
    results: pd.DataFrame,
    rows: pd.DataFrame,
    read_predictions: Reader,
    read_folds: Reader | None = None,
) -> dict[str, Reruns]:
    """By candidate, the reruns of one experiment's `uses` (rows of experiments.parquet)."""
    planned = uses[["candidate_id", "seeds"]].explode("seeds").rename(columns={"seeds": "seed"})
    cells = succeeded(results).merge(planned.astype({"seed": "int64"}).drop_duplicates())
    cells = cells.drop_duplicates(["candidate_id", "seed"]).sort_values("seed")
    ids = cells["cell_id"].unique().tolist()
    predictions = _by_cell(read_predictions(ids))
    folds = _by_cell(read_folds(ids)) if read_folds else lambda _: pd.DataFrame()
    found = {}
    for candidate in uses["candidate_id"].unique():
        own = cells[cells["candidate_id"] == candidate]
        own_rows = matching(rows, own.iloc[0], "dataset", "data_id") if len(own) else rows[:0]
        found[candidate] = Reruns(
            own, own_rows, predictions(own["cell_id"].tolist()), folds(own["cell_id"].tolist())
        )
    return found


def _by_cell(table: pd.DataFrame) -> Reader:
    positions = table.groupby("cell_id").indices
    return lambda ids: table.iloc[np.concatenate([np.empty(0, int), *(positions[cell] for cell in ids)])]
