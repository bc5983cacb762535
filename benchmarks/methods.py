"""CPU seconds for one untuned fold of each selector and learner, on tables that nothing was tuned to."""

import time

import pandas as pd
from sklearn.datasets import make_classification

from hfsweep.evaluation.evaluate import FoldScorer
from hfsweep.evaluation.fitting import one_quiet_thread
from hfsweep.evaluation.folds import Splits
from hfsweep.learners import LEARNERS
from hfsweep.plan import make_plan
from hfsweep.selectors import SELECTORS

SHAPES = [(100, 10), (1_000, 40), (10_000, 40), (500, 1_000)]


def table(rows: int, columns: int) -> pd.DataFrame:
    X, y = make_classification(rows, columns, n_informative=5, flip_y=0.2, weights=[0.75], random_state=0)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    for name in frame.columns[:columns:5]:
        frame[name] = pd.qcut(frame[name], 4, labels=list("abcd")).astype(str)
    return frame


def seconds(frame: pd.DataFrame) -> dict[str, float]:
    sweep = {"datasets": [{"frame": frame, "target": "y"}], "tuning": "none", "seeds": 1}
    found = {}
    for grid in (
        {"selectors": ["none", *SELECTORS], "learners": ["baseline"]},
        {"learners": list(LEARNERS)[1:]},
    ):
        for candidate in make_plan(sweep | grid).candidates:
            start = time.process_time()
            with one_quiet_thread():
                FoldScorer(Splits(candidate.dataset, candidate.recipe.protocol, (), 0).fold(0)).score(
                    candidate.recipe
                )
            found[candidate.columns["selector" if "selectors" in grid else "learner"]] = (
                time.process_time() - start
            )
    return found


if __name__ == "__main__":
    # The first shape pays for the imports, and is not shown.
    measured = {f"{rows:,} × {columns:,}": seconds(table(rows, columns)) for rows, columns in SHAPES}
    print(pd.DataFrame(measured).iloc[:, 1:].round(3).to_string())
