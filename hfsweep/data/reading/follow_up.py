"""Turn the column that `time` names, and the target, into each row's follow-up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hfsweep.arrays import Floats, Mask
from hfsweep.data.card import describe_follow_up
from hfsweep.data.guards import unusable
from hfsweep.data.reading import spelling
from hfsweep.data.reading.columns import Column
from hfsweep.data.reading.labels import read_target
from hfsweep.data.reading.rows import Rows
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError
from hfsweep.outcomes import Binary
from hfsweep.outcomes.observed import CENSORED, COMPETING, EVENT, FollowUp

# Years, and the day or second counts that programs keep dates as, are all large and close together.
LARGE, CLOSE = 1900, 0.4
LONGEST = 1e10  # three centuries, in seconds


@dataclass(frozen=True)
class Timing:
    """How to read the follow-up, in the development data and in a cohort."""

    column: Column
    horizon: float
    competing: Binary  # its positive labels are the competing events

    def read(self, rows: Rows) -> FollowUp:
        event = np.where(rows.y == 1, EVENT, CENSORED)
        event[read_target(rows.table, self.competing, []) == 1] = COMPETING
        return FollowUp(self._durations(rows.table), event, self.horizon)

    def describe(self, follow_up: FollowUp) -> dict[str, Any]:
        """For the card."""
        named = {"column": self.column.name, "competing": list(self.competing.positive.values())}
        return named | describe_follow_up(follow_up)

    def _durations(self, table: TextTable) -> Floats:
        name = self.column.name
        cells = table[name]

        def refuse(rows: Mask, why: str) -> None:
            if rows.any():
                levels = np.arange(len(cells.levels)) == cells.codes[rows.argmax()]
                count = f"(rows like it: {rows.sum():,} of {len(rows):,})"
                raise InputError(f"{table.cite(name, levels)} {count}. {why}", "time")

        dates = (
            "That looks like a date, and `time` must be a duration. Add a column with the days from the "
            "prediction to the event or the last contact, and name that."
        )
        filled = ~cells.blank(self.column.missing) & ~spelling.among(cells.levels, spelling.DASHES)
        no_number = np.isnan(cells.point_numbers) & np.isnan(cells.comma_numbers)
        clock = spelling.matches(cells.levels, r"\d+:[\d:.]+")
        refuse((spelling.matches(cells.levels, unusable.DATE) & no_number & ~clock)[cells.codes], dates)
        refuse(
            (filled & no_number)[cells.codes],
            "A time must be a plain number, without a unit or a sign such as >.",
        )
        times = self.column.read(table).to_numpy()
        refuse(
            np.isnan(times),
            f"Every row needs a time. To leave out those without one, write `where: {{{name}: present}}`.",
        )
        refuse(
            times < 0,
            "A time cannot be negative. Correct it, or list it under `missing` if it means unknown.",
        )
        if np.quantile(times, 0.01) > max(LARGE, CLOSE * np.quantile(times, 0.99)):
            refuse(times > LARGE, dates)
        refuse(times > LONGEST, "That looks like a time difference in tiny units. Convert it to days.")
        return times
