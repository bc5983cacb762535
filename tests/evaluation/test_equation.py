"""The equation in the file's units gives the pipeline's risks, and the textbook's estimates."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from support import toy_frame

from hfsweep.evaluation.equation import NoEquation, equation_of
from hfsweep.evaluation.fitting import decide, fit_all_rows
from hfsweep.plan import make_plan

TRAIN = toy_frame(200).assign(sex=np.resize(["f", "m", "m"], 200), stage=np.resize([3, 1, 3, 2, 3], 200))
DAYS = np.random.default_rng(10).exponential(100, 200)
TIMED = {"frame": TRAIN.assign(days=DAYS), "target": "died", "time": "days", "horizon": 60}


def fitted(learner="logistic", keys=None, **settings):
    dataset = keys or {"frame": TRAIN, "target": "died", "categorical": ["stage"]}
    plan = make_plan({"datasets": [dataset], "learners": [learner], "tuning": "none", "seeds": 1} | settings)
    pipeline = fit_all_rows(plan.datasets[0], plan.candidates[0].recipe, 0)
    return pipeline, plan.datasets[0]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"prepare": {"scale": "minmax", "impute": "mean", "outliers": "replace"}},
        {"prepare": {"scale": "none", "bins": {"age": 4, "pressure": [120, 140]}}},
        {"selectors": [{"chi2": {"k": 3}}], "calibrate": "sigmoid"},
        {"resample": "weights"},
        {"learner": "cox", "keys": TIMED},
        {"learner": "cox", "keys": TIMED, "calibrate": "sigmoid"},
    ],
)
def test_it_gives_the_risks_of_the_pipeline_for_blanks_extremes_and_new_categories(settings):
    pipeline, data = fitted(**settings)
    new = data.features().astype({"pain": "str", "sex": "str"})
    new.loc[:9, "age"], new.loc[10:14, "age"], new.loc[15:19, "pressure"] = np.nan, 300, 120
    new.loc[20:24, "pain"], new.loc[25:29, "sex"], new.loc[30:34, "sex"] = "other", "x", np.nan
    new = new.astype({"pain": "category", "sex": "category"})
    assert equation_of(pipeline, data.columns).risk(new) == pytest.approx(decide(pipeline, new)[1], abs=1e-12)


def test_its_terms_and_their_covariance_are_those_of_statsmodels():
    pipeline, data = fitted({"logistic": {"C": 1e12, "tol": 1e-12}})
    equation, cleaned = equation_of(pipeline, data.columns), pipeline[0].transform(data.features())
    usual = TRAIN.pain.mode()[0]
    formula = f"died ~ age + pressure + noise + smoker + C(pain, Treatment('{usual}')) + I(1 * (sex == 'f'))"
    book = smf.logit(f"{formula} + C(stage)", cleaned.assign(died=data.y)).fit(disp=False)
    order = [0, 5, 6, 7, 8, 1, 2, 9, 3, 4]
    assert [term.name for term in equation.terms][-3:] == ["sex=f", "stage=2", "stage=3"]
    estimates = [equation.intercept, *(term.estimate for term in equation.terms)]
    assert estimates == pytest.approx(book.params.to_numpy()[order], abs=1e-4)

    X, risk = np.c_[np.ones(len(TRAIN)), pipeline[:-1].transform(data.features())], book.predict()
    covariance = np.linalg.pinv(X.T * risk * (1 - risk) @ X, 1e-10)
    carried = equation.from_fitted @ covariance @ equation.from_fitted.T
    assert np.sqrt(np.diag(carried)) == pytest.approx(book.bse.to_numpy()[order], rel=1e-6)


def test_the_first_labelled_code_is_the_reference(tmp_path):
    labels = {"stage": {1: "none", 2: "both", 3: "a few"}}
    frame = pd.DataFrame(TRAIN[["age", "stage", "died"]])
    pyreadstat.write_sav(frame, tmp_path / "train.sav", variable_value_labels=labels)
    pipeline, data = fitted(keys={"path": str(tmp_path / "train.sav"), "target": "died"})
    equation = equation_of(pipeline, data.columns)
    assert [term.name for term in equation.terms] == ["age", "stage=both", "stage=a few"]
    assert (equation.predictors[1].reference, equation.predictors[1].blank) == ("none", "a few")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"learner": "naive_bayes"}, "no plain logistic or Cox"),
        ({"selectors": ["interaction_pca"]}, "new columns"),
        ({"calibrate": "isotonic"}, "isotonic"),
    ],
)
def test_other_pipelines_say_why_they_have_none(settings, reason):
    pipeline, data = fitted(**settings)
    with pytest.raises(NoEquation, match=reason):
        equation_of(pipeline, data.columns)
