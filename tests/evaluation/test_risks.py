"""Which metric tunes and which ranks, and which scores count as risks."""

import json

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB
from support import run_inline, toy_frame

from hfsweep import InputError
from hfsweep.evaluation.fitting import fit_all_rows
from hfsweep.learners.parts import rebalances
from hfsweep.learners.voting import Voting
from hfsweep.plan import make_plan
from hfsweep.predictor.fitted import _why_no_risk

BALANCED = {"logistic": {"class_weight": "balanced"}}
WEIGHTED = LogisticRegression(class_weight="balanced")


def sweep(*learners, rows=120, seed=0, **settings):
    datasets = [{"frame": toy_frame(rows, seed), "target": "died"}]
    return {"datasets": datasets, "learners": list(learners), "seeds": 1, **settings}


@pytest.mark.parametrize(
    ("learner", "settings", "tunes", "ranks"),
    [
        ("logistic", {}, "log_loss", "roc_auc"),
        ("logistic", {"metric": "f1"}, "log_loss", "f1"),
        ("logistic", {"tuning": {"metric": "f1"}}, "f1", "f1"),
        ("logistic", {"tuning": {"metric": "f1"}, "metric": "brier"}, "f1", "brier"),
        ("logistic", {"resample": "smote"}, "roc_auc", "roc_auc"),
        ("logistic", {"resample": "smote", "calibrate": True}, "log_loss", "roc_auc"),
        ("svm", {}, "roc_auc", "roc_auc"),
        ("svm", {"calibrate": True, "metric": "brier"}, "roc_auc", "brier"),
        (BALANCED, {}, "roc_auc", "roc_auc"),
        ({"xgboost": {"scale_pos_weight": {"low": 1, "high": 5}}}, {}, "roc_auc", "roc_auc"),
        ({"voting": {"members": [BALANCED, "knn"]}}, {}, "roc_auc", "roc_auc"),
    ],
)
def test_the_metrics(learner, settings, tunes, ranks):
    plan = make_plan(sweep(learner, **settings))
    assert json.loads(plan.tables["cells"].protocol[0])["tuning"]["metric"] == tunes
    assert plan.manifest["metric"] == ranks


def test_ranking_is_no_part_of_a_cell_and_a_default_is_the_same_as_writing_it():
    spellings = {}, {"metric": "f1"}, {"tuning": {"metric": "log_loss"}}
    cells = [make_plan(sweep("logistic", **settings)).tables["cells"] for settings in spellings]
    assert len({(each.cell_id[0], each.cell_key[0]) for each in cells}) == 1


def test_margins_cannot_be_ranked_by_a_loss():
    with pytest.raises(InputError, match="svm gives margins, which have no brier"):
        make_plan(sweep("logistic", "svm", metric="brier"))


def test_learners_tuned_by_different_metrics_share_a_leaderboard(tmp_path):
    run = run_inline(sweep("logistic", "svm", tuning={"trials": 2}, validation={"folds": 2}), tmp_path)
    assert (run.cells.protocol.nunique(), run.cells.splits_id.nunique()) == (2, 1)
    assert set(run.results.status) == {"ok"}


@pytest.mark.parametrize("settings", [{}, {"resample": "weights", "calibrate": True}])
def test_tuned_logistic_regression_gives_risks_on_the_right_scale(settings):
    new = toy_frame(4000, seed=99)
    for seed in range(4):
        (candidate,) = make_plan(sweep("logistic", rows=400, seed=seed, **settings)).candidates
        risk = fit_all_rows(candidate.dataset, candidate.recipe, 0).predict_proba(new.drop(columns="died"))
        slope = LogisticRegression(C=1e9).fit(np.log(risk[:, 1:] / risk[:, :1]), new.died).coef_.item()
        assert 0.7 < slope < 1.4


class Wrapper(BaseEstimator):
    def fit(self, X, y):
        self.model_ = LogisticRegression(class_weight={0: 1, 1: 4}).fit(X, y)
        return self


@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        (Voting([BALANCED, "knn"]), True),
        (Voting([{"voting": {"members": [{"lightgbm": {"unbalance": True}}]}}]), True),
        (Voting([{"svm": {"class_weight": "balanced"}}, "logistic"]), False),  # It calibrates the SVM.
        (VotingClassifier([("one", WEIGHTED)], voting="soft"), True),
        (BaggingClassifier(WEIGHTED, 2), True),
        (make_pipeline(SMOTE(), LogisticRegression()), True),
        (GridSearchCV(LogisticRegression(), {"class_weight": ["balanced"]}, cv=2), True),
        (LGBMClassifier(unbalance=True, verbosity=-1, n_jobs=1), True),
        (BernoulliNB(fit_prior=False), True),
        (Wrapper(), True),
        (CalibratedClassifierCV(WEIGHTED, cv=2), False),
        (StackingClassifier([("one", WEIGHTED)], cv=2), False),
        (LogisticRegression(class_weight={0: 1, 1: 1}), False),
        (Voting(["logistic", "knn"]), False),
    ],
)
def test_rebalancing_is_found_at_any_depth(estimator, expected):
    X = np.random.default_rng(0).normal(size=(60, 2))
    assert rebalances(estimator.fit(X, np.arange(60) % 3 // 2)) is expected


@pytest.mark.parametrize(("calibrate", "reason"), [(None, "the classes were rebalanced"), (True, None)])
def test_a_vote_of_weighted_members_is_no_risk_until_calibrated(calibrate, reason):
    (candidate,) = make_plan(sweep({"voting": {"members": [BALANCED]}}, calibrate=calibrate)).candidates
    assert _why_no_risk(fit_all_rows(candidate.dataset, candidate.recipe, 0)[-1], "") == reason
