"""The core loop: prepare a fold, fit each cell on it, and score the held-out rows."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from hfsweep.data.dataset import Dataset
from hfsweep.evaluation.extras import EXTRAS
from hfsweep.evaluation.fitting import decide, fit_all_rows, fit_fold, fitting, one_quiet_thread
from hfsweep.evaluation.folds import Fold, Splits, inputs
from hfsweep.evaluation.selection import describe_selection
from hfsweep.evaluation.units import Attempt, Batch, FoldResult, Work
from hfsweep.outcomes.metrics import confusion
from hfsweep.spec.description import as_json
from hfsweep.spec.protocol import Recipe

MAX_ERROR_LENGTH = 1000


def evaluate(dataset: Dataset, batch: Batch) -> Iterator[Attempt]:
    first = batch.units[0][0].recipe
    with one_quiet_thread():
        for seed, units in groupby(batch.units, lambda unit: unit[0].seed):
            yield from _evaluate_seed(
                dataset, Splits(dataset, first.protocol, first.leaks, seed), list(units)
            )


def _evaluate_seed(
    dataset: Dataset, splits: Splits, units: list[tuple[Work, tuple[int, ...]]]
) -> Iterator[Attempt]:
    """An attempt for each unit, fold by fold. A cell that has failed or run out of time is not continued."""
    spent, stopped = defaultdict[str, float](float), set[str]()
    for number in sorted({number for _, numbers in units for number in numbers}):
        scorer = FoldScorer(splits.fold(number))
        for work, numbers in units:
            if number not in numbers or work.cell_id in stopped:
                continue
            start, result, error = time.perf_counter(), None, None
            try:
                result = work.job(dataset, work) if work.job else scorer.score(work.recipe)
            except Exception as failure:  # Not SystemExit: that is how a worker is told to stop.
                error = f"{type(failure).__name__}: {failure}"[:MAX_ERROR_LENGTH]
            seconds = time.perf_counter() - start
            spent[work.cell_id] += seconds
            if error or spent[work.cell_id] > work.timeout:
                stopped.add(work.cell_id)
            yield Attempt(work.cell_id, number, seconds, result, error)


class FoldScorer:
    """Scores recipes on one fold. Those whose selectors leave the learner equal inputs share one fit."""

    def __init__(self, fold: Fold) -> None:
        self.fold = fold
        self._selections: dict[Any, tuple[bytes, dict[str, Any], list[str]]] = {}
        self._fits: dict[Any, tuple[FoldResult, list[str]]] = {}

    def score(self, recipe: Recipe) -> FoldResult:
        with fitting(recipe):
            if recipe.selectors not in self._selections:
                self._selections[recipe.selectors] = self._select(recipe)
            given, selection, selection_notes = self._selections[recipe.selectors]
            if (key := (given, recipe.learner)) not in self._fits:
                self._fits[key] = self._fit(recipe)
        result, notes = self._fits[key]
        return replace(
            result, details=result.details | selection | {"note": "; ".join(selection_notes + notes) or None}
        )

    def _select(self, recipe: Recipe) -> tuple[bytes, dict[str, Any], list[str]]:
        looks_inside = recipe.protocol.tuning or recipe.protocol.learns_decision
        given = hashlib.sha256()
        for fold in (self.fold, *(self.fold.inner if looks_inside else ())):
            prepared = fold.prepared(recipe.selectors)
            given.update(repr(prepared.steps[-1][1].origins_).encode())  # A parameter may name them.
            for matrix in (prepared.X, prepared.X_held_out):
                given.update(repr(matrix.shape).encode())
                given.update(np.ascontiguousarray(matrix).ravel().data)
        features, scores, notes = describe_selection(self.fold.prepared(recipe.selectors).steps)
        finite = {name: float(score) if np.isfinite(score) else None for name, score in scores.items()}
        selection = {"features": features, "feature_scores": as_json(finite) if finite else None}
        return given.digest(), selection, notes

    def _fit(self, recipe: Recipe) -> tuple[FoldResult, list[str]]:
        fold, prepared = self.fold, self.fold.prepared(recipe.selectors)
        fit = fit_fold(fold, recipe)
        predicted, score = fit.model.decide(prepared.X_held_out.copy())
        details = {"params": as_json(fit.params), "threshold": fit.model.threshold, "train_rows": len(fold.y)}
        if recipe.protocol.train_metrics:
            # The rows that the learner was fitted on, as papers report them: resampled ones too.
            fitted_on = fold.problem(recipe.selectors, fit.model.resample)
            counts = confusion(fitted_on.y, fit.model.predict(fitted_on.X.copy()))
            details |= {f"train_{name}": int(count) for name, count in counts._asdict().items()}
            details["train_rows"] = len(fitted_on.y)
        predictions = {"row": fold.splits.rows[fold.test]}
        predictions |= fold.truth | {"y_pred": predicted, "score": score}
        extras = {table: list(extra.rows(fold, fit)) for table, extra in EXTRAS.items()}
        return FoldResult(predictions, fit.model.score_kind, details, extras), fit.notes


def score_cohort(cohort: Dataset, dataset: Dataset, work: Work) -> FoldResult:
    pipeline = fit_all_rows(dataset, work.recipe, work.seed)
    predicted, score = decide(pipeline, inputs(cohort, work.recipe.selectors))
    predictions = cohort.observed.truth() | {"y_pred": predicted, "score": score}
    details = {"train_rows": len(dataset.y), "threshold": pipeline[-1].threshold}
    return FoldResult({"row": cohort.rows} | predictions, pipeline[-1].score_kind, details, {})
