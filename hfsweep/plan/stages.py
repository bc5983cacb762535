"""Work that follows the cells, because it depends on their results. It is run and stored as they are."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from hfsweep.evaluation.coefficients import coefficients
from hfsweep.evaluation.evaluate import score_cohort
from hfsweep.evaluation.explaining import explain
from hfsweep.evaluation.units import Batch, Job, Work
from hfsweep.plan import Plan
from hfsweep.plan.costs import fold_cost


def final_fits(plan: Plan, wanted: pd.DataFrame, read: Callable[..., pd.DataFrame]) -> list[Batch]:
    """A batch for each `task` on a `candidate_id`, with the `seed` and settings of the cell `fitted_as`."""
    candidates, batches = {candidate.id: candidate for candidate in plan.candidates}, []
    cohorts = {dataset.external.data_id: dataset.external for dataset in plan.datasets if dataset.external}
    folds = read("folds", wanted.fitted_as, ["cell_id", "fold", "params"]).sort_values("fold")
    for each in wanted.to_dict("records"):
        candidate = candidates[each["candidate_id"]]
        job: Job = coefficients
        if each["task"] == "external":
            job = partial(score_cohort, cohorts[each["external_id"]])
        elif each["task"] == "importance":
            job = partial(explain, folds.params[folds.cell_id == each["fitted_as"]].tolist())
        seed, cost = int(each["seed"]), fold_cost(candidate)
        work = Work(each["cell_id"], candidate.recipe, seed, candidate.timeout, cost, job)
        batches.append(Batch(candidate.dataset.data_id, 1, ((work, (0,)),)))
    return batches
