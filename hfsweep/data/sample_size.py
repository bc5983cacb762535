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


def r2_from_auc(auc: float, share: float, risk: float | None = None) -> float:
    """The Cox-Snell R² of a logistic model whose log odds are normal in each class.

    Censoring takes as much from its likelihood as it hides of the events.
    """
    from scipy.special import ndtri

    risk = min(risk or share, 1 - 1e-6)
    gap, (z, weights) = math.sqrt(2) * ndtri(auc), np.polynomial.hermite_e.hermegauss(40)
    gain = 0.0
    for own in (risk, 1 - risk):
        losses = np.logaddexp(0, math.log((1 - own) / own) - gap * (z + gap / 2))
        gain -= own * (math.log(own) + np.average(losses, weights=weights))
    return -math.expm1(-2 * gain * share / risk)


def needed(card: dict[str, Any], auc: float | None = None) -> tuple[int, float]:
    """The patients that a data set needs, and the R² that this assumes. A held-out `auc` is above 0.5."""
    share = card["positives"] / card["rows"]
    risk = card["follow_up"]["risk"] if card.get("follow_up") else None
    r2 = r2_from_auc(min(auc, 0.99), share, risk) if auc else ASSUMED * highest_r2(share, risk is not None)
    return minimum(parameters(card["columns"]), share, r2, risk), r2


def sample_size_text(card: dict[str, Any]) -> str:
    """For the card, which is made before any model."""
    estimated = parameters(card["columns"])
    return (
        f"A regression with {estimated:,} parameter{'s' * (estimated != 1)} needs {needed(card)[0]:,} "
        f"patients by Riley's criteria, if it explains a modest {ASSUMED:.0%} of the outcome."
    )
