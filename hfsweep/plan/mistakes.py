"""Which mistakes are tried for a headline claim, and how many reruns each may have.

The bounds rest on the estimates of `costs`, so they depend on no result and no clock.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from hfsweep.evaluation.mistakes import mistaken
from hfsweep.evaluation.resampling import COPIES
from hfsweep.evaluation.units import Batch, Work
from hfsweep.learners import search_space
from hfsweep.outcomes import METRICS
from hfsweep.plan.candidates import Candidate
from hfsweep.plan.costs import fold_cost, selection_cost
from hfsweep.spec.protocol import LEAKS, PICKS
from hfsweep.spec.sweep import Claim

SECONDS, MOST_SECONDS = 8, 40
"""A mistake gets the seeds that fit in the first. Its fewest may take the second, as may the other rows."""
FEWEST_SEEDS, MOST_SEEDS = 5, 40
ROW_SEEDS, MOST_ROWS = 10, 8


class Trial(NamedTuple):
    """One rerun of a claim's candidate with a mistake."""

    cell_id: str
    candidate_id: str
    mistake: str
    metric: str
    seed: int


def plan_trials(claimed: Sequence[tuple[Claim, Candidate]], seeds: list[int]) -> Iterator[dict[str, Any]]:
    """For the manifest: each headline claim and mistake that applies, with the `seeds` of its reruns and the
    candidates of the table's other `rows`. Picks need neither, and what costs too much has no seeds.
    """
    tested = [(index, *pair) for index, pair in enumerate(claimed) if pair[0].is_about_test_rows]
    for index, claim, subject in (each for each in tested if each[1].headline):
        metric = claim.headline_metrics[0]
        others = dict.fromkeys(
            other
            for _, row, other in tested
            if row.source == claim.source and other.dataset is subject.dataset and other is not subject
        )
        for mistake in (leak for leak in LEAKS if _applies(leak, subject, metric)):
            trial = {"claim_index": index, "mistake": mistake, "metric": metric, "seeds": [], "rows": []}
            if mistake not in PICKS:
                cost = _seconds(subject, mistake, metric)
                own = seeds[: min(MOST_SEEDS, max(FEWEST_SEEDS, int(SECONDS / cost)))]
                costs = {other.id: _seconds(other, mistake, metric) for other in others}
                cheapest = sorted(costs, key=costs.__getitem__)[:MOST_ROWS]
                totals = accumulate(costs[each] * len(own[:ROW_SEEDS]) for each in cheapest)
                if FEWEST_SEEDS * cost <= MOST_SECONDS:
                    rows = [
                        each for each, total in zip(cheapest, totals, strict=True) if total <= MOST_SECONDS
                    ]
                    trial |= {"seeds": own, "rows": rows}
            yield trial


def _applies(mistake: str, candidate: Candidate, metric: str) -> bool:
    dataset, recipe = candidate.dataset, candidate.recipe
    conditions = {
        "best_seed": not candidate.splitter.has_fixed_splits,
        "best_threshold": METRICS[metric].takes == "counts",
        "tune_on_test": bool(search_space(recipe.learner)),
        "resample_before_split": 2 * dataset.y.sum() != len(dataset.y),
        "duplicates": dataset.copies is not None,
        "label_filled": bool(dataset.filled),
        "outcome_columns": bool(dataset.outcome_columns),
    }
    return mistake not in recipe.leaks and conditions.get(mistake, True)


def _seconds(candidate: Candidate, mistake: str, metric: str) -> float:
    """Of one rerun."""
    changed = replace(candidate, recipe=mistaken(candidate.recipe, mistake, metric))
    rows = COPIES if "repeated_rows" in changed.recipe.leaks else 1
    return (fold_cost(changed) + selection_cost(changed)) * changed.fold_count * rows


def trial_batches(candidates: Iterable[Candidate], trials: Iterable[Trial]) -> list[Batch]:
    """The rows of a table share each seed's prepared folds, as cells do."""
    by_id, shelves = {each.id: each for each in candidates}, defaultdict[Any, list[Work]](list)
    for trial in trials:
        candidate = by_id[trial.candidate_id]
        recipe, folds = mistaken(candidate.recipe, trial.mistake, trial.metric), candidate.fold_count
        cost = _seconds(candidate, trial.mistake, trial.metric) / folds
        preparation = recipe.protocol.model_dump_json(exclude={"tuning": {"metric"}})
        shelf = candidate.dataset.data_id, folds, preparation, recipe.leaks, recipe.selectors, trial.seed
        shelves[shelf].append(Work(trial.cell_id, recipe, trial.seed, candidate.timeout, cost))
    return [
        Batch(data_id, folds, tuple((work, tuple(range(folds))) for work in works))
        for (data_id, folds, *_), works in shelves.items()
    ]
