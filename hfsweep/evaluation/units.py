"""The unit of work is one fold of one cell. A batch's units of one seed share prepared folds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hfsweep.arrays import Array
from hfsweep.digest import digest
from hfsweep.spec.description import as_json

if TYPE_CHECKING:
    from hfsweep.data import Dataset
    from hfsweep.spec.protocol import Recipe

NO_ROW = -1
"""In place of the position in the file, for a row that was made up."""


Job = Callable[["Dataset", "Work"], "FoldResult"]


def final_fit_id(cell_id: str, purpose: str) -> str:
    """`purpose` is the `data_id` of the cohort to score, or the name of a task."""
    return digest("final fit", cell_id, purpose)


def fold_id(cell_id: str, number: int | str) -> str:
    """A fold that is saved ahead of its cell is stored as a cell of its own, with the status `fold`."""
    return f"{cell_id}/{number}"


@dataclass(frozen=True, slots=True)
class Work:
    """A cell to compute."""

    cell_id: str
    recipe: "Recipe"
    seed: int
    timeout: float
    fold_cost: float
    """Estimated seconds for one fold."""
    job: Job | None = None
    """With one, the work follows the cells, and this is all that its only fold does."""


@dataclass(frozen=True)
class Batch:
    """Cells that share data, splits and preparation, each with the folds that this batch computes."""

    data_id: str
    fold_count: int
    units: tuple[tuple[Work, tuple[int, ...]], ...]


@dataclass(frozen=True, slots=True)
class FoldResult:
    predictions: dict[str, Array]
    """`row`, and the outcome's columns."""
    score_kind: str
    details: dict[str, Any]
    """This fold's columns of `folds.parquet`."""
    extras: dict[str, list[Any]]
    """Its rows of further tables."""


def answer(found: Mapping[str, Any], score_kind: str) -> FoldResult:
    """The result of a job that predicts no row."""
    document = as_json({**found, "score_kind": score_kind})
    return FoldResult({"row": np.empty(0, np.int64)}, score_kind, {}, {"answers": [{"answer": document}]})


@dataclass(frozen=True, slots=True)
class Attempt:
    cell_id: str
    fold: int
    seconds: float
    result: FoldResult | None = None
    error: str | None = None
    timed_out: bool = False


@dataclass(frozen=True, slots=True)
class FinishedCell:
    cell_id: str
    status: str
    error: str | None
    seconds: float
    node: str
    folds: list[FoldResult]
    """Empty for a failure."""
