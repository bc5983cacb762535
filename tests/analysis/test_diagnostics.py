import json
import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit, logit
from simulated_run import chances, simulated_run
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score

from hfsweep.analysis.curves import decision_curve, ranking_curves
from hfsweep.analysis.diagnostics import diagnose
from hfsweep.analysis.effort import time_spent, tuning_history
from hfsweep.analysis.stability import agreement, selection_stability
from hfsweep.analysis.subgroups import OTHER, safe_levels, subgroup_results

quick = settings(derandomize=True, database=None, deadline=None, max_examples=40)
Y = np.random.default_rng(0).integers(2, size=400)
SCORES = chances(Y, 1.2, np.random.default_rng(1))


def diagnosed(seeds=3, score_kind="probability", **options):
    run = simulated_run(Y, [{"scores": [SCORES] * seeds, "score_kind": score_kind}], **options)
    return run, diagnose(run.results, run.read, run.rows)["c0"]


def calibrated(scores):
    run = simulated_run(Y, [{"scores": [scores]}])
    return diagnose(run.results, run.read, run.rows)["c0"].calibration


def subgroups(**options):
    run, found = diagnosed(**options)
    return subgroup_results(found.passes, run.rows)


def test_the_curves_enclose_the_reported_areas():
    run, found = diagnosed()
    roc, precision_recall = ranking_curves(found.cells)
    area = np.trapezoid(roc["true_positive_rate"], roc["false_positive_rate"])
    assert area == pytest.approx(run.results["roc_auc"].mean(), abs=0.005)
    precision = precision_recall["precision"].mean()
    assert precision == pytest.approx(run.results["average_precision"].mean(), abs=0.01)


def test_counts_are_patients_whatever_the_number_of_seeds():
    run, found = diagnosed(sex=np.resize(["f", "m"], 400))
    counts = [found.confusion[name] for name in ("tn", "fp", "fn", "tp")]
    assert counts == confusion_matrix(Y, SCORES > 0.5).ravel().tolist()
    assert set(subgroup_results(found.passes, run.rows)["patients"]) == {200}


def test_single_splits_count_each_tested_patient_once():
    run, found = diagnosed(test_size=100, sex=np.resize(["f", "m"], 400))
    tested = run.predictions["row"].unique().to_numpy(int)
    women = tested[tested % 2 == 0]
    auc = subgroup_results(found.passes, run.rows).query("level == 'f' and metric == 'roc_auc'").iloc[0]
    assert sorted(found.passes[0].row) == sorted(tested)
    assert (auc["patients"], auc["positives"]) == (len(women), Y[women].sum())
    assert auc["mean"] == pytest.approx(roc_auc_score(Y[women], SCORES[women]), abs=0.02)


@pytest.mark.parametrize("design", [{"folds": 5}, {"test_size": 100}])
def test_curves_and_subgroups_ignore_the_scale_of_each_fitted_model(design):
    run, found = diagnosed(sex=np.resize(["f", "m"], 400), **design)
    shift = run.predictions["fold"] + run.predictions["cell_id"].str[-1].astype(int)
    run.predictions["score"] = (run.predictions["score"] + shift) / 10
    rescaled = diagnose(run.results, run.read, run.rows)["c0"]
    pd.testing.assert_frame_equal(ranking_curves(rescaled.cells)[0], ranking_curves(found.cells)[0])
    aucs = (
        subgroup_results(each.passes, run.rows).query("metric == 'roc_auc'") for each in (found, rescaled)
    )
    pd.testing.assert_frame_equal(*aucs)


def test_net_benefit_weighs_false_positives_by_the_odds_of_the_threshold():
    point = decision_curve(diagnosed()[1].passes).set_index("threshold").loc[0.2]
    _, fp, _, tp = confusion_matrix(Y, SCORES >= 0.2, normalize="all").ravel()
    assert point["net_benefit"] == pytest.approx(tp - fp / 4)
    assert point["treat_all"] == pytest.approx(Y.mean() - (1 - Y.mean()) / 4)


def test_margins_have_no_calibration():
    _, found = diagnosed(score_kind="margin")
    assert not found.has_risks
    assert found.useful_cut_offs == ([], None)


@pytest.mark.parametrize(("stretch", "shift"), [(1, 0), (3, 1), (0.2, -6)])
def test_calibration_slope_and_intercept_match_other_solvers(stretch, shift):
    odds = (stretch * logit(SCORES) + shift).clip(-13, 13)
    slope = LogisticRegression(C=math.inf, tol=1e-10).fit(odds[:, None], Y).coef_.item()
    intercept = brentq(lambda offset: (expit(odds + offset) - Y).sum(), -20, 20)
    found = calibrated(expit(odds))
    assert (found.slope[0], found.intercept[0]) == pytest.approx((slope, intercept), abs=1e-3)


@pytest.mark.parametrize("scores", [np.full(400, 0.4), Y * 1.0], ids=["constant", "perfect"])
def test_scores_that_do_not_overlap_have_no_slope(scores):
    assert math.isnan(calibrated(scores).slope[0])


def test_a_small_subgroup_cannot_be_had_by_subtraction():
    found = subgroups(site=np.repeat([*"abc"], [297, 100, 3]), sex=np.repeat([*"fm"], [396, 4]))
    shown = found[["subgroup", "level", "patients"]].drop_duplicates().to_numpy().tolist()
    assert shown == [["site", OTHER, 103], ["site", "a", 297]]


def test_many_rows_of_a_few_patients_are_a_small_subgroup():
    group = np.maximum(np.arange(400), 49)
    assert subgroups(group=group, site=np.repeat([*"ab"], [50, 350])).empty


def test_a_subgroup_with_one_class_has_no_auc():
    metrics = subgroups(outcome=Y.astype(str)).query("level == '1'")["metric"]
    assert set(metrics) == {"accuracy", "recall", "brier", "log_loss", "observed_expected"}


@quick
@given(
    st.lists(st.tuples(st.sampled_from([*"aaabbbcd", None]), st.integers(0, 60)), min_size=20, max_size=90)
)
def test_every_level_shown_has_ten_patients_and_none_is_left_out(rows):
    level, patient = (pd.Series(column) for column in zip(*rows, strict=True))
    levels = safe_levels(level, patient)
    assert levels.notna().all()
    assert levels.nunique() == 1 or patient.groupby(levels).nunique().min() >= 10


@quick
@given(st.lists(st.frozensets(st.sampled_from("abcd")), min_size=2, max_size=8))
def test_agreement_is_the_mean_jaccard_index(choices):
    each = [len(a & b) / len(a | b) if a | b else 1 for a, b in combinations(choices, 2)]
    assert agreement(choices) == pytest.approx(np.mean(each))


def test_stability_counts_each_fold_once_however_many_learners_share_it():
    results = simulated_run(
        Y, [{"scores": [SCORES], "selector": name} for name in ("chi2", "chi2", "none")]
    ).results

    def read_folds(ids):
        return pd.DataFrame([{"cell_id": id, "features": used} for id in ids for used in (["a"], ["a", "b"])])

    selectors, features = selection_stability(results, read_folds)
    assert selectors[["selector", "folds", "kept", "agreement"]].to_numpy().tolist() == [
        ["chi2", 2, 1.5, 0.5]
    ]
    assert features[["feature", "share"]].to_numpy().tolist() == [["a", 1], ["b", 0.5]]
    assert selection_stability(results[2:], read_folds).selectors.empty


def test_tuning_history_follows_the_best_complete_trial():
    protocol = json.dumps({"tuning": {"metric": "brier"}})
    results = simulated_run(Y, [{"scores": [SCORES], "protocol": protocol}, {"scores": [SCORES]}]).results
    trials = pd.DataFrame(
        {
            "cell_id": "c0-0",
            "fold": [0, 0, 0, 1, 1],
            "trial": [0, 1, 2, 0, 1],
            "value": [0.3, 0.0, 0.1, 0.2, 0.4],
            "state": ["complete", "pruned", "complete", "complete", "complete"],
        }
    )
    assert tuning_history(results, lambda ids: trials)["best"].tolist() == pytest.approx([0.25, 0.25, 0.15])
    assert tuning_history(results, lambda ids: trials[:0]).empty
    assert tuning_history(results[:0], None).empty


def test_time_is_shared_out_within_a_data_set():
    results = pd.DataFrame({"dataset": [*"aaab"], "learner": [*"xyyx"], "seconds": [1.0, 1.0, 2.0, 5.0]})
    spent = time_spent(results)[["learner", "cells", "share"]].to_numpy().tolist()
    assert spent == [["y", 2, 0.75], ["x", 1, 0.25], ["x", 1, 1.0]]
