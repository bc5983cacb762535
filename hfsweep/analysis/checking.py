"""`hfsweep.check`: can one test set give these printed figures? It needs no data, and only NumPy."""

import re
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from hfsweep.analysis import arithmetic
from hfsweep.analysis.arithmetic import Figures, Match, Matrix, Verdict
from hfsweep.analysis.printed import Printed
from hfsweep.errors import InputError, unknown
from hfsweep.outcomes.metrics import COUNT_METRICS, METRICS, OTHER_NAMES
from hfsweep.proportions import wilson

MOST_ROWS = 100_000
LISTED = 10
NAMES = {other: name for name in METRICS for other in (name, *OTHER_NAMES.get(name, ()))}
# The metrics that are a share of some patients: which counts are right, and which are wrong.
SHARES = {
    "accuracy": ([0, 3], [1, 2]),
    "recall": ([0], [2]),
    "specificity": ([3], [1]),
    "precision": ([0], [1]),
    "npv": ([3], [2]),
}


@dataclass(frozen=True)
class Check:
    """It is true if the figures are possible."""

    possible: Verdict
    figures: Figures
    """As printed, under the metrics' usual names."""
    matrices: list[Match]
    """Up to ten that fit. Without `rows`, one for each of the smallest test sets."""
    has_more: bool = False
    """Whether others may fit that are not listed."""
    nearest: Match | None = None
    intervals: dict[str, tuple[float, float]] | None = None
    """95% intervals at `rows`: the widest among the matrices found, or the nearest one's."""
    searched_to: int | None = None
    """Without `rows`: every test set up to this size was searched."""

    def __bool__(self) -> bool:
        return self.possible == "yes"


def check(*, rows: int | None = None, positives: int | None = None, **figures: str | float) -> Check:
    """Whether some confusion matrix gives all the figures, as in `check(rows=61, accuracy="90.16%")`."""
    printed = _read(figures)
    _check_sizes(rows, positives)
    if rows is None:
        verdict, smallest, searched = arithmetic.smallest_fits(printed, positives)
        return Check(verdict, printed, smallest, has_more=verdict == "yes", searched_to=searched)
    verdict, match = arithmetic.possible(printed, rows, positives, nearest_as_stated=True)
    if verdict != "yes":
        return Check(
            verdict, printed, [], nearest=match, intervals=_intervals([match.counts], match, printed)
        )
    counts, is_all = arithmetic.all_fits(printed, rows, positives, match)
    spread = np.linspace(0, len(counts) - 1, min(LISTED, len(counts))).round().astype(int)
    matrices = [arithmetic.match_of(counts[at], printed, match.reading) for at in spread]
    has_more = len(counts) > LISTED or not is_all
    return Check(verdict, printed, matrices, has_more, intervals=_intervals(counts, match, printed))


def _read(figures: dict[str, str | float]) -> dict[str, str]:
    printed: dict[str, str] = {}
    for name, given in figures.items():
        if not (metric := NAMES.get(name.lower())):
            raise InputError(unknown("metric", name, (key for key in NAMES if NAMES[key] in COUNT_METRICS)))
        if metric not in COUNT_METRICS:
            raise InputError(f"{name} does not follow from a confusion matrix, so it cannot be checked")
        if metric in printed:
            raise InputError(f"{name} is {metric}, which is given already")
        text = np.format_float_positional(given, trim="0") if isinstance(given, float) else str(given).strip()
        if not re.fullmatch(r"-?(\d{1,20}\.?\d{0,20}|\.\d{1,20}) ?%?", text):
            raise InputError(f"{name} is {text!r}, which is not a figure like 90.16% or 0.904")
        (lowest, highest), value = METRICS[metric].limits, Printed.parse(text).value
        if not lowest <= value <= highest:
            hint = ". If it is a percentage, add the % sign" if 1 < value <= 100 and "%" not in text else ""
            raise InputError(f"{name} cannot be {text}{hint}")
        printed[metric] = text
    if not printed:
        raise InputError("give at least one figure, such as the accuracy, exactly as it is printed")
    return printed


def _check_sizes(rows: int | None, positives: int | None) -> None:
    if rows is not None and not (isinstance(rows, Integral) and 2 <= rows <= MOST_ROWS):
        raise InputError(f"rows must be a whole number from 2 to {MOST_ROWS:,}, not {rows!r}")
    most = (rows or MOST_ROWS) - 1
    if positives is not None and not (isinstance(positives, Integral) and 1 <= positives <= most):
        raise InputError(f"positives must be a whole number from 1 to {most:,}, not {positives!r}")


def _intervals(counts: list[Matrix], match: Match, given: Figures) -> dict[str, tuple[float, float]]:
    """Of the accuracy and the other given shares. An average over the classes is no share of patients."""
    table = np.array(counts)[:, :: 1 if match.reading.positive else -1]
    found = {}
    for name, (right, wrong) in SHARES.items():
        if name == "accuracy" or (name in given and match.reading.average == "binary"):
            pairs = np.unique([table[:, right].sum(axis=1), table[:, right + wrong].sum(axis=1)], axis=1).T
            lows, highs = zip(
                *(wilson(part / max(whole, 1), whole) for part, whole in pairs.tolist()), strict=True
            )
            found[name] = min(lows), max(highs)
    return found
