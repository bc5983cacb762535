"""How often the intervals of importance hold the truth. docs/model.md has the results.

For a useless column the truth is 0, and for the others their mean over all studies. The rule was set on
studies 1000 to 1029.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from hfsweep.evaluation.explaining import PARTS, Study
from hfsweep.evaluation.fitting import one_quiet_thread
from hfsweep.evaluation.folds import Splits
from hfsweep.plan import make_plan

NOISE = [f"noise{number}" for number in range(8)]
FOREST = {"random_forest": {"n_estimators": 30, "min_samples_leaf": 5}}
# Patients, rows of each, share positive, the sweep's keys and the data set's.
DESIGNS = {
    "5 folds": (300, 1, 0.35, {}, {}),
    "100 patients": (100, 1, 0.35, {}, {}),
    "rare outcome": (600, 1, 0.05, {}, {}),
    "10 folds": (300, 1, 0.35, {"validation": {"folds": 10}}, {}),
    "40 folds": (120, 1, 0.35, {"validation": {"folds": 40}}, {}),
    "single split": (300, 1, 0.35, {"validation": {"test_size": 0.3}}, {}),
    "forest": (300, 1, 0.35, {"learners": [FOREST]}, {}),
    "four rows a patient": (150, 4, 0.35, {}, {"group": "patient"}),
    "censored": (300, 1, 0.35, {"learners": ["cox"]}, {"time": "time", "horizon": 1}),
}


def study(patients, repeats, share, is_timed, random):
    frame = pd.DataFrame(random.normal(size=(patients, 2 + len(NOISE))), columns=["a", "b", *NOISE])
    event = random.exponential(np.exp(-0.8 * frame.a - 0.5 * frame.b))
    event /= np.quantile(event, share)
    lost = random.exponential(1.5, patients)
    ended = {"y": event <= lost, "time": np.minimum(event, lost)} if is_timed else {"y": event <= 1}
    rows = frame.assign(**ended).astype({"y": int}).loc[frame.index.repeat(repeats)]
    rows[list(frame)] += random.normal(scale=0.2, size=(len(rows), frame.shape[1]))
    return rows.reset_index(names="patient", drop=repeats == 1)


def importance(name, seed, folder):
    patients, repeats, share, sweep, keys = DESIGNS[name]
    study(patients, repeats, share, "time" in keys, np.random.default_rng(seed)).to_csv(
        path := Path(folder, "study.csv"), index=False
    )
    data = {"path": str(path), "target": "y", "use": ["a", "b", *NOISE], **keys}
    plan = make_plan({"datasets": [data], "learners": ["logistic"], "tuning": "none", "seeds": 1} | sweep)
    (candidate,) = plan.candidates
    splits = Splits(candidate.dataset, candidate.recipe.protocol, (), seed)
    shuffled = Study(splits, candidate.recipe, splits.columns)
    for number in range(candidate.fold_count):
        shuffled.add(splits.fold(number), {})
    return pd.DataFrame(shuffled.findings()["importance"]).set_index("feature")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=50)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=DESIGNS)
    options = parser.parse_args()
    PARTS.clear()  # No learning curve is needed.
    with tempfile.TemporaryDirectory() as folder, one_quiet_thread():
        for name in options.designs:
            found = pd.concat(importance(name, seed, folder) for seed in range(options.studies))
            is_noise = found.index.isin(NOISE)
            truth = found["mean"].groupby("feature").transform("mean").mask(is_noise, 0)
            held = truth.between(found.low, found.high)
            print(
                f"{name}: useless {held[is_noise].mean():.1%}, useful {held[~is_noise].mean():.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
