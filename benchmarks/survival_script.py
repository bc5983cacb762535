"""What a careful user would write for a time to event: scikit-survival, Optuna and joblib.

Usage: python survival_script.py JOB.pickle OUT.parquet. `survival_speed.py` writes the job, with hfsweep's
folds and search spaces. Nothing of hfsweep is imported here.
"""

import pickle
import sys
import time
import warnings
from pathlib import Path

import optuna
import pandas as pd
from careful_script import pipeline, suggest
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold, cross_val_score


def one_fold(X, y, learner, fold, trials):
    start = time.process_time()
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    X_train, y_train = X.iloc[fold["train"]], y[fold["train"]]
    params = {"random_state": fold["state"]} if learner["seeded"] else {}
    inner = list(
        StratifiedKFold(3, shuffle=True, random_state=fold["state"]).split(X_train, y_train["event"])
    )

    def objective(trial):  # These estimators score by Harrell's C.
        model = pipeline(learner, params | suggest(trial, learner["space"]))
        return cross_val_score(model, X_train, y_train, cv=inner).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=fold["state"]))
    study.optimize(objective, n_trials=trials)
    params |= suggest(optuna.trial.FixedTrial(study.best_params), learner["space"])
    model = pipeline(learner, params).fit(X_train, y_train)
    c_index = model.score(X.iloc[fold["test"]], y[fold["test"]])
    return {"kind": learner["name"], "c_index": c_index, "cpu_seconds": time.process_time() - start}


if __name__ == "__main__":
    job = pickle.loads(Path(sys.argv[1]).read_bytes())
    folds = Parallel(n_jobs=-1)(
        delayed(one_fold)(job["X"], job["y"], learner, fold, job["trials"])
        for learner in job["learners"]
        for fold in job["folds"]
    )
    pd.DataFrame(folds).to_parquet(sys.argv[2])
