"""Riley's minimum sample size for developing a regression model. docs/calibration.md has the formulas."""

import math
from typing import Any

import numpy as np

from hfsweep.data.card import parameters

# Coefficients should need shrinking by a tenth at most, Nagelkerke's R² should flatter by 0.05 at most, and
# the overall risk should be known to within 0.05.
SHRINKAGE, OPTIMISM, MARGIN = 0.9, 0.05, 0.05
# Riley's advice where nothing is known of a model: this share of the highest R² that the outcome allows.
ASSUMED = 0.15


def minimum(estimated: int, share: float, r2: float, risk: float | None = None) -> int:
    """The patients needed for so many parameters, a share with the event and a Cox-Snell R².

    A timed outcome also has its Kaplan-Meier `risk`, and `share` counts the events that were seen.
    """
    shrinkage = max(SHRINKAGE, r2 / (r2 + OPTIMISM * highest_r2(share, risk is not None)))
    for_overfitting = estimated / ((shrinkage - 1) * math.log1p(-r2 / shrinkage))
    if risk is None:
        variance = share * (1 - share)
    else:  # under a constant hazard
        variance = ((1 - risk) * math.log1p(-risk)) ** 2 / share if risk < 1 else 0
    return math.ceil(max(for_overfitting, variance * (1.96 / MARGIN) ** 2))


def highest_r2(share: float, is_timed: bool) -> float:
    rest = -share if is_timed else (1 - share) * math.log1p(-share)
    return -math.expm1(2 * (share * math.log(share) + rest))


def r2_from_auc(auc: float, share: float) -> float:
    """The Cox-Snell R² of a logistic model whose log odds are normal in each class."""
    from scipy.special import ndtri

    gap, (z, weights) = math.sqrt(2) * ndtri(auc), np.polynomial.hermite_e.hermegauss(40)
    loss = sum(
        own * np.average(np.logaddexp(0, math.log((1 - own) / own) - gap * (z + gap / 2)), weights=weights)
        for own in (share, 1 - share)
    )
    return float(1 - (1 - highest_r2(share, False)) * math.exp(2 * loss))


def r2_from_c_index(c_index: float, share: float) -> float:
    """That of a Cox model, by way of Royston's D."""
    d = 5.5 * (c_index - 0.5) + 10.26 * (c_index - 0.5) ** 3
    return -math.expm1(-share * math.log1p(math.pi / 8 * d**2))


def needed(card: dict[str, Any], discrimination: float | None = None) -> tuple[int, float]:
    """The patients that a data set needs, and the R² that this assumes.

    `discrimination` is a held-out AUC, or C-index for a timed outcome, above 0.5.
    """
    share = card["positives"] / card["rows"]
    risk = card["follow_up"]["risk"] if card.get("follow_up") else None
    if discrimination is None:
        r2 = ASSUMED * highest_r2(share, risk is not None)
    else:
        r2 = (r2_from_auc if risk is None else r2_from_c_index)(min(discrimination, 0.99), share)
    return minimum(parameters(card["columns"]), share, r2, risk), r2


def sample_size_text(card: dict[str, Any]) -> str:
    """For the card, which is made before any model."""
    estimated = parameters(card["columns"])
    return (
        f"A regression with {estimated:,} parameter{'s' * (estimated != 1)} needs {needed(card)[0]:,} "
        f"patients by Riley's criteria, if it explains a modest {ASSUMED:.0%} of the outcome."
    )
