"""Show in the terminal what was understood of a data set."""

import textwrap
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from hfsweep.data.describe import LISTED, column_summary, outline, printable


def plain(text: str, style: str = "") -> Text:
    """Users' text as it is written: neither markup nor a terminal's control codes."""
    return Text(printable(text), style)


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


def _print_item(text: str, console: Console, label: str = "") -> None:
    item = Text(
        textwrap.fill(label + printable(text), console.width, initial_indent="  ", subsequent_indent="    ")
    )
    item.stylize("yellow", 2, 2 + len(label))
    console.print(item, soft_wrap=True)
