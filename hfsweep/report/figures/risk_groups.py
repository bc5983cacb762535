"""Each risk group's share with the event over time, with the numbers at risk below."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hfsweep.analysis.risk_groups import RiskGroup
from hfsweep.arrays import Floats
from hfsweep.report.figures.canvas import BLUE, GREY, INK, ORANGE, canvas, drawing, fit, write

PLOT_HEIGHT, AXIS, LINE = 250, 44, 17
LEFT, RIGHT = 96, 26
LOOKS = [(BLUE, "-", "o"), (INK, "--", "s"), (ORANGE, "-", "^")]  # from low to high risk


@drawing
def risk_group_chart(groups: Sequence[RiskGroup], ticks: Floats, time: str, width: int) -> Figure:
    below = AXIS + LINE * (len(groups) + 1) + 4
    figure, axes = canvas(width, PLOT_HEIGHT + below, LEFT, below, RIGHT)
    write(figure, 2, PLOT_HEIGHT + AXIS + LINE / 2, "Still at risk", size=11, color=GREY)
    looks = [*LOOKS[: len(groups) - 1], LOOKS[-1]]
    for line, group in enumerate(reversed(groups), 1):
        colour, dash, marker = looks[-line]
        look: dict[str, Any] = {
            "color": colour,
            "linestyle": dash,
            "marker": marker,
            "markersize": 3.5,
            "linewidth": 1.6,
        }
        axes.plot(group.times, group.risks, label=group.name, clip_on=False, **look)
        y = PLOT_HEIGHT + AXIS + LINE * (line + 0.5)
        write(figure, 2, y, group.name, size=11)
        for tick, (patients, is_exact) in zip(ticks, group.at_risk, strict=True):
            count = f"{patients:,}" if is_exact else f"≈{patients:,}" if patients else "<10"
            write(figure, LEFT + (width - LEFT - RIGHT) * tick / ticks[-1], y, count, size=11, ha="center")
    top = max(0.01, *(group.risks.max() for group in groups))
    axes.set(xlim=(0, ticks[-1]), ylim=(0, min(1, 1.25 * top)), ylabel="Share with the event")
    axes.set_xlabel(fit(time, width - LEFT))
    axes.set_xticks(ticks, [f"{tick:,.10g}" for tick in ticks])
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    axes.grid()
    axes.legend(loc="upper left", borderaxespad=0.3, labelspacing=0.3)
    return figure
