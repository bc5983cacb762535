"""Rough running times. They order and batch the work and feed the progress bar, and decide no result."""

from hfsweep.learners import learner_record, search_space
from hfsweep.plan.candidates import Candidate
from hfsweep.selectors import selector_cost

SECONDS_PER_TRIAL = 0.002
"""Optuna's own share."""


def training_rows(candidate: Candidate) -> int:
    protocol, y = candidate.recipe.protocol, candidate.dataset.y
    rows = 2 * max(y.sum(), len(y) - y.sum()) if protocol.makes_up_rows else len(y)
    return int(rows * candidate.splitter.training_share(candidate.levels))


def fits_per_fold(candidate: Candidate) -> int:
    """At most: pruned and repeated trials need fewer."""
    protocol = candidate.recipe.protocol
    trials = protocol.tuning.trials if protocol.tuning and search_space(candidate.recipe.learner) else 0
    return 1 + (trials + protocol.learns_decision) * protocol.inner_folds


def fold_cost(candidate: Candidate) -> float:
    """Seconds that the learner takes on one fold, tuning included."""
    step, trial_fits = candidate.recipe.learner, fits_per_fold(candidate) - 1
    record = learner_record(step.name)
    fit = record.cost.seconds(training_rows(candidate), candidate.dataset.values.shape[1])
    if record.size:
        name, default = record.size
        fit *= (100 if trial_fits and name in search_space(step) else step.fixed.get(name, default)) / default
    return fit + trial_fits * (fit * (0.15 if record.shortcut else 0.4) + SECONDS_PER_TRIAL / 3)


def selection_cost(candidate: Candidate) -> float:
    """Seconds to prepare one fold, which the learners of a batch share."""
    protocol, rows = candidate.recipe.protocol, training_rows(candidate)
    once = 0.002 + rows / 1e6 + sum(selector_cost(step, rows) for step in candidate.recipe.selectors)
    if "prepare_before_split" in candidate.recipe.leaks:
        return once / candidate.fold_count
    return once * (1 + protocol.inner_folds if protocol.tuning else 1)
