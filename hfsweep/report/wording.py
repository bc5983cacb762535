"""Numbers and names as the report and the terminal write them."""

import json
import re
from collections.abc import Iterable
from math import isfinite
from typing import Any

import pandas as pd

from hfsweep.analysis import calibration
from hfsweep.analysis.intervals import FEWEST_TUNED_MODELS
from hfsweep.outcomes import METRICS
from hfsweep.report.document import Number, Span
from hfsweep.report.privacy import without_folders

LEAK_SIGN = "†"
LEAK_NOTE = (
    f"{LEAK_SIGN} marks a result computed with a leak: test rows could help the model, so it may flatter."
)
NO_INTERVAL = (
    f"A tuned model's log loss has no interval with fewer than {FEWEST_TUNED_MODELS} fits (folds times "
    "seeds). With random folds, more seeds give one."
)
MOST_DIGITS = 6
FIGURES = {name: metric.title for name, metric in METRICS.items()} | calibration.FIGURES
FIGURES |= {
    "recall": "sensitivity",
    "precision": "positive predictive value",
    "npv": "negative predictive value",
}
# Control characters, line separators, overrides of the writing direction, and what XML cannot hold.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)


def metric_name(metric: str) -> str:
    return FIGURES.get(metric, metric.replace("_", " "))


def metric_of(metric: str, card: dict[str, Any]) -> str:
    """Its name on this data set. Under follow-up, all but the C-index are of the event by the horizon."""
    is_at_horizon = card.get("follow_up") and metric != "c_index"
    return metric_name(metric) + (" at the horizon" if is_at_horizon else "")


def horizon_text(card: dict[str, Any]) -> str:
    """As in "days = 180"."""
    return f"{card['follow_up']['column']} = {card['follow_up']['horizon']:,.10g}"


def ranking_notes(entries: pd.DataFrame, best: pd.Series, metric: str) -> list[str]:
    """What is unusual about the way in which the best of these summary rows was found."""
    notes = []
    if best["metric"] != metric:
        notes.append(
            f"These splits give no {metric_name(metric)}, so {metric_name(best['metric'])} ranks the "
            "candidates. Scores are compared only within a test fold, and that takes larger folds with "
            "both classes."
        )
    barred = (entries["leaks"] == "") & entries["common_mean"].isna() & (entries["status"] != "complete")
    if barred.any():
        notes.append(f"{counted(int(barred.sum()), 'candidate')} did not finish every seed and cannot lead.")
    if best["status"] == "unfinished" and not best["leaks"]:
        notes.append("The leader has not finished every seed, so it may change.")
    if best["metric"] == "log_loss" and not known(best["low"]):
        notes.append(NO_INTERVAL)
    return notes


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun + 's'}"


def listed(items: Iterable[object], most: int = 12, last: str = "and") -> str:
    """As in "a, b and c", or "a, b and 40 more"."""
    names = [str(item) for item in items]
    if len(names) > most + 1:
        names[most:] = [f"{len(names) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def known(value: Any) -> bool:
    return bool(not pd.isna(value) and isfinite(value))


def decimal(value: Any, form: str = ".3f") -> str:
    if not known(value):
        return "–"
    text = format(value, form.replace(".", "z.")).replace("-", "−")
    return text if text.strip("+0.") else text.removeprefix("+")


def percent(share: float) -> str:
    """As in "32%", "4.5%" and "99.8%": near either end it keeps the digits that tell shares apart."""
    if not known(share):
        return "–"
    rest = min(share, 1 - share)
    text = f"{100 * share:.{2 if share < 0.01 else 1 if share < 0.1 or rest < 0.01 else 0}f}"
    return (text.rstrip("0").removesuffix(".") if "." in text else text) + "%"


def with_bounds(value: Any, low: Any, high: Any, digits: int = 3, sign: str = "") -> tuple[str, str]:
    """A value and its interval, which is empty if there is none, with the same number of decimals.

    More are added until the bounds differ and neither is rounded to zero, which would hide its sign.
    """
    if not (known(value) and known(low) and known(high)):
        return decimal(value, f"{sign}.{digits}f"), ""
    telling = [size for size in (high - low, *((low, high) if sign else ())) if abs(size) > 1e-12]
    while digits < MOST_DIGITS and any(abs(size) < 10**-digits for size in telling):
        digits += 1
    value, low, high = (decimal(figure, f"{sign}.{digits}f") for figure in (value, low, high))
    return value, f"{low} to {high}"


def in_prose(value: Any, low: Any, high: Any, name: str = "") -> str:
    """As in "0.82 (0.57 to 0.94)"."""
    text, bounds = with_bounds(value, low, high, 2)
    return f"{text} ({name}{bounds})" if bounds else text


def is_share(metric: str) -> bool:
    """Of patients. It is written as a percentage, always."""
    return metric in METRICS and METRICS[metric].takes == "counts" and METRICS[metric].limits[0] == 0


def share(value: Any) -> str:
    """A measured share in a table, or beside a paper's claim. Sentences and plain counts have `percent`."""
    return decimal(value, ".1%")


def figure_text(metric: str, value: Any, low: Any = None, high: Any = None, name: str = "") -> str:
    """In a sentence."""
    if not is_share(metric):
        return in_prose(value, low, high, name)
    return percent(value) + (
        f" ({name}{percent(low)} to {percent(high)})" if known(low) and known(high) else ""
    )


def gap_text(metric: str, gap: float) -> str:
    return f"{100 * gap:.1f} points" if is_share(metric) else f"{gap:.3f}"


def measured(metric: str, value: Any, low: Any = None, high: Any = None, sign: str = "") -> Number:
    """As `estimate`, but a share is a percentage, and a difference of shares is in points."""
    if not (is_share(metric) and known(value)):
        return estimate(value, low, high, sign)
    if sign:
        points = (100 * each if known(each) else None for each in (value, low, high))
        text, bounds = with_bounds(next(points), next(points), next(points), 1, sign)
        text += " points"
    else:
        text, bounds = share(value), f"{share(low)} to {share(high)}" if known(low) and known(high) else ""
    return Number([text, Span(f" ({bounds})", "quiet")] if bounds else text, float(value))


def portion(value: float) -> Number:
    return Number(percent(value), value)


def number(value: Any, form: str = ".3f") -> Number:
    return Number(decimal(value, form), float(value) if known(value) else float("nan"))


def whole(value: Any) -> Number:
    return Number(f"{value:,.0f}", float(value)) if known(value) else number(None)


def estimate(value: Any, low: Any, high: Any, sign: str = "") -> Number:
    """A value with its interval."""
    text, bounds = with_bounds(value, low, high, sign=sign)
    return Number([text, Span(f" ({bounds})", "quiet")] if bounds else text, number(value).value)


def duration(seconds: float) -> str:
    if not known(seconds):
        return "–"
    if seconds < 120:
        return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def setting(value: Any) -> str:
    """A JSON value without JSON's quotation marks, or a path's folders."""
    if isinstance(value, dict):
        return ", ".join(
            f"{key}=({setting(item)})" if isinstance(item, dict) else f"{key}={setting(item)}"
            for key, item in value.items()
        )
    if isinstance(value, list):
        return f"[{', '.join(map(setting, value))}]"
    return without_folders(value) if isinstance(value, str) else json.dumps(value)


def leak_note(table: pd.DataFrame) -> str:
    """A sentence to append to a caption, if any of these results has a leak."""
    return f" {LEAK_NOTE}" if (table["leaks"] != "").any() else ""


def marked(name: str, leaks: str | bool) -> list[str | Span]:
    return [name, Span(f" {LEAK_SIGN}", "leak")] if leaks else [name]
