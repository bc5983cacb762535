"""A data card in sentences, for the terminal and for the sweep that `init` writes."""

from collections.abc import Callable
from typing import Any

from hfsweep.data.sample_size import sample_size_text

LISTED = 60


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def outline(card: dict[str, Any]) -> list[str]:
    """The rows, the positive class and the repeats, a sentence each."""
    positive, negative = (", ".join(card[side][:12]) for side in ("positive", "negative"))
    lines = [
        f"{card['rows']:,} rows of {card['patients']:,} independent patients, and {card['predictors']:,} "
        "predictors.",
        sample_size_text(card),
        *(
            [
                f"Event: {card['target']} = {positive}.{competing_text(card)} {follow_up_text(card)}",
                fates_text(card),
            ]
            if "follow_up" in card
            else [
                f"Positive: {card['target']} = {positive} ({card['positives']:,} rows). Negative: {negative}."
            ]
        ),
        *(f"Rows left out for {item['reason']}: {item['rows']:,}." for item in card["left_out"]),
        card["repeats"]["text"],
    ]
    if cohort := card.get("external"):
        counts = f"{cohort['rows']:,} labelled rows, {cohort['positives']:,} positive"
        lines.append(f"External cohort: {cohort['source']}, {counts}.")
        if "follow_up" in cohort:
            lines[-1] = f"External cohort: {cohort['source']}, {cohort['rows']:,} rows. {fates_text(cohort)}"
    return lines


def competing_text(card: dict[str, Any]) -> str:
    """A sentence to append, or nothing."""
    labels = card["follow_up"]["competing"]
    return f" Competing: {', '.join(labels[:12])}." if labels else ""


def follow_up_text(card: dict[str, Any]) -> str:
    about = card["follow_up"]
    median = "" if about.get("median") is None else f" (median follow-up about {about['median']:,.12g})"
    return f"Times are in {about['column']!r}{median}, and the horizon is {about['horizon']:,.12g}."


def fates_text(card: dict[str, Any], percent: Callable[[float], str] = "{:.1%}".format) -> str:
    """What had become of the rows by the horizon, and the risk."""
    about = card["follow_up"]
    fates = {
        "competing_events": "had a competing event",
        "censored": "had been censored",
        "event_free": "were still event-free",
    }
    parts = [f"{card['positives']:,} had the event"]
    parts += [f"{about[key]:,} {fate}" for key, fate in fates.items() if about.get(key)]
    if pooled := [fate for key, fate in fates.items() if about.get(key) is None]:
        rest = card["rows"] - card["positives"] - sum(about.get(key) or 0 for key in fates)
        parts.append(f"{rest:,} {' or '.join(pooled)}")
    method = "Aalen-Johansen" if about["competing"] else "Kaplan-Meier"
    risk = f"The risk by then is {percent(about['risk'])} ({method})."
    return f"By the horizon, {', '.join(parts[:-1])} and {parts[-1]}. {risk}"


def column_summary(card: dict[str, Any]) -> list[str]:
    """The predictors by type, the other columns by role, and the gaps."""
    groups: dict[str, list[str]] = {"Numeric": [], "Binary": [], "Categorical": []}
    for column in card["columns"]:
        name, kind, role = column["name"], column["kind"], column["role"]
        distinct = f"{column['distinct']:,}"
        if role != "feature":
            groups.setdefault(f"No predictor ({role})", []).append(f"{name} ({kind}, {distinct} distinct)")
        else:
            listed = groups[kind.capitalize()]
            listed.append(name if kind == "binary" else f"{name} ({distinct}{'' if listed else ' distinct'})")
    groups["Missing values"] = [f"{c['name']} ({c['missing']:,})" for c in card["columns"] if c["missing"]]
    return [f"{title}: {_some(items)}." for title, items in groups.items() if items]


def _some(items: list[str]) -> str:
    return ", ".join(items[:LISTED]) + (f" and {len(items) - LISTED:,} more" if len(items) > LISTED else "")
