"""Small charts, side by side, of a model's score along each of its leading predictors; a learning curve."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hfsweep.report.document import Drawing
from hfsweep.report.figures.canvas import (
    BLUE,
    GREY,
    PHONE,
    SMALL,
    WIDE,
    canvas,
    drawing,
    fit,
    text_width,
    write_within,
)

Points = Sequence[Mapping[str, Any]]
HEIGHT, TITLE, LEFT, RIGHT, BELOW = 190, 26, 44, 14, 34
FEW = 3


def shapes_chart(shapes: Mapping[str, Points], is_risk: bool) -> Drawing:
    return replace(_panels(shapes, is_risk, WIDE, 3), for_phone=_panels(shapes, is_risk, PHONE, 2))


@drawing
def _panels(shapes: Mapping[str, Points], is_risk: bool, width: int, across: int) -> Figure:
    """All share one scale of the score. Categories are bars, each under its name, which may be long."""
    each, height = width / across, HEIGHT * -(-len(shapes) // across)
    figure = Figure(figsize=(width / 72, height / 72))
    scores = [point["score"] for points in shapes.values() for point in points]
    low, high = min(0, 1.1 * min(scores)), max(1e-9, 1.1 * max(scores))
    for position, (name, points) in enumerate(shapes.items()):
        line, column = divmod(position, across)
        x, y, is_category = column * each, line * HEIGHT, "level" in points[0]
        left = RIGHT if is_category else LEFT
        box = x + left, height - y - HEIGHT + BELOW, each - left - RIGHT, HEIGHT - TITLE - BELOW
        axes = figure.add_axes((box[0] / width, box[1] / height, box[2] / width, box[3] / height))
        write_within(figure, x + 4, y + TITLE / 2, name, 0.85 * each, weight="bold")
        if is_category:
            _bars(axes, points, box[2])
            axes.set_xlim(low, high)
        else:
            _line(axes, points, box[2])
            axes.set_ylim(low, high)
        scale = axes.xaxis if is_category else axes.yaxis
        scale.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        scale.set_major_formatter(lambda value, _: f"{100 * value:.3g}%" if is_risk else f"{value:.3g}")
        scale.grid(True)
    return figure


def _line(axes: Axes, points: Points, pixels: float) -> None:
    values, scores = ([point[key] for point in points] for key in ("value", "score"))
    axes.plot(
        values, scores, color=BLUE, linewidth=1.6, marker="o", markersize=6 if len(points) <= FEW else 3
    )
    axes.margins(x=0.2 if len(points) <= FEW else 0.05)
    room = int(pixels / (text_width(f"{value:,.10g}" for value in values) + 14))
    axes.set_xticks(
        shown := values[:: -(-len(values) // max(2, min(room, 6)))], [f"{v:,.10g}" for v in shown]
    )


def _bars(axes: Axes, points: Points, pixels: float) -> None:
    axes.barh(range(len(points)), [point["score"] for point in points], 0.8, color="#b3d5e8")
    for position, point in enumerate(points):
        label = fit(point["level"], pixels)
        axes.text(0.02, position, label, transform=axes.get_yaxis_transform(), size=11, va="center_baseline")
    axes.set(ylim=(max(len(points), 4) - 0.5, -0.5), yticks=[])


@drawing
def learning_chart(points: Points) -> Figure:
    figure, axes = canvas(SMALL, 240, left=56)
    rows, mean, low, high = ([point[key] for point in points] for key in ("rows", "mean", "low", "high"))
    axes.vlines(rows, low, high, GREY, linewidth=1)
    axes.plot(rows, mean, color=BLUE, linewidth=1.6, marker="o", markersize=5)
    axes.set(xlabel="Training rows", ylabel="ROC AUC on held-out rows", xlim=(0, 1.06 * max(rows)))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid()
    return figure
