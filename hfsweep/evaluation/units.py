"""The unit of work is one fold of one cell. A batch's units of one seed share prepared folds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hfsweep.arrays import Array

if TYPE_CHECKING:
    from hfsweep.spec.protocol import Recipe

NO_ROW = -1
"""In place of the position in the file, for a row that was made up."""


@dataclass(frozen=True, slots=True)
class Work:
    """A cell to compute."""

    cell_id: str
    recipe: "Recipe"
    seed: int
    timeout: float
    fold_cost: float
    """Estimated seconds for one fold."""


@dataclass(frozen=True)
class Batch:
    """Cells that share data, protocol and leaks, each with the folds that this batch computes."""

    data_id: str
    fold_count: int
    units: tuple[tuple[Work, tuple[int, ...]], ...]


@dataclass(frozen=True, slots=True)
class FoldResult:
    row: Array
    y_true: Array
    y_pred: Array
    score: Array
    score_kind: str
    details: dict[str, Any]
    """This fold's columns of `folds.parquet`."""
    trials: list[tuple[str, float | None, str]]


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
    """Empty unless the status is `ok`."""
