"""The best seed, model or threshold, chosen on the test rows of stored cells."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsweep.analysis.predictions import HeldOut, held_out, succeeded
from hfsweep.analysis.ranking import direction
from hfsweep.analysis.readings import Reading
from hfsweep.analysis.reruns import measure_cells
from hfsweep.arrays import Array
from hfsweep.evaluation.units import FinishedCell, FoldResult
from hfsweep.plan.candidates import Candidate
from hfsweep.plan.picks import Picked
from hfsweep.store.parts import of_cells
from hfsweep.store.records import BY_FOLD, SCHEMAS, fold_of
from hfsweep.store.tables import StoredRun


def best_threshold(cell: HeldOut) -> float:
    """The one that is right about most test rows, for all folds together. Of equals, the highest."""
    scores, position = np.unique(cell.score, return_inverse=True)
    gained = np.bincount(position, cell.weights * (2 * cell.y - 1))[::-1].cumsum()
    return float(np.append(np.nextafter(scores[-1], np.inf), scores[::-1])[np.append(0, gained).argmax()])


def at_best_threshold(cell: HeldOut) -> HeldOut:
    return cell._replace(predicted=(cell.score >= best_threshold(cell)).astype(np.int64))


def figures(cells: Sequence[HeldOut], metric: str, reading: Reading) -> Array:
    """One for each cell; NaN where it has none."""
    found = measure_cells(cells, [metric], reading)[metric]
    return found if len(found) else np.full(len(cells), np.nan)


def merits(cells: Sequence[HeldOut], metric: str, reading: Reading) -> Array:
    """Higher is better, and a cell without the figure comes last."""
    values = direction(metric) * figures(cells, metric, reading)
    return np.where(np.isnan(values), -np.inf, values)


def picked_cells(
    candidates: Iterable[Candidate], missing: Collection[str], run: StoredRun
) -> Iterator[FinishedCell]:
    waiting = set(missing)
    for candidate in (each for each in candidates if isinstance(each, Picked)):
        if seeds := [seed for seed in sorted(candidate.seeds) if candidate.cell_id(seed) in waiting]:
            waiting -= {candidate.cell_id(seed) for seed in seeds}  # Two names for the same data share cells.
            yield from _pick(candidate, seeds, run)


def _pick(candidate: Picked, seeds: list[int], run: StoredRun) -> Iterator[FinishedCell]:
    sources = [*candidate.judged, *filter(None, [candidate.own])]
    results = succeeded(run.results[run.results["candidate_id"].isin([each.id for each in sources])])
    cells, merit = dict[tuple[str, int], HeldOut](), dict[tuple[str, int], float]()
    cuts = "best_threshold" in candidate.recipe.leaks
    for source_id, own in held_out(run.read("predictions", results["cell_id"]), results).items():
        keys = [(source_id, cell.seed) for cell in own]
        judged = list(map(at_best_threshold, own)) if cuts else own
        cells |= zip(keys, own, strict=True)
        merit |= zip(keys, merits(judged, candidate.metric, Reading(*candidate.reading)), strict=True)

    chosen = {}
    for seed in seeds:
        tried = candidate.seeds_tried(seed)
        if all((source.id, each) in cells for source, each in product(sources, tried)):
            source, best = max(product(candidate.judged, tried), key=lambda one: merit[one[0].id, one[1]])
            chosen[seed] = candidate.own or source, best
        else:
            yield FinishedCell(candidate.cell_id(seed), "failed", "a cell to choose among failed", 0, "", [])

    ids = {source.cell_id(best) for source, best in chosen.values()}
    stored = {name: pa.concat_tables([SCHEMAS[name].empty_table(), *run.scan(name, ids)]) for name in BY_FOLD}
    # A candidate's cells have one kind of score, and a risk can serve as a margin.
    copied = results if candidate.own is None else results[results["candidate_id"] == candidate.own.id]
    kind = "margin" if (copied["score_kind"] == "margin").any() else "probability"
    for seed, (source, best) in chosen.items():
        tables = {name: of_cells(table, [source.cell_id(best)]) for name, table in stored.items()}
        threshold = best_threshold(cells[source.id, best]) if cuts else None
        folds = [_copy(tables, number, kind, threshold) for number in range(candidate.fold_count)]
        yield FinishedCell(candidate.cell_id(seed), "ok", None, 0, "", folds)


def _copy(tables: dict[str, pa.Table], number: int, score_kind: str, threshold: float | None) -> FoldResult:
    fold = fold_of({name: own.filter(pc.field("fold") == number) for name, own in tables.items()}, score_kind)
    predictions, details = fold.predictions, fold.details | {"seconds": 0.0}
    if threshold is not None:
        predictions = predictions | {"y_pred": (predictions["score"] >= threshold).astype(np.int64)}
        details["threshold"] = threshold
    return replace(fold, predictions=predictions, details=details, extras={})
