"""Charts that are grids of names: heat maps, and the columns of a data set side by side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from hfsweep.report.document import Drawing
from hfsweep.report.figures.canvas import (
    GREY,
    INK,
    PHONE,
    SMALL_LETTERS,
    WIDE,
    canvas,
    drawing,
    fit,
    text_width,
    write,
    write_within,
)

# Neither is blue or orange, which elsewhere mean leak-free and leaky.
NEGATIVE, POSITIVE = "#b4bcc6", "#5b3a8e"
ROW, BAR, ROW_NAMES = 25, 15, 200


@drawing
def heat_map(values: pd.DataFrame, texts: pd.DataFrame, colours: str, limits: tuple[float, float]) -> Figure:
    """`texts` are written over the cells, so that no colour needs reading; they are dropped if too tight."""
    rows = [str(name) for name in values.index]
    columns = [fit(str(name), 220) for name in values.columns]
    left = 14 + min(ROW_NAMES, text_width(rows))
    slanted = len(columns) * (text_width(columns) + 8) > WIDE - left
    reach = 0.71 * text_width(columns) if slanted else 0
    right = 4 + (max(0.71 * text_width(columns[-3:]) - 15, 0) if slanted else 0)
    cell = min(max(text_width(columns) + 8, 64) if not slanted else 56, (WIDE - left - right) / len(columns))
    row, top = min(ROW, cell), 24 + reach
    figure, axes = canvas(left + cell * len(columns) + right, top + row * len(rows) + 4, left, 4, right, top)
    axes.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
    axes.set_axis_off()

    numbers = values.to_numpy(float)
    fills = colormaps[colours].with_extremes(bad="white")(Normalize(*limits)(np.ma.masked_invalid(numbers)))
    axes.imshow(fills, extent=(0, len(columns), len(rows), 0), aspect="auto", interpolation="none")
    axes.hlines(range(1, len(rows)), 0, len(columns), "white", linewidth=1)
    axes.vlines(range(1, len(columns)), 0, len(rows), "white", linewidth=1)
    for i, name in enumerate(rows):
        name = name if row >= 2 * SMALL_LETTERS else fit(name, ROW_NAMES)
        write_within(figure, left - 6, top + row * (i + 0.5), name, ROW_NAMES, ha="right")
    for j, name in enumerate(columns):
        slant = {"rotation": 45, "rotation_mode": "anchor"} if slanted else {"ha": "center"}
        write(figure, left + cell * (j + 0.5), top - 10, name, **slant)
    size = min(11, 11 * cell / max(text_width(texts.to_numpy().ravel()), 1))
    for (i, j), text in np.ndenumerate(texts.to_numpy()):
        if text:
            colour = "white" if fills[i, j, :3] @ (0.3, 0.59, 0.11) < 0.5 else INK
            write(
                figure,
                left + cell * (j + 0.5),
                top + row * (i + 0.5),
                text,
                ha="center",
                size=size,
                color=colour,
            )
    return figure


def distributions(columns: Sequence[dict[str, Any]], negative: str, positive: str) -> Drawing:
    """For each column of a data card, each class's share in each band."""
    wide, narrow = (_panels(columns, negative, positive, *layout) for layout in [(WIDE, 4), (PHONE, 2)])
    return replace(wide, for_phone=narrow)


@drawing
def _panels(
    columns: Sequence[dict[str, Any]], negative: str, positive: str, width: int, abreast: int
) -> Figure:
    """One axes holds all the panels, as an axes for each is slow."""
    panel, top = width / abreast, 44.0
    origins = []
    for start in range(0, len(columns), abreast):
        across = columns[start : start + abreast]
        origins += [(panel * place, top) for place in range(len(across))]
        top += 36 + BAR * max(len(column["distribution"]["labels"]) for column in across)
    figure, axes = canvas(width, top, 0, 0, 0, 0)
    axes.set(xlim=(0, width), ylim=(top, 0))
    axes.set_axis_off()

    bars: dict[str, list[list[tuple[float, float]]]] = {"negative": [], "positive": []}
    for column, (x, y) in zip(columns, origins, strict=True):
        distribution = column["distribution"]
        write_within(figure, x + 4, y + 6, column["name"], panel - 30, weight="bold")
        axes.plot([x + 4, x + panel - 12], [y + 17] * 2, color=NEGATIVE, linewidth=0.6)
        for band, label in enumerate(distribution["labels"]):
            write(figure, x + 92, y + 28 + BAR * band, fit(label, 108), ha="right", size=10, color=GREY)
        shares = {side: np.divide(distribution[side], max(sum(distribution[side]), 1)) for side in bars}
        scale = (panel - 110) / max(*shares["negative"], *shares["positive"], 1e-9)
        for offset, side in enumerate(bars):
            for band, share in enumerate(shares[side]):
                bars[side].append(_box(x + 97, y + 22 + BAR * band + 6 * offset, share * scale, 6))
    for offset, (side, name, colour) in enumerate(
        [("negative", negative, NEGATIVE), ("positive", positive, POSITIVE)]
    ):
        y = 4 + 16 * offset
        axes.add_collection(PolyCollection([*bars[side], _box(4, y, 18, 8)], color=colour, linewidth=0))
        write(figure, 28, y + 4, fit(name, width - 40), size=11)
    return figure


def _box(x: float, y: float, width: float, height: float) -> list[tuple[float, float]]:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
