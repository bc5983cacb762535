"""The learners: scikit-learn classifiers, each with a search space for small clinical data."""

import math
import sys
from functools import partial
from pkgutil import resolve_name
from typing import Any

from hfsweep.learners import boosters, ensembles, shortcuts
from hfsweep.learners.record import Cost, Learner
from hfsweep.spec.step import Choices, Range, Space, Step

LEARNING_RATE = Range(0.02, 0.3, log=True)
ROUNDS = Range(20, 400, log=True)
ROUNDS_AND_RATE = {"n_estimators": ROUNDS, "learning_rate": LEARNING_RATE}
KERNEL = {"C": Range(0.03, 100.0, log=True), "gamma": Range(1e-3, 0.3, log=True)}
ByRisk = partial(Learner, decides_by="probability")
Booster = partial(ByRisk, size=("n_estimators", 100), rate=("learning_rate", 0.1))

XGBOOST_SPACE: Space = {
    **ROUNDS_AND_RATE,
    "max_depth": Range(1, 6),
    "min_child_weight": Range(0.5, 10.0, log=True),
    "subsample": Range(0.6, 1.0),
    "colsample_bytree": Range(0.3, 1.0),
    "reg_lambda": Range(0.1, 30.0, log=True),
}
CATBOOST_SPACE: Space = {
    "iterations": ROUNDS,
    "learning_rate": LEARNING_RATE,
    "depth": Range(2, 6),
    "l2_leaf_reg": Range(1.0, 30.0, log=True),
    "border_count": Choices((32,)),
    "leaf_estimation_iterations": Choices((1,)),
}
CATBOOST_DEFAULTS = {"thread_count": 1, "allow_writing_files": False, "verbose": False}


def _exact_if_unpenalised(given: dict[str, Any]) -> dict[str, Any]:
    """Its odds ratios are then published, and the library's tolerance shows in their fourth digit."""
    return {"tol": 1e-8} if given.get("C") == math.inf or given.get("penalty", "") is None else {}


LEARNERS = {
    "baseline": Learner(
        "Always the commoner class", "sklearn.dummy:DummyClassifier", Cost(0.001, 0), takes="nothing"
    ),
    "logistic": ByRisk(
        "Logistic regression",
        "sklearn.linear_model:LogisticRegression",
        Cost(0.003, 0.0003),
        {"C": Range(1e-3, 100.0, log=True)},
        {"max_iter": 1000},
        needs=_exact_if_unpenalised,
    ),
    "splines": Learner(
        "Logistic regression with restricted cubic splines",
        "hfsweep.learners.splines:Splines",
        Cost(0.006, 0.002),
        {"C": Range(3e-3, 10.0, log=True), "bend": Range(0.05, 1.0, log=True)},
    ),
    "naive_bayes": ByRisk(
        "Gaussian naive Bayes",
        "sklearn.naive_bayes:GaussianNB",
        Cost(0.002, 0.0001),
        {"var_smoothing": Range(1e-9, 1.0, log=True)},
    ),
    "knn": ByRisk(
        "Nearest neighbours",
        "sklearn.neighbors:KNeighborsClassifier",
        Cost(0.002, 0.0001, 0.0006),
        {
            "n_neighbors": Range(3, 50, log=True),
            "weights": Choices(("uniform", "distance")),
            "p": Choices((1, 2)),
        },
        shortcut=shortcuts.neighbours,
        kept_share=1,
    ),
    "svm": Learner(
        "Support vector machine",
        "sklearn.svm:SVC",
        Cost(0.002, 0.0002, 0.012),
        KERNEL,
        shortcut=shortcuts.whole_kernel,
        kept_share=0.4,
        decides_by="margin",
    ),
    "svm_knn": Learner(
        "An SVM whose support vectors vote near the boundary",
        "hfsweep.learners.svm_knn:SvmKnn",
        Cost(0.003, 0.0005, 0.017),
        {**KERNEL, "n_neighbors": Range(1, 25, log=True), "margin": Range(0.05, 1.0)},
    ),
    "decision_tree": ByRisk(
        "One decision tree",
        "sklearn.tree:DecisionTreeClassifier",
        Cost(0.001, 0.011),
        {"max_depth": Range(2, 10), "min_samples_leaf": Range(1, 50, log=True)},
        has_pure_leaves=True,
    ),
    "random_forest": ByRisk(
        "Random forest",
        "sklearn.ensemble:RandomForestClassifier",
        Cost(0.05, 0.17),
        {
            "max_depth": Range(2, 14),
            "min_samples_leaf": Range(1, 30, log=True),
            "max_features": Range(0.1, 0.6),
        },
        size=("n_estimators", 100),
        shortcut=ensembles.forest,
    ),
    "gradient_boosting": Booster(
        "scikit-learn's gradient boosting",
        "sklearn.ensemble:GradientBoostingClassifier",
        Cost(0.03, 0.22),
        {
            **ROUNDS_AND_RATE,
            "max_depth": Range(1, 4),
            "min_samples_leaf": Range(2, 30, log=True),
            "max_features": Range(0.1, 0.6),
        },
        shortcut=ensembles.boosting,
        decides_by=None,
    ),
    "xgboost": Booster(
        "XGBoost",
        "xgboost:XGBClassifier",
        Cost(0.018, 0.02),
        XGBOOST_SPACE,
        {"n_jobs": 1},
        shortcut=boosters.xgboost_rounds,
        synonyms=boosters.xgboost_names,
        needs=boosters.xgboost_needs,
        notation=boosters.XGBOOST_NOTATION,
    ),
    "lightgbm": Booster(
        "LightGBM",
        "lightgbm:LGBMClassifier",
        Cost(0.015, 0.016),
        {
            **ROUNDS_AND_RATE,
            "num_leaves": Range(2, 31, log=True),
            "min_child_samples": Range(5, 50, log=True),
            "colsample_bytree": Range(0.3, 1.0),
            "reg_lambda": Range(0.1, 30.0, log=True),
        },
        boosters.LIGHTGBM_DEFAULTS,
        shortcut=boosters.lightgbm_rounds,
        synonyms=boosters.lightgbm_names,
        needs=boosters.lightgbm_needs,
    ),
    "catboost": Booster(
        "CatBoost",
        "catboost:CatBoostClassifier",
        Cost(0.16, 0.3),
        CATBOOST_SPACE,
        CATBOOST_DEFAULTS,
        size=("iterations", 1000),
        adds_up=boosters.catboost_adds_up,
        shortcut=boosters.catboost_rounds,
        synonyms=boosters.catboost_names,
        needs=boosters.catboost_needs,
        scoring={"thread_count": 1},  # Else it takes every core again.
    ),
    "mlp": ByRisk(
        "Multilayer perceptron",
        "sklearn.neural_network:MLPClassifier",
        Cost(0.08, 0.27),
        {
            "hidden_layer_sizes": Choices(([8], [32], [32, 16])),
            "alpha": Range(0.01, 10.0, log=True),
            "learning_rate_init": Range(2e-3, 3e-2, log=True),
            "max_iter": Range(10, 200, log=True),
        },
        size=("max_iter", 200),
        rate=("learning_rate_init", 0.02),
        shortcut=shortcuts.epochs,
    ),
    "rprop_mlp": Learner(
        "One hidden layer, trained by resilient backpropagation",
        "hfsweep.learners.rprop_mlp:RpropMLP",
        Cost(0.007, 0.013),
        {"hidden_units": Range(2, 20, log=True), "max_iter": Range(5, 100, log=True)},
    ),
    "pnn": Learner(
        "Probabilistic neural network with dynamic decay adjustment",
        "hfsweep.learners.pnn:PNN",
        Cost(0.008, 0.005, 0.03),
        {"theta_plus": Range(0.4, 0.9), "theta_minus": Range(0.01, 0.35, log=True)},
    ),
    "cnn1d": Learner(
        "One-dimensional convolutional network",
        "hfsweep.learners.cnn1d:CNN1D",
        Cost(0.1, 0.2),
        {"learning_rate": Range(3e-4, 1e-2, log=True), "epochs": Range(5, 40, log=True)},
    ),
    "voting": Learner(
        "A vote among other learners",
        "hfsweep.learners.voting:Voting",
        Cost(0.1, 0.17, 0.06),
        members="members",
    ),
    "score": Learner(
        "An existing score; a data set's `scores` enter by themselves",
        "hfsweep.learners.existing_score:ExistingScore",
        Cost(0.002, 0.0001),
    ),
    "cox": Learner(
        "Cox regression, for a time to event",
        "hfsweep.learners.cox:Cox",
        Cost(0.003, 0.003),
        {"alpha": Range(0.03, 1000.0, log=True)},
        needs_follow_up=True,
    ),
    "xgboost_survival": Booster(
        "XGBoost with its own objective for a time to event",
        "xgboost:XGBRegressor",
        Cost(0.02, 0.02),
        XGBOOST_SPACE,
        # With the library's deep and fast trees, the training rows give a baseline that suits no others.
        {
            "n_jobs": 1,
            "objective": "survival:cox",
            "n_estimators": 100,
            "learning_rate": 0.05,
            "max_depth": 2,
        },
        shortcut=shortcuts.survival_rounds,
        synonyms=boosters.xgboost_names,
        needs=boosters.xgboost_needs,
        notation=boosters.XGBOOST_NOTATION,
        needs_follow_up=True,
    ),
    "catboost_survival": Learner(
        "CatBoost with its own objective for a time to event",
        "catboost:CatBoostRegressor",
        Cost(0.16, 0.3),
        CATBOOST_SPACE,
        # Its Cox loss gave risks nearly twice as far from the truth on 2,000 simulated patients.
        CATBOOST_DEFAULTS
        | {"loss_function": "SurvivalAft", "iterations": 200, "learning_rate": 0.05, "depth": 3},
        size=("iterations", 200),
        synonyms=boosters.catboost_names,
        needs=boosters.catboost_needs,
        needs_follow_up=True,
    ),
}


def learner_record(name: str) -> Learner:
    return LEARNERS.get(name) or Learner("A plug-in", name, Cost(0.1, 0.1))


def learner_name(estimator: Any) -> str:
    """The built-in learner whose class it has or, for a booster, whose library it is from. Else nothing."""
    packages = {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}
    for name, record in LEARNERS.items():
        module = record.estimator.partition(":")[0]
        if module in sys.modules and (
            module in packages if record.synonyms else isinstance(estimator, learner_class(name))
        ):
            return name
    return ""


def learner_class(name: str) -> Any:
    return resolve_name(learner_record(name).estimator)


def search_space(step: Step) -> Space:
    """The ranges that were given; without any, the learner's own for whatever is not fixed."""
    own = learner_record(step.name).space
    return step.ranges or {name: values for name, values in own.items() if name not in step.fixed}
