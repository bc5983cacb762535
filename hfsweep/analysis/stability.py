"""How much a selector's choice of columns changes from fold to fold."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hfsweep.analysis.predictions import Reader, succeeded
from hfsweep.analysis.ranking import SAME_SPLITS, SELECTOR
from hfsweep.arrays import ratio

SELECTION = [*SAME_SPLITS, *SELECTOR]


class Stability(NamedTuple):
    """Both tables have dataset, splits_id, selector and selector_params.

    selectors: `folds` (of all seeds), `kept` (mean number of the user's columns used), `agreement` (mean
        Jaccard index of two folds' choices: 1 if all choose alike; NaN with one fold).
    features: `feature`, `share` (of the folds that used it), most used first. Those never used are left out.
    """

    selectors: pd.DataFrame
    features: pd.DataFrame


def agreement(choices: Sequence[frozenset[str]]) -> float:
    if len(choices) < 2:
        return math.nan
    distinct = Counter(choices)
    features = frozenset[str]().union(*distinct)
    chosen = np.array([[feature in choice for feature in features] for choice in distinct], dtype=float)
    both, size = chosen @ chosen.T, chosen.sum(axis=1)
    jaccard = ratio(both, size + size[:, None] - both, undefined=1)
    times, folds = np.array(list(distinct.values())), len(choices)
    return float((times @ jaccard @ times - folds) / (folds * (folds - 1)))


def selection_stability(results: pd.DataFrame, read_folds: Reader) -> Stability:
    """For the leak-free cells with a selector. `read_folds` gives cell_id and features of folds.parquet."""
    cells = succeeded(results)
    cells = cells[(cells["selector"] != "none") & (cells["leaks"] == "")]
    # A selector never sees the learner, so one learner's cells speak for all.
    cells = cells.sort_values(["protocol", "cell_id"]).drop_duplicates([*SELECTION, "seed"])
    selectors, features = [], []
    if len(cells):  # Else there is no need to scan the folds.
        cells = cells.merge(read_folds(cells["cell_id"].unique().tolist())[["cell_id", "features"]])
    for key, folds in cells.groupby(SELECTION):
        choices = [frozenset(choice) for choice in folds["features"]]
        counts = Counter(feature for choice in choices for feature in choice)
        selectors.append((*key, len(choices), counts.total() / len(choices), agreement(choices)))
        by_use = sorted(counts, key=lambda feature: (-counts[feature], feature))
        features += [(*key, feature, counts[feature] / len(choices)) for feature in by_use]
    return Stability(
        pd.DataFrame(selectors, columns=[*SELECTION, "folds", "kept", "agreement"]),
        pd.DataFrame(features, columns=[*SELECTION, "feature", "share"]),
    )
