"""How strongly counts speak against a valid predictor: a log likelihood ratio.

Chance alone exceeds a strength s at most about once in exp(s) tries.
"""

from math import lgamma, log, sqrt
from typing import Any, NamedTuple

Count = Any  # a whole number, Python's or NumPy's; for the two tests of purity, also an array of them

SLIPS, SLIP_RATE = 2, 0.02  # so many patients may be entered wrongly, and this share besides
STRONG = 5  # the odds ratio that a valid predictor is granted
FEWEST_SHOWN = 10


class Evidence(NamedTuple):
    column: str
    strength: float  # less the log of the number of patterns tried within the columns
    text: str
    searched: int = 1  # how many columns were picked from all to find it; 0 if its name picked it
    like_a_sign: bool = False  # a sign of a disease could show the same
    measured: bool = False  # it is one end of a measurement that varies in both outcomes


def surprise(seen: list[float], expected: list[float]) -> float:
    return sum(count * log(count / mean) for count, mean in zip(seen, expected, strict=True) if count)


def beyond(ratio: float, *table: Count) -> float:
    """The strength with which the odds a:b exceed `ratio` times the odds c:d."""
    a, b, c, d = map(float, table)
    if a * d <= ratio * b * c:
        return 0
    # The table with the same margins and that odds ratio has this many patients moved.
    linear, constant = a + d + ratio * (b + c), a * d - ratio * b * c
    moved = 2 * constant / (linear + sqrt(linear**2 + 4 * (ratio - 1) * constant))
    return surprise([a, b, c, d], [a - moved, b + moved, c + moved, d - moved])


def auc_strength(auc: float, others: int, events: int) -> float:
    """Against no association, in either direction."""
    return 6 * (auc - 0.5) ** 2 * events * others / (events + others + 1) - log(2)


def log_choices(among: Count, chosen: Count) -> float:
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)


def is_pure(right: Count, wrong: Count, all_right: Count, all_wrong: Count) -> Any:
    """Whether `right` patients of one outcome, and `wrong` of the other, are one outcome but for slips."""
    return ((wrong - SLIPS) * all_right <= SLIP_RATE * right * all_wrong) & (10 * wrong <= right)


def only_slips(wrong: Count, among: Count) -> Any:
    return is_pure(among, wrong, among, among)


def events_among(events: int, patients: int, who: str) -> str:
    if not events:
        return f"None of the {patients:,} patients {who} is an event."
    if events == patients:
        return f"All {patients:,} patients {who} are events."
    return f"Of the {patients:,} patients {who}, {events:,} {'is an event' if events == 1 else 'are events'}."
