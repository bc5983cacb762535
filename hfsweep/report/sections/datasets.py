"""One section for each data set: its card, then what worked on it."""

from hfsweep.outcomes import METRICS
from hfsweep.report.document import Block, Folded, Paragraph, Section, Table
from hfsweep.report.protocols import validation_text
from hfsweep.report.sections.card import data_card, left_out_text
from hfsweep.report.sections.effort import effort_details
from hfsweep.report.sections.leader import leader_section
from hfsweep.report.sections.leaderboard import grid_chart, leaderboard_chart, leaderboard_table
from hfsweep.report.sections.selection import selection_section
from hfsweep.report.tables import rows_of
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import capital, counted, estimate, metric_name

# Charts cost about a second and 150 kB for each data set. Later ones get their tables only.
DRAWN_DATASETS = 10


def datasets_section(view: RunView) -> Section:
    sections = [
        Section(dataset.label, _blocks(view, dataset, position < DRAWN_DATASETS), dataset.anchor)
        for position, dataset in enumerate(view.datasets)
    ]
    note = f"Only the first {DRAWN_DATASETS} data sets have charts; all have their tables."
    notes = [Paragraph(note, "note")] if len(sections) > DRAWN_DATASETS else []
    return Section("Data sets", [*notes, *sections], "data")


def _blocks(view: RunView, dataset: DataSet, drawn: bool) -> list[Block]:
    results: list[Block] = []
    for position, board in enumerate(dataset.boards):
        results += _board(view, dataset, board, drawn, detailed=position == 0)
    results += effort_details(view, dataset, drawn)
    if not dataset.boards:
        results.insert(0, Paragraph("There is no result to rank on this data set.", "note"))
    elif not dataset.in_sweep:
        results = [Folded("Leak-free results of the papers’ models on this data set", results)]
    return [*data_card(dataset, drawn), *results]


def _board(view: RunView, dataset: DataSet, board: Board, drawn: bool, detailed: bool) -> list[Block]:
    validation = validation_text(board.first["protocol"])
    subject = (board, board.metric, dataset.label)
    blocks: list[Block] = [leaderboard_table(*subject)]
    if drawn and detailed:
        blocks = [leaderboard_chart(*subject, dataset.anchor), *blocks, *grid_chart(*subject, dataset.anchor)]
    sections: list[Block] = [Section(f"Leaderboard: {validation}", blocks)]
    if detailed:
        sections += selection_section(view, board) + leader_section(view, dataset, board, drawn)
    return sections + _external(view, dataset, board)


def _external(view: RunView, dataset: DataSet, board: Board) -> list[Block]:
    cohort = dataset.part_of(view.external).merge(board.entries[["candidate_id", "name"]], on="candidate_id")
    if cohort.empty:
        return []
    first = cohort.iloc[0]
    found = {row.metric: estimate(row.mean, row.low, row.high) for row in rows_of(cohort)}
    table = Table(
        f"{first['name']}, refitted on all rows of {dataset.label} and tested once on an external cohort of "
        f"{counted(first['rows'], 'row')}, {first['positives']:,} of them positive. Intervals are 95%."
        + left_out_text(dataset.card["external"]),
        [
            {
                "Metric": capital(metric_name(metric)),
                "External cohort": found[metric],
                "Internal validation": estimate(*board.figure(first["candidate_id"], metric)),
            }
            for metric in METRICS
            if metric in found
        ],
    )
    return [Section("External cohort", [table])]
