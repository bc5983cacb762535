"""What was seen of some patients: a label for each, or a follow-up that may have ended early."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hfsweep.arrays import Array, Codes, Floats, Mask, ratio

CENSORED, EVENT, COMPETING = 0, 1, 2
UNKNOWN = 2
"""The stratum of those who were censored before the horizon."""


@dataclass(frozen=True, eq=False)
class Labels:
    y: Codes

    @property
    def strata(self) -> Codes:
        """What every split should have its share of."""
        return self.y

    @property
    def weights(self) -> None:
        return None

    def take(self, rows: Array) -> Self:
        return type(self)(self.y[rows])


@dataclass(frozen=True, eq=False)
class FollowUp:
    time: Floats
    event: Codes
    """What ended the follow-up: CENSORED, EVENT or COMPETING."""
    horizon: float

    @cached_property
    def y(self) -> Codes:
        """1 where the event was seen by the horizon."""
        return np.asarray((self.event == EVENT) & (self.time <= self.horizon), np.int64)

    @property
    def is_known(self) -> Mask:
        """Whether the outcome at the horizon is. Someone last seen on that day had no event by it."""
        return np.asarray((self.event != CENSORED) | (self.time >= self.horizon))

    @property
    def strata(self) -> Codes:
        return np.where(self.is_known, self.y, UNKNOWN)

    @cached_property
    def weights(self) -> Floats:
        """Those with a known outcome stand in for the censored, who get 0. Their mean is 1.

        The weighted share of events is exactly Kaplan and Meier's risk, or Aalen and Johansen's.
        """
        return ratio(self.is_known, self.still_followed(np.minimum(self.time, self.horizon)))

    def take(self, rows: Array) -> Self:
        return type(self)(self.time[rows], self.event[rows], self.horizon)

    def still_followed(self, times: Array) -> Floats:
        """The chance of not having been censored before each time. On a shared day, events come first."""
        days, day = np.unique(self.time, return_inverse=True)
        lost, later = np.bincount(day, self.event == CENSORED), len(day) - np.bincount(day).cumsum()
        return np.append(1.0, np.cumprod(ratio(later, later + lost, 1)))[days.searchsorted(times)]

    def risk_by(self, times: Array) -> Floats:
        """The share with the event by each time, allowing for censoring and for competing events."""
        events = np.sort(self.time[self.event == EVENT])
        risk = np.cumsum(1 / self.still_followed(events)) / len(self.time)
        return np.append(0.0, risk)[events.searchsorted(times, "right")]

    def at_risk(self, times: Array) -> Codes:
        return len(self.time) - np.sort(self.time).searchsorted(times)


Observed = Labels | FollowUp
