"""Show in the terminal what was understood of a data set."""

import textwrap
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

LISTED = 60


def plain(text: str, style: str = "") -> Text:
    """Users' text as it is written: neither markup nor a terminal's control codes."""
    return Text(printable(text), style)


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def outline(card: dict[str, Any]) -> list[str]:
    """The rows, the positive class and the repeats, a sentence each."""
    positive, negative = (", ".join(card[side][:12]) for side in ("positive", "negative"))
    lines = [
        f"{card['rows']:,} rows of {card['patients']:,} independent patients, and {card['predictors']:,} "
        f"predictors ({card['events_per_predictor']:g} events per parameter).",
        f"Positive: {card['target']} = {positive} ({card['positives']:,} rows). Negative: {negative}.",
        *(f"Rows left out for {item['reason']}: {item['rows']:,}." for item in card["left_out"]),
        card["repeats"]["text"],
    ]
    if cohort := card.get("external"):
        counts = f"{cohort['rows']:,} labelled rows, {cohort['positives']:,} positive"
        lines.append(f"External cohort: {cohort['source']}, {counts}.")
    return lines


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


def print_cards(cards: Sequence[dict[str, Any]], console: Console) -> None:
    """A note that holds for several data sets is printed once, with the first."""
    noted: set[str] = set()
    for card in cards:
        console.print(plain(card["name"], "bold") + plain(f" ({card['source']})", "not bold"))
        for line in (*outline(card), *column_summary(card)):
            _print_item(line, console)
        for trap in card["traps"]:
            if trap not in noted:
                _print_item(trap, console, label="note: ")
        noted.update(card["traps"])
        print_findings(card, console)
        console.print()


def print_findings(card: dict[str, Any], console: Console) -> None:
    for finding in card["findings"][:LISTED]:
        _print_item(finding["text"], console, label=f"{finding['name']}: ")
    if (more := len(card["findings"]) - LISTED) > 0:
        _print_item(f"... and {more:,} more findings, which the report lists.", console)


def _some(items: list[str]) -> str:
    return ", ".join(items[:LISTED]) + (f" and {len(items) - LISTED:,} more" if len(items) > LISTED else "")


def _print_item(text: str, console: Console, label: str = "") -> None:
    item = Text(
        textwrap.fill(label + printable(text), console.width, initial_indent="  ", subsequent_indent="    ")
    )
    item.stylize("yellow", 2, 2 + len(label))
    console.print(item, soft_wrap=True)
