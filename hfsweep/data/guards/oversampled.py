"""Recognise a file whose rarer class was filled up with made-up rows before it got here."""

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Floats
from hfsweep.data.copies import patterns
from hfsweep.data.guards.ranks import Ranks, most_varied, some_rows

CLASSES = "negative", "positive"
MEASURED = 10
"""Rounding hides the angles in a column with no more values than this."""
DERIVED = 0.02
"""The share of its spread that other columns leave unexplained in one that was computed from them."""
EXAMINED_ROWS, NEIGHBOURS = 200, 24
BENDS = np.array([0.04, 0.02, 0.01, 3e-3, 1e-3, 1e-4, 1e-6, 1e-9])
"""One plus the cosine of the angle at a row: 0 on a straight line. Rounding allows the larger ones."""
EXACT = 1e-6
FEWEST_MARKED, SMALLEST_SHARE, TIMES_CHANCE = 8, 0.06, 4
NEAREST = 4, 8, 16
CLEAR_LEAD, STANDARD_ERRORS = 0.2, 4.5
BALANCED, MANY_COPIES = 0.97, 0.25
ON_A_LINE = (
    "{:.0%} of the {} rows lie on a straight line between two others, as those made by SMOTE do. "
    "Chance puts {:.0%} there."
)


def oversampling(features: pd.DataFrame, y: Codes, copies: Codes | None) -> str | None:
    """The evidence, if there is any."""
    numbers = most_varied(features.select_dtypes("float64"))
    classes = [_distinct(numbers[y == label]) for label in (0, 1)]
    lines = _interpolated(classes) or _interpolated_and_rounded(classes)
    return lines or (None if copies is None else _copied(features, y, copies))


def _interpolated(classes: list[pd.DataFrame]) -> str | None:
    """SMOTE and its relatives put each new row on the line between two rows of its class."""
    tables = [_distinct(_measurements(rows)) for rows in classes]
    shares = [_on_a_line(rows.to_numpy()) for rows in tables]
    for name, rows, marked, other in zip(CLASSES, tables, shares, shares[::-1], strict=True):
        needed = max(FEWEST_MARKED / max(1, len(rows)), SMALLEST_SHARE)
        if marked.max() < needed:
            continue
        # Rough lines in both classes are the nature of the data. Exact ones never are.
        by_chance = np.maximum(_on_a_line(_twin(rows).to_numpy()), other * (BENDS > EXACT))
        by_chance += (BENDS > EXACT) / min(len(rows), EXAMINED_ROWS)
        if (excess := marked - TIMES_CHANCE * by_chance).max() >= needed:
            return ON_A_LINE.format(marked[excess.argmax()], name, by_chance[excess.argmax()])
    return None


def _interpolated_and_rounded(classes: list[pd.DataFrame]) -> str | None:
    """Whole numbers bend the lines too much for angles, but each cell stays within a step of its line."""
    for name, rows, others in zip(CLASSES, classes, classes[::-1], strict=True):
        # Only a class that was the rarer gets filled up.
        if len(rows) > 1.1 * len(others) or not (marked := _within_rounding(rows)).max() >= CLEAR_LEAD:
            continue
        as_many = _distinct(others.iloc[some_rows(len(others), len(rows))])
        by_chance = np.maximum(_within_rounding(_distinct(_twin(rows))), _within_rounding(as_many))
        # On this scale a share has the same standard error wherever it lies.
        lead = (np.arcsin(marked**0.5) - np.arcsin(by_chance**0.5)) * (marked - by_chance >= CLEAR_LEAD)
        if lead.max() * (2 * min(len(rows), EXAMINED_ROWS)) ** 0.5 >= STANDARD_ERRORS:
            return ON_A_LINE.format(marked[lead.argmax()], name, by_chance[lead.argmax()])
    return None


def _measurements(rows: pd.DataFrame) -> pd.DataFrame:
    """Without those that follow from others, as pulse pressure does: rows in a plane line up by chance."""
    sample = _sample(rows)
    sample = sample.loc[:, sample.nunique() > MEASURED]
    if sample.shape[1] > len(sample) / 2 or sample.shape[1] < 3:
        return rows[sample.columns]
    standard = (sample - sample.mean()) / sample.std()
    unexplained = np.abs(np.diag(np.linalg.qr(standard.to_numpy(), mode="r"))) / np.sqrt(len(sample))
    return rows.reindex(columns=sample.columns[unexplained > DERIVED])


def _sample(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.iloc[some_rows(len(rows), 10 * EXAMINED_ROWS)]


def _twin(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(np.take_along_axis(rows.to_numpy(), Ranks.of(rows).twin_order().T, 0))


def _distinct(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.loc[:, _sample(rows).nunique() > 1]
    rows = rows.fillna(rows.loc[:, rows.isna().any()].median())
    fingerprints = (rows.to_numpy() * np.sqrt(2 + np.arange(rows.shape[1]))).sum(axis=1)
    return rows.take(np.sort(np.unique(fingerprints, return_index=True)[1]))


def _nearest(points: Floats, examined: Codes) -> list[Codes]:
    """Two lists of neighbours, since the file may have been scaled before it was oversampled, or not."""
    from sklearn.neighbors import NearestNeighbors

    centred, search = points - points.mean(axis=0), NearestNeighbors(algorithm="brute")
    spaces = centred, centred / centred.std(axis=0)
    return [search.fit(space).kneighbors(space[examined], NEIGHBOURS)[1] for space in spaces]


def _within_rounding(rows: pd.DataFrame) -> Floats:
    """The share of the rows that are a point between two neighbours, rounded or cut off, in several ways."""
    if rows.shape[1] < 2 or len(rows) <= NEIGHBOURS:
        return np.full(4 * len(NEAREST), np.nan)  # unknown, which passes no bar
    points, examined = rows.to_numpy(), some_rows(len(rows), EXAMINED_ROWS)
    step = [np.median(np.diff(np.unique(values))) for values in points.T]
    (one, other), shares = np.triu_indices(max(NEAREST), 1), list[float]()
    for near in _nearest(points, examined):
        away = ((points[near[:, 1:]] - points[examined, None]) / step).astype("f4").transpose(2, 0, 1)
        # A visit or an edited copy differs in few cells, and so lies near the end of any line.
        cells = np.count_nonzero(away, axis=0)
        moved = cells >= np.maximum(2, cells[:, -1:] / 3)
        start, slope = away[..., one], away[..., other] - away[..., one]
        slope[slope == 0] = 1e-9
        for low, high in ((-0.501, 0.501), (-0.001, 0.998)):
            # Each column allows a stretch of the line, and all the stretches must meet.
            ends = (low - start) / slope, (high - start) / slope
            meet = np.minimum(*ends).max(axis=0).clip(0.02) < np.maximum(*ends).min(axis=0).clip(max=0.98)
            between = meet & moved[:, one] & moved[:, other]
            shares += [between[:, other < count].any(axis=1).mean() for count in NEAREST]
    return np.array(shares)


def _on_a_line(points: Floats) -> Floats:
    """For each of the bends, the share of the rows that lie that straight between two neighbours."""
    if points.shape[1] < 2 or len(points) <= NEIGHBOURS:
        return np.zeros(len(BENDS))
    centred, examined = points - points.mean(axis=0), some_rows(len(points), EXAMINED_ROWS)
    # Related columns put any three rows near a line, so angles are measured with the relation taken out.
    scaled = centred / centred.std(axis=0)
    spread, axes = np.linalg.eigh(scaled.T @ scaled / len(points))
    whitened = scaled @ (axes / np.sqrt(spread.clip(0) + 0.1))
    near = np.hstack(_nearest(points, examined))
    steps = whitened[near] - whitened[examined, None]
    # One patient's visits can also line up, but they differ in fewer columns than two patients do.
    usual = (points[examined] != points[np.roll(examined, len(examined) // 2)]).sum(axis=1).mean()
    moved = (points[near] != points[examined, None]).sum(axis=2) >= max(2, 0.75 * usual)
    directions = steps * (moved / np.linalg.norm(steps, axis=2).clip(1e-300))[..., None]
    bend = 1 + (directions @ directions.transpose(0, 2, 1)).min(axis=(1, 2))
    return np.asarray((bend[:, None] <= BENDS).mean(axis=0))


def _copied(features: pd.DataFrame, y: Codes, copies: Codes) -> str | None:
    """Random oversampling fills up the rarer class with copies. Near ones could also be its visits."""
    sizes, exact = np.bincount(y), patterns(features)
    for codes in (exact, copies):
        counts = [np.unique(codes[y == label], return_counts=True)[1] for label in (0, 1)]
        repeated = 1 - np.array([len(each) for each in counts]) / sizes
        label = int(repeated.argmax())
        own, others = counts[label], counts[1 - label]
        if repeated[label] < max(MANY_COPIES, 10 * repeated.min()) or len(own) >= len(others):
            continue
        if codes is exact:
            # Healthy people agree by chance, but in the commonest patterns alone.
            by_chance = 1 - (patterns(_twin(most_varied(features[y == label]))).max() + 1) / sizes[label]
            is_made = repeated[label] > 1.5 * by_chance and np.mean(own > 1) >= MANY_COPIES
        else:
            # Planned visits are equally many for most patients. Rows that are drawn at random are not.
            is_planned = np.bincount(own)[2:].max() >= 0.6 * np.sum(own > 1)
            is_made = sizes.min() >= BALANCED * sizes.max() and not is_planned
        if is_made and sizes[label] - len(own) >= 2 * FEWEST_MARKED:
            return (
                f"{repeated[label]:.0%} of the {CLASSES[label]} rows are copies of others, against "
                f"{repeated.min():.0%} in the other class. If they are visits, name the patient with `group`."
            )
    return None
