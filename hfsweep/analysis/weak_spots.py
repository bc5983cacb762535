"""The subgroups in which a model does clearly worse, allowing for how many were looked at."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtri

from hfsweep.analysis.bootstrap import only
from hfsweep.analysis.calibration import MOST_PASSES, Calibration, calibration, linear, risk_of
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.intervals import Interval, bounds, patients_behind, variance
from hfsweep.analysis.predictions import HeldOut
from hfsweep.analysis.subgroups import MIN_CLASS_ROWS, each_level, is_followed
from hfsweep.proportions import Z

# A lower AUC is named if it is beyond chance, at this level for all subgroups together, and this much lower.
CHANCE, AUC_OFF = 0.025, 0.05


class WeakSpot(NamedTuple):
    column: str
    level: str
    auc: tuple[float, float] | None
    """Its own and that of the column's other levels, if its own is clearly lower."""
    risks: Calibration | None
    """If they are clearly too high or too low, and more so than everybody's."""


class Verdict(NamedTuple):
    columns: list[str]
    judged: int
    too_small: int
    weak: list[WeakSpot]


def weak_spots(look: Diagnostics) -> Verdict:
    levels, too_small = dict[str, dict[str, list[HeldOut]]](), 0
    for column, level, _, cells in each_level(look.passes[:MOST_PASSES], look.rows):
        own = levels.setdefault(column, {})
        if _can_be_judged(cells[0]):
            own[level] = cells
        else:
            too_small += 1
    looks = sum(map(len, levels.values()))
    weak = [spot for column, own in levels.items() for spot in _weak(look, column, own, looks)]
    return Verdict(list(levels), looks, too_small, weak)


def _can_be_judged(cell: HeldOut) -> bool:
    return is_followed(cell) and np.bincount(cell.y[cell.weights > 0], minlength=2).min() >= MIN_CLASS_ROWS


def _weak(look: Diagnostics, column: str, levels: dict[str, list[HeldOut]], looks: int) -> Iterator[WeakSpot]:
    aucs = {level: auc for level, cells in levels.items() if not math.isnan(sum(auc := _auc(look, cells)))}
    for level, cells in levels.items():
        others = [auc for other, auc in aucs.items() if other != level]
        lower = _lower(aucs[level], others, looks) if level in aucs and others else None
        risks = _off(look, cells, looks) if look.has_risks else None
        if lower or risks:
            yield WeakSpot(column, level, lower, risks)


def _off(look: Diagnostics, cells: list[HeldOut], looks: int) -> Calibration | None:
    """An error that all patients share is no fault of the subgroup, so it must outlast that one's repair."""
    found, shift = calibration(cells, look.bootstrap), np.nan_to_num(look.calibration.intercept[0])
    if not (faults := {"high", "low"} & set(found.faults(looks))):
        return None
    is_timed = look.horizon is not None
    repaired = [
        cell._replace(score=risk_of(linear(cell.score, is_timed) + shift, is_timed)) for cell in cells
    ]
    return found if faults & set(calibration(repaired, look.bootstrap).faults(looks)) else None


def _auc(look: Diagnostics, cells: Sequence[HeldOut]) -> Interval:
    """The chance in training moves all subgroups together, so only that of the patients counts."""
    draws = look.bootstrap.draws(cells, only("roc_auc")).get("roc_auc")
    if draws is None:
        return (math.nan,) * 3
    patients = patients_behind(cells, look.bootstrap)["roc_auc"]
    return draws.mean, *bounds("roc_auc", draws.mean, variance(draws, None), patients)


def _lower(own: Interval, others: list[Interval], looks: int) -> tuple[float, float] | None:
    """Levels share no row, so each is set against the others' weighted mean, in log odds."""
    value, low, high = logit(np.clip([own, *others], 0.005, 0.995)).T
    spread = np.maximum(np.maximum(high - value, value - low) / Z, 0.01) ** 2
    weights = 1 / spread[1:]
    gap = np.average(value[1:], weights=weights) - value[0]
    rest = float(np.average([auc for auc, *_ in others], weights=weights))
    is_clear = gap > -ndtri(CHANCE / looks) * math.sqrt(spread[0] + 1 / weights.sum())
    return (own[0], rest) if is_clear and rest - own[0] >= AUC_OFF else None
