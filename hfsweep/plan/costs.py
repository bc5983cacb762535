"""Rough running times and memory, for `plan`, for batching and for the progress bar. They decide no result.

The figures are CPU seconds of one AMD EPYC core, from `benchmarks/estimates.py --folds`.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import isqrt

import pandas as pd

from hfsweep.data import Dataset
from hfsweep.evaluation import rungs
from hfsweep.evaluation.preparation import is_kept_sparse
from hfsweep.learners import learner_record, search_space
from hfsweep.plan.candidates import Candidate
from hfsweep.selectors import selector_cost

SECONDS_PER_TRIAL = 0.003
"""Optuna's own share."""
TRIAL_SHARES = {
    **{"logistic": 0.6, "naive_bayes": 0.1, "knn": 0.3, "svm": 0.5, "decision_tree": 0.25, "pnn": 0.5},
    **{"random_forest": 0.08, "gradient_boosting": 0.05, "xgboost": 0.5, "lightgbm": 0.5, "catboost": 0.17},
    **{"mlp": 0.12, "rprop_mlp": 0.2, "cnn1d": 0.25},
}
"""Of a plain fit on the same rows, where a shortcut or the search space makes a trial cheaper."""
BY_ROOT_OF_COLUMNS = {"random_forest", "voting", "mlp", "rprop_mlp"}
EXTRA_ROWS = {"catboost": 3_000}
"""Trying every border of a column takes as long as this many rows do."""
USUAL_KEPT = {"chi2": 10, "boruta": 20}
"""Columns that a selector keeps, unless one of `COUNTS_KEPT` says."""
COUNTS_KEPT = ("k", "n_components", "n_features_to_select")
START_SECONDS, WORKER_START_SECONDS = 5, 2
"""Reading, starting Ray and a small report; and each worker's imports."""
SECONDS_PER_CELL, SECONDS_PER_PREDICTION = 5e-4, 1e-6
"""The driver's tables and intervals."""

PREPARED_BYTES = 400_000_000
"""A batch takes no more selectors than have their prepared folds fit in this."""
WORKER_BYTES, DRIVER_BYTES = 300_000_000, 500_000_000
"""Python and the libraries; for the driver, Ray as well."""
BYTES_PER_CELL = 6_000
FULL_TREES_BYTES_PER_ROW = {"random_forest": 2_500, "voting": 2_500}


@dataclass(frozen=True)
class Estimate:
    seconds: float
    core_seconds: float
    worker_bytes: float
    total_bytes: float


def estimate(waiting: Iterable[tuple[Candidate, int]], cores: int) -> Estimate:
    """For a run that computes this many seeds of each candidate."""
    fitting, folds, longest = 0.0, 0, 0.0
    driver, driver_bytes = float(START_SECONDS), float(DRIVER_BYTES)
    preparing: dict[object, dict[object, float]] = defaultdict(lambda: defaultdict(float))
    worker_bytes = 0.0
    for candidate, seeds in (waiting := list(waiting)):
        cost, count = fold_cost(candidate), seeds * candidate.fold_count
        fitting, folds, longest = fitting + cost * count, folds + count, max(longest, cost)
        driver += seeds * (SECONDS_PER_CELL + SECONDS_PER_PREDICTION * len(candidate.dataset.y))
        driver_bytes += seeds * BYTES_PER_CELL
        shared, selectors = preparing[_shelf(candidate)], candidate.recipe.selectors
        shared[selectors] = max(shared[selectors], selection_cost(candidate) * count)
    for candidate, _ in waiting:
        held = min(len(preparing[_shelf(candidate)]), selections_at_once(candidate))
        worker_bytes = max(worker_bytes, held * _prepared_bytes(candidate) + _fitting_bytes(candidate))
    work = fitting + sum(sum(shared.values()) for shared in preparing.values())
    data_bytes = sum(8 * dataset.values.size for dataset in {candidate.dataset for candidate, _ in waiting})
    workers, worker_bytes = min(cores, folds), worker_bytes + WORKER_BYTES
    return Estimate(
        driver + WORKER_START_SECONDS + max(work / workers, longest),
        driver + WORKER_START_SECONDS * workers + work,
        worker_bytes,
        driver_bytes + 4 * data_bytes + workers * worker_bytes,
    )


def _shelf(candidate: Candidate) -> tuple[str, ...]:
    return tuple(candidate.columns[name] for name in ("data_id", "protocol", "leaks"))


def training_rows(candidate: Candidate) -> int:
    protocol, y = candidate.recipe.protocol, candidate.dataset.y
    rows = 2 * max(y.sum(), len(y) - y.sum()) if protocol.makes_up_rows else len(y)
    return int(rows * candidate.splitter.training_share(candidate.levels))


@lru_cache(maxsize=1)
def _encoded_widths(dataset: Dataset) -> list[int]:
    """Of each column; the widest first."""
    levels = (
        len(kind.categories) if isinstance(kind, pd.CategoricalDtype) else 1 for kind in dataset.values.dtypes
    )
    return sorted((count if count > 2 else 1 for count in levels), reverse=True)


def _columns(candidate: Candidate) -> tuple[list[int], int]:
    """How many reach each selector and then the encoder, and how many the learner at most."""
    widths = _encoded_widths(candidate.dataset)
    counts = [len(widths)]
    for step in candidate.recipe.selectors:
        given = (count for name in COUNTS_KEPT if isinstance(count := step.fixed.get(name), int))
        counts.append(min(counts[-1], next(given, USUAL_KEPT.get(step.name, counts[-1]))))
    return counts, sum(widths[: counts[-1]])


def _trials(candidate: Candidate) -> int:
    tuning = candidate.recipe.protocol.tuning
    return tuning.trials if tuning and search_space(candidate.recipe.learner) else 0


def fits_per_fold(candidate: Candidate) -> int:
    """At most: pruned and repeated trials need fewer."""
    protocol = candidate.recipe.protocol
    return 1 + (_trials(candidate) + protocol.learns_decision) * protocol.inner_folds


def fold_cost(candidate: Candidate) -> float:
    """Seconds that the learner takes on one fold, tuning included."""
    step, protocol, trials = candidate.recipe.learner, candidate.recipe.protocol, _trials(candidate)
    record, rows, size = learner_record(step.name), training_rows(candidate), 1.0
    if record.size:
        name, default = record.size
        size = (100 if trials and name in search_space(step) else step.fixed.get(name) or default) / default
    columns, inner_rows = _columns(candidate)[1], rows * (1 - 1 / protocol.inner_folds)

    if step.name in BY_ROOT_OF_COLUMNS:
        columns = isqrt(20 * columns)

    def fit(rows: float) -> float:
        return size * record.cost.seconds(int(rows) + EXTRA_ROWS.get(step.name, 0), columns)

    decided = fit(rows) + protocol.learns_decision * protocol.inner_folds * fit(inner_rows)
    if not trials:
        return decided
    # As `rungs_of` has it: every trial takes the first rung, and a few go on to the others.
    events = rows * min(share := candidate.dataset.y.mean(), 1 - share)
    folds = min(protocol.inner_folds, 1 + rungs.ENOUGH_EVENTS * protocol.inner_folds // max(events, 1))
    sample = max(
        rungs.SAMPLE_SHARE * inner_rows, rungs.SAMPLE_ROWS, rungs.SAMPLE_EVENTS * rows / max(events, 1)
    )
    first, later = (sample, folds) if sample <= inner_rows / 4 else (inner_rows, folds - 1)
    search = trials * fit(first) + min(trials, 2 + record.kept_share * trials) * later * fit(inner_rows)
    return float(decided + search * TRIAL_SHARES.get(step.name, 1) + trials * SECONDS_PER_TRIAL)


def selection_cost(candidate: Candidate) -> float:
    """Seconds to prepare one fold, which the learners of a batch share."""
    rows, (counts, encoded) = training_rows(candidate), _columns(candidate)
    selecting = (
        selector_cost(step, rows) * max(1.0, count / 20) ** 0.5
        for step, count in zip(candidate.recipe.selectors, counts[:-1], strict=True)
    )
    once = 0.001 + counts[0] * (5e-5 + rows * 5e-8) + rows * encoded * 1e-8 + sum(selecting)
    if "prepare_before_split" in candidate.recipe.leaks:
        return once / candidate.fold_count
    return once * _folds_prepared(candidate)


def _folds_prepared(candidate: Candidate) -> int:
    protocol = candidate.recipe.protocol
    return 1 + protocol.inner_folds * bool(protocol.tuning or protocol.learns_decision)


def _prepared_bytes(candidate: Candidate) -> int:
    """A fold and its inner folds, cleaned and encoded."""
    rows, (counts, encoded) = len(candidate.dataset.y), _columns(candidate)
    stored = 2 * counts[-1] if is_kept_sparse(rows, counts[-1], encoded) else encoded
    return 8 * rows * (counts[0] + stored) * _folds_prepared(candidate)


def _fitting_bytes(candidate: Candidate) -> int:
    """The rows as a learner takes them, its own copy of them, and its model."""
    model = FULL_TREES_BYTES_PER_ROW.get(candidate.recipe.learner.name, 0)
    return training_rows(candidate) * (2 * 8 * _columns(candidate)[1] + model)


def selections_at_once(candidate: Candidate) -> int:
    """A batch holds each selector's prepared folds until every learner has used them."""
    return max(1, PREPARED_BYTES // _prepared_bytes(candidate))
