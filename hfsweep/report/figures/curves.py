"""Line charts: ROC, precision and recall, calibration, net benefit, the course of tuning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from hfsweep.report.figures.canvas import BLUE, GREY, INK, SMALL, canvas, drawing, wrapped

LOOKS: list[tuple[str, Any]] = [
    (BLUE, "-"),
    ("#009e73", "--"),
    ("#cc79a7", "-."),
    (INK, (0, (5, 1, 1, 1, 1, 1))),
]
REFERENCE_DASHES: list[Any] = [":", (0, (6, 3))]
PLOT_HEIGHT, LEGEND_LINE = 270, 16
UNIT = (-0.01, 1.01)


@dataclass(frozen=True)
class Curve:
    label: str
    x: Any
    y: Any
    look: int = 0  # a model keeps its look from chart to chart
    band: tuple[Any, Any] | None = None  # only the first curve's is drawn


@drawing
def curve_chart(
    curves: Sequence[Curve],
    references: Sequence[Curve],
    x_label: str,
    y_label: str,
    x_limits: tuple[float, float] | None = UNIT,
    y_limits: tuple[float, float] | None = UNIT,
    shares: str = "",
) -> Figure:
    """At most four curves, which differ in dash as well as in colour, over at most two grey references.

    `shares` names the axes, x or y, that are in percent.
    """
    names = [wrapped(curve.label, SMALL - 70) for curve in (*curves, *references)]
    labels, legend_height = ["\n".join(name) for name in names], LEGEND_LINE * sum(map(len, names)) + 6
    figure, axes = canvas(SMALL, PLOT_HEIGHT + legend_height, left=56, bottom=42 + legend_height, right=18)
    handles: list[Line2D] = []
    for curve in curves:
        colour, dash = LOOKS[curve.look % len(LOOKS)]
        if curve.band and not handles:
            axes.fill_between(curve.x, *curve.band, color=colour, alpha=0.16, linewidth=0)
        handles += axes.plot(
            curve.x, curve.y, linewidth=1.6, zorder=9 - len(handles), color=colour, linestyle=dash
        )
    for curve, dash in zip(references, REFERENCE_DASHES, strict=False):
        handles += axes.plot(curve.x, curve.y, color=GREY, linestyle=dash, linewidth=1)
    axes.set(xlabel=x_label, ylabel=y_label, xlim=x_limits, ylim=y_limits)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=x_limits is None))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    for name in shares:
        getattr(axes, f"{name}axis").set_major_formatter(lambda value, _: f"{100 * value:z.4g}%")
    axes.grid()
    figure.legend(handles, labels, loc="lower left", bbox_to_anchor=(0.03, 0), labelspacing=0.35)
    return figure
