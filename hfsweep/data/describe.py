"""Show in the terminal what was understood of a data set."""

from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

LISTED_COLUMNS = 60


def plain(text: str, style: str = "") -> Text:
    """Users' text as it is written: neither markup nor a terminal's control codes."""
    return Text(printable(text), style)


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def outline(card: dict[str, Any]) -> list[str]:
    """The rows, the positive class and the repeats, a sentence each."""
    positive, negative = (", ".join(card[side][:12]) for side in ("positive", "negative"))
    return [
        f"{card['rows']:,} rows and {card['predictors']:,} predictors "
        f"({card['events_per_predictor']:g} events per predictor).",
        f"Positive: {card['target']} = {positive} ({card['positives']:,} rows). Negative: {negative}.",
        *(f"Left out, {item['reason']}: {item['rows']:,} of the rows." for item in card["left_out"]),
        card["repeats"]["text"],
    ]


def print_card(card: dict[str, Any], console: Console) -> None:
    def say(line: Text | Table) -> None:
        console.print(Padding(line, (0, 0, 0, 2), expand=False))

    console.print(plain(card["name"], "bold") + plain(f" ({card['source']})", "not bold"))
    for line in outline(card):
        say(plain(line))
    table = Table("column", "type", "role", "missing", "distinct", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    table.columns[3].justify = table.columns[4].justify = "right"
    for column in card["columns"][:LISTED_COLUMNS]:
        counts = f"{column['missing']:,}", f"{column['distinct']:,}"
        table.add_row(plain(column["name"]), column["kind"], column["role"], *counts)
    say(table)
    if (more := len(card["columns"]) - LISTED_COLUMNS) > 0:
        say(plain(f"... and {more:,} more columns."))
    for trap in card["traps"]:
        say(plain("note: ", "yellow") + plain(trap, "default"))
    for finding in card["findings"][:LISTED_COLUMNS]:
        say(plain(f"{finding['name']}: ", "yellow") + plain(finding["text"], "default"))
    if (more := len(card["findings"]) - LISTED_COLUMNS) > 0:
        say(plain(f"... and {more:,} more findings, which the report lists."))
