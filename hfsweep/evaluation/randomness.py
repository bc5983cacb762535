"""Random numbers depend on (seed, fold, stage) alone, so order, workers and interruptions change nothing."""

from functools import lru_cache
from typing import Literal, get_args

import numpy as np

Stage = Literal["fit", "select", "resample", "tuning_folds", "search", "explain"]


@lru_cache(maxsize=1024)
def random_state(seed: int, fold: int, stage: Stage) -> int:
    return int(np.random.SeedSequence([seed, fold, get_args(Stage).index(stage)]).generate_state(1)[0] >> 1)
