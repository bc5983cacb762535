"""Show in the terminal what was understood of a data set."""

from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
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
        f"{card['rows']:,} rows and {card['predictors']:,} predictors "
        f"({card['events_per_predictor']:g} events per predictor).",
        f"Positive: {card['target']} = {positive} ({card['positives']:,} rows). Negative: {negative}.",
        *(f"Rows left out for {item['reason']}: {item['rows']:,}." for item in card["left_out"]),
        card["repeats"]["text"],
    ]
    if cohort := card.get("external"):
        counts = f"{cohort['rows']:,} labelled rows, {cohort['positives']:,} positive"
        lines.append(f"External cohort: {cohort['source']}, {counts}.")
    return lines


def print_card(card: dict[str, Any], console: Console) -> None:
    console.print(plain(card["name"], "bold") + plain(f" ({card['source']})", "not bold"))
    for line in outline(card):
        _indent(plain(line), console)
    table = Table("column", "type", "role", "missing", "distinct", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    table.columns[3].justify = table.columns[4].justify = "right"
    for column in card["columns"][:LISTED]:
        counts = f"{column['missing']:,}", f"{column['distinct']:,}"
        table.add_row(plain(column["name"]), column["kind"], column["role"], *counts)
    _indent(table, console)
    if (more := len(card["columns"]) - LISTED) > 0:
        _indent(plain(f"... and {more:,} more columns."), console)
    for trap in card["traps"]:
        _indent(Text.assemble(("note: ", "yellow"), plain(trap)), console)
    print_findings(card, console)


def print_findings(card: dict[str, Any], console: Console) -> None:
    for finding in card["findings"][:LISTED]:
        _indent(Text.assemble((f"{finding['name']}: ", "yellow"), plain(finding["text"])), console)
    if (more := len(card["findings"]) - LISTED) > 0:
        _indent(plain(f"... and {more:,} more findings, which the report lists."), console)


def _indent(content: Text | Table, console: Console) -> None:
    console.print(Padding(content, (0, 0, 0, 2), expand=False))
