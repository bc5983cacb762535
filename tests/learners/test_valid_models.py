"""Models that their own libraries accept are accepted here, and give what those libraries give."""

import json

import numpy as np
import pytest
import xgboost
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from support import run_inline, toy_frame

from hfsweep import InputError
from hfsweep.evaluation.fitting import fit_all_rows
from hfsweep.learners.boosters import xgboost_names
from hfsweep.plan import make_plan

FRAME = toy_frame(100)[["age", "noise", "smoker", "died"]]
X, Y = FRAME.drop(columns="died"), FRAME.died
SMALL = {"iterations": 5, "verbose": False, "allow_writing_files": False, "thread_count": 1}


def sweep(learner, **settings):
    datasets = [{"frame": FRAME, "target": "died"}]
    plain = {"seeds": 1, "tuning": "none", "prepare": {"scale": "none"}}
    return {"datasets": datasets, "learners": [learner], **plain, **settings}


def fitted(learner):
    (candidate,) = make_plan(sweep(learner)).candidates
    return fit_all_rows(candidate.dataset, candidate.recipe, 0)


def stack():
    return StackingClassifier([("one", LogisticRegression()), ("other", GaussianNB())], cv=2)


def weighted():
    return CatBoostClassifier(class_weights=[1, 2], **SMALL)


def boosted(**params):
    return xgboost.XGBClassifier(n_estimators=5, n_jobs=1, random_state=0, **params)


def written(**params):
    return {"xgboost": {"n_estimators": 5, "seed": 0, **params}}


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        (stack(), stack()),
        (make_pipeline(stack()), stack()),
        (
            CalibratedClassifierCV(stack(), cv=2),
            CalibratedClassifierCV(stack().set_params(final_estimator=LogisticRegression()), cv=2),
        ),
        (weighted(), weighted()),
        (VotingClassifier([("one", weighted())], voting="soft"), weighted()),
        (CatBoostClassifier(class_weights={0: 1, 1: 2}, **SMALL), weighted()),
        ({"catboost": {"iterations": 5, "class_weights": [1, 2], "random_state": 0}}, weighted()),
        ({make_pipeline(weighted()): {"catboostclassifier__depth": 2}}, weighted().set_params(depth=2)),
        (written(min_split_loss=3), boosted(gamma=3)),
        (written(rate_drop=0.5), boosted(booster="dart", rate_drop=0.5)),
        (written(monotone_constraints=[-1, 0, 0]), boosted(monotone_constraints=(-1, 0, 0))),
        (written(interaction_constraints=[[0], [1, 2]]), boosted(interaction_constraints="[[0], [1, 2]]")),
        (written(monotone_constraints=[]), boosted()),
        ({boosted(): {"min_split_loss": 3}}, boosted(gamma=3)),
        (
            {LGBMClassifier(n_estimators=5, verbosity=-1, n_jobs=1): {"max_bin": 3}},
            LGBMClassifier(n_estimators=5, verbosity=-1, n_jobs=1, max_bin=3),
        ),
    ],
)
def test_a_model_gives_what_its_library_gives(given, plain):
    model, expected = fitted(given), plain.fit(X.to_numpy(), Y).predict_proba(X.to_numpy())
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-6)
    np.testing.assert_allclose(clone(model).fit(X, Y).predict_proba(X), expected, atol=1e-6)


def test_the_users_own_stack_is_left_as_it_was():
    fitted(given := stack())
    assert given.final_estimator is None


def test_a_search_that_finds_a_model_with_probabilities_gives_them():
    model = fitted(GridSearchCV(SGDClassifier(), {"loss": ["log_loss"]}, cv=2))
    assert model.predict_proba(X).shape == (100, 2)


def test_xgboosts_unlisted_parameters_can_be_tuned(tmp_path):
    ranges = {"rate_drop": {"low": 0.1, "high": 0.5}, "min_split_loss": {"low": 0.0, "high": 2.0}}
    settings = {"tuning": {"trials": 2, "folds": 2}, "validation": {"folds": 2}}
    run = run_inline(sweep(written(**ranges), **settings), tmp_path)
    assert set(run.trials.state) == {"complete"}
    assert set(json.loads(run.trials.params[0])) == {"rate_drop", "gamma"}


@pytest.mark.parametrize("settings", [{}, {"booster": "dart"}, {"booster": "gblinear"}])
def test_every_setting_that_xgboost_reports_has_a_name(settings):
    def names(node):
        for key, value in node.items() if isinstance(node, dict) else ():
            yield from value if key.endswith("train_param") else names(value)

    booster = xgboost.train({"nthread": 1, **settings}, xgboost.DMatrix(X, Y), 1)
    reported = set(names(json.loads(booster.save_config())))
    assert "learning_rate" in reported
    assert reported - set(xgboost_names()) <= {"updater_seq"}  # Its own spelling of `updater`.


@pytest.mark.parametrize(
    "params", [{"interaction_constraints": [0, 1]}, {"monotone_constraints": ["up", 0, 0]}]
)
def test_a_malformed_constraint_is_refused_while_planning(params):
    with pytest.raises(InputError, match="Name the columns"):
        make_plan(sweep(written(**params)))
