"""Recognise a file whose rarer class was filled up with made-up rows before it got here."""

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Floats
from hfsweep.data.guards.ranks import Ranks, most_varied, some_rows

CLASSES = "negative", "positive"
MEASURED = 10
"""Rounding hides the lines in a column with no more values than this."""
EXAMINED_ROWS, NEIGHBOURS = 200, 24
BENDS = np.array([0.04, 0.02, 0.01, 3e-3, 1e-3, 1e-4, 1e-6, 1e-9])
"""One plus the cosine of the angle at a row: 0 on a straight line. Rounding allows the larger ones."""
EXACT = 1e-6
FEWEST_MARKED, SMALLEST_SHARE, TIMES_CHANCE = 8, 0.06, 4
BALANCED, MANY_COPIES = 0.9, 0.25


def oversampling(features: pd.DataFrame, y: Codes, copies: Codes | None) -> str | None:
    """The evidence, if there is any."""
    numbers = most_varied(features.select_dtypes("float64"))
    classes = [numbers[y == label] for label in (0, 1)]
    return _fractions(classes) or _interpolated(classes) or (None if copies is None else _copied(y, copies))


def _fractions(classes: list[pd.DataFrame]) -> str | None:
    """Unless they are rounded, interpolated rows have 0.37 where patients have 0 or 1."""
    samples = [rows.iloc[some_rows(len(rows), 10 * EXAMINED_ROWS)] for rows in classes]
    for name, rows, others in zip(CLASSES, samples, samples[::-1], strict=True):
        whole = others.columns[(others.fillna(0) % 1 == 0).all() & (others.count() > NEIGHBOURS)]
        fractions = rows[whole].where(rows[whole] % 1 > 0)
        varied = fractions.loc[:, fractions.nunique() >= FEWEST_MARKED]
        # One laboratory may print more decimals than another, but none has fractions of yes and no.
        if any(others[column].nunique() == 2 and rows[column].between(0, 1).all() for column in varied):
            return (
                f"{varied.notna().any(axis=1).mean():.0%} of the {name} rows have fractions in columns that "
                "hold only 0 and 1, or other whole numbers, in the other class, as SMOTE leaves them."
            )
    return None


def _interpolated(classes: list[pd.DataFrame]) -> str | None:
    """SMOTE and its relatives put each new row on the line between two rows of its class."""
    tables = list(map(_measurements, classes))
    shares = [_on_a_line(rows.to_numpy()) for rows in tables]
    for name, rows, marked, other in zip(CLASSES, tables, shares, shares[::-1], strict=True):
        needed = max(FEWEST_MARKED / max(1, len(rows)), SMALLEST_SHARE)
        if marked.max() < needed:
            continue
        twin = np.take_along_axis(rows.to_numpy(), Ranks.of(rows).twin_order().T, 0)
        # Rough lines in both classes are the nature of the data. Exact ones never are.
        by_chance = np.maximum(_on_a_line(twin), other * (BENDS > EXACT))
        by_chance += (BENDS > EXACT) / min(len(rows), EXAMINED_ROWS)
        if (excess := marked - TIMES_CHANCE * by_chance).max() >= needed:
            return (
                f"{marked[excess.argmax()]:.0%} of the {name} rows lie on a straight line between two "
                f"others, as those made by SMOTE do. Chance puts {by_chance[excess.argmax()]:.0%} there."
            )
    return None


def _measurements(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.loc[:, rows.iloc[some_rows(len(rows), 10 * EXAMINED_ROWS)].nunique() > MEASURED]
    rows = rows.fillna(rows.loc[:, rows.isna().any()].median())
    fingerprints = (rows.to_numpy() * np.sqrt(2 + np.arange(rows.shape[1]))).sum(axis=1)
    return rows.take(np.sort(np.unique(fingerprints, return_index=True)[1]))


def _on_a_line(points: Floats) -> Floats:
    """For each of the bends, the share of the rows that lie that straight between two neighbours."""
    from sklearn.neighbors import NearestNeighbors

    if points.shape[1] < 2 or len(points) <= NEIGHBOURS:
        return np.zeros(len(BENDS))
    centred, examined = points - points.mean(axis=0), some_rows(len(points), EXAMINED_ROWS)
    # Related columns put any three rows near a line, so angles are measured with the relation taken out.
    scaled = centred / centred.std(axis=0)
    spread, axes = np.linalg.eigh(scaled.T @ scaled / len(points))
    whitened = scaled @ (axes / np.sqrt(spread.clip(0) + 0.1))
    # The file may have been scaled before it was oversampled, or not.
    near = np.hstack(
        [
            NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute")
            .fit(space)
            .kneighbors(space[examined], return_distance=False)
            for space in (centred, scaled)
        ]
    )
    steps = whitened[near] - whitened[examined, None]
    # One patient's visits can also line up, but they differ in fewer columns than two patients do.
    usual = (points[examined] != points[np.roll(examined, len(examined) // 2)]).sum(axis=1).mean()
    moved = (points[near] != points[examined, None]).sum(axis=2) >= max(2, 0.75 * usual)
    directions = steps * (moved / np.linalg.norm(steps, axis=2).clip(1e-300))[..., None]
    bend = 1 + (directions @ directions.transpose(0, 2, 1)).min(axis=(1, 2))
    return np.asarray((bend[:, None] <= BENDS).mean(axis=0))


def _copied(y: Codes, copies: Codes) -> str | None:
    """Random oversampling evens the classes with copies of one of them."""
    sizes = np.bincount(y)
    repeated = 1 - np.array([len(np.unique(copies[y == label])) for label in (0, 1)]) / sizes
    if sizes.min() < BALANCED * sizes.max() or repeated.max() < max(MANY_COPIES, 10 * repeated.min()):
        return None
    if (repeated * sizes).max() < 2 * FEWEST_MARKED:
        return None
    name = CLASSES[repeated.argmax()]
    return (
        f"The classes are even, and {repeated.max():.0%} of the {name} rows are copies of others, against "
        f"{repeated.min():.0%} in the other class."
    )
