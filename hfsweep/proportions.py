"""The 95% interval of a share. It imports no library, so that `hfsweep check` starts at once."""

import math

Z = 1.959964


def wilson(share: float, size: float) -> tuple[float, float]:
    centre = size * share + Z**2 / 2
    reach = Z * math.sqrt(size * share * (1 - share) + Z**2 / 4)
    return max(0.0, (centre - reach) / (size + Z**2)), min(1.0, (centre + reach) / (size + Z**2))
