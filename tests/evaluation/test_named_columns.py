"""Parameters that refer to columns hold for the columns that the user named."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.pipeline import make_pipeline
from support import run_inline
from xgboost import XGBClassifier

from hfsweep import InputError
from hfsweep.evaluation.fitting import fit_all_rows
from hfsweep.plan import make_plan

HIST = "sklearn.ensemble:HistGradientBoostingClassifier"
FALLS = {"age": -1}
NUMBERS = ["noise", "dose", "age", "died"]


def frame(rows=300):
    """The risk rises with age, with dose, in men and in ward c. Categories come first in the file."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"ward": random.choice(list("abc"), rows), "sex": random.choice(["f", "m"], rows)})
    table[["noise", "dose", "age"]] = random.normal(size=(rows, 3))
    odds = 1.5 * (table.age + table.dose + (table.sex == "m") + (table.ward == "c") - 1)
    return table.assign(died=(random.logistic(size=rows) < odds).astype(int))


def sweep(learner, table=None, **settings):
    dataset = {"frame": frame() if table is None else table, "target": "died"}
    return {"datasets": [dataset], "learners": [learner], "seeds": 1, "tuning": "none"} | settings


def fitted(learner, table=None, **settings):
    (candidate,) = make_plan(sweep(learner, table, **settings)).candidates
    return fit_all_rows(candidate.dataset, candidate.recipe, 0)


def effect(model, column, low=-1.0, high=1.0, **fixed):
    """On each row's risk."""
    rows = frame(50).drop(columns="died").assign(**fixed)
    return np.subtract(*(model.predict_proba(rows.assign(**{column: value}))[:, 1] for value in (high, low)))


@pytest.mark.parametrize("selector", ["none", {"chi2": {"k": 4}}])
@pytest.mark.parametrize(
    "learner",
    [
        {"xgboost": {"monotone_constraints": FALLS, "n_estimators": 20}},
        {"lightgbm": {"mc": FALLS, "n_estimators": 20}},
        {"catboost": {"monotone_constraints": FALLS, "iterations": 30, "depth": 3}},
        {"catboost": {"ignored_features": ["age", "ward"], "cat_features": ["ward"], "iterations": 30}},
        {"catboost": {"first_feature_use_penalties": {"age": 1000}, "iterations": 30, "depth": 2}},
        {"lightgbm": {"feature_contri": {"age": 0}, "categorical_feature": ["sex"], "n_estimators": 20}},
        {"decision_tree": {"monotonic_cst": FALLS, "max_depth": 4}},
        {"random_forest": {"monotonic_cst": FALLS, "n_estimators": 10}},
        {"knn": {"p": 3, "metric_params": {"w": {"age": 0}}}},
        {
            "voting": {
                "members": [
                    {"lightgbm": {"mc": FALLS, "n_estimators": 20}},
                    {"xgboost": {"monotone_constraints": FALLS, "n_estimators": 20}},
                    {"catboost": {"monotone_constraints": FALLS, "iterations": 20, "depth": 2}},
                ]
            }
        },
        {HIST: {"monotonic_cst": FALLS, "categorical_features": ["ward"], "max_iter": 20}},
        VotingClassifier([("one", XGBClassifier(monotone_constraints=FALLS, n_jobs=1))], voting="soft"),
    ],
)
def test_the_named_column_is_constrained_and_no_other(learner, selector):
    model = fitted(learner, selectors=[selector])
    assert effect(model, "age").max() < 1e-6
    assert effect(model, "dose").mean() > 0.1


@pytest.mark.parametrize("constraint", [{"sex=m": -1}, {"sex=f": 1}])
def test_either_of_two_categories_may_be_named(constraint):
    assert effect(fitted({"lightgbm": {"monotone_constraints": constraint}}), "sex", "f", "m").max() <= 0
    assert effect(fitted("lightgbm"), "sex", "f", "m").mean() > 0.1


@pytest.mark.parametrize("name", ["xgboost", "lightgbm", HIST])
def test_columns_of_different_groups_do_not_interact(name):
    key = "interaction_cst" if name == HIST else "interaction_constraints"
    rounds = "max_iter" if name == HIST else "n_estimators"
    model = fitted({name: {key: [["age", "ward"], ["dose", "sex", "noise"]], rounds: 20}})

    def interaction(column, values):
        rows = frame(50).drop(columns="died")
        risks = [model.predict_proba(rows.assign(**{column: value})) for value in values]
        return np.ptp(np.subtract(*(np.log(risk[:, 1] / risk[:, 0]) for risk in risks))[rows.ward == "a"])

    assert interaction("age", (-1.0, 1.0)) < 1e-2 < interaction("dose", (-1.0, 1.0))


@pytest.mark.parametrize(
    ("name", "key"),
    [("xgboost", "monotone_constraints"), ("lightgbm", "mc"), ("random_forest", "monotonic_cst")],
)
def test_names_hold_in_tuning_in_folds_and_in_the_refit(name, key, tmp_path):
    table = frame()[["ward", "noise", "age", "died"]].assign(ward=lambda table: table.ward.to_numpy()[::-1])
    learners = [{name: {key: {"grid": [{"age": 1}, FALLS]}, "n_estimators": 20}}]
    settings = {
        "learners": learners,
        "tuning": {"trials": 2, "metric": "roc_auc"},
        "validation": {"folds": 2},
    }
    run = run_inline(sweep(None, table, **settings), tmp_path)
    against = run.results.learner_params.str.contains("-1")
    tuned = run.trials.groupby("cell_id").value.max()[run.results.cell_id].to_numpy()
    for auc in (tuned, run.results.roc_auc.to_numpy()):
        assert auc[against].item() < auc[~against].item() - 0.08
    run._plan = None  # As when the run is opened later.
    model = run.refit(run.results.candidate_id[against].item(), data=table)
    assert effect(model, "age").max() < 1e-6
    with pytest.raises(ValueError, match="names columns"):
        model.fit(table, table.died)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("xgboost", {"monotone_constraints": {"noise": -1}}),
        ("lightgbm", {"monotone_constraints": {"noise": -1}, "interaction_constraints": [["noise"]]}),
        ("catboost", {"ignored_features": ["noise"]}),
    ],
)
def test_a_column_that_does_not_reach_the_learner_constrains_nothing(name, params):
    selected = {"selectors": [{"chi2": {"k": 2}}]}
    left_out = {"datasets": [{"frame": frame(), "target": "died", "outcome_columns": ["noise"]}]}
    for settings in (selected, left_out):
        named, plain = (fitted({name: {"n_estimators": 9, **each}}, **settings) for each in (params, {}))
        np.testing.assert_allclose(effect(named, "age"), effect(plain, "age"))


def test_positions_stand_where_they_cannot_be_misread():
    learner = {"xgboost": {"monotone_constraints": [0, 0, -1], "interaction_constraints": [[0, 1], [2]]}}
    assert effect(fitted(learner, frame()[NUMBERS]), "age").max() < 1e-6


@pytest.mark.parametrize(
    ("learner", "settings", "message"),
    [
        ({"xgboost": {"monotone_constraints": [0, 0, 0, 1, -1]}}, {}, "constraints: {dose: 1, age: -1}`"),
        ({"xgboost": {"monotone_constraints": "(0,0,0,0,1)"}}, {}, "`monotone_constraints: {age: 1}`"),
        ({"xgboost": {"interaction_constraints": "[[0, 4], [3]]"}}, {}, "[[ward, age], [dose]]`"),
        ({"catboost": {"monotone_constraints": {4: 1}}}, {}, "{age: 1}`"),
        ({"catboost": {"monotone_constraints": "4:1"}}, {}, "Name the columns, like"),
        ({"catboost": {"cat_features": [0]}}, {}, "`cat_features: [ward]`"),
        ({"catboost": {"per_float_feature_quantization": ["0:border_count=8"]}}, {}, "leave it out"),
        ({HIST: {"categorical_features": [True, True, False, False, False]}}, {}, "[ward, sex]`"),
        ({"voting": {"members": [{"lightgbm": {"mc": [0, 0, 0, 0, 1]}}]}}, {}, "{age: 1}`"),
        (
            {"lightgbm": {"mc": [0, 0, 1]}},
            {"table": frame()[NUMBERS], "selectors": ["chi2"]},
            "selectors drop",
        ),
        ({"xgboost": {"monotone_constraints": [1]}}, {"table": frame()[NUMBERS]}, "gets 3 prepared columns"),
        ({"lightgbm": {"mc": {"choices": [FALLS, {"agee": 1}]}}}, {"tuning": {}}, "'agee'"),
        ({"lightgbm": {"mc": {"age": 2}}}, {}, "1 for a rising risk"),
        ({"lightgbm": {"mc": {"sex": 1}}}, {}, "sex=f or sex=m"),
        ({"lightgbm": {"mc": {"ward": 1}}}, {}, "no order"),
        ({"lightgbm": {"mc": ["age"]}}, {}, "Name the columns"),
        ({"lightgbm": {"interaction_constraints": ["age", "dose"]}}, {}, "groups of columns"),
        ({"catboost": {"cat_features": ["age"]}}, {}, "`categorical: [age]`"),
        ({"lightgbm": {"mc": FALLS}}, {"selectors": ["crosses"]}, "crosses makes other columns"),
        (
            make_pipeline(PCA(), HistGradientBoostingClassifier(monotonic_cst=FALLS)),
            {},
            "makes other columns",
        ),
    ],
)
def test_what_could_be_misread_is_refused_while_planning(learner, settings, message):
    with pytest.raises(InputError) as refusal:
        make_plan(sweep(learner, **settings))
    assert message in str(refusal.value)


def test_a_plug_in_selector_cannot_hide_a_named_column():
    with pytest.raises(ValueError, match="a selector has built 'pca0' from it"):
        fitted({"lightgbm": {"mc": FALLS}}, selectors=["sklearn.decomposition:PCA"])
