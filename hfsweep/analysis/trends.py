"""The direction and shape of a score along a column, in one word."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

Trend = Literal["flat", "rising", "falling", "valley", "peak", "uneven"]
TURN = 0.25
"""A move against the trend counts from this share of the whole range."""


def trend(scores: Sequence[float]) -> Trend:
    line = np.array(scores)
    if (turn := TURN * np.ptp(line)) < 1e-9:
        return "flat"

    def rises(part: np.ndarray) -> bool:
        return bool((np.maximum.accumulate(part) - part).max() < turn)

    low, high = int(line.argmin()), int(line.argmax())
    shapes: dict[Trend, bool] = {
        "rising": rises(line),
        "falling": rises(-line),
        "valley": rises(-line[: low + 1]) and rises(line[low:]),
        "peak": rises(line[: high + 1]) and rises(-line[high:]),
    }
    return next((name for name, fits in shapes.items() if fits), "uneven")
