"""The data card: what is in a data set, what was left out, and what to beware of."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from hfsweep.data.card import with_few_blanks_pooled
from hfsweep.data.describe import competing_text, fates_text
from hfsweep.data.sample_size import sample_size_text
from hfsweep.report.document import Block, Bullets, Facts, Figure, Folded, Paragraph, Span, Table, Text
from hfsweep.report.figures.grids import distributions, heat_map
from hfsweep.report.names import Words
from hfsweep.report.privacy import without_folders
from hfsweep.report.view import DataSet
from hfsweep.report.wording import capital, counted, decimal, listed, percent, portion, whole

# Beyond these, a chart of every column is too dense to read.
CORRELATED_COLUMNS, LABELLED_COLUMNS, DRAWN_COLUMNS = 30, 16, 24
QUOTED_NAME = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""


def data_card(dataset: DataSet, drawn: bool) -> list[Block]:
    card: dict[str, Any] = dataset.card | {"name": dataset.label}
    users = ["the sweep"] * dataset.in_sweep + dataset.papers
    facts = _facts(card, dataset.words) | {"Used by": listed(users) if dataset.papers else ""}
    cautions = [_with_code(text) for text in (*card["traps"], *(found["text"] for found in card["findings"]))]
    warnings: list[Block] = [Paragraph(Span("Beware", "strong")), Bullets(cautions)] if cautions else []
    return [
        Facts([(name, text) for name, text in facts.items() if text]),
        *warnings,
        *(_charts(card, dataset.words, dataset.anchor) if drawn else []),
        Folded(f"All {counted(len(card['columns']), 'column')}", [_columns(card, dataset.words)]),
    ]


def _with_code(caution: str) -> Text:
    """Keys and built-in columns come in backticks. Users' own names come in quotes, and stay as they are."""
    parts = re.split(rf"({QUOTED_NAME}|`[^`]+`)", caution)
    return [
        Span(part.strip("`"), "code") if position % 2 and part[0] == "`" else part
        for position, part in enumerate(parts)
    ]


def _facts(card: dict[str, Any], words: Words) -> dict[str, Text]:
    rows = card["rows"]
    gaps = sorted(
        (
            column
            for column in card["columns"]
            if column["missing"] and column["role"] in ("feature", "score")
        ),
        key=lambda c: -c["missing"],
    )
    return {
        "Source": without_folders(card["source"] or ""),
        "Credit": card["credit"],
        "Licence": card["licence"],
        "Rows": f"{rows:,} used of {card['file_rows']:,}." + left_out_text(card),
        **_outcome(card, words),
        "Independent patients": f"{card['patients']:,}" if "patients" in card else "",
        "Sample size": f"{counted(card['predictors'], 'predictor')}. {sample_size_text(card)}",
        "Missing values": listed((f"{words.column(gap['name'])} ({gap['missing']:,})" for gap in gaps), 8)
        or "None",
        "Repeated rows": capital(card["repeats"]["text"]) or "None",
    }


def _outcome(card: dict[str, Any], words: Words) -> dict[str, Text]:
    rows, positives, cohort = card["rows"], card["positives"], card.get("external")
    if "follow_up" not in card:
        return {
            "Outcome": f"{words.outcome()} in {counted(positives, 'row')} ({percent(positives / rows)}); "
            f"{words.outcome('negative')} in {rows - positives:,}."
        }
    return {
        "Event": f"{words.outcome()}.{competing_text(card)}".removesuffix("."),
        "Follow-up": _follow_up(card, words),
        "External cohort": _follow_up(cohort, words) if cohort else "",
    }


def left_out_text(card: dict[str, Any]) -> str:
    """A sentence to append, or nothing."""
    parts = "; ".join(f"{counted(part['rows'], 'row')} for {part['reason']}" for part in card["left_out"])
    return f" Left out: {parts}.".replace("`where`", "the filter") if parts else ""


def _follow_up(cohort: dict[str, Any], words: Words) -> str:
    name, median = words.card["follow_up"]["column"], cohort["follow_up"].get("median")
    typical = "" if median is None else f", and the median follow-up is about {words.amount(name, median)}"
    return f"The horizon is {words.horizon()}{typical}. {fates_text(cohort, percent)}"


def _columns(card: dict[str, Any], words: Words) -> Table:
    labelled = any(words.with_unit(column["name"]) != column["name"] for column in card["columns"])
    return Table(
        f"The columns of {card['name']}. Positive: {card['target']} is {listed(card['positive'], 4, 'or')}.",
        [
            {
                "Column": words.with_unit(column["name"]),
                **({"Name in the file": Span(column["name"], "code")} if labelled else {}),
                "Kind": column["kind"],
                "Role": column["role"].replace("feature", "predictor"),
                "Distinct values": whole(column["distinct"]),
                "Missing": whole(column["missing"]),
                "Share missing": portion(column["missing"] / card["rows"]),
            }
            for column in card["columns"]
        ],
    )


def _bars(card: dict[str, Any], words: Words) -> Iterator[dict[str, Any]]:
    for column in card["columns"]:
        name, bars = column["name"], column["distribution"]
        # The cards of older runs have not pooled them.
        if bars := bars and with_few_blanks_pooled(bars, card["rows"], card["positives"]):
            labels = [words.level(name, label) for label in bars["labels"]]
            yield {"name": words.with_unit(name), "distribution": bars | {"labels": labels}}


def _charts(card: dict[str, Any], words: Words, stem: str) -> list[Block]:
    charts: list[Block] = []
    if columns := list(_bars(card, words)):
        sides = [f"{capital(side)}: {words.outcome(side)}" for side in ("negative", "positive")]
        if "follow_up" in card:
            sides = ["No event seen by the horizon", "Event by the horizon"]
        caption = "The share of each class in each band. Where the two bars differ, the column tells the "
        caption += "classes apart." + _first(DRAWN_COLUMNS, len(columns))
        chart = distributions(columns[:DRAWN_COLUMNS], *sides)
        charts.append(
            Figure(f"{stem}-distributions", f"Distributions by class in {card['name']}", caption, chart)
        )
    if len(names := [words.when_one(name) for name in card["correlation"]["columns"]]) > 1:
        matrix = pd.DataFrame(card["correlation"]["matrix"], names, names, dtype=float)
        shown = matrix.iloc[:CORRELATED_COLUMNS, :CORRELATED_COLUMNS]
        texts = shown.map(lambda r: decimal(r, ".2f" if len(shown) <= LABELLED_COLUMNS else ".1f"))
        chart = heat_map(shown, texts.where(shown.abs() >= 0.2, ""), "PuOr", (-1.15, 1.15))
        caption = "Purple pairs rise together; in orange pairs one falls as the other rises. Values from 0.2 "
        caption += "either way are written in." + _first(CORRELATED_COLUMNS, len(names))
        charts.append(Figure(f"{stem}-correlation", f"Correlations in {card['name']}", caption, chart))
    return [Folded("Distributions by class, and correlations", charts)] if charts else []


def _first(shown: int, columns: int) -> str:
    return f" Only the first {shown} of {columns:,} columns are drawn." if columns > shown else ""
