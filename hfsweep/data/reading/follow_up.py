"""Turn the column that `time` names, and the target, into each row's follow-up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hfsweep.arrays import Floats
from hfsweep.data.reading.columns import Column
from hfsweep.data.reading.labels import read_target
from hfsweep.data.reading.rows import Rows
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError
from hfsweep.outcomes import Binary
from hfsweep.outcomes.observed import CENSORED, COMPETING, EVENT, FollowUp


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

    def _durations(self, table: TextTable) -> Floats:
        name = self.column.name
        times = self.column.read(table).to_numpy()
        for wrong, why in (
            (
                np.isnan(times),
                f"Every row needs its time. To leave such rows out: `where: {{{name}: present}}`.",
            ),
            (times < 0, "A time cannot be negative."),
        ):
            if wrong.any():
                levels = np.isin(np.arange(len(table[name].levels)), table[name].codes[wrong])
                raise InputError(f"{table.cite(name, levels)}. {why}", "time")
        return times

    def describe(self, follow_up: FollowUp) -> dict[str, Any]:
        """For the card."""
        return {
            "column": self.column.name,
            "horizon": self.horizon,
            "competing": list(self.competing.positive.values()),
            "risk": float(follow_up.risk_by(np.array(self.horizon))),
        }
