"""The boosting libraries: every round count from one fit, and the names that their parameters go by."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from hfsweep.evaluation.metrics import RANK_METRICS, Array
from hfsweep.learners.record import Problem

# LightGBM's parameters that leave its binned data as it is.
LIGHTGBM_TREE_PARAMETERS = {
    *("learning_rate", "num_leaves", "max_depth", "min_child_samples", "min_child_weight", "min_split_gain"),
    *("subsample", "subsample_freq", "colsample_bytree", "feature_fraction_bynode"),
    *("reg_alpha", "reg_lambda"),
}
LIGHTGBM_DEFAULTS = {"n_jobs": 1, "deterministic": True, "force_row_wise": True, "verbosity": -1}
CATBOOST_PATIENCE = 20
CATBOOST_SYNONYMS = {
    "iterations": ("n_estimators", "num_boost_round", "num_trees"),
    "learning_rate": ("eta",),
    "depth": ("max_depth",),
    "l2_leaf_reg": ("reg_lambda",),
    "border_count": ("max_bin",),
    "random_state": ("random_seed",),
}


def xgboost_rounds(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    import xgboost

    training, held_out = problem.once(
        ("xgboost", params.get("max_bin"), params.get("tree_method")),
        lambda: (
            xgboost.DMatrix(problem.X, problem.y, weight=problem.weights, nthread=1),
            xgboost.DMatrix(problem.X_held_out, nthread=1),
        ),
    )
    settings = {name: value for name, value in params.items() if value is not None}
    booster = xgboost.Booster(
        {"objective": "binary:logistic", "verbosity": 0, **settings}, [training, held_out]
    )
    for done, size in pairwise([0, *sizes]):
        for iteration in range(done, size):
            booster.update(training, iteration)
        yield booster.predict(held_out, validate_features=False).astype(float)


def lightgbm_rounds(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    import lightgbm
    from scipy.special import expit
    from sklearn.utils.class_weight import compute_sample_weight

    settings = {"objective": "binary", "feature_pre_filter": False, "metric": "none", **params}
    settings = {
        name: value for name, value in settings.items() if value is not None and name != "n_estimators"
    }
    by_class = settings.pop("class_weight", None)
    binning = {name: value for name, value in settings.items() if name not in LIGHTGBM_TREE_PARAMETERS}

    def binned() -> Any:
        weights = compute_sample_weight(by_class, problem.y) * (
            1 if problem.weights is None else problem.weights
        )
        return lightgbm.Dataset(problem.X, problem.y, weight=weights, params=binning, free_raw_data=False)

    training = problem.once(
        ("lightgbm", repr((sorted(binning.items()), by_class))), lambda: binned().construct()
    )
    training.params = dict(binning)  # A booster leaves its parameters there, and the next would inherit them.
    booster, margin = lightgbm.Booster(settings, training), np.zeros(len(problem.y_held_out))
    for done, size in pairwise([0, *sizes]):
        for _ in range(done, size):
            booster.update()
        if settings.get("boosting_type", "gbdt") == "gbdt":
            margin += booster.predict(problem.X_held_out, done, raw_score=True, num_threads=1)
            yield expit(margin)
        else:  # Other kinds reweigh their earlier trees.
            yield np.asarray(booster.predict(problem.X_held_out, num_threads=1))


def catboost_rounds(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    import catboost

    training, held_out = problem.once(
        "catboost",
        lambda: (
            catboost.Pool(problem.X, problem.y, weight=problem.weights, thread_count=1),
            catboost.Pool(problem.X_held_out, problem.y_held_out, thread_count=1),
        ),
    )
    # CatBoost cannot be paused between rounds, so its own early stopping ends the fit.
    stopping = {"eval_set": held_out, "early_stopping_rounds": CATBOOST_PATIENCE} if len(sizes) > 1 else {}
    watched = {"eval_metric": "AUC"} if metric in RANK_METRICS else {}
    settings = {**watched, **params}
    model = catboost.CatBoostClassifier(**settings | {"iterations": sizes[-1], "use_best_model": False})
    model.fit(training, **stopping)
    for size in [size for size in sizes if size <= model.tree_count_] or [model.tree_count_]:
        yield np.asarray(model.predict_proba(held_out, ntree_end=size, thread_count=1)[:, 1])


@cache
def xgboost_names() -> Mapping[str, str]:
    import xgboost

    native = {"eta": "learning_rate", "lambda": "reg_lambda", "alpha": "reg_alpha", "seed": "random_state"}
    return {name: name for name in xgboost.XGBClassifier().get_params()} | native


@cache
def lightgbm_names() -> Mapping[str, str]:
    import lightgbm

    preferred = lightgbm.LGBMClassifier().get_params()
    names = {name: name for name in preferred}
    for main, aliases in lightgbm.basic._ConfigAliases._get_all_param_aliases().items():
        names |= dict.fromkeys(aliases, next((alias for alias in aliases if alias in preferred), main))
    return names


@cache
def catboost_names() -> Mapping[str, str]:
    import catboost

    names = {name: name for name in inspect.signature(catboost.CatBoostClassifier).parameters}
    return names | {other: name for name, others in CATBOOST_SYNONYMS.items() for other in others}
