"""Recognise start and stop data, in which a row is a piece of a patient's follow-up and not the whole."""

import re

import numpy as np

from hfsweep.arrays import Codes, Floats
from hfsweep.data.guards.unusable import words_of
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError
from hfsweep.outcomes.observed import CENSORED, FollowUp
from hfsweep.spec.dataset import DatasetSpec

START = re.compile(r"(t|time)? ?(start|entry|begin) ?(time|days?|months?|years?)?|t ?0")
FEWEST, NEARLY_ALL = 10, 0.95


def refuse_intervals(
    table: TextTable, follow_up: FollowUp, patients: Codes | None, spec: DatasetSpec
) -> None:
    time = follow_up.time
    if patients is not None:
        order = np.lexsort((time, patients))
        goes_on = (np.diff(patients[order]) == 0) & (np.diff(time[order]) > 0)
        earlier, later = order[:-1][goes_on], order[1:][goes_on]
        if len(later) >= FEWEST and (sign := _sign_of_pieces(table, follow_up, earlier, later, spec)):
            raise InputError(
                f"{table.source}, {table.unit}s {table.lines[earlier[0]]} and {table.lines[later[0]]} look "
                f"like two pieces of one patient's follow-up (start and stop data): {sign}. Make one row for "
                "each patient, with the predictors from the start, and the time and status from the end.",
                "time",
            )
    for name in table.columns:
        if START.fullmatch(words_of(name)) and name not in (spec.time, *spec.use, *spec.drop):
            start = _numbers(table, name)
            if (start > 0).any() and (start >= 0).all() and (start <= time).all():
                raise InputError(
                    f"{table.source}, {table.unit} {table.lines[(start > 0).argmax()]}: follow-up seems "
                    f"to begin at {name!r} and not at 0 (start and stop data, or late entry). Give each "
                    f"patient one row, with the time since the prediction. If {name!r} is something else, "
                    "list it under `use` or `drop`.",
                    "time",
                    keys=["use", "drop"],
                )


def _sign_of_pieces(
    table: TextTable, follow_up: FollowUp, earlier: Codes, later: Codes, spec: DatasetSpec
) -> str | None:
    """Two eyes, or visits that each have their own time to the event, show neither sign."""
    stops = follow_up.time[earlier]
    for name in table.columns:
        if (
            name != spec.time
            and np.ptp(stops)
            and np.mean(_numbers(table, name)[later] == stops) >= NEARLY_ALL
        ):
            return f"{name!r} begins where {spec.time!r} ended"
    ended = follow_up.event != CENSORED
    at_last, before = ended[np.setdiff1d(later, earlier)].sum(), ended[earlier].sum()
    if at_last >= max(FEWEST, NEARLY_ALL * (at_last + before)):
        return "a patient is censored in each row but the last"
    return None


def _numbers(table: TextTable, name: str) -> Floats:
    cells = table[name]
    return cells.numbers(cells.evident_decimal or ".")[cells.codes]
