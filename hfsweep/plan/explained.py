"""The sweep's key `explain`, which names learners or candidates."""

from collections.abc import Sequence

from hfsweep.errors import InputError, unknown
from hfsweep.plan.candidates import Candidate

SHORTEST_ID = 4


def is_named(candidate_id: str, name: str) -> bool:
    return len(name) >= SHORTEST_ID and candidate_id.startswith(name)


def check_explained(names: Sequence[str], candidates: Sequence[Candidate]) -> None:
    honest = [each for each in candidates if each.columns["in_sweep"] and not each.recipe.leaks]
    learners = sorted({each.recipe.learner.name for each in honest})
    for position, name in enumerate(names):
        if not honest:
            raise InputError("only the sweep's own candidates without `leaks` can be explained", "explain")
        if name not in learners and not any(is_named(each.id, name) for each in honest):
            problem = unknown("learner of this sweep", name, learners)
            raise InputError(
                f"{problem} A `candidate_id` from summary.parquet works too.", "explain", position
            )
