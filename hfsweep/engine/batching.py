"""Cuts the missing cells into batches: large enough to share prepared folds, small enough to spread."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hfsweep.evaluation.units import Batch, Work
from hfsweep.plan.candidates import Candidate
from hfsweep.plan.costs import fold_cost, selection_cost, selections_at_once

BATCH_SECONDS = 1.5
WORK_PER_PREPARATION = 8
"""Learners are bundled until they outweigh the preparation that they share by this factor."""
MAX_BATCH_UNITS = 2_000
FEWEST_JOINED = 100
"""Seeds share a task only while this many tasks remain, since the estimates can be far too low."""


@dataclass(frozen=True)
class Costed:
    cell_id: str
    candidate: Candidate
    fitting: float
    selection: float


class Shelf(NamedTuple):
    """Cells that can share prepared folds, if they have the same seed."""

    data_id: str
    protocol: str
    """Without the tuning metric, which differs between learners and changes no fold."""
    leaks: str
    number: int = 0
    """Selectors whose folds would not fit in memory together go on several shelves."""


def make_batches(candidates: Sequence[Candidate], missing: set[str]) -> list[Batch]:
    """Longest first, so that no core is left with a long one at the end."""
    ranked: list[tuple[float, Batch]] = []
    for shelf, by_seed in _shelves(candidates, set(missing)).items():
        whole_seeds: list[tuple[float, Batch]] = []
        for seed, cells in by_seed.items():
            folds = cells[0].candidate.fold_count
            for bundle, cost in _bundles(cells, seed):
                per_batch = max(1, min(folds, int(BATCH_SECONDS / cost), MAX_BATCH_UNITS // len(bundle)))
                # The folds of a cell stay next to each other, so that it is soon finished and saved.
                for first in range(0, folds, per_batch):
                    numbers = tuple(range(first, min(first + per_batch, folds)))
                    batch = Batch(shelf.data_id, folds, tuple((work, numbers) for work in bundle))
                    (whole_seeds if per_batch == folds else ranked).append((cost * per_batch, batch))
        ranked += _joined(whole_seeds)
    return [batch for _, batch in sorted(ranked, key=lambda pair: -pair[0])]


def _shelves(candidates: Sequence[Candidate], waiting: set[str]) -> dict[Shelf, dict[int, list[Costed]]]:
    shelves: dict[Shelf, dict[int, list[Costed]]] = defaultdict(lambda: defaultdict(list))
    selections: dict[Shelf, dict[object, int]] = defaultdict(dict)
    for candidate in candidates:
        costs = fold_cost(candidate), selection_cost(candidate)
        preparation = candidate.recipe.protocol.model_dump_json(exclude={"tuning": {"metric"}})
        first = Shelf(candidate.columns["data_id"], preparation, candidate.columns["leaks"])
        position = selections[first].setdefault(candidate.recipe.selectors, len(selections[first]))
        shelf = first._replace(number=position // selections_at_once(candidate))
        for seed in sorted(candidate.seeds):
            if (cell_id := candidate.cell_id(seed)) in waiting:
                waiting.remove(cell_id)  # Two names for the same data share their cells.
                shelves[shelf][seed].append(Costed(cell_id, candidate, *costs))
    return shelves


def _joined(alike: list[tuple[float, Batch]]) -> Iterator[tuple[float, Batch]]:
    """Several short seeds to a task, since a task costs Ray as much as a few small fits."""
    longest = max((cost for cost, _ in alike), default=BATCH_SECONDS)
    count = max(1, min(int(BATCH_SECONDS / longest), len(alike) // FEWEST_JOINED))
    for first in range(0, len(alike), count):
        costs, batches = zip(*alike[first : first + count], strict=True)
        yield sum(costs), replace(batches[0], units=tuple(unit for batch in batches for unit in batch.units))


def _bundles(cells: list[Costed], seed: int) -> Iterator[tuple[list[Work], float]]:
    """Cells to compute side by side, with their cost for one fold.

    A learner's cells stay together whatever their selectors, since selectors that agree share one fit.
    """
    by_learner: dict[object, list[Costed]] = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: -cell.fitting):
        by_learner[cell.candidate.recipe.learner].append(cell)
    preparation = sum({cell.candidate.recipe.selectors: cell.selection for cell in cells}.values())
    bundle: list[Work] = []
    cost = 0.0
    for position, group in enumerate(by_learner.values(), 1):
        for cell in group:
            share = cell.fitting + cell.selection / len(by_learner)
            bundle.append(Work(cell.cell_id, cell.candidate.recipe, seed, cell.candidate.timeout, share))
            cost += cell.fitting
        if cost >= max(BATCH_SECONDS / 2, WORK_PER_PREPARATION * preparation) or position == len(by_learner):
            yield bundle, cost + preparation
            bundle, cost = [], 0.0
