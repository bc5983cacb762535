"""What changed between two runs. Cells are matched by `cell_key`, which an upgrade leaves as it is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hfsweep.analysis.causes import likely_causes, on_several_processors, same_software
from hfsweep.analysis.phrases import QUESTIONS
from hfsweep.analysis.predictions import MADE, ROWS_PER_READ
from hfsweep.arrays import Array
from hfsweep.errors import InputError
from hfsweep.outcomes import METRICS
from hfsweep.outcomes.metrics import COUNTS

if TYPE_CHECKING:
    from hfsweep.analysis.analysed import AnalysedRun

Detail = Callable[[Any], str]
"""Says what is the matter with a cell."""

TOLERANCE = 1e-9
EXAMPLES = 20
KEY = ["cell_key", "occurrence"]
NO_CAUSE = "None in the manifests. Suspect a learner with randomness of its own, or a system library"
TWO_CAUSES = (
    "The processor differs as well as data, code or a library, so its rounding cannot be told from a change. "
    "To tell them apart, compute both runs on one machine"
)


@dataclass(frozen=True)
class Check:
    name: str
    count: int
    """How many cells or verdicts break it."""
    examples: list[str]
    """The first of them; the largest, where they have a size."""


@dataclass(frozen=True)
class Comparison:
    old: str
    new: str
    tolerance: float
    compared: int
    """Cells that succeeded in both runs."""
    checks: list[Check]
    differences: list[str]
    """Between the manifests."""
    notes: list[str]
    rounded: int = 0
    """Cells that differ by the processor alone."""

    @property
    def passed(self) -> bool:
        return not any(check.count for check in self.checks)


def compare(
    old: "AnalysedRun", new: "AnalysedRun", tolerance: float | None = None, allow_reuse: bool = False
) -> Comparison:
    """A `tolerance` that is given holds for every cell, whatever the processor."""
    may_round = tolerance is None and on_several_processors(old.manifest, new.manifest)
    tolerance = TOLERANCE if tolerance is None else tolerance
    if not 0 <= tolerance < np.inf:
        raise InputError("the tolerance must be a number from 0 up")
    cells = _keyed(old).merge(_keyed(new), how="outer", on=KEY, suffixes=("_old", ""), indicator="found")
    was_ok, is_ok = cells.status_old == "ok", cells.status == "ok"
    both = _with_prediction_gaps(old, new, _with_metric_gaps(cells[was_ok & is_ok]))
    moved = both[["metric_gap", "prediction_gap"]].max(axis=1) > tolerance
    # No tolerance would do: rounding can move a tree's split or a search's choice, and a score far with it.
    same_inputs = (both.candidate_id == both.candidate_id_old) & same_software(old.manifest, new.manifest)
    rounded = moved & may_round & same_inputs & _could_be_rounding(both, new.manifest["metric"])
    changed = both[moved & ~rounded]
    failed = cells.status.notna() & ~is_ok
    failing_before = cells.status_old.notna() & ~was_ok
    missing = cells.status.isna() & (cells.status_old.notna() | cells.cell_id.notna())

    reused = both.computed_by != new.manifest["invocation"]
    # A run that was stopped and continued has reused cells too, so some reuse is only noted.
    stale = both[(both.computed_by == both.computed_by_old) | reused.all()]
    results = [
        _check("Changed metrics", _beyond(changed, "metric_gap", tolerance), _how_metrics_differ),
        _check("Changed predictions", _beyond(changed, "prediction_gap", tolerance), _how_predictions_differ),
        _flipped_verdicts(old.claims, new.claims),
        _check("New failures", cells[failed & ~failing_before], lambda cell: cell.error),
        _check("Missing cells", cells[missing], _why_missing),
    ]
    alone = ["no cell succeeded in both runs with the same settings"] if both.empty else []
    validity = [
        Check("Nothing in common", len(alone), alone),
        _check("Not recomputed", stale[:0] if allow_reuse else stale, _why_stale),
    ]
    counts = {
        "Cells that NEW's last invocation reused and did not compute": reused,
        "Cells that only NEW has": is_ok & cells.status_old.isna(),
        "Cells that failed in OLD and succeed now": is_ok & failing_before,
        "Cells that fail in both runs": failed & failing_before,
    }
    notes = [f"{text}: {marked.sum():,}" for text, marked in counts.items() if marked.any()]
    if rounded.any():
        worst = next(both[rounded].nlargest(1, "score_gap").itertuples())
        notes.append(
            f"Cells that another processor rounded differently, with the same data, settings, code and "
            f"libraries: {rounded.sum():,}. Most of all {_named(worst)}: {_how_predictions_differ(worst)}"
        )
    differences = likely_causes(old.manifest, new.manifest)
    if may_round and (moved & ~same_inputs).any():
        notes.append(TWO_CAUSES)
    if not differences and len(changed):
        differences = [NO_CAUSE]
    return Comparison(
        old.location,
        new.location,
        tolerance,
        len(both),
        validity + results,
        differences,
        notes,
        int(rounded.sum()),
    )


def _keyed(run: "AnalysedRun") -> pd.DataFrame:
    """Every planned cell, with its result if it has one."""
    named = ["dataset", "selector", "selector_params", "learner", "learner_params", "leaks", "seed"]
    outcome = ["status", "error", "computed_by", "computed_at", *COUNTS, *METRICS]
    identity = ["candidate_id", "cell_id"]
    cells = run.cells.sort_values("data_id", kind="stable")[["cell_key", *identity, *named]]
    # Two files can share a name and settings, one in the sweep and one in a paper.
    cells = cells.assign(occurrence=cells.groupby("cell_key").cumcount())
    return cells.merge(run.results[identity + outcome], how="left", on=identity)


def _check(name: str, cells: pd.DataFrame, detail: Detail) -> Check:
    return Check(name, len(cells), _first(f"{_named(cell)}: {detail(cell)}" for cell in cells.itertuples()))


def _first(lines: Iterable[str]) -> list[str]:
    return list(islice(lines, EXAMPLES))


def _named(cell: Any) -> str:
    def value(column: str) -> Any:
        return getattr(cell, f"{column}_old" if cell.found == "left_only" else column)

    steps = (
        f"{value(step)} {value(f'{step}_params')}".removesuffix(" {}") for step in ("selector", "learner")
    )
    leaks = [f"leaks {value('leaks')}"] if value("leaks") else []
    return ", ".join([value("dataset"), *steps, *leaks, f"seed {int(value('seed'))}"])


def _why_missing(cell: Any) -> str:
    return "NEW's sweep has no cell with these settings" if cell.found == "left_only" else "not computed yet"


def _why_stale(cell: Any) -> str:
    return f"reused from {cell.computed_at:%Y-%m-%d %H:%M} UTC; run NEW with --fresh"


def _gaps(old: Array, new: Array) -> Array:
    """Infinite where only one of the two is a number."""
    same = (old == new) | (np.isnan(old) & np.isnan(new))
    with np.errstate(invalid="ignore"):
        return np.where(same, 0.0, np.nan_to_num(np.abs(old - new), nan=np.inf, posinf=np.inf))


def _with_metric_gaps(both: pd.DataFrame) -> pd.DataFrame:
    gaps = _gaps(
        both[[f"{name}_old" for name in METRICS]].to_numpy(float), both[list(METRICS)].to_numpy(float)
    )
    return both.assign(metric_gap=gaps.max(axis=1), worst=np.array(list(METRICS))[gaps.argmax(axis=1)])


def _with_prediction_gaps(old: "AnalysedRun", new: "AnalysedRun", both: pd.DataFrame) -> pd.DataFrame:
    """The tolerance holds for each score, and for the share of a cell's classes that flip."""
    rows = both[COUNTS].sum(axis=1)
    gaps = np.zeros((len(both), 2))
    for positions in both.groupby(rows.cumsum() // ROWS_PER_READ).indices.values():
        cells = both.iloc[positions]
        pairs = zip(_predictions(old, cells.cell_id_old), _predictions(new, cells.cell_id), strict=True)
        gaps[positions] = [_prediction_gaps(before, after) for before, after in pairs]
    return both.assign(
        scored=rows, prediction_gap=gaps.max(axis=1), score_gap=gaps[:, 0], flipped=gaps[:, 1] * rows
    )


def _could_be_rounding(cells: pd.DataFrame, metric: str) -> "pd.Series[bool]":
    """Other scores for the same rows, and a result within chance: two standard errors of a share, at most."""
    gap = _gaps(cells[f"{metric}_old"].to_numpy(float), cells[metric].to_numpy(float))
    is_comparable = (cells.prediction_gap < np.inf) & (cells.metric_gap < np.inf)
    return is_comparable & (cells.prediction_gap > 0) & (cells.scored**-0.5 >= gap)


def _beyond(cells: pd.DataFrame, gap: str, tolerance: float) -> pd.DataFrame:
    return cells[cells[gap] > tolerance].sort_values(gap, ascending=False)


def _how_metrics_differ(cell: Any) -> str:
    before, after = getattr(cell, f"{cell.worst}_old"), getattr(cell, cell.worst)
    return f"{cell.worst} {before:.6g} → {after:.6g} ({after - before:+.2g})"


def _how_predictions_differ(cell: Any) -> str:
    if np.isinf(cell.flipped):
        return "the held-out rows, their folds or their labels differ"
    return f"scores differ by up to {cell.score_gap:.2g}; classes flipped: {cell.flipped:.0f}"


def _predictions(run: "AnalysedRun", cell_ids: "pd.Series[str]") -> Iterator[Array]:
    table = run.read("predictions", cell_ids.tolist())
    positions = table.groupby("cell_id").indices
    values = table[["fold", "row", "y_true", "y_pred", "score"]].fillna({"row": MADE}).to_numpy(float)
    return (values[positions.get(cell_id, [])] for cell_id in cell_ids)


def _prediction_gaps(old: Array, new: Array) -> tuple[float, float]:
    if not (len(old) and np.array_equal(old[:, :3], new[:, :3])):
        return np.inf, np.inf
    return _gaps(old[:, 4], new[:, 4]).max(), np.mean(old[:, 3] != new[:, 3])


def _flipped_verdicts(old: pd.DataFrame, new: pd.DataFrame) -> Check:
    before = old.set_index("claim_id")[QUESTIONS]
    after = new.set_index("claim_id")[QUESTIONS].reindex(before.index).fillna("absent")
    was, now = before.to_numpy(str), after.to_numpy(str)
    flips = [
        f"{before.index[claim]}: {QUESTIONS[question]} {was[claim, question]} → {now[claim, question]}"
        for claim, question in np.argwhere(was != now)
    ]
    return Check("Flipped verdicts", len(flips), _first(flips))
