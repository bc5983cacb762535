"""Held-out predictions as arrays, read a bounded number of rows at a time."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hfsweep.arrays import Array
from hfsweep.outcomes.metrics import COUNTS
from hfsweep.outcomes.observed import FollowUp

# Gives the rows of predictions.parquet for these cell ids.
Reader = Callable[[Sequence[str]], pd.DataFrame]

ROWS_PER_READ = 1_000_000
# Stands for the null `row` of a record made by oversampling before the split.
MADE = -1


class HeldOut(NamedTuple):
    """One cell's predictions."""

    seed: int
    score_kind: str
    row: Array
    fold: Array
    y: Array
    predicted: Array
    score: Array
    tuned: bool = False
    follow_up: FollowUp | None = None
    weight: Array | None = None
    """With follow-up, each row counts this much in every figure at the horizon; the censored not at all."""

    @property
    def weights(self) -> Array:
        return np.ones(len(self.y)) if self.weight is None else self.weight

    @property
    def columns(self) -> tuple[Array, ...]:
        return self.row, self.fold, self.y, self.predicted, self.score

    def take(self, rows: Array) -> "HeldOut":
        row, fold, y, predicted, score = (column[rows] for column in self.columns)
        taken = self._replace(row=row, fold=fold, y=y, predicted=predicted, score=score)
        if self.follow_up is None:
            return taken
        return taken._replace(follow_up=self.follow_up.take(rows), weight=self.weights[rows])

    def part(self, rows: Array) -> "HeldOut":
        """These rows as a group of their own, such as the women, with weights from their own censoring."""
        taken = self.take(rows)
        return taken._replace(weight=taken.follow_up.weights) if taken.follow_up else taken


def succeeded(results: pd.DataFrame) -> pd.DataFrame:
    return results[results["status"] == "ok"]


def matching(table: pd.DataFrame, like: pd.Series, *columns: str) -> pd.DataFrame:
    """The rows of `table` that agree with `like` in these columns."""
    return table[np.logical_and.reduce([table[column] == like[column] for column in columns])]


def held_out(predictions: pd.DataFrame, results: pd.DataFrame) -> dict[str, list[HeldOut]]:
    """The cells of `results` by candidate, each candidate's in the order of their seeds."""
    positions = predictions.groupby("cell_id", sort=False, observed=True).indices
    columns = [
        predictions["row"].fillna(MADE).to_numpy(np.int64),
        *(predictions[name].to_numpy(np.int64) for name in ("fold", "y_true", "y_pred")),
        predictions["score"].to_numpy(np.float64),
    ]
    followed = predictions.reindex(columns=["time", "event", "horizon", "weight"]).to_numpy(np.float64)
    cells = results.sort_values("seed")[
        ["candidate_id", "cell_id", "seed", "score_kind", "protocol", "learner"]
    ]
    tunes = {text: bool(json.loads(text).get("tuning")) for text in cells["protocol"].unique()}
    candidates: dict[str, list[HeldOut]] = {}
    for candidate, cell, seed, score_kind, protocol, learner in cells.itertuples(index=False):
        row, fold, y, predicted, score = (column[positions[cell]] for column in columns)
        tuned = tunes[protocol] and learner != "baseline"
        held = HeldOut(seed, score_kind, row, fold, y, predicted, score, tuned)
        if not np.isnan(followed[positions[cell][0], 0]):
            time, event, horizon, weight = followed[positions[cell]].T
            held = held._replace(follow_up=FollowUp(time, event.astype(np.int64), horizon[0]), weight=weight)
        candidates.setdefault(candidate, []).append(held)
    return candidates


def each_candidate(results: pd.DataFrame, read: Reader) -> Iterator[tuple[str, list[HeldOut]]]:
    """Every candidate of one data set that has a finished cell, with those cells."""
    results = succeeded(results)
    tested = results[COUNTS].sum(axis=1).groupby(results["candidate_id"]).sum()
    batch = results["candidate_id"].map(tested.cumsum() // ROWS_PER_READ)
    for _, cells in results.groupby(batch):
        yield from held_out(read(cells["cell_id"].tolist()), cells).items()


def one_candidate(predictions: pd.DataFrame, results: pd.DataFrame) -> list[HeldOut]:
    (cells,) = held_out(predictions, succeeded(results).drop_duplicates("cell_id")).values()
    return cells


def complete_passes(cells: Sequence[HeldOut]) -> list[HeldOut]:
    """Passes in which every real patient who was ever tested has exactly one prediction.

    Each seed of a cross-validation is one. Single splits give one in all: each patient's first prediction,
    with a fold for each seed, because each seed has a model of its own.
    """
    real = [cell.take(cell.row != MADE) for cell in cells]
    patients, first = np.unique(np.concatenate([cell.row for cell in real]), return_index=True)
    if all(len(cell.row) == len(patients) for cell in real):
        return real
    fold = np.repeat(np.arange(len(real)), [len(cell.row) for cell in real])
    return [pooled(real)._replace(fold=fold).part(first)]


def pooled(cells: Sequence[HeldOut]) -> HeldOut:
    """Their rows, one cell after another."""
    columns = map(np.concatenate, zip(*(cell.columns for cell in cells), strict=True))
    row, fold, y, predicted, score = columns
    joined = cells[0]._replace(row=row, fold=fold, y=y, predicted=predicted, score=score)
    if not (followed := [cell.follow_up for cell in cells if cell.follow_up]):
        return joined
    time, event = np.concatenate([f.time for f in followed]), np.concatenate([f.event for f in followed])
    weight = np.concatenate([cell.weights for cell in cells])
    return joined._replace(follow_up=FollowUp(time, event, followed[0].horizon), weight=weight)
