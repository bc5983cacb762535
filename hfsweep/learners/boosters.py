"""The boosting libraries: every round count from one fit, and the names that their parameters go by."""

import inspect
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from hfsweep.arrays import Array
from hfsweep.learners.record import Problem
from hfsweep.outcomes.metrics import METRICS

# LightGBM's parameters that leave its binned data as it is.
LIGHTGBM_TREE_PARAMETERS = {
    *("learning_rate", "num_leaves", "max_depth", "min_child_samples", "min_child_weight", "min_split_gain"),
    *("subsample", "subsample_freq", "colsample_bytree", "feature_fraction_bynode"),
    *("reg_alpha", "reg_lambda"),
}
LIGHTGBM_DEFAULTS = {"n_jobs": 1, "deterministic": True, "force_row_wise": True, "verbosity": -1}
XGBOOST_DATA_PARAMETERS = ("feature_weights", "feature_types", "missing")
XGBOOST_NOTATION: Mapping[str, Any] = {
    "interaction_constraints": json.dumps,
    "monotone_constraints": lambda row: tuple(map(int, row)),
}
XGBOOST_DROPOUT = ("rate_drop", "skip_drop", "one_drop", "sample_type", "normalize_type")
# Its scikit-learn class takes these too, but does not list them.
XGBOOST_UNLISTED = (
    *(*XGBOOST_DROPOUT, "updater", "process_type", "refresh_leaf", "sparse_threshold", "boost_from_average"),
    *("feature_selector", "top_k", "tolerance", "max_row_perbatch", "max_cached_hist_node"),
    *("seed_per_iteration", "disable_default_eval_metric", "fail_on_invalid_gpu_id"),
)
XGBOOST_SYNONYMS = {
    **{"eta": "learning_rate", "lambda": "reg_lambda", "alpha": "reg_alpha", "min_split_loss": "gamma"},
    **{"seed": "random_state", "nthread": "n_jobs", "num_boost_round": "n_estimators"},
}
CATBOOST_PATIENCE = 20
CATBOOST_SHRINKING = ("model_shrink_rate", "monotone_constraints", "langevin", "posterior_sampling")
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

    settings = {name: value for name, value in params.items() if value is not None}
    of_data = {name: settings.pop(name) for name in XGBOOST_DATA_PARAMETERS if name in settings}
    training, held_out = problem.once(
        ("xgboost", params.get("max_bin"), params.get("tree_method"), repr(of_data)),
        lambda: (
            xgboost.DMatrix(problem.X, problem.y, weight=problem.weights, nthread=1, **of_data),
            xgboost.DMatrix(problem.X_held_out, nthread=1, **of_data),
        ),
    )
    booster = xgboost.Booster(
        {"objective": "binary:logistic", "verbosity": 0, **settings}, [training, held_out]
    )
    for done, size in pairwise([0, *sizes]):
        for iteration in range(done, size):
            booster.update(training, iteration)
        yield booster.predict(held_out, validate_features=False).astype(float)


def xgboost_needs(given: dict[str, Any]) -> dict[str, Any]:
    return {"booster": "dart"} if given.keys() & XGBOOST_DROPOUT else {}  # Else they are ignored.


def lightgbm_rounds(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    import lightgbm
    from scipy.special import expit
    from sklearn.utils.class_weight import compute_sample_weight

    settings = {"objective": "binary", "metric": "none", **params, "n_estimators": None}
    settings = {name: value for name, value in settings.items() if value is not None}
    by_class = settings.pop("class_weight", None)
    binning = {name: value for name, value in settings.items() if name not in LIGHTGBM_TREE_PARAMETERS}
    if settings.get("feature_pre_filter", True):  # Columns that cannot fill two leaves are dropped at once.
        binning["min_child_samples"] = settings.get("min_child_samples", 20)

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
    # Other kinds of boosting reweigh their earlier trees, and other objectives have their own link.
    is_plain = settings.get("boosting_type", "gbdt") == "gbdt" and settings["objective"] == "binary"
    for done, size in pairwise([0, *sizes]):
        trees = booster.current_iteration()  # Fewer than `done`, if a round has found no split.
        for _ in range(done, size):
            booster.update()
        if not is_plain:
            yield np.asarray(booster.predict(problem.X_held_out, num_threads=1))
            continue
        if booster.current_iteration() > trees:
            margin += booster.predict(problem.X_held_out, trees, raw_score=True, num_threads=1)
        yield expit(settings.get("sigmoid", 1) * margin)


def lightgbm_needs(given: dict[str, Any]) -> dict[str, Any]:
    needed: dict[str, Any] = {"force_row_wise": None} if "force_col_wise" in given else {}
    if "subsample" in given and given.get("data_sample_strategy") != "goss":
        needed["subsample_freq"] = int(given.get("boosting_type") != "goss")  # Else it is ignored.
    return needed


def catboost_needs(given: dict[str, Any]) -> dict[str, Any]:
    return {"verbose": None} if {"silent", "logging_level"} & given.keys() else {}


def catboost_adds_up(params: Mapping[str, Any]) -> bool:
    """Left to itself, CatBoost derives both from the count of rounds. Shrinking rescales earlier trees."""
    is_set = params.get("learning_rate") and params.get("leaf_estimation_iterations")
    return bool(is_set) and not any(map(params.get, CATBOOST_SHRINKING))


def catboost_rounds(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    import catboost

    def pools() -> tuple[Any, Any]:
        # Early stopping watches the classes in the balance that the model was fitted to.
        y, own = problem.y_held_out, problem.held_out_weights
        weights = np.bincount(problem.y, problem.weights)[y] / np.bincount(y, own)[y]
        weights *= 1 if own is None else own
        return (
            catboost.Pool(problem.X, problem.y, weight=problem.weights, thread_count=1),
            catboost.Pool(problem.X_held_out, y, weight=weights, thread_count=1),
        )

    training, held_out = problem.once("catboost", pools)

    def fitted(size: int, watched: Mapping[str, str] = {}, **stopping: Any) -> Any:
        settings = {**watched, **params, "iterations": size, "use_best_model": False}
        return catboost.CatBoostClassifier(**settings).fit(training, **stopping)

    if len(sizes) > 1 and catboost_adds_up(params):
        # CatBoost cannot be paused between rounds, so its own early stopping ends the fit.
        watched = {"eval_metric": "AUC"} if METRICS[metric].takes in ("ranks", "pairs") else {}
        model = fitted(sizes[-1], watched, eval_set=held_out, early_stopping_rounds=CATBOOST_PATIENCE)
        reached = [size for size in sizes if size <= model.tree_count_]
        for size in reached:
            yield np.asarray(model.predict_proba(held_out, ntree_end=size, thread_count=1)[:, 1])
        sizes = [] if reached else sizes[:1]
    for size in sizes:
        yield np.asarray(fitted(size).predict_proba(held_out, thread_count=1)[:, 1])


@cache
def xgboost_names() -> Mapping[str, str]:
    import xgboost

    listed = xgboost.XGBClassifier().get_params()
    return {name: name for name in (*listed, *XGBOOST_UNLISTED)} | XGBOOST_SYNONYMS


@cache
def lightgbm_names() -> Mapping[str, str]:
    import lightgbm

    preferred = lightgbm.LGBMClassifier().get_params()
    names = {name: name for name in preferred}
    # LightGBM has no public list of its parameters.
    for main, aliases in lightgbm.basic._ConfigAliases._get_all_param_aliases().items():
        names |= dict.fromkeys(aliases, next((alias for alias in aliases if alias in preferred), main))
    return names


@cache
def catboost_names() -> Mapping[str, str]:
    import catboost

    names = {name: name for name in inspect.signature(catboost.CatBoostClassifier).parameters}
    return names | {other: name for name, others in CATBOOST_SYNONYMS.items() for other in others}
