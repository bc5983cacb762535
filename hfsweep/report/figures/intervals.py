"""Estimates with their intervals, one line each: claims, leaks closed in turn, leaderboards."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from hfsweep.report.document import Drawing
from hfsweep.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    PHONE,
    WIDE,
    canvas,
    drawing,
    fit,
    text_width,
    wrapped,
    write,
    write_within,
)

Mark = Literal["claimed", "rerun", "leak_free", "baseline"]
# Shape tells the marks apart as well as colour does.
MARKS: dict[Mark, dict[str, Any]] = {
    "claimed": {"color": INK, "marker": "D", "markersize": 6.5, "markeredgecolor": "white", "zorder": 4},
    "rerun": {"color": ORANGE, "marker": "s", "markersize": 5.5, "zorder": 3},
    "leak_free": {"color": BLUE, "marker": "o", "markersize": 6, "zorder": 3},
    "baseline": {"color": GREY, "marker": "x", "markersize": 6, "zorder": 2},
}
LINE, PHONE_LINE, TOP, BOTTOM, LABELS = 22, 17, 28, 44, 305
RATIOS = (0.1, 0.2, 0.5, 1, 2, 5, 10)  # what lies beyond is drawn at the edge
CLOSE_RATIOS = (0.4, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 2.5)
KEY = 12  # the height of the legend and of the columns' headings


@dataclass(frozen=True)
class Line:
    """A line without marks is a heading. A mark is (value,) or (value, low, high)."""

    label: str
    marks: dict[Mark, tuple[float, ...]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)  # written to the right, under these headings
    sets_scale: bool = True  # if not, a value far below the others is written at the edge


class Axis(NamedTuple):
    title: str
    percent: bool
    ratios: bool


def interval_chart(
    lines: Sequence[Line],
    axis: str,
    legend: dict[Any, str],
    percent: bool = False,
    phone: bool = True,
    ratios: bool = False,
) -> Drawing:
    """`ratios` are drawn on a logarithmic axis, with a line at 1."""
    drawn = {mark for line in lines for mark, values in line.marks.items() if np.isfinite(values).any()}
    legend = {mark: name for mark, name in legend.items() if mark in drawn and drawn != {"leak_free"}}
    scale = Axis(axis, percent, ratios)
    wide = _side_by_side(lines, scale, legend)
    return replace(wide, for_phone=_stacked(lines, scale, legend)) if phone else wide


@drawing
def _side_by_side(lines: Sequence[Line], axis: Axis, legend: dict[Mark, str]) -> Figure:
    indent = 0 if all(line.marks for line in lines) else 10
    longest = text_width(line.label for line in lines if line.marks)
    left = 20 + indent + min(LABELS, longest)
    headings = dict.fromkeys(name for line in lines for name in line.columns)
    widths = {
        name: 12 + text_width([name, *(line.columns.get(name, "") for line in lines)]) for name in headings
    }
    right = 14 + sum(widths.values())
    figure, axes = canvas(WIDE, TOP + LINE * len(lines) + BOTTOM, left, BOTTOM, right, TOP)
    _plot(axes, lines, axis)

    for position, line in enumerate(lines):
        y = TOP + LINE * (position + 0.5)
        if line.marks:
            write_within(figure, 4 + indent, y, line.label, LABELS, small=longest > LABELS)
        else:
            write(figure, 4, y + 2, fit(line.label, WIDE - 40), weight="bold")
    x = WIDE - right + 10
    for name, width in widths.items():
        write(figure, x + width / 2, KEY, name, ha="center", size=11, color=GREY)
        for position, line in enumerate(lines):
            text = line.columns.get(name, "")
            alarm = {"color": ORANGE, "weight": "bold"} if text.partition(",")[0] == "no" else {}
            write(figure, x + width / 2, TOP + LINE * (position + 0.5), text, ha="center", size=11, **alarm)
        x += width
    x = 9
    for mark, name in legend.items():
        _key(figure, x, KEY, mark, name)
        x += 28 + 0.87 * text_width([name])
    return figure


@drawing
def _stacked(lines: Sequence[Line], axis: Axis, legend: dict[Mark, str]) -> Figure:
    """For a phone: the words stand above their marks, which then have the whole width."""
    rows: list[tuple[Line, dict[str, Any]]] = []
    style: dict[str, Any]
    for line in lines:
        style = {} if line.marks else {"weight": "bold"}
        rows += [(Line(part), style) for part in wrapped(line.label, PHONE - 20, 3)]
        rows += [(replace(line, label=""), {})] if line.marks else []
        notes = [f"{name}{':' * (name[-1] != '?')} {text}" for name, text in line.columns.items() if text]
        rows += [(Line(" · ".join(notes)), {"size": 10, "color": GREY, "va": "baseline"})] if notes else []
    top = 8 + PHONE_LINE * len(legend)
    figure, axes = canvas(PHONE, top + PHONE_LINE * len(rows) + BOTTOM, 14, BOTTOM, 16, top)
    _plot(axes, [row for row, _ in rows], axis)
    for position, (row, style) in enumerate(rows):
        write(figure, 2, top + PHONE_LINE * (position + 0.6), row.label, **style)
    for position, (mark, name) in enumerate(legend.items()):
        _key(figure, 7, PHONE_LINE * (position + 0.5), mark, name)
    return figure


def _key(figure: Figure, x: float, y: float, mark: Mark, name: str) -> None:
    figure.add_artist(Line2D([x / figure.bbox.width], [1 - y / figure.bbox.height], **MARKS[mark]))
    write(figure, x + 9, y, name, size=11)


def _plot(axes: Axes, lines: Sequence[Line], axis: Axis) -> None:
    def written(value: float, _: Any = None) -> str:
        return f"{100 * value:z.4g}%" if axis.percent else f"{value:z.4g}"

    axes.set(ylim=(len(lines) - 0.5, -0.5), yticks=[], xlabel=axis.title)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    if axis.percent:
        axes.xaxis.set_major_formatter(written)
    # The grid leaves out the headings, which run across it.
    across, marked = axes.get_yaxis_transform(), np.array([bool(line.marks) for line in lines])
    axes.grid(axis="x")
    axes.barh(np.flatnonzero(~marked), 1, 1, color="white", linewidth=0, transform=across, zorder=1)
    axes.hlines(np.flatnonzero(marked), 0, 1, PALE, transform=across, linewidth=0.5, zorder=1)

    scale = [value for line in lines if line.sets_scale for values in line.marks.values() for value in values]
    floor = min(filter(np.isfinite, scale), default=-np.inf)
    shown = []
    for mark, look in MARKS.items():
        y, value, low, high = _points(lines, mark)
        if axis.ratios:
            value, low, high = np.clip([value, low, high], RATIOS[0], RATIOS[-1])
        below = value < floor
        for height, far in zip(y[below], value[below], strict=True):
            text = f"← {written(round(far, 2))}"
            axes.text(
                0, height, text, transform=across, color=look["color"], weight="bold", size=11, va="center"
            )
        axes.plot(value[~below], y[~below], linestyle="", clip_on=False, **look)
        if (bounded := ~below & np.isfinite(low + high)).any():
            axes.hlines(y[bounded], low[bounded], high[bounded], look["color"], linewidth=1.6)
        shown += [*value[~below], *low[bounded], *high[bounded]]
    if axis.ratios:
        ends = min([*shown, 0.8]) / 1.05, max([*shown, 1.25]) * 1.05
        marks = RATIOS if ends[1] / ends[0] > 4 else CLOSE_RATIOS
        axes.set_xscale("log")
        axes.set_xticks(marks, [f"{mark:g}" for mark in marks])
        axes.set_xticks([], minor=True)
        axes.set_xlim(ends)
        axes.axvline(1, color=GREY, linewidth=1, linestyle=":")
    elif shown:
        margin = 0.04 * max(max(shown) - min(shown), 0.1)
        axes.set_xlim(min(shown) - margin, max(shown) + margin)


def _points(lines: Sequence[Line], mark: Mark) -> Any:
    """Heights, values, lower and upper bounds of one kind of mark, so that one call draws them all."""
    points = np.full((len(lines), 4), np.nan)
    for position, line in enumerate(lines):
        values = line.marks.get(mark, ())
        paired = "rerun" in line.marks and "leak_free" in line.marks
        shift = {"rerun": -0.21, "leak_free": 0.21}.get(mark, 0) if paired else 0
        points[position, : 1 + len(values)] = position + shift, *values
    return points[np.isfinite(points[:, 1])].T
