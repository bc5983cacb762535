"""Estimates with their intervals, one line each: claims, leaks closed in turn, leaderboards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from hfsweep.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    WIDE,
    canvas,
    drawing,
    fit,
    text_width,
    write,
)

Mark = Literal["claimed", "rerun", "leak_free", "baseline"]
# Shape tells the marks apart as well as colour does.
MARKS: dict[Mark, dict[str, Any]] = {
    "claimed": {"color": INK, "marker": "D", "markersize": 6.5, "markeredgecolor": "white", "zorder": 4},
    "rerun": {"color": ORANGE, "marker": "s", "markersize": 5.5, "zorder": 3},
    "leak_free": {"color": BLUE, "marker": "o", "markersize": 6, "zorder": 3},
    "baseline": {"color": GREY, "marker": "x", "markersize": 6, "zorder": 2},
}
LINE, TOP, BOTTOM, LABELS = 22, 28, 44, 300
KEY = 12  # the line of the legend and the columns' headings


@dataclass(frozen=True)
class Line:
    """A line without marks is a heading. A mark is (value,) or (value, low, high)."""

    label: str
    marks: dict[Mark, tuple[float, ...]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)  # written to the right, under these headings


@drawing
def interval_chart(lines: Sequence[Line], axis: str, legend: dict[Any, str], percent: bool = False) -> Figure:
    labels = [fit(line.label, LABELS if line.marks else WIDE - 40) for line in lines]
    indent = 0 if all(line.marks for line in lines) else 10
    left = 20 + indent + text_width(label for label, line in zip(labels, lines, strict=True) if line.marks)
    headings = dict.fromkeys(name for line in lines for name in line.columns)
    widths = {
        name: 12 + text_width([name, *(line.columns.get(name, "") for line in lines)]) for name in headings
    }
    right, top = 14 + sum(widths.values()), TOP
    figure, axes = canvas(WIDE, top + LINE * len(lines) + BOTTOM, left, BOTTOM, right, top)
    axes.set(ylim=(len(lines) - 0.5, -0.5), yticks=[], xlabel=axis)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    if percent:
        axes.xaxis.set_major_formatter(lambda value, _: f"{100 * value:zg}%")
    axes.grid(axis="x")

    for position, (label, line) in enumerate(zip(labels, lines, strict=True)):
        y = top + LINE * (position + 0.5)
        if line.marks:
            write(figure, 4 + indent, y, label)
        else:
            axes.axhspan(position - 0.5, position + 0.5, color="white", linewidth=0, zorder=1.2)
            write(figure, 4, y + 2, label, weight="bold")
    x = WIDE - right + 10
    for name, width in widths.items():
        write(figure, x + width / 2, KEY, name, ha="center", size=11, color=GREY)
        for position, line in enumerate(lines):
            text = line.columns.get(name, "")
            alarm = {"color": ORANGE, "weight": "bold"} if text.partition(",")[0] == "no" else {}
            write(figure, x + width / 2, top + LINE * (position + 0.5), text, ha="center", size=11, **alarm)
        x += width

    guides = [position for position, line in enumerate(lines) if line.marks]
    axes.hlines(guides, 0, 1, PALE, transform=axes.get_yaxis_transform(), linewidth=0.5, zorder=1)
    drawn = [mark for mark in legend if _draw(axes, lines, mark)]
    x = 9
    for mark in drawn if drawn != ["leak_free"] else ():
        figure.add_artist(Line2D([x / WIDE], [1 - KEY / figure.bbox.height], **MARKS[mark]))
        write(figure, x + 9, KEY, legend[mark], size=11)
        x += 26 + 0.87 * text_width([legend[mark]])
    return figure


def _draw(axes: Axes, lines: Sequence[Line], mark: Mark) -> bool:
    """Draw one kind of mark on all lines at once; say whether there was any."""
    points = np.full((len(lines), 4), np.nan)
    for position, line in enumerate(lines):
        values = line.marks.get(mark, ())
        paired = "rerun" in line.marks and "leak_free" in line.marks
        shift = {"rerun": -0.21, "leak_free": 0.21}.get(mark, 0) if paired else 0
        points[position, : 1 + len(values)] = position + shift, *values
    y, value, low, high = points[np.isfinite(points[:, 1])].T
    bounded = np.isfinite(low + high)
    if bounded.any():
        axes.hlines(y[bounded], low[bounded], high[bounded], MARKS[mark]["color"], linewidth=1.6)
    axes.plot(value, y, linestyle="", clip_on=False, **MARKS[mark])
    return len(y) > 0
