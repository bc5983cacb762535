"""Cuts the missing cells into batches: large enough to share prepared folds, small enough to spread."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hfsweep.evaluation.units import Batch, Work
from hfsweep.plan.candidates import Candidate
from hfsweep.plan.costs import fold_cost, selection_cost

BATCH_SECONDS = 1.5
WORK_PER_PREPARATION = 8
"""Learners are bundled until they outweigh the preparation that they share by this factor."""
MAX_BATCH_UNITS = 2_000
FEWEST_JOINED = 100
"""Seeds share a task only while this many tasks remain, since the estimates can be far too low."""
PREPARED_BYTES = 400_000_000


@dataclass(frozen=True)
class Costed:
    candidate: Candidate
    fitting: float
    selection: float


def make_batches(candidates: Sequence[Candidate], missing: set[str]) -> list[Batch]:
    """Longest first, so that no core is left with a long one at the end."""
    waiting = set(missing)
    sharing_folds: dict[tuple[str, str, str, int, int], list[tuple[str, Costed]]] = defaultdict(list)
    selections: dict[tuple[str, str, str], dict[object, int]] = defaultdict(dict)
    for candidate in candidates:
        costed = Costed(candidate, fold_cost(candidate), selection_cost(candidate))
        data, protocol, leaks = (candidate.columns[name] for name in ("data_id", "protocol", "leaks"))
        known = selections[data, protocol, leaks]
        shelf = known.setdefault(candidate.recipe.selectors, len(known)) // _selections_at_once(candidate)
        for seed in sorted(candidate.seeds):
            if (cell_id := candidate.cell_id(seed)) in waiting:
                waiting.remove(cell_id)  # Two names for the same data share their cells.
                sharing_folds[data, protocol, leaks, shelf, seed].append((cell_id, costed))

    ranked: list[tuple[float, Batch]] = []
    whole_seeds: dict[tuple[object, ...], list[tuple[float, Batch]]] = defaultdict(list)
    for (data_id, *setting, seed), cells in sharing_folds.items():
        folds = cells[0][1].candidate.fold_count
        for bundle, cost in _bundles(cells, seed):
            per_batch = max(1, min(folds, int(BATCH_SECONDS / cost), MAX_BATCH_UNITS // len(bundle)))
            # The folds of a cell stay next to each other, so that it is soon finished and saved.
            for first in range(0, folds, per_batch):
                numbers = tuple(range(first, min(first + per_batch, folds)))
                batch = Batch(data_id, folds, tuple((work, numbers) for work in bundle))
                among = whole_seeds[data_id, *setting] if per_batch == folds else ranked
                among.append((cost * per_batch, batch))
    for alike in whole_seeds.values():
        ranked += _joined(alike)
    return [batch for _, batch in sorted(ranked, key=lambda pair: -pair[0])]


def _joined(alike: list[tuple[float, Batch]]) -> Iterator[tuple[float, Batch]]:
    """Several short seeds to a task, since a task costs Ray as much as a few small fits."""
    longest = max(cost for cost, _ in alike)
    count = max(1, min(int(BATCH_SECONDS / longest), len(alike) // FEWEST_JOINED))
    for first in range(0, len(alike), count):
        costs, batches = zip(*alike[first : first + count], strict=True)
        yield sum(costs), replace(batches[0], units=tuple(unit for batch in batches for unit in batch.units))


def _selections_at_once(candidate: Candidate) -> int:
    """A batch holds each selector's prepared fold, and its inner folds, until every learner has used them."""
    protocol = candidate.recipe.protocol
    copies = 2 + 2 * protocol.inner_folds * bool(protocol.tuning)
    return max(1, PREPARED_BYTES // (8 * copies * candidate.dataset.values.size))


def _bundles(cells: list[tuple[str, Costed]], seed: int) -> Iterator[tuple[list[Work], float]]:
    """Cells to compute side by side, with their cost for one fold.

    A learner's cells stay together whatever their selectors, since selectors that agree share one fit.
    """
    by_learner: dict[object, list[tuple[str, Costed]]] = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: -cell[1].fitting):
        by_learner[cell[1].candidate.recipe.learner].append(cell)
    preparation = sum({costed.candidate.recipe.selectors: costed.selection for _, costed in cells}.values())
    bundle: list[Work] = []
    cost = 0.0
    for position, group in enumerate(by_learner.values(), 1):
        for cell_id, costed in group:
            share = costed.fitting + costed.selection / len(by_learner)
            bundle.append(Work(cell_id, costed.candidate.recipe, seed, costed.candidate.timeout, share))
            cost += costed.fitting
        if cost >= max(BATCH_SECONDS / 2, WORK_PER_PREPARATION * preparation) or position == len(by_learner):
            yield bundle, cost + preparation
            bundle, cost = [], 0.0
