"""A tuned sweep of Cox, a forest and boosting on SUPPORT2, against the careful scikit-survival script.

Usage: python benchmarks/survival_speed.py SUPPORT2.csv --keep DIR
The script's result is kept in DIR. Its time is its tasks' CPU time divided by the cores, as if none idled.
"""

import argparse
import json
import os
import pickle
import tempfile
from pathlib import Path

import pandas as pd
from sksurv.util import Surv
from speed import job_for, timed

import hfsweep

PREDICTORS = "age sex dzgroup num.co scoma race diabetes dementia ca meanbp wblc hrt resp temp pafi alb bili"
PREDICTORS += " crea sod ph glucose bun urine adlsc hday"
OURS = {"boosting": "xgboost_survival", "forest": "random_forest", "cox": "cox"}
THEIRS = {
    "boosting": ("sksurv.ensemble:GradientBoostingSurvivalAnalysis", {}),
    "forest": ("sksurv.ensemble:RandomSurvivalForest", {"low_memory": True}),
    "cox": ("sksurv.linear_model:CoxPHSurvivalAnalysis", {}),
}
# XGBoost's names in scikit-survival's words. Its penalty has no counterpart.
RENAMED = {"colsample_bytree": "max_features", "min_child_weight": None, "reg_lambda": None}


def write_sweep(data: Path, file: Path, **settings: object) -> Path:
    dataset = {"path": str(data.resolve()), "target": "death", "time": "d.time", "horizon": 180}
    dataset |= dict.fromkeys(("predictors", "use"), PREDICTORS.split())
    sweep = {"datasets": [dataset], "learners": [*OURS.values()], "seeds": 1, "validation": {"folds": 2}}
    file.write_text(json.dumps(sweep | {"tuning": {"trials": 10, "metric": "c_index"}} | settings))
    return file


def run_script(data: Path, folder: Path) -> pd.DataFrame:
    if not (result := folder / "survival-script.parquet").exists():
        sweep = write_sweep(data, folder / "survival.yaml")
        job, ended = job_for(sweep), pd.read_csv(data)
        job["y"] = Surv.from_arrays(ended["death"] == 1, ended["d.time"])
        for learner, (kind, (estimator, fixed)) in zip(job["learners"], THEIRS.items(), strict=True):
            space = {
                own: values for name, values in learner["space"].items() if (own := RENAMED.get(name, name))
            }
            learner.update(name=kind, estimator=estimator, fixed=fixed, space=space)
        (folder / "survival.pickle").write_bytes(pickle.dumps(job))
        timed(Path(__file__).with_name("survival_script.py"), folder / "survival.pickle", result)
    return pd.read_parquet(result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, required=True)
    options = parser.parse_args()
    options.keep.mkdir(exist_ok=True)
    theirs = run_script(options.data, options.keep)
    seconds = theirs.cpu_seconds.sum() / os.cpu_count()
    with tempfile.TemporaryDirectory() as out:
        ours = timed(
            "-m", "hfsweep", "run", write_sweep(options.data, options.keep / "survival.yaml"), "--out", out
        )
        results = hfsweep.load(out).results.set_index("learner")
    table = theirs.groupby("kind").agg({"c_index": "mean", "cpu_seconds": "sum"}).add_prefix("script ")
    table[["c_index", "seconds"]] = results.loc[table.index.map(OURS), ["c_index", "seconds"]].to_numpy()
    print(table.round(4))
    print(f"script {seconds:.0f} s, hfsweep {ours['seconds']:.1f} s: {seconds / ours['seconds']:.1f} times")


if __name__ == "__main__":
    main()
