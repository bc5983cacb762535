"""Ever costlier tests of a setting. A trial climbs them for as long as it is among the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hfsweep.learners.record import Problem

ENOUGH_EVENTS = 1000
"""Further inner folds are left out once this many held-out rows of the rarer class have been scored."""
SAMPLE_SHARE, SAMPLE_ROWS, SAMPLE_EVENTS = 1 / 8, 1000, 200
"""A large fold is first tried on a sample of its training rows that is at least all of these."""


@dataclass
class Rung:
    problems: Sequence[Problem]
    """A setting's value here is its mean over these."""
    kept_share: float
    values: list[float] = field(default_factory=list)

    def passes(self, value: float) -> bool:
        """Note a trial's value, and say whether it is the best so far or within the kept share."""
        as_good = sum(other >= value for other in self.values)
        self.values.append(value)
        return as_good <= self.kept_share * len(self.values)


def rungs_of(problems: Sequence[Problem], kept_share: float, seed: int) -> list[Rung]:
    """The first inner fold, the first two, and so on."""
    events = np.cumsum([np.bincount(problem.y_held_out, minlength=2).min() for problem in problems])
    needed = min(len(problems), int(np.searchsorted(events, ENOUGH_EVENTS)) + 1)
    rungs = [Rung(problems[:count], kept_share) for count in range(1, needed + 1)]
    first = problems[0]
    share = max(SAMPLE_SHARE, SAMPLE_ROWS / len(first.y), SAMPLE_EVENTS / np.bincount(first.y).min())
    if share <= 1 / 4:
        sample = first.thinned(share, max(share, ENOUGH_EVENTS / max(events[0], 1)), seed)
        # The next rung costs several times as much, so only a new best goes on.
        rungs.insert(0, Rung([sample], kept_share=0))
    return rungs
