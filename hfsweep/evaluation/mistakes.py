"""A recipe with one more leak, as it is tried for a figure that reruns do not reach."""

from dataclasses import replace

from hfsweep.outcomes.metrics import LOSSES
from hfsweep.spec.protocol import LEAKS, PICKS, Recipe

TRIALS = 15
"""For a paper that tunes nothing."""


def mistaken(recipe: Recipe, mistake: str, metric: str) -> Recipe:
    """`metric` is the paper's headline. Picks need stored cells, so the recipe's own are left out."""
    protocol = recipe.protocol.alone(train_metrics=False)
    if mistake == "resample_before_split" and not protocol.makes_up_rows:
        protocol = protocol.alone(resample="oversample")
    if mistake == "tune_on_test":
        tuning = protocol.written()["tuning"] or {"trials": TRIALS}
        # Not every learner of a table has a loss.
        protocol = protocol.alone(tuning=tuning | {"metric": "accuracy" if metric in LOSSES else metric})
    leaks = tuple(leak for leak in LEAKS if leak in (*recipe.leaks, mistake) and leak not in PICKS)
    return replace(recipe, protocol=protocol, leaks=leaks)
