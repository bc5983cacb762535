"""A row number from a file that was once sorted by outcome, whole or in blocks."""

from collections.abc import Iterator

import numpy as np

from hfsweep.data.guards.later.evidence import Evidence, surprise
from hfsweep.data.guards.later.sample import Sample

GRANTED = 0.7  # a valid predictor leaves at least this share of the runs that its trend explains


def counter(sample: Sample) -> Iterator[Evidence]:
    rarer = sample.y == (sample.y.mean() < 0.5)
    for column in sample.columns:
        filled = len(sample.y) - column.counts[-1].sum()
        if (
            not column.is_number
            or len(column.distinct) < max(20, 0.8 * filled)
            or (column.distinct % 1).any()
        ):
            continue
        shuffled = np.random.default_rng(0).permutation(len(rarer))  # so that ties make no runs
        ordered = rarer[shuffled[np.argsort(column.values[shuffled])[:filled]]]
        runs, members = int(ordered[0] + (ordered[1:] > ordered[:-1]).sum()), int(ordered.sum())
        trend = np.array_split(ordered, np.clip(members // 40, 4, 50))
        expected = GRANTED * sum(part.sum() * (1 - part.mean()) for part in trend)
        if runs < expected:
            changes = np.count_nonzero(np.diff(ordered))
            text = (
                f"{column.name!r} looks like a row number from a file that was sorted by outcome: in its "
                f"order, the outcome changes only {changes:,} times in {filled:,} patients."
            )
            yield Evidence(
                column.name, surprise([runs, members - runs], [expected, members - expected]), text
            )
