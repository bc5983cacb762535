"""A spreadsheet shows 46% and stores 0.46, so one column can arrive on two scales."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hfsweep.arrays import Floats, Mask

HALFWAY = 10  # between the same scale and a hundredfold one


@dataclass(frozen=True)
class Sizes:
    """How large a column's numbers are, with a percent sign and without. NaN where there are none."""

    percent: float = np.nan
    bare: float = np.nan
    largest_bare: float = np.nan

    @classmethod
    def of(cls, values: Floats, has_sign: Mask) -> Self:
        sizes = np.abs(values)
        percents, bare = (sizes[(sizes > 0) & side] for side in (has_sign, ~has_sign))
        return cls(
            percent=float(np.median(percents)) if len(percents) else np.nan,
            bare=float(np.median(bare)) if len(bare) else np.nan,
            largest_bare=float(bare.max()) if len(bare) else np.nan,
        )

    def are_fractions_beside(self, other: Self) -> bool:
        """Whether these bare numbers are too small to be the other's percentages without the sign."""
        return other.percent > self.largest_bare and other.percent > HALFWAY * self.bare
