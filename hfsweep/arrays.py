"""Names for the kinds of array that are passed around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Codes = NDArray[np.int64]


def ratio(part: Any, whole: Any, undefined: float = 0.0) -> Array:
    return np.where(whole != 0, part / np.where(whole != 0, whole, 1), undefined)
