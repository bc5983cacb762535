"""What the survival learners share: who is at risk at each event, and the step from hazards to a risk."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin

from hfsweep.arrays import Array, Floats
from hfsweep.outcomes.observed import COMPETING, EVENT, FollowUp

HIGHEST_LOG_HAZARD = 30
WIDEST_LOG_HAZARDS = 300
"""Below the highest. Further down a hazard would round to 0."""


class RiskSets:
    """Sums over those at risk at each event, with Efron's allowance for events on the same day.

    After a competing event a patient stays at risk, weighted by the chance of still being followed, as in
    Fine and Gray's model. Hazards then give the share who have the event.
    """

    def __init__(self, follow_up: FollowUp) -> None:
        self.has_event = follow_up.event == EVENT
        times, rows = np.sort(follow_up.time[self.has_event]), np.arange(len(follow_up.time))
        days, first, self._day, tied = np.unique(
            times, return_index=True, return_inverse=True, return_counts=True
        )
        self._share_gone = (np.arange(len(times)) - first[self._day]) / tied[self._day]
        self._by_horizon = times <= follow_up.horizon
        self._followed = follow_up.still_followed(days)
        self._days_seen = days.searchsorted(follow_up.time, "right")
        self._lingering = (follow_up.event == COMPETING) / follow_up.still_followed(follow_up.time)
        self._leaving, self._ending, self._staying = (
            csr_array((1.0 * weight, (self._days_seen, rows)), (len(days) + 1, len(rows)))
            for weight in (np.ones(len(rows)), self.has_event, self._lingering)
        )

    def sums(self, values: Floats) -> Floats:
        """For each event in order, of columns that have a value for each patient."""
        at_risk = (self._leaving @ values)[:0:-1].cumsum(axis=0)[::-1]
        if self._lingering.any():
            at_risk += self._followed[:, None] * (self._staying @ values)[:-1].cumsum(axis=0)
        gone = self._share_gone[:, None] * (self._ending @ values)[1:][self._day]
        return np.asarray(at_risk[self._day] - gone)

    def exposure(self, steps: Floats) -> Floats:
        """The reverse: for each patient, the sum of the events' steps at which they were at risk."""
        by_day, gone = np.bincount(self._day, steps), np.bincount(self._day, steps * self._share_gone)
        afterwards = np.append((by_day * self._followed)[::-1].cumsum()[::-1], 0)
        seen = self._days_seen
        until_leaving = np.append(0, by_day.cumsum())[seen] - self.has_event * np.append(0, gone)[seen]
        return np.asarray(until_leaving + self._lingering * afterwards[seen])

    def score_residuals(self, X: Floats, coefficients: Floats) -> Floats:
        """Lin and Wei's: each patient's part in the slope of the log likelihood, for each column."""
        hazard = relative(X @ coefficients)[:, None]
        at_risk = self.sums(hazard)
        means = self.sums(hazard * X) / at_risk
        expected = np.column_stack([self.exposure(steps) for steps in (means / at_risk).T])
        scores: Floats = hazard * (expected - X * self.exposure(1 / at_risk[:, 0])[:, None])
        by_day = np.column_stack([np.bincount(self._day, own) / np.bincount(self._day) for own in means.T])
        scores[self.has_event] += X[self.has_event] - by_day[self._days_seen[self.has_event] - 1]
        return scores

    def log_baseline(self, log_hazard: Floats) -> float:
        """The log of the cumulative hazard at the horizon, for a patient whose log hazard is 0."""
        steps = 1 / self.sums(relative(log_hazard)[:, None])[self._by_horizon]
        return float(np.log(steps.sum()) - log_hazard.max())


def relative(log_hazard: Floats) -> Floats:
    return np.asarray(np.exp((log_hazard - log_hazard.max()).clip(-WIDEST_LOG_HAZARDS)))


def risk_of(log_cumulative_hazard: Floats) -> Floats:
    return np.asarray(-np.expm1(-np.exp(log_cumulative_hazard.clip(max=HIGHEST_LOG_HAZARD))))


class SurvivalLearner(ClassifierMixin, BaseEstimator, ABC):
    """Learns from the whole follow-up, and answers as a classifier of the event by the horizon."""

    @abstractmethod
    def _fit(self, X: Array, follow_up: FollowUp) -> None: ...

    @abstractmethod
    def _risk(self, X: Array) -> Floats: ...

    def fit(self, X: Any, y: FollowUp) -> Self:
        if not isinstance(y, FollowUp):
            raise ValueError("a survival learner needs each patient's follow-up, and not only a label")
        self.classes_ = np.array([0, 1])
        self._fit(np.asarray(X, float), y)
        return self

    def predict_proba(self, X: Any) -> Floats:
        risk = self._risk(np.asarray(X, float))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> Array:
        return (self._risk(np.asarray(X, float)) > 0.5).astype(np.int64)
