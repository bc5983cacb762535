"""Censoring before the horizon that depends on a predictor. The weights assume that it does not."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Codes, Floats
from hfsweep.data.findings import Finding
from hfsweep.outcomes.observed import CENSORED, FollowUp

FALSE_ALARMS = 0.05
GRANTED = 0.1  # a log hazard ratio for each standard deviation, which does the weights no harm
FEWEST, MOST_LEVELS, LISTED = 10, 12, 4


def uneven_censoring(features: pd.DataFrame, follow_up: FollowUp, patients: Codes | None) -> list[Finding]:
    """A log-rank test of each predictor, with censoring taken for the event."""
    rows = np.arange(len(features)) if patients is None else np.unique(patients, return_index=True)[1]
    # On a shared day events come first, so they are no longer at risk of being censored.
    rows = rows[np.lexsort((follow_up.event[rows] == CENSORED, follow_up.time[rows]))]
    lost, time = ~follow_up.is_known[rows], follow_up.time[rows]
    if lost.sum() < FEWEST:
        return []
    first_at_risk = np.flatnonzero(lost)[time[lost].searchsorted(time[lost])]
    at_risk = len(rows) - first_at_risk

    def mean_at_risk(values: Floats) -> Floats:
        return np.asarray(values[::-1].cumsum()[::-1][first_at_risk] / at_risk)

    found = []
    for name, column in features.items():
        tests = []
        for values, high, low in _contrasts(str(name), column.iloc[rows]):
            mean = mean_at_risk(values)
            score, variance = (values[lost] - mean).sum(), (mean_at_risk(values**2) - mean**2).sum()
            excess = (abs(score) - GRANTED * variance) / np.sqrt(max(variance, FEWEST))
            tests.append((excess, str(name), high if score > 0 else low))
        if tests and max(tests)[0] > -NormalDist().inv_cdf(
            FALSE_ALARMS / (2 * len(tests) * features.shape[1])
        ):
            found.append(max(tests))
    if not found:
        return []
    found.sort(reverse=True)
    text = (
        f"Patients {', and those '.join(who for *_, who in found[:LISTED])} were censored sooner than the "
        "others. The censoring weights assume that censoring does not depend on the predictors. If these "
        "patients also differ in risk, the risks and metrics are biased; a shorter horizon lessens that."
    )
    return [Finding("uneven_censoring", found[0][1], text)]


def _contrasts(name: str, values: "pd.Series[Any]") -> Iterator[tuple[Floats, str, str]]:
    """Standardised numbers, with who is high and who is low in them."""
    if values.dtype == "float64":
        ranks = values.rank(pct=True)
        found = [(ranks.fillna(ranks.mean()), f"with a higher {name!r}", f"with a lower {name!r}")]
    else:
        found = [
            (values == level, f"whose {name!r} is {str(level)!r}", f"whose {name!r} is not {str(level)!r}")
            for level in values.value_counts().index[:MOST_LEVELS]
        ]
    for contrast, high, low in found:
        numbers = contrast.to_numpy(float)
        # A few patients make the test unsteady, and the finding would point at them.
        if np.count_nonzero(numbers != np.median(numbers)) >= 2 * FEWEST and numbers.std() > 0:
            yield (numbers - numbers.mean()) / numbers.std(), high, low
