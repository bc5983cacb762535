"""How strongly columns go together: Pearson's r for numbers, chi-squared for categories."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from hfsweep.arrays import Floats, ratio
from hfsweep.errors import InputError
from hfsweep.selectors.columns import Integers, Numbers

MAX_PAIRED_COLUMNS = 25_000
BLOCK = 256  # columns correlated at once, so that memory does not grow with the square of the width


@dataclass(frozen=True)
class Contingency:
    """Pearson's tests of independence, without continuity correction, of several columns against one."""

    statistic: Floats
    freedom: Integers
    cramers_v: Floats

    @cached_property
    def p_value(self) -> Floats:
        return np.where(self.freedom > 0, chdtrc(np.maximum(self.freedom, 1), self.statistic), 1.0)

    def strongest_first(self) -> Integers:
        """By p-value; where that underflows to 0, by the statistic; on a tie, the earlier column."""
        return np.lexsort((-self.statistic, self.p_value))


def contingency(codes: Integers, other: Integers, weights: Floats | None = None) -> Contingency:
    """Test each column of `codes` against `other`. Both number their levels from 0, without gaps."""
    levels, other_levels = codes.max(axis=0) + 1, int(other.max()) + 1
    starts, width = np.cumsum(levels) - levels, int(levels.sum())
    # All the tables side by side, counted in one pass.
    cells = codes + starts + width * other[:, None]
    counted = None if weights is None else np.tile(weights, codes.shape[1])
    observed = np.bincount(cells.ravel("F"), counted, other_levels * width).reshape(other_levels, width)
    totals = np.bincount(other, weights)
    expected = np.outer(totals, observed.sum(axis=0)) / totals.sum()
    statistic = np.add.reduceat(ratio((observed - expected) ** 2, expected).sum(axis=0), starts)
    shorter_side = np.maximum(np.minimum(levels, other_levels) - 1, 1)
    return Contingency(
        statistic, (levels - 1) * (other_levels - 1), np.sqrt(statistic / (totals.sum() * shorter_side))
    )


def level_codes(values: Floats) -> Integers:
    """Number the distinct values of each column from 0."""
    codes = np.empty(values.shape, dtype=np.intp, order="F")
    for position, column in enumerate(values.T):
        codes[:, position] = np.unique(column).searchsorted(column)
    return codes


def against_outcome(columns: Numbers, outcome: Integers, bins: int) -> Contingency:
    """Test each column against the outcome, with numeric ones cut into `bins` groups of about equal size."""
    codes = level_codes(columns.values)
    for position in np.flatnonzero(~columns.categorical & (codes.max(axis=0) >= bins)):
        counts = np.bincount(codes[:, position])
        # A value goes where its middle rank falls, so even a very common one leaves the rest their own bin.
        group = (2 * counts.cumsum() - counts) * bins // (2 * len(codes))
        codes[:, position] = np.unique(group).searchsorted(group)[codes[:, position]]
    return contingency(codes, outcome, columns.weights)


def pairwise_contingency(values: Floats) -> Iterator[tuple[int, Contingency]]:
    """Yield each column's position with its tests against the later columns."""
    codes = level_codes(values)
    for position in range(codes.shape[1] - 1):
        yield position, contingency(codes[:, position + 1 :], codes[:, position])


def pairwise_correlation(values: Floats) -> Iterator[tuple[int, Floats]]:
    """Yield each column's position with its |r| to the later columns. No column may be constant."""
    unit = values - values.mean(axis=0)
    unit /= np.abs(unit).max(axis=0)  # first, so that squaring can neither overflow nor underflow
    unit /= np.linalg.norm(unit, axis=0)
    for start in range(0, unit.shape[1], BLOCK):
        # Rounded, so that a column and its copy reach 1 exactly.
        block = np.abs(unit[:, start : start + BLOCK].T @ unit[:, start:]).round(12)
        for offset, row in enumerate(block):
            yield start + offset, row[offset + 1 :]


def check_pairable(columns: Numbers) -> None:
    if len(columns.names) > MAX_PAIRED_COLUMNS:
        raise InputError(
            f"{len(columns.names):,} columns are too many to compare in pairs; the limit is "
            f"{MAX_PAIRED_COLUMNS:,}. Put chi2 first in a chain to keep fewer."
        )
