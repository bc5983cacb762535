"""Collects the folds of each cell until it is finished, and keeps count of the work that is left."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from hfsweep.evaluation.units import Attempt, Batch, FinishedCell, FoldResult, Work, fold_id

WORTH_SAVING_SECONDS = 5
"""From here on a cell's folds are saved one by one, so that an interruption loses little."""


@dataclass(slots=True)
class OpenCell:
    work: Work
    fold_count: int
    folds: dict[int, FoldResult]
    seconds: float = 0.0
    saved: set[int] = field(default_factory=set)


class Tally:
    def __init__(self, batches: Sequence[Batch]) -> None:
        self._open = {work.cell_id: OpenCell(work, b.fold_count, {}) for b in batches for work, _ in b.units}
        self.total, self.failed = len(self._open), 0
        # By learner, since the estimates are wrong by a factor of their own for each.
        self._estimated_left: dict[str, float] = defaultdict(float)
        self._estimated_done: dict[str, float] = defaultdict(float)
        self._spent: dict[str, float] = defaultdict(float)
        for cell in self._open.values():
            self._estimated_left[cell.work.recipe.learner.name] += cell.work.fold_cost * cell.fold_count

    @property
    def finished(self) -> int:
        return self.total - len(self._open)

    def remainder(self, batch: Batch) -> Batch | None:
        """What is still wanted of a batch."""
        units = []
        for work, numbers in batch.units:
            if (cell := self._open.get(work.cell_id)) and (
                left := [n for n in numbers if n not in cell.folds]
            ):
                units.append((work, tuple(left)))
        return replace(batch, units=tuple(units)) if units else None

    def time_left(self, cell_id: str) -> float:
        cell = self._open[cell_id]
        return cell.work.timeout - cell.seconds

    def add(self, attempts: Iterable[Attempt], node: str) -> list[FinishedCell]:
        finished = []
        for attempt in attempts:
            cell = self._open.get(attempt.cell_id)
            if cell is None or attempt.fold in cell.folds:
                continue
            cell.seconds += attempt.seconds
            learner = cell.work.recipe.learner.name
            if attempt.result is not None:
                cell.folds[attempt.fold] = replace(
                    attempt.result, details=attempt.result.details | {"seconds": attempt.seconds}
                )
                self._estimated_left[learner] -= cell.work.fold_cost
                self._estimated_done[learner] += cell.work.fold_cost
                self._spent[learner] += attempt.seconds
            if attempt.error is not None:
                finished.append(self._close(cell, "failed", attempt.error, node))
            elif attempt.timed_out or cell.seconds > cell.work.timeout:
                error = f"ran for more than the timeout of {cell.work.timeout:g} s"
                finished.append(self._close(cell, "timeout", error, node))
            elif len(cell.folds) == cell.fold_count:
                finished.append(self._close(cell, "ok", None, node))
            elif cell.seconds >= WORTH_SAVING_SECONDS:
                for number in cell.folds.keys() - cell.saved:
                    fold = cell.folds[number]
                    ahead = fold_id(attempt.cell_id, number)
                    finished.append(FinishedCell(ahead, "fold", None, fold.details["seconds"], node, [fold]))
                cell.saved = set(cell.folds)
        return finished

    def resume(self, saved: Iterable[tuple[str, int, FoldResult]]) -> list[FinishedCell]:
        """Take up folds that an earlier invocation saved. Their time counts as if they were computed now."""
        attempts = [
            Attempt(cell_id, number, fold.details["seconds"], fold) for cell_id, number, fold in saved
        ]
        return [cell for cell in self.add(attempts, "") if cell.status != "fold"]

    def _close(self, cell: OpenCell, status: str, error: str | None, node: str) -> FinishedCell:
        del self._open[cell.work.cell_id]
        self.failed += status != "ok"
        self._estimated_left[cell.work.recipe.learner.name] -= cell.work.fold_cost * (
            cell.fold_count - len(cell.folds)
        )
        folds = [cell.folds[number] for number in range(cell.fold_count)] if status == "ok" else []
        return FinishedCell(cell.work.cell_id, status, error, cell.seconds, node, folds)

    def core_seconds(self) -> tuple[float, float]:
        """Spent so far, and expected for the rest."""
        spent, done = sum(self._spent.values()), sum(self._estimated_done.values())
        # Of the error so far, about half is the machine's and carries over to the learners still to come.
        usual = (spent / done) ** 0.5 if done else 1.0
        # A learner's own factor takes over as its folds come in; the first ones also pay for imports.
        factor = {
            name: (self._spent[name] + 3 * usual) / (self._estimated_done[name] + 3)
            for name in self._estimated_left
        }
        return spent, sum(max(left, 0) * factor[name] for name, left in self._estimated_left.items())
