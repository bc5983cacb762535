"""A fitted pipeline's scores for rows in which some columns hold the values of other rows."""

from collections.abc import Collection, Sequence

import numpy as np
from sklearn.pipeline import Pipeline

from hfsweep.arrays import Array
from hfsweep.evaluation.fitting import decide
from hfsweep.evaluation.preparation import Arrays

MOST_ROWS, MOST_CELLS = 20_000, 10_000_000
"""Scored in one call. Each call has a fixed cost, and each cell is copied a few times."""
MOST_COLUMNS, PROBED_ROWS = 100, 20

Variant = tuple[Collection[str], Array]
"""Some columns, and for each row the one that lends it their values."""


def scores_of(pipeline: Pipeline, table: Arrays, rows: Array, variants: Sequence[Variant]) -> Array:
    """A line of scores for each variant."""
    width = max(len(table.arrays), len(pipeline[-2].origins_))
    at_once = max(1, min(MOST_ROWS, MOST_CELLS // width) // len(rows))
    scores = []
    for first in range(0, len(variants), at_once):
        some = variants[first : first + at_once]
        own, lent = np.tile(rows, (len(some), 1)), dict[str, Array]()
        for line, (names, lenders) in enumerate(some):
            for name in names:
                if name not in lent:
                    lent[name] = own.copy()
                lent[name][line] = lenders
        columns = {name: values[lent.get(name, own).ravel()] for name, values in table.arrays.items()}
        scores.append(decide(pipeline, Arrays(columns, own.size).frame)[1])
    return np.concatenate(scores).reshape(len(variants), len(rows))


def most_telling(
    pipeline: Pipeline, table: Arrays, names: list[str], rows: Array, random: np.random.Generator
) -> list[str]:
    """At most MOST_COLUMNS of the names: those that move these rows' scores most. No label is read.

    The columns are swapped in blocks. The half of the blocks that matter more are kept and split in two.
    """
    probed, lenders = random.choice(rows, (2, PROBED_ROWS))
    while len(names) > MOST_COLUMNS:
        blocks = [names[first::MOST_COLUMNS] for first in range(MOST_COLUMNS)]
        usual, *swapped = scores_of(pipeline, table, probed, [(block, lenders) for block in ([], *blocks)])
        moved = np.abs(np.array(swapped) - usual).sum(axis=1)
        kept = np.argsort(-moved, kind="stable")[: MOST_COLUMNS // 2]
        names = [name for number in kept for name in blocks[number]]
    return names
