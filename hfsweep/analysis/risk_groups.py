"""The course of the event by group of predicted risk, read off so that no step is one patient."""

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np
import pandas as pd

from hfsweep.analysis.calibration import FEWEST_EVENTS, UNDEFINED, calibration
from hfsweep.analysis.curves import FEWEST_PATIENTS
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.intervals import Interval
from hfsweep.arrays import Floats
from hfsweep.outcomes.observed import EVENT, FollowUp

NAMES = {2: ("Lower risk", "Higher risk"), 3: ("Low risk", "Medium risk", "High risk")}
SMALLEST_GROUP = 30
MOST_STEPS, FINER = 6, 4


class RiskGroup(NamedTuple):
    name: str
    patients: int
    times: Floats
    risks: Floats
    at_risk: list[tuple[int, bool]]
    """At each of the `ticks`, and whether that is exact. If not, it is rounded to tens."""
    predicted: float
    observed: Interval
    """By the horizon."""


def ticks(horizon: float) -> Floats:
    """Round times from 0 to the horizon."""
    unit = 10 ** math.floor(math.log10(horizon / MOST_STEPS))
    steps = [
        size * unit for size in (1, 2, 2.5, 3, 5, 6, 10) if 3 <= horizon / (size * unit) <= MOST_STEPS + 1e-9
    ]
    step = min(steps, key=lambda step: round(horizon / step, 6) % 1 > 0)
    return np.append(np.arange(0, horizon - 0.4 * step, step).round(12), horizon)


def risk_groups(look: Diagnostics) -> list[RiskGroup]:
    """Thirds, or halves, by the first seed's predictions. Equal scores stay together."""
    cell = look.passes[0]
    patient = look.bootstrap.units(cell)
    # Each fold's margins have a scale of their own.
    score = (
        cell.score if look.has_risks else pd.Series(cell.score).groupby(cell.fold).rank(pct=True).to_numpy()
    )
    place = (pd.Series(score).rank().to_numpy() - 0.5) / len(score)
    for count in sorted(NAMES, reverse=True):
        members = [(place * count).astype(int) == number for number in range(count)]
        if min(len(np.unique(patient[rows])) for rows in members) >= SMALLEST_GROUP:
            break
    else:
        return []
    groups = []
    for name, rows in zip(NAMES[count], members, strict=True):
        own, codes = cell.part(rows), np.unique(patient[rows], return_inverse=True)[1]
        assert own.follow_up
        times, at_risk = _safe_times(own.follow_up, 1 / np.bincount(codes)[codes])
        predicted, observed = math.nan, UNDEFINED
        if look.has_risks:
            found = calibration([own], look.bootstrap)
            _, low, high = (ratio * found.expected for ratio in found.observed_expected)
            predicted = found.expected
            observed = (found.observed, low, high) if times[-1] == own.follow_up.horizon else UNDEFINED
        risks = np.where(times > 0, own.follow_up.risk_by(times), 0)
        groups.append(RiskGroup(name, int(codes.max()) + 1, times, risks, at_risk, predicted, observed))
    return groups


def _safe_times(follow_up: FollowUp, share: Floats) -> tuple[Floats, list[tuple[int, bool]]]:
    """The points of the curve, and the numbers at risk. A patient's rows have shares that add up to one."""

    def remaining(time: float) -> float:
        return round(float(share[follow_up.time >= time].sum()), 6)

    def events(time: float) -> float:
        return round(float(share[(follow_up.event == EVENT) & (follow_up.time <= time)].sum()), 6) * (
            time > 0
        )

    def is_safe(start: float, end: float) -> bool:
        few_leave = 0 < remaining(start) - remaining(end) < FEWEST_PATIENTS
        return not (few_leave or 0 < events(end) - events(start) < FEWEST_EVENTS)

    marks = ticks(follow_up.horizon)
    finer = np.linspace(marks[:-1], marks[1:], FINER, endpoint=False)[1:].T.ravel()
    end = max(time for time in (*marks, *finer) if remaining(time) >= FEWEST_PATIENTS)
    kept = sorted({0.0, float(end)})
    for time in (time for time in (*marks[1:], *finer) if time < end):
        place = bisect(kept, time)
        if is_safe(kept[place - 1], time) and is_safe(time, kept[place]):
            kept.insert(place, time)
    at_risk = []
    for time, count in zip(marks, follow_up.at_risk(marks).tolist(), strict=True):
        is_exact = time in kept and not 0 < remaining(0) - remaining(time) < FEWEST_PATIENTS
        at_risk.append((count if is_exact else round(count, -1), is_exact))
    return np.array(kept), at_risk
