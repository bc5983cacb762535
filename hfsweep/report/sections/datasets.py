"""One section for each data set: its card, then what worked on it."""

from hfsweep.report.document import Block, Folded, Paragraph, Section
from hfsweep.report.protocols import validation_text
from hfsweep.report.sections.added_value import added_value_section
from hfsweep.report.sections.card import data_card
from hfsweep.report.sections.characteristics import characteristics_table
from hfsweep.report.sections.drivers import drivers_section
from hfsweep.report.sections.effort import effort_details
from hfsweep.report.sections.equation import equation_section
from hfsweep.report.sections.external import external_section
from hfsweep.report.sections.leader import leader_section
from hfsweep.report.sections.leaderboard import grid_chart, leaderboard_chart, leaderboard_table
from hfsweep.report.sections.selection import selection_section
from hfsweep.report.view import Board, DataSet, RunView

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
    return [*data_card(dataset, drawn), *characteristics_table(dataset), *results]


def _board(view: RunView, dataset: DataSet, board: Board, drawn: bool, detailed: bool) -> list[Block]:
    validation = validation_text(board.first["protocol"])
    blocks: list[Block] = [leaderboard_table(board, dataset)]
    if drawn and detailed:
        blocks = [leaderboard_chart(board, dataset), *blocks, *grid_chart(board, dataset)]
    anchor = f"{dataset.anchor}-leaderboard" if detailed else ""
    sections: list[Block] = [Section(f"Leaderboard: {validation}", blocks, anchor)]
    if detailed:
        sections += added_value_section(view, dataset, board)
        sections += selection_section(view, dataset, board) + leader_section(view, dataset, board, drawn)
        sections += drivers_section(view, dataset, board, drawn) + equation_section(view, dataset, board)
    return sections + external_section(view, dataset, board, drawn)
