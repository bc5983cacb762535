"""What some columns add: a model with them, paired with one without them or with an existing score."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.intervals import Interval
from hfsweep.analysis.measuring import confusions, measure
from hfsweep.analysis.paired import around, mean_difference
from hfsweep.analysis.predictions import HeldOut, Reader, each_candidate
from hfsweep.arrays import Array, ratio
from hfsweep.proportions import Z

METRICS = ("roc_auc", "c_index", "brier")
MOST_PAIRS = 12
MULTIPLES = (0.5, 1, 2)
"""Net benefit is compared where the odds of the event are these multiples of the average patient's."""


class Gain(NamedTuple):
    fuller: str
    simpler: str
    """The two candidates' ids."""
    metrics: dict[str, Interval]
    """The fuller minus the simpler."""
    net_benefit: dict[float, Interval]
    """The same, by threshold of risk."""


def named_columns(params: Mapping[str, Any]) -> list[str]:
    given = params.get("keep") or params["drop"]
    return [given] if isinstance(given, str) else [str(name) for name in given]


def added_value(
    entries: pd.DataFrame, results: pd.DataFrame, rows: pd.DataFrame, read: Reader, predictors: Sequence[str]
) -> list[Gain]:
    """`entries` are the candidates that may lead on one set of splits, best first."""
    pairs = list(_pairs(entries, predictors))[:MOST_PAIRS]
    if not pairs:
        return []
    cells = dict(each_candidate(results[results["candidate_id"].isin(np.ravel(pairs))], read))
    first = cells[pairs[0][0]][0]
    thresholds = _thresholds(float(np.average(first.y, weights=first.weight)))
    bootstrap = Bootstrap(rows)
    draws = {name: bootstrap.draws(own, partial(_measure, thresholds)) for name, own in cells.items()}
    gains = []
    for fuller, simpler in pairs:
        gaps = {
            name: around(mean_difference([(own, draws[simpler][name])]), Z)
            for name, own in draws[fuller].items()
            if name in draws[simpler]
        }
        by_threshold = {threshold: gaps[str(threshold)] for threshold in thresholds if str(threshold) in gaps}
        gains.append(
            Gain(fuller, simpler, {name: gaps[name] for name in METRICS if name in gaps}, by_threshold)
        )
    return gains


def _pairs(entries: pd.DataFrame, predictors: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The best model against each score, then each learner against itself on a part of its columns."""
    models = entries[~entries["learner"].isin(["baseline", "score"])]
    for score in entries.loc[entries["learner"] == "score", "candidate_id"] if len(models) else ():
        yield models["candidate_id"].iloc[0], score
    plain = models[models["selector"].isin(["none", "columns"])]
    for _, alike in plain.groupby(["learner", "learner_params", "protocol"], sort=False):
        used = {
            name: _used(json.loads(params), predictors)
            for name, params in alike[["candidate_id", "selector_params"]].to_numpy()
        }
        yield from ((one, other) for one, other in permutations(used, 2) if used[one] > used[other])


def _used(params: Mapping[str, Any], predictors: Sequence[str]) -> set[str]:
    named = set(named_columns(params)) if params else set()
    return named if params.get("keep") else set(predictors) - named


def _thresholds(prevalence: float) -> list[float]:
    odds = prevalence / (1 - prevalence) * np.array(MULTIPLES)
    return sorted({min(0.99, float(f"{risk:.{1 if risk < 0.1 else 2}g}")) for risk in odds / (1 + odds)})


def _measure(thresholds: Sequence[float], cells: Sequence[HeldOut], weights: Array) -> dict[str, Array]:
    found = measure(cells, weights, METRICS)
    for threshold in thresholds if "brier" in found else ():
        tp, fp, fn, tn = confusions(
            [c._replace(predicted=1 * (c.score >= threshold)) for c in cells], weights
        )
        found[str(threshold)] = ratio(tp - fp * threshold / (1 - threshold), tp + fp + fn + tn, np.nan)
    return found
