"""What the work after the cells found out about a board's candidates."""

import json
from typing import Any, NamedTuple

import pandas as pd

from hfsweep.report.document import Block, Facts, Paragraph, Span
from hfsweep.report.names import settings_text
from hfsweep.report.privacy import masked_error
from hfsweep.report.tables import rows_of
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import capital, percent


class Answer(NamedTuple):
    candidate: pd.Series
    found: dict[str, Any]
    """Empty unless the work succeeded."""
    error: str


def answers(view: RunView, board: Board, task: str) -> list[Answer]:
    """The best candidate's first."""
    own = {row.candidate_id: row for row in rows_of(view.run.inspections) if row.task == task}
    entries = board.entries[board.entries["candidate_id"].isin(own)]
    return [
        Answer(entry, json.loads(row.answer), "")
        if (row := own[entry["candidate_id"]]).status == "ok"
        else Answer(entry, {}, "" if row.status == "missing" else row.error)
        for _, entry in entries.iterrows()
    ]


def absence(answer: Answer, dataset: DataSet) -> list[Block]:
    if not answer.error:
        return [Paragraph("This has not been computed yet. Run the sweep again to add it.", "note")]
    masked = masked_error(answer.error, {column["name"] for column in dataset.card["columns"]})
    lead = "This could not be computed, which changes no other result: "
    return [Paragraph([lead, Span(masked, "code")], "warning")]


def final_settings(answer: Answer) -> Facts:
    params = {name: _shortened(value) for name, value in answer.found["params"].items()}
    pairs = [("Settings on all rows", capital(settings_text(params)) or "The learner’s defaults")]
    if (threshold := answer.found.get("threshold")) is not None:
        is_risk = answer.found.get("score_kind", "probability") == "probability"
        pairs.append(("Cut-off on all rows", percent(threshold) if is_risk else f"{threshold:.3g}"))
    return Facts(pairs)


def _shortened(value: Any) -> Any:
    return float(f"{value:.4g}") if isinstance(value, float) else value
