"""Untuned cells against a plain scikit-learn pipeline on the same folds."""

import numpy as np
import pytest
from catboost import CatBoostClassifier
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, confusion_matrix
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from support import run_inline, toy_frame
from xgboost import XGBClassifier

from hfsweep.evaluation.folds import Splits
from hfsweep.plan import make_plan

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::UserWarning"
)

FRAME = toy_frame(150).assign(sex=lambda frame: np.where(frame.noise > 0.3, "f", "m"))
FRAME.loc[7, "pain"] = "seen once"
X, Y = FRAME.drop(columns="died"), FRAME.died.to_numpy()
SEED = 4
LEARNERS = {
    "baseline": (DummyClassifier, {}),
    "logistic": (LogisticRegression, {"max_iter": 1000}),
    "naive_bayes": (GaussianNB, {}),
    "knn": (KNeighborsClassifier, {"n_neighbors": 4}),
    "svm": (SVC, {}),
    "decision_tree": (DecisionTreeClassifier, {}),
    "random_forest": (RandomForestClassifier, {"n_estimators": 20}),
    "gradient_boosting": (GradientBoostingClassifier, {"n_estimators": 20, "subsample": 0.8}),
    "xgboost": (XGBClassifier, {"n_estimators": 20, "subsample": 0.8, "n_jobs": 1}),
    "lightgbm": (LGBMClassifier, {"n_estimators": 20, "n_jobs": 1, "verbosity": -1}),
    "catboost": (
        CatBoostClassifier,
        {"iterations": 20, "thread_count": 1, "allow_writing_files": False, "verbose": False},
    ),
    "mlp": (MLPClassifier, {"max_iter": 20}),
}
SEEDLESS = {"baseline", "naive_bayes", "knn"}


def documented_state(fold, stage):
    return int(np.random.SeedSequence([SEED, fold, stage]).generate_state(1)[0] >> 1)


def preparation(impute="median", scaler=StandardScaler):
    numeric = make_pipeline(SimpleImputer(strategy=impute), scaler())
    dummies = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    categorical = make_pipeline(SimpleImputer(strategy="most_frequent"), dummies)
    return make_column_transformer(
        (numeric, ["age", "pressure", "noise", "smoker"]), (categorical, ["pain", "sex"])
    )


def sweep(**settings):
    dataset = {"name": "toy", "frame": FRAME, "target": "died"}
    return {
        "datasets": [dataset],
        "learners": ["logistic"],
        "tuning": "none",
        "seeds": [SEED],
        "validation": {"folds": 3},
        **settings,
    }


def assert_same(run, cell, splits, pipeline_for, **fit_params):
    stored = run.predictions[run.predictions.cell_id == cell.cell_id]
    assert stored.fold.nunique() == len(splits)
    for fold, (train, test) in enumerate(splits):
        train, test, ours = np.sort(train), np.sort(test), stored[stored.fold == fold]
        pipeline = pipeline_for(fold).fit(X.iloc[train], Y[train], **fit_params)
        margin = cell.score_kind == "margin"
        score = (
            pipeline.decision_function(X.iloc[test]) if margin else pipeline.predict_proba(X.iloc[test])[:, 1]
        )
        assert ours.row.tolist() == test.tolist()
        np.testing.assert_allclose(ours.score, score, atol=1e-6)
        np.testing.assert_array_equal(ours.y_pred, pipeline.predict(X.iloc[test]))
    assert cell.accuracy == pytest.approx(accuracy_score(Y[stored.row.to_numpy(int)], stored.y_pred))


FOLDS = list(StratifiedKFold(3, shuffle=True, random_state=SEED).split(X, Y))


@pytest.fixture(scope="module")
def every_learner(tmp_path_factory):
    learners = [{name: params} for name, (_, params) in LEARNERS.items()]
    return run_inline(sweep(learners=learners), tmp_path_factory.mktemp("run"))


@pytest.mark.parametrize("name", LEARNERS)
def test_learner(every_learner, name):
    kind, params = LEARNERS[name]
    (cell,) = every_learner.results[every_learner.results.learner == name].itertuples()

    def pipeline(fold):
        seed = {} if name in SEEDLESS else {"random_state": documented_state(fold, 0)}
        return make_pipeline(preparation(), kind(**params, **seed))

    assert_same(every_learner, cell, FOLDS, pipeline)


@pytest.mark.parametrize("mode", ["weights", "oversample", "smote"])
def test_resampling(mode, tmp_path):
    run = run_inline(sweep(resample=mode), tmp_path)

    def pipeline(fold):
        if mode == "weights":
            return make_pipeline(preparation(), LogisticRegression(class_weight="balanced"))
        sampler = (SMOTE if mode == "smote" else RandomOverSampler)(random_state=documented_state(fold, 2))
        return make_pipeline(preparation(), sampler, LogisticRegression())

    assert_same(run, next(run.results.itertuples()), FOLDS, pipeline)


def test_mean_imputation_min_max_and_unstratified_folds(tmp_path):
    settings = {
        "prepare": {"impute": "mean", "scale": "minmax"},
        "validation": {"folds": 4, "stratify": False},
    }
    run = run_inline(sweep(**settings), tmp_path)
    folds = list(KFold(4, shuffle=True, random_state=SEED).split(X))
    assert_same(
        run,
        next(run.results.itertuples()),
        folds,
        lambda _: make_pipeline(preparation("mean", MinMaxScaler), LogisticRegression()),
    )


def test_a_single_split_and_its_training_counts(tmp_path):
    run = run_inline(sweep(validation={"test_size": 0.3}, train_metrics=True), tmp_path)
    train, test = train_test_split(np.arange(len(Y)), test_size=0.3, stratify=Y, random_state=SEED)
    pipeline = make_pipeline(preparation(), LogisticRegression())
    assert_same(run, next(run.results.itertuples()), [(train, test)], lambda _: pipeline)
    counts = confusion_matrix(Y[train], pipeline.predict(X.iloc[train])).ravel()
    assert run.folds.loc[0, ["train_tn", "train_fp", "train_fn", "train_tp"]].tolist() == counts.tolist()


def test_preparing_before_the_split_is_just_that(tmp_path):
    run = run_inline(sweep(leaks=["prepare_before_split"]), tmp_path)
    everything = preparation().fit_transform(X)
    train, test = FOLDS[0]
    expected = LogisticRegression().fit(everything[train], Y[train]).predict_proba(everything[test])[:, 1]
    np.testing.assert_allclose(run.predictions.query("fold == 0").score, expected, atol=1e-6)


def test_a_prepared_fold_equals_scikit_learns_to_the_last_bit():
    (candidate,) = make_plan(sweep()).candidates
    sample = Splits(candidate.dataset, candidate.recipe.protocol, (), SEED)
    for fold in map(sample.fold, range(3)):
        ours, theirs = fold.prepared(()), preparation().fit(X.iloc[fold.train])
        np.testing.assert_array_equal(ours.X, theirs.transform(X.iloc[fold.train]))
        np.testing.assert_array_equal(ours.X_held_out, theirs.transform(X.iloc[fold.test]))
