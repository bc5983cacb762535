"""Kaplan-Meier curves of the groups into which a model sorts the patients."""

from dataclasses import replace

from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.risk_groups import RiskGroup, risk_groups, ticks
from hfsweep.report.document import Block, Cell, Figure, Number, Paragraph, Section, Span, Table
from hfsweep.report.figures.canvas import PHONE
from hfsweep.report.figures.risk_groups import risk_group_chart
from hfsweep.report.view import DataSet
from hfsweep.report.wording import known, number, percent, whole

WIDTH = 620


def risk_groups_section(name: str, look: Diagnostics, dataset: DataSet, drawn: bool) -> list[Block]:
    blocks = _blocks(name, look, look.horizon, dataset, drawn) if look.horizon else []
    return [Section("Risk groups", blocks, f"{dataset.anchor}-risk-groups")] if blocks else []


def _blocks(name: str, look: Diagnostics, horizon: float, dataset: DataSet, drawn: bool) -> list[Block]:
    if not (groups := risk_groups(look)):
        return [Paragraph("There are too few patients, or too few different risks, to form groups.", "note")]
    about, blocks = dataset.card["follow_up"], list[Block]()
    if drawn:
        wide, narrow = (
            risk_group_chart(groups, ticks(horizon), dataset.words.with_unit(about["column"]), width)
            for width in (WIDTH, PHONE)
        )
        title = "Cumulative incidence" if about["competing"] else "Kaplan-Meier curves"
        caption = (
            f"The patients in {'thirds' if len(groups) == 3 else 'halves'}, by what {name} predicted for "
            "them while they were held out, with the first seed. The further apart the curves, the better. "
            "They are read off at fixed times. Where a step would show a handful of patients, the point is "
            "skipped and the count is rounded (≈)."
            + " A competing event counts as no event (Aalen-Johansen)."
            * bool(about["competing"])
        )
        blocks.append(
            Figure(
                f"{dataset.anchor}-risk-curves",
                f"{title} by risk group",
                caption,
                replace(wide, for_phone=narrow),
            )
        )
    if look.has_risks:
        caption = f"Each group's risk by {dataset.words.horizon()}, with a 95% interval."
        if not all(known(group.observed[0]) for group in groups):
            caption += " A dash means that fewer than ten were still at risk by then."
        blocks.append(Table(caption, [_row(group) for group in reversed(groups)]))
    return blocks


def _row(group: RiskGroup) -> dict[str, Cell]:
    observed, low, high = group.observed
    bounds = Span(f" ({percent(low)} to {percent(high)})", "quiet")
    return {
        "Group": group.name,
        "Patients": whole(group.patients),
        "Predicted": Number(percent(group.predicted), group.predicted),
        "Observed": Number([percent(observed), bounds], observed) if known(observed) else number(None),
    }
