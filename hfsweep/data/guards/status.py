"""Ask what the target's labels mean, where a follow-up could be misread without any sign of it."""

import re

import numpy as np

from hfsweep.data.guards.questions import as_yaml
from hfsweep.data.guards.unusable import words_of
from hfsweep.data.reading.table import shown
from hfsweep.errors import InputError
from hfsweep.outcomes import Binary
from hfsweep.outcomes.observed import EVENT, FollowUp
from hfsweep.spec.dataset import Value

NO_EVENT = re.compile(r"\b((is)?cens(or(ed|ing)?)?|cnsr|(is)?alive|living|surviv(ed|or|es)|free|no event)\b")
NEGATED = re.compile(r"\b(not|non|un|dead|death|died)\b")
YES = {"1", "y", "t"}
PILE, PILED_SHARE, FEWEST = 0.97, 0.2, 10


def refuse_undeclared(
    target: str, undeclared: list[str], censored: list[str], competing: list[Value], source: str
) -> None:
    """One label beside the events is censoring. Of several, any may be a death from another cause."""
    if len(undeclared) > (not censored):
        usual = next((text for text in undeclared if text == "0" or _says_no_event(text)), undeclared[0])
        others = undeclared if censored else [text for text in undeclared if text != usual]
        raise InputError(
            f"{source}: what does {', '.join(map(shown, others[:12]))} mean in {target!r}? To take an "
            "event that prevents the outcome for censoring would make the risks too high. Put each label in "
            "one of these lines, under the data set:\n"
            f"    competing: {_labels([*map(str, competing), *others])}  # prevents the event\n"
            f"    censored: {_labels([*(censored or [usual]), *others])}  # no event when last seen",
            "target",
            keys=["competing", "censored"],
        )


def refuse_inverted(outcome: Binary, competing: Binary, follow_up: FollowUp, source: str) -> None:
    """Many files mark who was censored, and not who had the event."""
    events = list(outcome.positive.values())
    others = [text for label, text in outcome.negative.items() if label not in competing.positive]
    if any(map(_says_no_event, events)):
        sign = "The label says otherwise."
    elif outcome.positive.keys() <= YES and _says_no_event(outcome.target):
        sign = "The column's name says otherwise."
    else:
        sign = piled_at_the_end(follow_up)
    if not (sign and others):
        return
    raise InputError(
        f"{source}: is {outcome.target!r} = {', '.join(map(shown, events))} really the event? {sign} "
        "Write one of these lines under the data set:\n"
        f"    positive: {_labels(others)}  # the event is the other label\n"
        f"    censored: {_labels(others)}  # it is right as it is",
        "target",
        keys=["positive", "censored"],
    )


def piled_at_the_end(follow_up: FollowUp) -> str:
    """The evidence, or nothing."""
    is_event = follow_up.event == EVENT
    last = follow_up.time >= PILE * np.quantile(follow_up.time, 0.98)
    if (piled := (is_event & last).sum()) < max(FEWEST, PILED_SHARE * is_event.sum(), 0.9 * last.sum()):
        return ""
    return f"{piled:,} of the events pile up at the longest times, as those do who reach a study's end."


def _says_no_event(text: str) -> bool:
    return bool(NO_EVENT.search(words := words_of(text)) and not NEGATED.search(words))


def _labels(texts: list[str]) -> str:
    return as_yaml([int(text) if text.isascii() and text.isdecimal() else text for text in texts])
