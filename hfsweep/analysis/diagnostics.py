"""A close look at a few candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hfsweep.analysis.curves import calibration_curve, calibration_line, decision_curve, ranking_curves
from hfsweep.analysis.predictions import HeldOut, Reader, complete_passes, each_candidate, succeeded
from hfsweep.outcomes.metrics import COUNTS

# Further seeds reuse the same patients, and no longer move a curve.
DRAWN_SEEDS = 100


class Calibration(NamedTuple):
    """curve: predicted, observed, patients (a mean over seeds, at least ten).

    A slope of 1 and an intercept of 0 are ideal. Either is NaN where it is undefined.
    """

    curve: pd.DataFrame
    slope: float
    intercept: float


class Diagnostics(NamedTuple):
    """confusion: tp, fp, fn and tn of one seed's test rows, as means over the seeds.

    roc: false_positive_rate, true_positive_rate.
    precision_recall: recall, precision.
    passes: the predictions with each patient once, as `subgroup_results` takes them.
    decision: threshold, net_benefit, treat_all. It and `calibration` are None for margins.
    """

    confusion: dict[str, float]
    prevalence: float
    roc: pd.DataFrame
    precision_recall: pd.DataFrame
    passes: list[HeldOut]
    calibration: Calibration | None = None
    decision: pd.DataFrame | None = None


def diagnose(results: pd.DataFrame, read: Reader) -> dict[str, Diagnostics]:
    """By candidate, for some candidates' results on one data set."""
    results = succeeded(results)
    drawn = results.sort_values("seed").groupby("candidate_id").head(DRAWN_SEEDS)
    return {
        candidate: _diagnostics(cells, results[results["candidate_id"] == candidate])
        for candidate, cells in each_candidate(drawn, read)
    }


def _diagnostics(cells: Sequence[HeldOut], results: pd.DataFrame) -> Diagnostics:
    passes = complete_passes(cells)
    counts = {name: float(results[name].mean()) for name in COUNTS}
    diagnostics = Diagnostics(
        counts,
        (counts["tp"] + counts["fn"]) / sum(counts.values()),
        *ranking_curves(cells),
        passes,
    )
    if any(cell.score_kind != "probability" for cell in cells):
        return diagnostics
    y = np.concatenate([cell.y for cell in passes])
    probability = np.concatenate([cell.score for cell in passes])
    return diagnostics._replace(
        calibration=Calibration(
            calibration_curve(y, probability, len(passes)), *calibration_line(y, probability)
        ),
        decision=decision_curve(y, probability),
    )
