"""The verdict `reproduced`: where a printed figure stands among the reruns of its paper's protocol.

docs/papers.md gives the rule, and how often it misjudges an honest claim.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hfsweep.analysis.printed import FLOAT_ERROR, Printed
from hfsweep.arrays import Array

# Allowed on each side of the reruns' interval, for what papers leave unsaid.
SLACK = 0.02
# A figure takes luck if no more than this share of the reruns do as well.
LUCKY = 0.1
FEW_RERUNS = 10
# Each value of `reproduced_as`, with its value of `reproduced`.
REPRODUCED = {
    "typical": "yes",
    "lucky": "yes",
    "close": "yes",
    "beyond": "no",
    "exceeded": "no",
    "unchecked": "unchecked",
}


class Reproduction(NamedTuple):
    kind: str
    reached: float = math.nan
    low: float = math.nan
    high: float = math.nan


def reproduction(printed: Printed, values: Array, sign: float = 1, slack: float = SLACK) -> Reproduction:
    """`values` has a figure for each rerun, and `sign` is -1 if less is better."""
    count = len(values)
    if not count:
        return Reproduction("unchecked")
    as_high, as_low = float(np.mean(values >= printed.low)), float(np.mean(values <= printed.high))
    reached = as_high if sign > 0 else as_low
    if count == 1:
        return Reproduction("unchecked", reached)
    mean, spread, slack = values.mean(), values.std(ddof=1), max(slack, printed.unit) + FLOAT_ERROR
    reach = stdtrit(count - 1, 0.975) * spread * math.sqrt(1 + 1 / count) + slack
    low, high = min(mean - reach, values.min()), max(mean + reach, values.max())
    is_given = as_high > 0 and as_low > 0
    if not (is_given or low <= printed.value <= high):
        kind = "exceeded" if reached else "beyond"
    elif count < FEW_RERUNS and abs(mean - printed.value) + spread / math.sqrt(count) > slack:
        # So few reruns give a wide interval, and confirm a figure only if their mean is surely near it.
        kind = "unchecked"
    elif is_given:
        kind = "typical" if reached > LUCKY else "lucky"
    else:
        kind = "close"
    return Reproduction(kind, reached, low, high)


def falls_short(claims: pd.DataFrame) -> "pd.Series[bool]":
    """Which rows of claims.parquet are better than the reruns typically are."""
    return (claims["reproduced_as"] != "unchecked") & (claims["reached"] <= LUCKY)
