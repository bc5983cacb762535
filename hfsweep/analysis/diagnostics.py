"""A close look at one candidate."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hfsweep.analysis.curves import calibration_curve, calibration_line, decision_curve, ranking_curves
from hfsweep.analysis.predictions import Reader, complete_passes, matching, one_candidate, succeeded
from hfsweep.analysis.subgroups import subgroup_results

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
    subgroups: subgroup, level, patients (distinct groups of rows), rows, positives, metric, mean, low, high.
    decision: threshold, net_benefit, treat_all. It and `calibration` are None for margins.
    """

    confusion: dict[str, float]
    prevalence: float
    roc: pd.DataFrame
    precision_recall: pd.DataFrame
    subgroups: pd.DataFrame
    calibration: Calibration | None = None
    decision: pd.DataFrame | None = None


def diagnose(candidate: pd.Series, results: pd.DataFrame, rows: pd.DataFrame, read: Reader) -> Diagnostics:
    """`candidate` is a row of the summary, or any with its dataset, data_id and candidate_id."""
    results = succeeded(matching(results, candidate, "dataset", "candidate_id"))
    drawn = results.nsmallest(DRAWN_SEEDS, "seed")
    cells = one_candidate(read(drawn["cell_id"].tolist()), drawn)
    passes = complete_passes(cells)
    counts = {name: float(results[name].mean()) for name in ("tp", "fp", "fn", "tn")}
    diagnostics = Diagnostics(
        counts,
        (counts["tp"] + counts["fn"]) / sum(counts.values()),
        *ranking_curves(cells),
        subgroup_results(passes, matching(rows, candidate, "dataset", "data_id")),
    )
    if any(cell.score_kind != "probability" for cell in cells):
        return diagnostics
    y, probability = (
        np.concatenate([cell.y for cell in passes]),
        np.concatenate([cell.score for cell in passes]),
    )
    return diagnostics._replace(
        calibration=Calibration(
            calibration_curve(y, probability, len(passes)), *calibration_line(y, probability)
        ),
        decision=decision_curve(y, probability),
    )
