"""Two columns that share the patients of one outcome between them, such as death in ICU and on the ward."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hfsweep.arrays import Mask
from hfsweep.data.guards.later.evidence import STRONG, Evidence, beyond, is_pure, log_choices, only_slips
from hfsweep.data.guards.later.sample import Examined, Sample

SETTLES = 4  # the strength with which each must decide the patients that the other leaves open


class Flag(NamedTuple):
    """The levels of a column that hold one outcome only."""

    name: str
    marks: Mask
    share: float  # of the patients with that outcome
    tried: float


def two_flags(sample: Sample) -> Iterator[Evidence]:
    for outcome, which in enumerate(("non-events", "events")):
        has = sample.y == outcome
        size, others = int(has.sum()), int((~has).sum())
        flags = [flag for column in sample.columns if (flag := _flag(column, outcome))]
        flags.sort(key=lambda flag: -flag.share)
        unmarked = np.array([np.packbits(~flag.marks[has]) for flag in flags])
        for place, first in enumerate(flags):
            if first.share < 0.45:  # the larger of the two holds about half, or more
                break
            misses = np.bitwise_count(unmarked[place] & unmarked).sum(axis=1, dtype=int)
            for other in np.flatnonzero(only_slips(misses, size)):
                second, missed = flags[other], misses[other]
                if other > place and _settles(second, first, has) and _settles(first, second, has):
                    wrong = np.count_nonzero(~has & (first.marks | second.marks))
                    strength = beyond(STRONG**2, size - missed, wrong, missed, others - wrong)
                    text = (
                        f"{first.name!r} and {second.name!r} state the outcome together: one or the other "
                        f"marks {size - missed:,} of {size:,} {which}, and {wrong:,} of {others:,} others."
                    )
                    for flag in (first, second):
                        yield Evidence(flag.name, strength - first.tried - second.tried, text, searched=2)


def _flag(column: Examined, outcome: int) -> Flag | None:
    right, wrong = column.counts[:, outcome], column.counts[:, 1 - outcome]
    size, others = column.sizes[outcome], column.sizes[1 - outcome]
    chosen = right * others > STRONG * wrong * size
    marked = right[chosen].sum()
    if not marked or not is_pure(size, wrong[chosen].sum(), size, others):
        return None
    tried = log_choices(np.count_nonzero(right + wrong), chosen.sum())
    return Flag(column.name, chosen[column.levels], marked / size, tried)


def _settles(flag: Flag, other: Flag, has: Mask) -> bool:
    table = (np.count_nonzero(a & b & ~other.marks) for a in (flag.marks, ~flag.marks) for b in (has, ~has))
    return beyond(STRONG, *table) - flag.tried > SETTLES
