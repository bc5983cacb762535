"""The leader on patients from elsewhere."""

from hfsweep.analysis.external import Cohort
from hfsweep.report.document import Block, Cell, Folded, Gallery, Paragraph, Section, Table
from hfsweep.report.risks import cut_off_text
from hfsweep.report.sections.card import left_out_text
from hfsweep.report.sections.risks import calibration_text, cut_off_table, risk_figures, subgroup_table
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import FIGURES, capital, counted, decimal, known, measured, metric_name, percent

FIRST = ("roc_auc", "c_index", "brier", "observed_expected", "calibration_slope", "calibration_intercept")


def tested(view: RunView, dataset: DataSet, board: Board) -> list[tuple[Row, Cohort]]:
    """The candidates that the cohort has scored, in their order on the leaderboard."""
    entries = rows_of(board.entries)
    return [(entry, cohort) for entry in entries if (cohort := view.cohort(dataset, entry.candidate_id))]


def external_section(view: RunView, dataset: DataSet, board: Board, drawn: bool) -> list[Block]:
    if not (rivals := tested(view, dataset, board)):
        return []
    leader, cohort = rivals[0]
    inside, cut_off = view.figures(dataset, board, leader.candidate_id), cut_off_text(cohort, leader.protocol)
    positives = f"{cohort.rows['y'].sum():,} of them positive"
    if cohort.horizon is not None:
        positives = (
            f"{cohort.rows['y'].sum():,} of them seen to have the event by the horizon (a risk of "
            f"{percent(cohort.prevalence)}, allowing for censoring)"
        )
    table = Table(
        f"{capital(leader.name)}, refitted on all rows of {dataset.label} and tested once on an external "
        f"cohort of {counted(len(cohort.rows), 'row')}, {positives}. Intervals are 95%. Sensitivity and the "
        f"other figures that count patients are at {cut_off}." + left_out_text(dataset.card["external"]),
        [
            {
                "Metric": capital(metric_name(metric)),
                "External cohort": measured(metric, *cohort.figures[metric]),
                "Internal validation": measured(metric, *inside.get(metric, (None,) * 3)),
            }
            for metric in dict.fromkeys([board.metric, *FIRST, *FIGURES])
            if metric in cohort.figures
        ],
    )
    anchor = dataset.anchor + (f"-{position + 1}" if (position := dataset.boards.index(board)) else "")
    figures = risk_figures({leader.name: cohort}, f"{anchor}-external") if drawn else []
    name = f"{leader.name} on the external cohort"
    details = [
        *cut_off_table(name, cohort),
        *subgroup_table(name, cohort, board.metric, leader.protocol, dataset.words),
    ]
    blocks: list[Block] = [*calibration_text(cohort), table]
    blocks += [_side_by_side(rivals, board.metric)] if len(rivals) > 1 else []
    blocks += [Gallery(figures)] if figures else []
    if update := _update(cohort):
        blocks.append(
            Section("The update that this cohort would need", [Paragraph(update)], f"{anchor}-update")
        )
    blocks += [Folded("Cut-offs and subgroups in the cohort", details)] if details else []
    return [Section("External cohort", blocks, f"{anchor}-external")]


def _side_by_side(rivals: list[tuple[Row, Cohort]], metric: str) -> Table:
    metrics = [
        name for name in dict.fromkeys([metric, *FIRST[:-1]]) if any(name in c.figures for _, c in rivals)
    ]
    rows: list[dict[str, Cell]] = [
        {
            "Candidate": entry.name,
            **{
                capital(metric_name(name)): measured(name, *cohort.figures.get(name, (None,)))
                for name in metrics
            },
        }
        for entry, cohort in rivals
    ]
    return Table("Each candidate that was tested on the external cohort, with 95% intervals.", rows)


def _update(cohort: Cohort) -> str:
    if not (cohort.has_risks and known((found := cohort.calibration).intercept[0])):
        return ""
    scale = "log(risk ÷ (1 − risk))" if cohort.horizon is None else "log(−log(1 − risk))"
    text = f"With L = {scale}, replacing L by L {_added(found.intercept[0])} makes the mean risk right here."
    if found.slope[0] > 0:
        text += (
            f" Replacing it by {decimal(found.slope[0])} × L {_added(found.updated_intercept)} also makes "
        )
        text += "the slope right."
    return f"{text} A model that is updated in this way has yet to be tested on other patients."


def _added(term: float) -> str:
    return f"{'−' if term < 0 else '+'} {abs(term):.3f}"
