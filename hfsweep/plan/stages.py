"""Work that follows the cells, because it depends on their results. It is run and stored as they are."""

import pandas as pd

from hfsweep.evaluation.units import Batch, Work
from hfsweep.plan import Plan
from hfsweep.plan.costs import fold_cost


def final_fits(plan: Plan, wanted: pd.DataFrame) -> list[Batch]:
    """Each `candidate_id` is fitted on all rows with its `seed`, and scores its external cohort."""
    candidates, batches = {candidate.id: candidate for candidate in plan.candidates}, []
    cohorts = {(dataset.name, dataset.data_id): dataset.external for dataset in plan.datasets}
    for cell_id, candidate_id, seed in wanted[["cell_id", "candidate_id", "seed"]].to_numpy():
        candidate = candidates[candidate_id]
        cohort = cohorts[candidate.dataset.name, candidate.dataset.data_id]
        work = Work(cell_id, candidate.recipe, int(seed), candidate.timeout, fold_cost(candidate), cohort)
        batches.append(Batch(candidate.dataset.data_id, 1, ((work, (0,)),)))
    return batches
