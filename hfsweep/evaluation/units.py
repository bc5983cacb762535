"""The unit of work is one fold of one cell. A batch's units of one seed share prepared folds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hfsweep.arrays import Array
from hfsweep.digest import digest

if TYPE_CHECKING:
    from hfsweep.data import Dataset
    from hfsweep.spec.protocol import Recipe

NO_ROW = -1
"""In place of the position in the file, for a row that was made up."""


def final_fit_id(cell_id: str, cohort_id: str) -> str:
    return digest("final fit", cell_id, cohort_id)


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
    cohort: "Dataset | None" = None
    """With one, the work is a final fit: its only fold trains on all rows and tests on these."""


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
