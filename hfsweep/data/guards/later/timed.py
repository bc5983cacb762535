"""A column that restates the length of follow-up, alone or less another column."""

import re
from collections.abc import Iterator
from math import atanh, inf, log

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Floats, ratio
from hfsweep.data.guards.later.evidence import FEWEST_SHOWN, Evidence
from hfsweep.data.guards.unusable import words_of
from hfsweep.outcomes.observed import CENSORED, FollowUp

FOLLOWS, GRANTED = 0.85, 0.7  # the correlation that is asked about, and what a valid predictor is granted
MOST_ROWS, MOST_FIRST_COLUMNS = 2_000, 200
ROUNDING, SIZEABLE = 0.01, 0.2
AT_THE_END = re.compile(
    r"(age|status) (at )?(the )?(death|end|exit|event|censor(ing)?|last|(last )?(follow ?up|fu|contact))"
    r"( of \w+( up)?)?|(final|exit|end|death|last) (age|status)"
)


def timed(values: pd.DataFrame, follow_up: FollowUp, patients: Codes | None) -> Iterator[Evidence]:
    for name in values.columns:
        if AT_THE_END.fullmatch(words_of(name)):
            yield Evidence(name, inf, f"{name!r} reads as if it were known only at the end of follow-up.")
    rows = np.random.default_rng(0).permutation(len(values))
    rows = rows if patients is None else rows[~pd.Index(patients[rows]).duplicated()]
    numbers, time = values.select_dtypes(float), pd.Series(follow_up.time)
    ended = rows[follow_up.event[rows] != CENSORED][:MOST_ROWS]
    for some in (ended, rows[follow_up.event[rows] == CENSORED][:MOST_ROWS]):
        yield from _in_proportion(numbers.iloc[some], follow_up.time[some])
    # The date of entry is known beforehand, and tells the time of censoring. It cannot tell an event's.
    if len(ended) >= FEWEST_SHOWN and numbers.shape[1]:
        alone = list(_in_order(numbers.iloc[ended], time.iloc[ended]))
        yield from alone
        others = numbers.drop(columns=[one.column for one in alone])
        yield from _differences(others.iloc[ended], follow_up.time[ended])


def _in_proportion(numbers: pd.DataFrame, time: Floats) -> Iterator[Evidence]:
    """A second length, in any unit, is the same for those in whom both ended together."""
    for name in numbers.columns:
        values = numbers[name].to_numpy()
        usable = (values > 0) & (time > 0)
        if len(np.unique(values[usable])) < FEWEST_SHOWN:
            continue
        own, times = np.log(values[usable]), np.log(time[usable])
        same, by_chance = own[_commonest(own - times)], len(_commonest(own - np.roll(times, 1)))
        is_varied = len(np.unique(same)) >= FEWEST_SHOWN and np.ptp(same) > log(2)
        if is_varied and len(same) >= SIZEABLE * len(own) + by_chance:
            text = f"For many patients {name!r} is the length of follow-up, perhaps in another unit."
            yield Evidence(name, inf, text)


def _commonest(values: Floats) -> Codes:
    """The positions of the most values that are equal but for rounding."""
    order = np.argsort(values)
    ends = values[order].searchsorted(values[order] + ROUNDING)
    first = (ends - np.arange(len(order))).argmax()
    return order[first : ends[first]]


def _in_order(numbers: pd.DataFrame, time: "pd.Series[float]") -> Iterator[Evidence]:
    for name in numbers.columns:
        filled = numbers[name].notna()
        if filled.sum() >= FEWEST_SHOWN and numbers[name].nunique() > 1 and time[filled].nunique() > 1:
            r = abs(numbers[name][filled].rank().corr(time[filled].rank()))
            if r >= FOLLOWS:
                text = f"{name!r} follows the time to the event (rank correlation {r:.2f})."
                yield Evidence(name, _strength(r, filled.sum()), text)


def _differences(numbers: pd.DataFrame, time: Floats) -> Iterator[Evidence]:
    """Such as the age at the end less the age at the start. The later of the two is asked about."""
    known = numbers.notna().to_numpy(float)
    x, t = numbers.fillna(0).to_numpy(), (time - time.mean())[:, None]
    leaning = ratio(
        (numbers - numbers.mean()).fillna(0).to_numpy().T @ t[:, 0], numbers.std().fillna(0).to_numpy()
    )
    first = np.argsort(-abs(leaning))[:MOST_FIRST_COLUMNS]

    def total(left: Floats, right: Floats) -> Floats:
        """For each pair of columns, over the rows that have both."""
        return left[:, first].T @ right

    rows = total(known, known)
    gaps, times = total(x, known) - total(known, x), total(known * t, known)
    squares = total(x * x, known) + total(known, x * x)
    spread = squares - 2 * total(x, x) - ratio(gaps**2, rows)
    spread = np.where(spread > 1e-13 * squares, spread, 0)  # What is left of equal columns is rounding.
    spread *= (total(known * t**2, known) - ratio(times**2, rows)).clip(0)
    r = ratio(total(x * t, known) - total(known * t, x) - ratio(gaps * times, rows), np.sqrt(spread))
    for a, b in np.argwhere((abs(r) >= FOLLOWS) & (rows >= FEWEST_SHOWN)):
        later, earlier = numbers.columns[[first[a], b] if r[a, b] > 0 else [b, first[a]]]
        text = f"{later!r} minus {earlier!r} follows the time to the event (correlation {abs(r[a, b]):.2f})."
        yield Evidence(later, _strength(abs(r[a, b]), rows[a, b]), text, searched=2)


def _strength(r: float, rows: float) -> float:
    """By Fisher's transformation."""
    return (atanh(min(r, 1 - 1e-9)) - atanh(GRANTED)) ** 2 * (rows - 3) / 2 - log(2)
