"""What some columns add: a model with them, paired with one without them or with an existing score."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap
from hfsweep.analysis.cut_offs import called_from
from hfsweep.analysis.explained import FITS_NOTHING
from hfsweep.analysis.intervals import Interval
from hfsweep.analysis.measuring import confusions, measure
from hfsweep.analysis.paired import around, mean_difference
from hfsweep.analysis.predictions import HeldOut, Reader, each_candidate
from hfsweep.arrays import Array, ratio
from hfsweep.proportions import Z
from hfsweep.selectors.chosen import Chosen
from hfsweep.spec.protocol import Protocol

RANKING = ("roc_auc", "c_index")
METRICS = (*RANKING, "brier")
PARAMS = ["candidate_id", "selector_params"]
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


def added_value(
    entries: pd.DataFrame, results: pd.DataFrame, rows: pd.DataFrame, read: Reader, predictors: Sequence[str]
) -> list[Gain]:
    """`entries` are the candidates that may lead on one set of splits, best first."""
    pairs = list(dict.fromkeys(_pairs(entries, predictors)))[:MOST_PAIRS]
    if not pairs:
        return []
    cells = dict(each_candidate(results[results["candidate_id"].isin(np.ravel(pairs))], read))
    first = cells[pairs[0][0]][0]
    thresholds = _thresholds(float(np.average(first.y, weights=first.weight)))
    bootstrap = Bootstrap(rows)
    draws = {name: bootstrap.draws(own, partial(_measure, thresholds)) for name, own in cells.items()}
    shifted = {name for name, text in entries[["candidate_id", "protocol"]].to_numpy() if _is_shifted(text)}
    gains = []
    for fuller, simpler in pairs:
        gaps = {
            name: around(mean_difference([(own, draws[simpler][name])]), Z)
            for name, own in draws[fuller].items()
            if name in draws[simpler] and (name in RANKING or not {fuller, simpler} & shifted)
        }
        gaps = {name: gap for name, gap in gaps.items() if np.isfinite(gap).all()}
        by_threshold = {threshold: gaps[str(threshold)] for threshold in thresholds if str(threshold) in gaps}
        gains.append(
            Gain(fuller, simpler, {name: gaps[name] for name in METRICS if name in gaps}, by_threshold)
        )
    return gains


def _is_shifted(protocol_json: str) -> bool:
    """Rebalanced classes give scores that are no risks, so they have no fair Brier score or net benefit."""
    protocol = Protocol.model_validate_json(protocol_json)
    return protocol.resample != "none" and not protocol.calibrate


def _pairs(entries: pd.DataFrame, predictors: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each score against the best model and those that add to it; each learner against itself with less."""
    models = entries[~entries["learner"].isin(FITS_NOTHING)]
    plain = models[models["selector"].isin(["none", "columns"])]
    used = {name: _used(json.loads(params), predictors) for name, params in plain[PARAMS].to_numpy()}
    for score, params in entries.loc[entries["learner"] == "score", PARAMS].to_numpy():
        yield from ((best, score) for best in models["candidate_id"][:1])
        yield from ((name, score) for name in used if used[name] > _used(json.loads(params), predictors))
    for _, alike in plain.groupby(["learner", "learner_params", "protocol"], sort=False):
        yield from (
            (one, other) for one, other in permutations(alike["candidate_id"], 2) if used[one] > used[other]
        )


def _used(params: Mapping[str, Any], predictors: Sequence[str]) -> set[str]:
    named = set(Chosen(**params).columns_named())
    return named if params.get("keep") else set(predictors) - named


def _thresholds(prevalence: float) -> list[float]:
    odds = prevalence / (1 - prevalence) * np.array(MULTIPLES)
    return sorted({min(0.99, float(f"{risk:.{1 if risk < 0.1 else 2}g}")) for risk in odds / (1 + odds)})


def _measure(thresholds: Sequence[float], cells: Sequence[HeldOut], weights: Array) -> dict[str, Array]:
    found = measure(cells, weights, METRICS)
    for threshold in thresholds if "brier" in found else ():
        tp, fp, fn, tn = confusions(called_from(threshold, cells), weights)
        found[str(threshold)] = ratio(tp - fp * threshold / (1 - threshold), tp + fp + fn + tn, np.nan)
    return found
