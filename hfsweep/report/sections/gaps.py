"""Cells that failed or were never computed."""

from itertools import islice
from typing import Any

import pandas as pd

from hfsweep.report.document import Block, Cell, Paragraph, Section, Span, Table, Text
from hfsweep.report.names import dataset_names, learner_name, selector_name
from hfsweep.report.privacy import CUT, masked_error
from hfsweep.report.view import RunView
from hfsweep.report.wording import LEAK_SIGN, leak_note, listed, whole

ANCHOR = "failures"
MOST_ROWS = 200
STATES = {"failed": "failed", "timeout": "timed out", "missing": "not computed"}


def gap_warning(view: RunView) -> list[Block]:
    """For the top of the report."""
    status = view.outcomes["status"]
    counts = status.value_counts()
    if not (gaps := [f"{counts[state]:,} {text}" for state, text in STATES.items() if state in counts]):
        return []
    done = counts.get("ok", 0)
    text: Text = [
        Span("This run is incomplete." if done else "This run has no results.", "strong"),
        f" {done:,} of {len(status):,} cells finished ({listed(gaps)}). ",
        "Rankings and verdicts rest on those alone and may change. " if done else "",
        Span("See what is missing", link=ANCHOR),
        ".",
    ]
    return [Paragraph(text, "warning")]


def gaps_section(view: RunView) -> Section:
    title = "Failures and missing cells"
    gaps = view.outcomes[view.outcomes["status"] != "ok"]
    if gaps.empty:
        return Section(title, [Paragraph("None: every cell finished.")], ANCHOR)
    harmless = {column["name"] for dataset in view.datasets for column in dataset.card["columns"]}
    harmless |= {*gaps["learner"], *gaps["selector"], *gaps["dataset"]}
    messages = {error: masked_error(error, harmless) for error in gaps["error"].unique()}
    gaps = gaps.assign(error=gaps["error"].map(messages), leaky=gaps["leaks"] != "")
    groups = gaps.groupby(["status", "dataset", "data_id", "learner", "leaky", "error"])
    labels = dataset_names(view.manifest)
    rows = [_row(cells, labels) for _, cells in islice(groups, MOST_ROWS)]
    caption = "Cells without a result. They count in no mean."
    if groups.ngroups > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {groups.ngroups:,} kinds are listed."
    caption += leak_note(gaps)
    note: Text = [
        f"An error can quote a patient’s value, so quotations, lists, numbers and paths are cut ({CUT}). ",
        "Whoever has the run’s folder can read each in full with ",
        Span("hfsweep status", "code"),
        ".",
    ]
    notes = [Paragraph(note, "note")] if any(messages) else []
    return Section(title, [Table(caption, rows), *notes], ANCHOR)


def _row(cells: pd.DataFrame, labels: dict[Any, str]) -> dict[str, Cell]:
    first = cells.iloc[0]
    return {
        "Data set": labels[first["dataset"], first["data_id"]],
        "Learner": learner_name(first["learner"]) + f" {LEAK_SIGN}" * bool(first["leaky"]),
        "Selectors": listed(sorted({*map(selector_name, cells["selector"])}), 4),
        "Seeds": listed(sorted(set(cells["seed"])), 4),
        "Cells": whole(len(cells)),
        "State": STATES[first["status"]],
        "Error": Span(first["error"], "code"),
    }
