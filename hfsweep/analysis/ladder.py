"""What becomes of each headline claim as its experiment's leaks are closed one after another."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.analysis.leaderboard import featureless
from hfsweep.analysis.phrases import LEAK_ORIGINS
from hfsweep.analysis.predictions import Reader
from hfsweep.analysis.readings import Reading
from hfsweep.analysis.reruns import Reruns, gather, measure_cells
from hfsweep.arrays import Array
from hfsweep.outcomes import METRICS

COLUMNS = {
    **dict.fromkeys(
        ["claim_id", "paper", "experiment", "metric", "leak_closed", "origin", "candidate_id"], "str"
    ),
    **dict.fromkeys(["step", "seeds"], "int64"),
    "leak_free": "bool",
    **dict.fromkeys(
        ["claimed", "mean", "low", "high", "change", "prevalence", "roc_auc", "recall", "baseline"], "float64"
    ),
}


def ladder(
    claims: pd.DataFrame, experiments: pd.DataFrame, results: pd.DataFrame, rows: pd.DataFrame, read: Reader
) -> pd.DataFrame:
    """A row for each headline test figure and step; step 0 is the paper's protocol. `read` gives predictions.

    `mean`, `low` and `high` are the claim's metric, for its class and averaging, with a 95% interval, and
    `change` is the move from the step before. `origin` says where the closed leak came from. `baseline` is
    the same metric for a model without features. A step without a finished cell has no figures.
    """
    headlines = claims[claims["headline"] & (claims["split"] == "test") & claims["metric"].isin(METRICS)]
    key = ["paper", "experiment", "origin_id"]
    records: list[dict[str, Any]] = []
    for _, its_claims in headlines.groupby(["paper", "experiment"], sort=False):
        origins = its_claims.assign(origin_id=its_claims["candidate_id"])[key].drop_duplicates()
        uses = experiments.merge(origins).sort_values("step")
        reruns = gather(uses, results, rows, read)
        for _, claim in its_claims.iterrows():
            records += _steps(claim, uses[uses["origin_id"] == claim["candidate_id"]], reruns)
    table = pd.DataFrame(records, columns=list(COLUMNS)).astype(COLUMNS)
    return table.assign(change=table.groupby("claim_id")["mean"].diff())


def _steps(claim: pd.Series, uses: pd.DataFrame, reruns: dict[str, Reruns]) -> Iterator[dict[str, Any]]:
    metric, reading = claim["metric"], Reading(claim["positive"], claim["average"])
    for _, use in uses.iterrows():
        rerun = reruns[use["candidate_id"]]
        mean, low, high = rerun.intervals([metric], reading).get(metric, (math.nan,) * 3)
        guesses = [featureless(cell, rerun.rows) for cell in rerun.held_out]
        yield {
            **{name: claim[name] for name in ("claim_id", "paper", "experiment", "metric", "claimed")},
            **{name: use[name] for name in ("step", "leak_closed", "candidate_id", "leak_free")},
            "origin": LEAK_ORIGINS.get(use["leak_closed"], ""),
            "seeds": len(rerun.cells),
            "mean": mean,
            "low": low,
            "high": high,
            "prevalence": rerun.prevalence,
            "roc_auc": _mean(rerun.values(["roc_auc"], reading)["roc_auc"]),
            "recall": rerun.cells["recall"].mean(),
            "baseline": _mean(measure_cells(guesses, [metric], reading)[metric]),
        }


def _mean(values: Array) -> float:
    return float(np.mean(values)) if len(values) else math.nan
