"""What a model finds and misses at a few round cut-offs of risk."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap, only
from hfsweep.analysis.curves import FEWEST_PATIENTS
from hfsweep.analysis.intervals import intervals
from hfsweep.analysis.predictions import HeldOut, pooled
from hfsweep.outcomes.metrics import confusion, count_metrics

# Round values leave little room for picking the one that happens to suit these patients.
ROUND = np.array([0.1, 0.2, 0.3, 0.5, 1, 2, 3, 4, 5, 7, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90, 95]) / 100
SENSITIVITIES = (0.95, 0.9, 0.8, 0.5, 0.25)
METRICS = ("recall", "specificity", "precision", "npv")


def useful(passes: Sequence[HeldOut], bootstrap: Bootstrap) -> tuple[list[float], float | None]:
    """The cut-offs to show, and the one among them at which sensitivity and specificity are most alike.

    At least ten patients lie on either side of each, and between any two.
    """
    rows, unit = pooled(passes), bootstrap.units(passes[0])

    def patients(low: float, high: float) -> int:
        return len(np.unique(unit[(low <= passes[0].score) & (passes[0].score < high)]))

    usable = np.array([cut for cut in ROUND if min(patients(0, cut), patients(cut, 2)) >= FEWEST_PATIENTS])
    if not len(usable) or rows.y.min() == rows.y.max():
        return [], None
    counts = [confusion(rows.y, (rows.score >= cut).astype(int), rows.weights) for cut in usable]
    found = count_metrics(*np.transpose(counts))
    misses = [
        found["recall"] - found["specificity"],
        usable - 0.5,
        *(found["recall"] - s for s in SENSITIVITIES),
    ]
    kept: list[float] = []
    for cut in (float(usable[abs(miss).argmin()]) for miss in misses):
        if all(patients(*sorted([cut, other])) >= FEWEST_PATIENTS for other in kept):
            kept.append(cut)
    return sorted(kept), kept[0]


def called_from(cut_off: float, passes: Sequence[HeldOut]) -> list[HeldOut]:
    return [cell._replace(predicted=(cell.score >= cut_off).astype(np.int64)) for cell in passes]


def at_cut_offs(
    cut_offs: Sequence[float], passes: Sequence[HeldOut], bootstrap: Bootstrap, fixed_model: bool = False
) -> pd.DataFrame:
    """cut_off, flagged (the share of patients at or above it), metric, mean, low, high."""
    records = []
    for cut in cut_offs:
        cells = called_from(cut, passes)
        found = intervals(cells, bootstrap, only("recall"), fixed_model)
        flagged = np.mean([cell.predicted.mean() for cell in cells])
        records += [(cut, flagged, metric, *found[metric]) for metric in METRICS]
    return pd.DataFrame(records, columns=["cut_off", "flagged", "metric", "mean", "low", "high"])
