"""How wide a table's columns are on paper, in points."""

import re
from typing import NamedTuple

import numpy as np

from hfsweep.arrays import Floats
from hfsweep.report.document import Cell, Number, Table, spans
from hfsweep.report.figures.canvas import text_width
from hfsweep.report.word.styles import CELL_PADDING, SIDEWAYS_WIDTH, TABLE_SIZE, TEXT_WIDTH

# Charts measure letters of 12 points on average. A column must also hold digits and bold letters.
SCALE = 1.17 * TABLE_SIZE / 12
LONGEST_WORD = 110  # Longer ones are broken.
MOST_LINES = 5  # A column of prose is wide enough for its cells to take about this many.


class Piece(NamedTuple):
    """Columns that fit on one page."""

    widths: dict[str, float]
    is_sideways: bool


def pieces(table: Table) -> list[Piece]:
    """Upright if it fits, else sideways, else in several pieces that each begin with the first column."""
    names = list(table.columns)
    least, most = np.array([_needs(name, [row[name] for row in table.rows]) for name in names]).T
    is_sideways, groups = bool(least.sum() > TEXT_WIDTH), [[0]]
    room = SIDEWAYS_WIDTH if is_sideways else TEXT_WIDTH
    for column in range(1, len(names)):
        if least[[*groups[-1], column]].sum() > room:
            groups.append([0])
        groups[-1].append(column)
    return [
        Piece(
            dict(zip(np.take(names, group).tolist(), _shared(least[group], most[group], room), strict=True)),
            is_sideways,
        )
        for group in groups
    ]


def _needs(heading: str, cells: list[Cell]) -> tuple[float, float]:
    """The least width at which a column reads well, and the width at which no cell wraps."""
    words, lines = heading.split(), []
    for cell in cells:
        text = "".join("\n" * (span.style == "below") + span.text for span in spans(cell))
        lines += text.split("\n")
        # A number's interval may go to the next line, but only as a whole.
        words += re.split(r" (?=\()|\n", text) if isinstance(cell, Number) else text.split()
    word, line = (SCALE * text_width(set(texts)) for texts in (words, lines))
    least = max(min(word, LONGEST_WORD), min(line / MOST_LINES, LONGEST_WORD))
    return least + 2 * CELL_PADDING, max(least, line) + 2 * CELL_PADDING


def _shared(least: Floats, most: Floats, room: float) -> list[float]:
    """The columns that lack least are satisfied first, so that numbers stay on one line before prose does."""
    widths = least.copy()
    for served, column in enumerate(np.argsort(most - least, kind="stable")):
        widths[column] += min(most[column] - least[column], (room - widths.sum()) / (len(widths) - served))
    return [float(width) for width in widths * min(room / widths.sum(), 1.5)]
