"""Whether the follow-up can tell the risk by the horizon, and a horizon for which it can."""

import numpy as np

from hfsweep.arrays import Floats
from hfsweep.errors import InputError
from hfsweep.outcomes.observed import EVENT, FollowUp

FEWEST = 10  # events by the horizon, and patients who reach it without one
# As studies state them, in years, months or days.
USUAL = (0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 12, 24, 30, 36, 60, 90, 120, 180, 365, 730, 1095, 1825, 3650)
OTHER_UNIT = 3.5  # the nearest two units, weeks and months, differ by a little more


def check_horizon(follow_up: FollowUp, column: str, source: str, fewest: int = FEWEST) -> None:
    if problem := _objection(follow_up, fewest):
        better = sensible_horizon(follow_up)
        raise InputError(
            f"{source}: {problem}. The horizon is in the units of {column!r}, which runs from "
            f"{follow_up.time.min():g} to {follow_up.time.max():g}."
            + (f" These rows would allow `horizon: {better:g}`." if better else ""),
            "horizon",
            keys=["horizon"],
        )


def _objection(follow_up: FollowUp, fewest: int) -> str | None:
    horizon, events = f"the horizon of {follow_up.horizon:g}", int(follow_up.y.sum())
    spared = follow_up.is_known & (follow_up.y == 0)
    # They stand in for all who were censored, which those with a competing event cannot.
    reached = int((spared & ((follow_up.time >= follow_up.horizon) | follow_up.is_known.all())).sum())
    if follow_up.time.max() < follow_up.horizon:
        return f"nobody was followed as far as {horizon}"
    if reached < fewest:
        return f"too few patients are still at risk at {horizon}: {reached}, where {fewest} are needed"
    if events < fewest:
        return f"too few events happen by {horizon}: {events}, where {fewest} are needed"
    return None


def sensible_horizon(follow_up: FollowUp) -> float | None:
    """The latest usual one by which at most half are censored, and a fifth are still at risk."""
    for horizon in (*reversed(USUAL), float(f"{np.median(follow_up.time):.2g}")):
        tried, at = FollowUp(follow_up.time, follow_up.event, horizon), np.array(horizon)
        is_early = tried.at_risk(at) >= len(tried.time) / 5 and tried.still_followed(at) >= 0.5
        if horizon and is_early and not _objection(tried, FEWEST):
            return horizon
    return None


def in_other_units(cohort: FollowUp, known: FollowUp, column: str) -> str | None:
    """Both the events and the long follow-ups must be far off, since either alone may well be."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = _typical(cohort) / _typical(known)
    if not (ratios.min() > 0 and ratios.max() < np.inf):
        return None
    if ratios.min() > OTHER_UNIT:
        return f"{column!r} is about {ratios[1]:,.0f} times as long as in the development data."
    if ratios.max() < 1 / OTHER_UNIT:
        return f"{column!r} is about 1/{1 / ratios[1]:,.0f} as long as in the development data."
    return None


def _typical(follow_up: FollowUp) -> Floats:
    return np.array([follow_up.time[follow_up.event == EVENT].mean(), np.quantile(follow_up.time, 0.9)])
