"""Numbers and names as the report and the terminal write them."""

import json
import re
from collections.abc import Iterable
from math import isfinite
from typing import Any

import pandas as pd

from hfsweep.report.document import Number, Span
from hfsweep.report.privacy import without_folders

LEAK_SIGN = "†"
LEAK_NOTE = (
    f"{LEAK_SIGN} marks a result computed with a leak: test rows could help the model, so it may flatter."
)
METRIC_NAMES = {"roc_auc": "ROC AUC", "f1": "F1", "mcc": "MCC", "brier": "Brier score"}
# Control characters, line separators, overrides of the writing direction, and what XML cannot hold.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric.replace("_", " "))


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
    return format(value, form.replace(".", "z.")).replace("-", "−") if known(value) else "–"


def between(low: Any, high: Any, form: str = ".2f") -> str:
    return f"{decimal(low, form)} to {decimal(high, form)}"


def number(value: Any, form: str = ".3f") -> Number:
    return Number(decimal(value, form), float(value) if known(value) else float("nan"))


def whole(value: Any) -> Number:
    return Number(f"{value:,.0f}", float(value)) if known(value) else number(None)


def estimate(value: Any, low: Any, high: Any, sign: str = "") -> Number:
    """A value with its interval."""
    cell = number(value, f"{sign}.3f")
    if not (known(value) and known(low) and known(high)):
        return cell
    bounds = Span(f" ({between(low, high, sign + '.2f')})", "quiet")
    return Number([decimal(value, f"{sign}.3f"), bounds], cell.value)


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
