"""What a careful user would write in place of hfsweep: Pipeline, cross_val_score, Optuna and joblib.

Usage: python careful_script.py JOB.pickle OUT.parquet. `speed.py` writes the job, with hfsweep's folds,
search spaces and seeds. Nothing of hfsweep is imported here.
"""

import pickle
import sys
import time
import warnings
from importlib import import_module
from pathlib import Path

import optuna
import pandas as pd
from joblib import Parallel, delayed
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def pipeline(learner, params):
    module, name = learner["estimator"].split(":")
    numeric = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    dummies = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    categorical = make_pipeline(SimpleImputer(strategy="most_frequent"), dummies)
    preparation = make_column_transformer(
        (numeric, make_column_selector(dtype_include="number")),
        (categorical, make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(preparation, getattr(import_module(module), name)(**learner["fixed"], **params))


def suggest(trial, space):
    params = {}
    for name, values in space.items():
        if "choices" in values:
            params[name] = values["choices"][trial.suggest_categorical(name, range(len(values["choices"])))]
        else:
            draw = trial.suggest_int if isinstance(values["low"], int) else trial.suggest_float
            params[name] = draw(name, values["low"], values["high"], log=values.get("log", False))
    return params


def one_fold(X, y, learner, fold, trials):
    start = time.perf_counter()
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    X_train, y_train = X.iloc[fold["train"]], y[fold["train"]]
    params = {"random_state": fold["state"]} if learner["seeded"] else {}
    if trials:
        inner = StratifiedKFold(3, shuffle=True, random_state=fold["state"])

        def objective(trial):
            model = pipeline(learner, params | suggest(trial, learner["space"]))
            return cross_val_score(model, X_train, y_train, cv=inner, scoring="roc_auc").mean()

        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(seed=fold["state"])
        )
        study.optimize(objective, n_trials=trials)
        params |= suggest(optuna.trial.FixedTrial(study.best_params), learner["space"])
    model, X_test = pipeline(learner, params).fit(X_train, y_train), X.iloc[fold["test"]]
    score = (
        model.predict_proba(X_test)[:, 1]
        if hasattr(model, "predict_proba")
        else model.decision_function(X_test)
    )
    where = {"learner": learner["name"], "seed": fold["seed"], "fold": fold["number"], "row": fold["test"]}
    return pd.DataFrame(
        where | {"y_true": y[fold["test"]], "score": score, "seconds": time.perf_counter() - start}
    )


def main(job_file, out):
    job = pickle.loads(Path(job_file).read_bytes())
    # The costly learners come first in the job, so no core idles at the end.
    tables = Parallel(n_jobs=-1)(
        delayed(one_fold)(job["X"], job["y"], learner, fold, job["trials"])
        for learner in job["learners"]
        for fold in job["folds"]
    )
    pd.concat(tables).to_parquet(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
