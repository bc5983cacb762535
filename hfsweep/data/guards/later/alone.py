"""One column that nearly gives the outcome away."""

from collections.abc import Iterator

import numpy as np

from hfsweep.arrays import Codes, Floats
from hfsweep.data.guards.later.evidence import Evidence, auc_strength
from hfsweep.data.guards.later.sample import Examined, Sample, auc_of

GIVES_AWAY = 0.95


def alone(sample: Sample) -> Iterator[Evidence]:
    for column in sample.columns:
        for auc, sizes, what in _aucs(column, sample.y_of_rows):
            if auc >= GIVES_AWAY:
                text = f"{what} nearly gives the outcome away (AUC {auc:.2f})."
                yield Evidence(column.name, auc_strength(auc, *sizes), text)


def _aucs(column: Examined, y_of_rows: Codes) -> Iterator[tuple[float, Codes, str]]:
    blank = column.counts[-1] / column.sizes
    yield 0.5 + abs(blank[1] - blank[0]) / 2, column.sizes, f"Whether {column.name!r} is blank"
    if not column.is_number:
        yield (
            auc_of(_rate_among_the_others(column.levels, column.y), column.y),
            column.sizes,
            f"{column.name!r} alone",
        )
    elif abs(column.auc - 0.5) > 0.4 and blank.min() <= 0.9:
        # Where patients have several rows, all of them give the steadier figure.
        auc = auc_of(column.source.to_numpy(), y_of_rows)
        what = f"Where it is filled in, {column.name!r}" if blank.any() else f"{column.name!r} alone"
        yield max(auc, 1 - auc), column.sizes - column.counts[-1], what


def _rate_among_the_others(levels: Codes, y: Codes) -> Floats:
    """The rate of each patient's category in the other half of them: a rare one would fit any outcome."""
    half = np.arange(len(y)) % 2
    size = 2 * levels.max() + 2
    patients, events = (np.bincount(2 * levels + half, weights, size) for weights in (None, y))
    rates: Floats = ((events + y.mean()) / (patients + 1))[2 * levels + 1 - half]
    return rates
