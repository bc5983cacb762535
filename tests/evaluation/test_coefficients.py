"""Coefficients and their intervals against statsmodels and published values, and the printed equation."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from explained import model_text, run_explained
from support import needs_data, toy_frame

from hfsweep.evaluation.coefficients import coefficients
from hfsweep.evaluation.units import Work
from hfsweep.plan import make_plan

PLAIN, COX = {"logistic": {"C": float("inf")}}, {"cox": {"alpha": 0}}
TBI = Path(os.environ.get("HFSWEEP_DATA", ""), "field", "TBI.sav")
NUMBERS = ["age", "noise", "smoker"]


def sweep_of(frame, learner=PLAIN, data=None, **keys):
    dataset = {"name": "ward", "frame": frame, "target": "died", **(data or {})}
    sweep = {"datasets": [dataset], "learners": [learner], "seeds": 1, "tuning": "none"}
    return sweep | {"validation": {"folds": 2}} | keys


def fitted(sweep):
    """The terms, and why they have no intervals, without running the cells first."""
    (candidate,) = make_plan(sweep).candidates
    result = coefficients(candidate.dataset, Work("", candidate.recipe, 0, 60, 0))
    found = json.loads(result.extras["answers"][0]["answer"])
    terms = pd.DataFrame(found["coefficients"]).set_index("term")[["estimate", "low", "high"]]
    return terms, found.get("no_interval")


def repeated(frame):
    rows = frame.loc[frame.index.repeat(3)].reset_index(names="patient")
    return rows.assign(noise=rows.noise + np.random.default_rng(0).normal(0, 0.3, len(rows)))


def timed(frame):
    random = np.random.default_rng(0)
    event, lost = random.exponential(np.exp((60 - frame.age) / 15)), random.exponential(2, len(frame))
    return frame[NUMBERS].assign(died=(event < lost).astype(int), days=np.minimum(event, lost))


def test_logistic_intervals_are_those_of_statsmodels():
    frame = toy_frame(300).dropna()
    found, _ = fitted(sweep_of(frame))
    (reference,) = found.index[found.estimate == 0]
    design = pd.get_dummies(frame.drop(columns="died"), prefix_sep="=", dtype=float).drop(columns=reference)
    fit = sm.Logit(frame.died, design.assign(intercept=1.0)).fit(disp=0)
    np.testing.assert_allclose(found.loc[fit.params.index], np.c_[fit.params, fit.conf_int()], atol=1e-5)


def test_repeated_patients_get_cluster_robust_intervals():
    frame = repeated(toy_frame(100)[[*NUMBERS, "died"]])
    found, _ = fitted(sweep_of(frame, data={"group": "patient"}))
    clusters = {"groups": frame.patient, "use_correction": False}
    fit = sm.Logit(frame.died, sm.add_constant(frame[NUMBERS])).fit(
        disp=0, cov_type="cluster", cov_kwds=clusters
    )
    np.testing.assert_allclose(
        (found.high - found.low) / 2, 1.959964 * fit.bse * (100 / 99) ** 0.5, rtol=1e-5
    )


@pytest.mark.parametrize("repeats", [False, True])
def test_cox_intervals_are_those_of_statsmodels(repeats):
    frame, data = timed(toy_frame(150)), {"time": "days", "horizon": 1}
    if repeats:  # Without ties, where statsmodels' robust errors are Breslow's.
        frame, data = repeated(frame), data | {"group": "patient"}
        frame["days"] += 1e-6 * np.arange(len(frame))
    found, _ = fitted(sweep_of(frame, COX, data))
    fit = sm.PHReg(frame.days, frame[NUMBERS], frame.died, ties="efron").fit(groups=frame.get("patient"))
    np.testing.assert_allclose(found.estimate[NUMBERS], fit.params, rtol=1e-5)
    reach = 1.959964 * fit.bse * (150 / 149 if repeats else 1) ** 0.5
    np.testing.assert_allclose((found.high - found.estimate)[NUMBERS], reach, rtol=1e-4)


@pytest.mark.parametrize(
    ("reason", "change", "keys"),
    [
        ("penalty", {}, {"learner": "logistic"}),
        ("selector", {}, {"selectors": [{"chi2": {"k": 2}}]}),
        ("resampled", {}, {"resample": "weights"}),
        ("collinear", {"months": lambda x: 12 * x.age}, {}),
        ("separation", {"smoker": lambda x: x.smoker * x.died * (x.index < 40)}, {}),
        (None, {}, {"selectors": [{"columns": {"drop": ["noise"]}}]}),
    ],
)
def test_an_interval_that_would_be_false_is_withheld(reason, change, keys):
    found, why = fitted(sweep_of(toy_frame().drop(columns="pain").assign(**change), **keys))
    assert why == reason
    assert found.estimate.notna().all() and (found.low.isna() == bool(reason)).all()


def test_a_cox_likelihood_without_a_maximum_gives_no_interval():
    frame = timed(toy_frame(150))
    frame["smoker"] *= 1 - frame.died
    assert fitted(sweep_of(frame, COX, {"time": "days", "horizon": 1, "use": ["smoker"]}))[1] == "separation"


def by_hand(lines, row):
    """Reads the report's words as a patient's doctor would."""
    (blanks,) = (line.partition(": ")[2][:-1] for line in lines if line.startswith("A blank counts as"))
    values = dict(each.split(" ") for each in blanks.split("; ")) | row.dropna().to_dict()
    names = {"exp": np.exp, "ln": np.log} | {k: v if k == "pain" else float(v) for k, v in values.items()}
    for line in lines:
        if found := re.match(r"(S|p|risk) = ([^,]*)", line):
            formula = found[2].translate(str.maketrans("−×\xa0", "-* "))
            names[found[1]] = eval(re.sub(r"\[(\w+) is (\w+)\]", r"(\1 == '\2')", formula), names)
    return names["risk"]


@pytest.mark.parametrize("kind", ["tuned", "calibrated", "cox"])
def test_the_printed_equation_gives_the_refitted_models_risks(kind, tmp_path):
    frame = toy_frame(150).assign(year=lambda x: 2010 + x.index % 7 + x.smoker)
    keys = {"tuned": {"tuning": {"trials": 2}}, "calibrated": {"calibrate": True}}.get(kind, {})
    if kind == "cox":
        frame, keys = frame.assign(**timed(frame)), {"data": {"time": "days", "horizon": 1}}
    run = run_explained(sweep_of(frame, COX if kind == "cox" else "logistic", **keys), tmp_path)
    lines = model_text(run).splitlines()
    risks = [by_hand(lines, row) for _, row in frame.iterrows()]
    np.testing.assert_allclose(risks, run.refit().predict_proba(frame)[:, 1], atol=5e-4)


@pytest.mark.skipif(not TBI.is_file(), reason="HFSWEEP_DATA names no folder with field/TBI.sav")
def test_the_odds_ratios_of_the_tirilazad_trial():
    trial = pd.read_spss(TBI, convert_categoricals=False).query("trial == '74'")
    frame = trial[["age", "d.motor"]].assign(pupil=trial["pupil.i"], died=trial["d.unfav"])
    frame["pupil"] = frame.pupil.astype(int).map({1: "both", 2: "one", 3: "neither"})
    found = np.exp(fitted(sweep_of(frame))[0]).loc[["age", "d.motor", "pupil=one", "pupil=neither"]]
    expected = [
        1.0350,
        1.0255,
        1.0446,
        0.5647,
        0.4956,
        0.6434,
        2.1645,
        1.5075,
        3.1078,
        3.7728,
        2.4569,
        5.7934,
    ]
    np.testing.assert_allclose(found.to_numpy().ravel(), expected, atol=1e-4)


@needs_data("heart_failure")
def test_the_hazard_ratios_of_heart_failure(tmp_path):
    data = {"name": "heart_failure", "time": "time", "horizon": 180}
    run = run_explained({"datasets": [data], "learners": [COX], "seeds": 1}, tmp_path)
    names = ["age", "anaemia", "ejection_fraction", "high_blood_pressure", "serum_creatinine"]
    expected = [1.0475, 1.5843, 0.9522, 1.6092, 1.3786]
    np.testing.assert_allclose(
        np.exp(run.stored("coefficients").set_index("term").estimate[names]), expected, atol=1e-4
    )
