"""Cases that break other tools."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from support import binary_learners, run_inline, toy_frame

from hfsweep import InputError
from hfsweep.evaluation.preparation import Cleaner

SMALL = {"catboost": {"iterations": 10}, "cnn1d": {"epochs": 1}, "voting": {"members": ["xgboost", "svm"]}}


def run_on(frame, out, learners=("logistic",), **settings):
    sweep = {
        "datasets": [{"frame": frame, "target": "died"}],
        "learners": list(learners),
        "seeds": 1,
        "tuning": "none",
    }
    run = run_inline(sweep | settings, out)
    assert run.results.error.dropna().tolist() == []
    return run


def test_awkward_headers_work_with_every_learner_and_keep_their_names(tmp_path):
    names = {
        "age": "dose, mg",
        "pressure": "a[0]",
        "noise": "x y",
        "smoker": "x_y",
        "pain": 'pain "<5>": {now}',
    }
    learners = [{name: SMALL.get(name)} for name in binary_learners()]
    settings = {"validation": {"test_size": 0.3}}
    odd = run_on(toy_frame().rename(columns=names), tmp_path / "odd", learners, **settings)
    plain = run_on(toy_frame(), tmp_path / "plain", learners, **settings)
    assert {tuple(features) for features in odd.folds.features} == {tuple(names.values())}
    assert odd.results.roc_auc.tolist() == plain.results.roc_auc.tolist()


def rare(positives):
    frame = toy_frame(100)
    return frame.assign(died=(frame.age.rank(method="first") > 100 - positives).astype(int))


def test_six_positives_with_smote_and_nested_folds(tmp_path):
    datasets = [{"frame": rare(6), "target": "died", "use": ["age"]}]
    run = run_on(
        None, tmp_path, ["logistic", "knn"], datasets=datasets, resample="smote", tuning={"trials": 3}
    )
    assert run.folds.note.str.contains("SMOTE had only").all()
    assert run.results.roc_auc.min() > 0.7


def test_too_few_positives_are_refused_with_what_would_work(tmp_path):
    with pytest.raises(InputError, match=r"only 3 rows of its rarer class.*`tuning: \{folds: 2\}`"):
        run_on(rare(3), tmp_path, resample="smote", tuning={"trials": 3})
    assert len(run_on(rare(3), tmp_path, resample="smote", tuning={"trials": 3, "folds": 2}).trials) == 15


def test_columns_that_are_empty_or_constant_in_a_training_fold(tmp_path):
    frame = toy_frame().assign(seldom=np.nan, flat=0.1, kind=pd.Series(dtype=str))
    plain = run_on(toy_frame(), tmp_path / "plain", validation={"test_size": 0.3}).predictions
    frame.loc[plain.row[:2], ["seldom", "flat", "kind"]] = [[5.0, 7.0, "a"], [6.0, 9.0, "b"]]
    run = run_on(
        frame,
        tmp_path / "odd",
        selectors=["none", "correlation", "chi2", "interaction_pca"],
        validation={"test_size": 0.3},
    )
    assert run.folds.note.str.contains("empty in the training rows: seldom, kind").all()
    ours = run.predictions[run.predictions.cell_id == run.results.cell_id[0]]
    np.testing.assert_allclose(ours.score, plain.score, atol=1e-6)


@pytest.mark.filterwarnings("ignore:No features were selected")
def test_a_selector_that_keeps_nothing_predicts_the_commoner_class(tmp_path):
    keeps_nothing = SelectFromModel(LogisticRegression(), threshold=1e9)
    run = run_on(
        toy_frame(),
        tmp_path / "plain",
        ["xgboost", "svm"],
        selectors=[[keeps_nothing, "chi2"]],
        tuning={"trials": 2},
        resample="smote",
    )
    assert run.results.roc_auc.tolist() == [0.5, 0.5]
    assert run.results.accuracy[0] == pytest.approx(1 - toy_frame().died.mean())
    assert run.folds.note.str.contains("no feature was kept").all()
    assert not any(map(len, run.folds.features))
    assert run.results.score_kind.tolist() == ["probability", "margin"]
    thresholded = run_on(toy_frame(), tmp_path / "threshold", selectors=[keeps_nothing], threshold=0.1)
    assert thresholded.results.recall[0] == 1


def test_k_above_the_number_of_columns_keeps_all_and_says_so(tmp_path):
    run = run_on(toy_frame(), tmp_path, selectors=[{"chi2": {"k": 99}}])
    assert len(run.folds.features[0]) == len(json.loads(run.folds.feature_scores[0])) == 5
    assert "99" in run.folds.note[0]


def test_a_learner_without_weights_is_oversampled_and_says_so(tmp_path):
    weighted = run_on(toy_frame(), tmp_path / "w", ["knn"], resample="weights")
    oversampled = run_on(toy_frame(), tmp_path / "o", ["knn"], resample="oversample")
    assert weighted.predictions.score.tolist() == oversampled.predictions.score.tolist()
    assert "oversampled" in weighted.folds.note[0]


class Scribbler(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        X[:], y[:], self.classes_ = 0, 0, np.array([0, 1])
        return self

    def predict(self, X):
        X[:] = 0
        return np.random.randint(2, size=len(X))


def test_a_plugin_can_neither_spoil_other_cells_nor_be_unrepeatable(tmp_path):
    alone = run_on(toy_frame(), tmp_path / "alone").results
    first, second = (run_on(toy_frame(), tmp_path / name, [Scribbler(), "logistic"]).results for name in "ab")
    assert first.log_loss[1] == alone.log_loss[0]
    assert first.loc[0, ["tp", "fp"]].tolist() == second.loc[0, ["tp", "fp"]].tolist()


def test_outliers_become_the_mean_or_where_skewed_the_median():
    usual = [1.0, 2, 3, 4, 5, 6, 7, 12]
    frame = pd.DataFrame({"even": [-90, *usual, 100], "skewed": [2, *usual, 100], "rare": [0.0] * 9 + [1]})
    cleaner = Cleaner(outliers="replace").fit(frame)
    assert cleaner.transform(frame).iloc[-1].tolist() == [5, 4, 1]
    assert cleaner.transform(frame.assign(even=1e6)).even[0] == 5


def test_bins_by_count_and_by_edges():
    frame = pd.DataFrame({"a": np.arange(100.0), "b": np.arange(100.0)})
    binned = Cleaner(bins={"a": 4, "b": [10, 50]}).fit_transform(frame)
    assert binned.a.value_counts(sort=False).tolist() == [25] * 4
    assert binned.b.value_counts(sort=False).tolist() == [10, 40, 50]
