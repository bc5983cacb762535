"""Find the columns that may be known only after the outcome. docs/later-columns.md has the method."""

from collections.abc import Collection
from math import log

import pandas as pd

from hfsweep.arrays import Codes
from hfsweep.data.guards.later.alone import alone
from hfsweep.data.guards.later.counter import counter
from hfsweep.data.guards.later.evidence import Evidence
from hfsweep.data.guards.later.follow_up import follow_up
from hfsweep.data.guards.later.one_outcome import one_outcome
from hfsweep.data.guards.later.patient_number import patient_number
from hfsweep.data.guards.later.sample import sample_of
from hfsweep.data.guards.later.timed import timed
from hfsweep.data.guards.later.two_flags import two_flags
from hfsweep.data.guards.later.two_numbers import two_numbers
from hfsweep.data.guards.later.wording import wording
from hfsweep.outcomes.observed import COMPETING, EVENT, FollowUp

# The first to speak is quoted.
DETECTORS = (follow_up, counter, patient_number, alone, one_outcome, two_flags, two_numbers, wording)
FALSE_ALARMS = 0.05  # for each detector, if every column were as strong as a valid one is allowed to be
# If so many measurements each have an end with one outcome only, the file compares patients with healthy
# controls, and any sign of the disease has one outcome only.
HEALTHY_CONTROLS = 5


def later_columns(
    values: pd.DataFrame,
    y: Codes,
    sound: Collection[str] = (),
    patients: Codes | None = None,
    followed: FollowUp | None = None,
) -> dict[str, str]:
    """Each column to ask about, with its evidence in a sentence. The `sound` ones are never asked about."""
    found = (
        _evidence(values, y, patients) if followed is None else _timed_evidence(values, followed, patients)
    )
    asked: dict[str, str] = {}
    # An answer leaves fewer columns to allow for, which lowers the bar. So lower it now, until it settles.
    while new := _questions(
        [one for one in found if one.column not in asked], set(values.columns) - {*sound, *asked}
    ):
        asked |= new
    return {name: asked[name] for name in values.columns if name in asked}


def follow_up_column(values: pd.DataFrame, y: Codes, patients: Codes | None) -> str | None:
    """The column that is most like a length of follow-up, which the events cut short."""
    sample = sample_of(values, y, patients)
    shorter = sample._replace(
        columns=[column for column in sample.columns if column.is_number and column.auc < 0.5]
    )
    best = max(follow_up(shorter), key=lambda one: one.strength, default=None)
    return best.column if best and best.strength > -log(FALSE_ALARMS) else None


def _evidence(values: pd.DataFrame, y: Codes, patients: Codes | None) -> list[Evidence]:
    if not 0 < y.sum() < len(y):
        return []
    sample = sample_of(values, y, patients)
    return [evidence for detector in DETECTORS for evidence in detector(sample)]


def _timed_evidence(values: pd.DataFrame, followed: FollowUp, patients: Codes | None) -> list[Evidence]:
    """The censored stay in: without them, everyone who entered late would seem to have the event."""
    outcomes = {
        "": followed.event == EVENT,
        " (Events are the competing ones here.)": followed.event == COMPETING,
    }
    if (followed.y != outcomes[""]).any():
        outcomes[" (Events are those by the horizon here.)"] = followed.y
    return [
        *timed(values, followed, patients),
        *(
            one._replace(text=one.text + remark)
            for remark, y in outcomes.items()
            for one in _evidence(values, y.astype(int), patients)
        ),
    ]


def _questions(found: list[Evidence], columns: set[str]) -> dict[str, str]:
    strong = [one for one in found if one.strength > log(max(len(columns), 1) ** one.searched / FALSE_ALARMS)]
    if len({one.column for one in strong if one.measured}) >= HEALTHY_CONTROLS:
        strong = [one for one in strong if not one.like_a_sign]
    return {one.column: one.text for one in reversed(strong) if one.column in columns}
