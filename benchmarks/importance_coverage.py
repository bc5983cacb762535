"""How often the interval for a useless column's importance includes 0. docs/model.md has the results."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from hfsweep.evaluation.explaining import Study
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
    parser.add_argument("--studies", type=int, default=60)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=DESIGNS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, one_quiet_thread():
        for name in options.designs:
            found = pd.concat(importance(name, seed, folder) for seed in range(options.studies))
            noise = found.loc[NOISE]
            above, below = (noise.low > 0).mean(), (noise.high < 0).mean()
            print(
                f"{name}: noise holds 0 in {1 - above - below:.1%}, is above in {above:.1%}; "
                f"the strongest column is above in {(found.loc['a'].low > 0).mean():.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
