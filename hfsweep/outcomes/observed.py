"""What was seen of some patients: a label for each, or a follow-up that may have ended early."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from hfsweep.arrays import Array, Codes, Floats, Mask, ratio
from hfsweep.outcomes.concordance import pair_counts, paired_figure
from hfsweep.outcomes.metrics import COUNTS, cell_metrics, confusion, folds_of

CENSORED, EVENT, COMPETING = 0, 1, 2
FEWEST_AT_HORIZON = 5
GOLDEN_RATIO = (1 + 5**0.5) / 2
UNKNOWN = 2
"""The stratum of those who were censored before the horizon."""


@dataclass(frozen=True, eq=False)
class Labels:
    y: Codes

    columns: ClassVar[Mapping[str, type]] = {"y_true": int, "y_pred": int, "score": float}
    """Of predictions.parquet."""

    @property
    def strata(self) -> Codes:
        """What every split should have its share of."""
        return self.y

    @property
    def weights(self) -> None:
        return None

    def take(self, rows: Array) -> Self:
        return type(self)(self.y[rows])

    def truth(self) -> dict[str, Array]:
        """The columns of predictions.parquet that no model decides."""
        return {"y_true": self.y}

    @staticmethod
    def results(predictions: Mapping[str, Array], score_kind: str) -> dict[str, float]:
        """A cell's figures in results.parquet."""
        y, predicted, weights = predictions["y_true"], predictions["y_pred"], predictions.get("weight")
        counts = dict(zip(COUNTS, (round(float(n)) for n in confusion(y, predicted, weights)), strict=True))
        return (
            cell_metrics(y, predicted, predictions["score"], predictions["fold"], score_kind, weights)
            | counts
        )


@dataclass(frozen=True, eq=False)
class FollowUp:
    time: Floats
    event: Codes
    """What ended the follow-up: CENSORED, EVENT or COMPETING."""
    horizon: float

    columns: ClassVar[Mapping[str, type]] = {
        **Labels.columns,
        **{"time": float, "event": int, "horizon": float, "weight": float},
    }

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

    @property
    def reaches_horizon(self) -> bool:
        """Whether enough patients did to stand in for all who were censored before it."""
        return bool(self.is_known.all() or (self.time >= self.horizon).sum() >= FEWEST_AT_HORIZON)

    def take(self, rows: Array) -> Self:
        return type(self)(self.time[rows], self.event[rows], self.horizon)

    def truth(self) -> dict[str, Array]:
        ended = {
            "time": self.time,
            "event": self.event,
            "horizon": np.full(len(self.time), float(self.horizon)),
        }
        return {"y_true": self.y, **ended, "weight": self.weights}

    @staticmethod
    def results(predictions: Mapping[str, Array], score_kind: str) -> dict[str, float]:
        follow_up = FollowUp(predictions["time"], predictions["event"], predictions["horizon"][0])
        c_index = follow_up.c_index(
            predictions["score"], predictions["fold"], np.ones((len(follow_up.time), 1))
        )
        return Labels.results(predictions, score_kind) | {"c_index": float(c_index[0])}

    def c_index(self, score: Array, fold: Array, weights: Floats) -> Floats:
        """Of pairs within a fold, for each column of weights.

        After a competing event the event can never come, so such a patient outlasts everyone.
        """
        time, has_event = np.where(self.event == COMPETING, np.inf, self.time), self.event == EVENT
        folds = [rows for rows in folds_of(fold) if len(rows) > 1 and has_event[rows].any()]
        counts = (pair_counts(time[rows], has_event[rows], score[rows]) for rows in folds)
        return paired_figure(zip(counts, (weights[rows] for rows in folds), strict=True), weights.shape[1])

    def without_competing(self) -> Self:
        """For a learner that knows one kind of event, and should give the share who have it.

        After a competing event a patient stays free of it, until a day drawn from the censoring times.
        """
        if not len(rows := np.flatnonzero(self.event == COMPETING)):
            return self
        days, time = np.unique(self.time), self.time.copy()
        evenly_spread = np.arange(1, len(rows) + 1) * GOLDEN_RATIO % 1
        left = evenly_spread * self.still_followed(self.time[rows])
        time[rows] = days[(-self.still_followed(days)).searchsorted(-left, "right") - 1]
        return type(self)(time, np.where(self.event == COMPETING, CENSORED, self.event), self.horizon)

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
