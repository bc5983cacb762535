"""How wide a table's columns are on paper, in points."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import east_asian_width

import matplotlib
import numpy as np

from hfsweep.arrays import Floats
from hfsweep.report.document import Cell, Number, Span, Table, spans
from hfsweep.report.word.styles import CELL_PADDING, SIDEWAYS_WIDTH, SPANS, TABLE_SIZES, TEXT_WIDTH, is_bold

LAYOUTS = (("Table", TEXT_WIDTH), ("Small Table", TEXT_WIDTH), ("Table", SIDEWAYS_WIDTH))
# In units of the font's size. Longer words are broken.
LONGEST_WORD = 15
MOST_LINES = 5  # A column of prose is wide enough for its cells to take about this many.
ROOMY = 0.94  # In a fuller table, nearly every cell wraps.
SLACK = 1  # point


class Piece(NamedTuple):
    """Columns that fit on one page."""

    widths: dict[str, float]
    style: str
    is_sideways: bool


def pieces(table: Table) -> list[Piece]:
    """In the first layout that fits; if none does, in pieces that each begin with the first column."""
    names = list(table.columns)
    needs = np.array([_needs(name, [row[name] for row in table.rows]) for name in names]).T
    for style, room in LAYOUTS:
        least, most = needs * TABLE_SIZES[style] + 2 * CELL_PADDING + SLACK
        if least.sum() <= ROOMY * room:
            break
    groups = [[0]]
    for column in range(1, len(names)):
        if least[[*groups[-1], column]].sum() > room:
            groups.append([0])
        groups[-1].append(column)
    widths = (zip(group, _shared(least[group], most[group], room), strict=True) for group in groups)
    return [
        Piece({names[column]: width for column, width in each}, style, room > TEXT_WIDTH) for each in widths
    ]


def _needs(heading: str, cells: list[Cell]) -> tuple[float, float]:
    """The least width at which a column reads well, and the width at which no cell wraps."""
    words, lines = (
        [_width([Span(word, "strong")]) for word in heading.split()],
        [_width([Span(heading, "strong")]) / 2],
    )
    for cell in cells:
        parts = spans(cell)
        lines += [_width(s for s in parts if (s.style == "below") == below) for below in (False, True)]
        # A number's interval may go to the next line, but only as a whole.
        unbroken = [[s.text.strip()] if isinstance(cell, Number) else s.text.split() for s in parts]
        words += [
            _width([Span(word, s.style)]) for s, its in zip(parts, unbroken, strict=True) for word in its
        ]
    least = min(max([*words, max(lines) / MOST_LINES]), LONGEST_WORD)
    return least, max(least, *lines)


def _width(text: Iterable[Span]) -> float:
    return sum(
        (span.style == "indented") + sum(_letter(letter, is_bold(SPANS[span.style])) for letter in span.text)
        for span in text
    )


@cache
def _letter(letter: str, bold: bool) -> float:
    return _helvetica(bold).get(letter, 1.0 if east_asian_width(letter) in "WF" else 0.62)


@cache
def _helvetica(bold: bool) -> dict[str, float]:
    """The widths of its ASCII letters, which are also Arial's."""
    file = Path(matplotlib.get_data_path(), "fonts/pdfcorefonts", f"Helvetica{'-Bold' * bold}.afm")
    found = re.findall(r"^C (\d+) ; WX (\d+)", file.read_text(encoding="latin-1"), re.MULTILINE)
    return {chr(int(code)): int(width) / 1000 for code, width in found if int(code) < 128}


def _shared(least: Floats, most: Floats, room: float) -> list[float]:
    """Room goes to the columns in proportion to what they lack, and a narrow table is spread out a little."""
    lacking = most - least
    widths = least + lacking * min(1, (room - least.sum()) / (lacking.sum() or 1))
    return [float(width) for width in widths * min(room / widths.sum(), 1.5)]
