"""The length of follow-up, which an event cuts short."""

import re
from collections.abc import Iterator
from math import log

import numpy as np

from hfsweep.data.guards.later.evidence import (
    FEWEST_SHOWN,
    Evidence,
    auc_strength,
    beyond,
    events_among,
    is_pure,
)
from hfsweep.data.guards.later.one_outcome import SMALLEST
from hfsweep.data.guards.later.sample import Examined, Sample
from hfsweep.data.guards.unusable import MANY_VALUES, words_of

_TIME = r"time|(day|week|wk|month|mth|mo|year|yr)s"
_FOLLOW_UP = r"follow ?up|f ?up?|surv(ival)?|os|[pdre]fs|dss|tte|lenfol|censor(ed|ing)?"
_BESIDE = (
    r"duration|length|period|day|week|month|mo|year|yr|[dmsty]|of|in|on|to|2(event|death)|until|at|last|total|overall|free"
    r"|followed|survived|alive|obs(erv(ed|ation))?|risk|person|study|contact|seen|event|death|outcome"
    r"|end ?point|relapse|recurrence|progression|failure"
)


def _made_of(needed: str) -> str:
    word = f"({_TIME}|{_FOLLOW_UP}|{_BESIDE})"
    return f"({word} ?){{0,3}}({needed})( ?{word}){{0,3}}"


# Each kind of name, with the AUCs that it excuses: the more it could mean, the clearer the column must be.
NAMES = [
    (re.compile(_made_of(_FOLLOW_UP)), 0.5, 0.5),
    (re.compile(r"years|yrs|duration|t|day|week|month"), 0.35, 1),  # if higher for events, it may be age
    (re.compile(_made_of(rf"{_TIME}|(event|death|last) (day|week|month)|t(2| to )(event|death)")), 0.4, 0.6),
    (re.compile(rf"({_TIME}) (to|until) .*|time ?(cvd|chd|mi|dth|mace)"), 0.3, 1),
    (re.compile(rf"(?=.*\b({_TIME})\b).*\b({_FOLLOW_UP}|free)\b.*"), 0.3, 1),
]
# The last part of follow-up, and the odds ratio that a capped score is granted against the fifth before it.
ENDS = {0: 3, 0.05: 10, 0.1: 10, 0.2: 10}


def follow_up(sample: Sample) -> Iterator[Evidence]:
    for column in sample.columns:
        if column.is_number and len(column.distinct) > 5:
            yield from _by_name(column)
        if column.is_number and len(column.distinct) > MANY_VALUES:
            yield from _piled_up(column)


def _by_name(column: Examined) -> Iterator[Evidence]:
    words, auc = words_of(column.name), column.auc
    low, high = next((excused for name, *excused in NAMES if name.fullmatch(words)), (0, 1))
    if auc > high > 0.5:
        # The event may be survival. Then the others' times begin near 0, as weeks of gestation do not.
        ended, lasting = column.by_outcome
        high = high if np.quantile(ended, 0.1) < 0.22 * np.median(lasting) else 1
    if not low <= auc <= high:
        text = (
            f"{column.name!r} is named like a length of follow-up, and is "
            f"{'shorter' if auc < 0.5 else 'longer'} for the events (AUC {max(auc, 1 - auc):.2f})."
        )
        yield Evidence(column.name, auc_strength(auc, *column.sizes - column.counts[-1]), text, searched=0)


def _piled_up(column: Examined) -> Iterator[Evidence]:
    """Events come all along the way from 0, and most who reach the end of the study have had none."""
    for outcome in (0, 1):
        lasting, ended = column.by_outcome[outcome], column.by_outcome[1 - outcome]
        end = lasting[int(0.98 * len(lasting))] if len(lasting) else 0
        if end <= 0 or ended.searchsorted(end / 2) - ended.searchsorted(0) < len(ended) / 4:
            continue
        # No pile is larger than the widest end.
        if len(lasting) - lasting.searchsorted((1 - max(ENDS)) * end) < max(
            FEWEST_SHOWN, SMALLEST * len(lasting)
        ):
            continue
        for width, granted in ENDS.items():
            cuts = [(0.8 - width) * end, (1 - width) * end, np.inf]
            (near, piled), (ended_near, late) = (
                np.diff(part.searchsorted(cuts)) for part in (lasting, ended)
            )
            is_pile = 0.2 * (piled + late) > 3 * width * (near + ended_near)
            sizeable = piled >= max(FEWEST_SHOWN, SMALLEST * len(lasting))
            if is_pile and sizeable and is_pure(piled, late - width * len(ended), len(lasting), len(ended)):
                who = f"who pile up at the top of {column.name!r} (as at the end of follow-up)"
                text = events_among(piled if outcome else late, piled + late, who)
                yield Evidence(column.name, beyond(granted, piled, late, near, ended_near) - log(8), text)
