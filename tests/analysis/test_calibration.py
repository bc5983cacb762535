"""Calibration, and the figures under censoring, against statsmodels, scikit-survival and known truths."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import confusion_matrix
from sksurv.metrics import cumulative_dynamic_auc
from sksurv.nonparametric import cumulative_incidence_competing_risks
from sksurv.util import Surv

from hfsweep.analysis.calibration import linear, risk_of
from hfsweep.analysis.curves import calibration_curve, decision_curve, ranking_curves, risk_range
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.predictions import HeldOut
from hfsweep.analysis.regressions import cox_slope, with_censoring
from hfsweep.outcomes.observed import FollowUp
from hfsweep.report.risks import risk_faults


def look(seen, *risks, fold=None, group=None, **subgroups):
    """`seen` is labels or a follow-up, and there are risks for each seed."""
    timed = {"follow_up": seen, "weight": seen.weights} if isinstance(seen, FollowUp) else {}
    y = seen.y if timed else seen
    row = np.arange(len(y))
    fold = 0 * row if fold is None else fold
    cells = [HeldOut(n, "probability", row, fold, y, 1 * (r > 0.5), r, **timed) for n, r in enumerate(risks)]
    rows = {"row": row, "y": y, "group": row if group is None else group}
    return Diagnostics(cells, pd.DataFrame(rows | {f"subgroup:{k}": v for k, v in subgroups.items()}))


def binary(rows, seed=0, base=-1.0):
    rng = np.random.default_rng(seed)
    risk = expit(base + rng.normal(size=rows))
    return 1 * (rng.random(rows) < risk), risk


def timed(rows, seed=0, lost=1.0, competing=1e-9):
    """The follow-up, the true risks by time 1 without competing events, and the uncensored outcomes."""
    rng = np.random.default_rng(seed)
    hazard = np.exp(rng.normal(-0.8, 0.8, rows))
    ends = np.column_stack([rng.exponential(size=rows) / rate for rate in (lost, hazard, competing)])
    return FollowUp(ends.min(axis=1), ends.argmin(axis=1), 1.0), -np.expm1(-hazard), 1 * (ends[:, 1] <= 1)


def test_the_intervals_are_those_of_statsmodels_with_clusters():
    y, risk = (np.repeat(each, 3) for each in binary(400))
    group, odds = np.arange(1200) // 3, 1.5 * logit(risk) + 0.5
    found, robust = look(y, expit(odds), group=group).calibration, {"cov_kwds": {"groups": group}}
    line = sm.GLM(y, sm.add_constant(odds), sm.families.Binomial()).fit(cov_type="cluster", **robust)
    shift = sm.GLM(y, np.ones(1200), sm.families.Binomial(), odds).fit(cov_type="cluster", **robust)
    assert found.slope == pytest.approx((line.params[1], *line.conf_int()[1]), abs=0.002)
    assert found.updated_intercept == pytest.approx(line.params[0], abs=1e-5)
    assert found.intercept == pytest.approx((shift.params[0], *shift.conf_int()[0]), abs=0.005)


def test_more_seeds_do_not_narrow_the_intervals():
    y, risk = binary(300)
    noisy = expit(logit(risk) + np.random.default_rng(1).normal(size=(10, 300)))
    each = [look(y, one).calibration.figures for one in noisy]
    for name, (_, low, high) in look(y, *noisy).calibration.figures.items():
        assert high - low == pytest.approx(np.mean([f[name][2] - f[name][1] for f in each]), rel=0.03)


def test_a_timed_slope_is_that_of_a_cox_model_cut_at_the_horizon():
    seen, risk, _ = timed(500)
    seen = FollowUp(np.ceil(seen.time * 20) / 20, seen.event, 1.0)
    predictor = np.log(-np.log(1 - risk**2))
    cox = sm.PHReg(seen.time.clip(max=1), predictor, seen.y, ties="efron").fit()
    found = look(seen, risk**2).calibration
    assert found.slope == pytest.approx((cox.params[0], *cox.conf_int()[0]), abs=0.02)
    assert found.slope[0] == pytest.approx(cox.params[0], abs=1e-5)
    for updated in (predictor + found.intercept[0], found.slope[0] * predictor + found.updated_intercept):
        assert np.mean(1 - np.exp(-np.exp(updated))) == pytest.approx(found.observed)


def test_a_patients_influence_on_the_cox_slope_is_the_change_without_them():
    seen, risk, _ = timed(200, competing=0.4)
    x, rows = linear(risk, True), np.arange(200)
    fit = cox_slope(x, seen)
    without = [cox_slope(x[rows != n], seen.take(rows != n)).coefficients[0] for n in range(25)]
    assert fit.influence[:25, 0] == pytest.approx(fit.coefficients[0] - np.array(without), abs=0.002)


def test_the_observed_risk_and_its_variance_are_kaplan_meiers():
    seen, risk, _ = timed(500)
    found, curve = look(seen, risk), sm.SurvfuncRight(seen.time, seen.event)
    last = curve.surv_times.searchsorted(1, "right") - 1
    assert found.calibration.observed == pytest.approx(1 - curve.surv_prob[last])
    influence = with_censoring(found.cells[0], seen.y - found.calibration.observed) / 500
    assert np.linalg.norm(influence) == pytest.approx(curve.surv_prob_se[last], rel=0.01)


def test_with_competing_events_the_observed_risk_is_aalen_johansens():
    seen, risk, _ = timed(500, competing=0.6)
    times, risks = cumulative_incidence_competing_risks(seen.event, seen.time)
    assert look(seen, risk).calibration.observed == pytest.approx(risks[1, times.searchsorted(1) - 1])


@pytest.mark.parametrize("draw", [binary, timed])
def test_intervals_hold_the_truth_and_true_risks_are_seldom_called_off(draw):
    looks = [look(*draw(250, seed)[:2]) for seed in range(300)]
    for name, truth in zip(looks[0].calibration.figures, (1, 1, 0), strict=True):
        _, low, high = np.transpose([each.calibration.figures[name] for each in looks])
        assert 0.91 < np.mean((low < truth) & (truth < high)) < 0.99
    assert np.mean([bool(risk_faults(each)) for each in looks]) < 0.06


def test_censoring_leaves_the_curves_and_cut_offs_as_they_would_be_without_it():
    seen, risk, uncensored = timed(20_000)
    censored, whole = look(seen, risk), look(uncensored, risk)
    assert seen.y.mean() < uncensored.mean() - 0.1
    pairs = [
        *zip(ranking_curves(censored.cells), ranking_curves(whole.cells), strict=True),
        (decision_curve(censored.passes)[:35], decision_curve(whole.passes)[:35]),
        (censored.at([0.3, 0.5])[["flagged", "mean"]], whole.at([0.3, 0.5])[["flagged", "mean"]]),
    ]
    for one, other in pairs:
        assert one.to_numpy() == pytest.approx(other.to_numpy(), abs=0.025)
    assert censored.confusion == pytest.approx(whole.confusion, rel=0.05)
    outcomes = Surv.from_arrays(seen.event == 1, seen.time)
    area = np.trapezoid(pairs[0][0]["true_positive_rate"], pairs[0][0]["false_positive_rate"])
    assert area == pytest.approx(cumulative_dynamic_auc(outcomes, outcomes, risk, [1])[1], abs=0.003)


@pytest.mark.parametrize("draw", [binary, timed])
def test_the_curve_follows_a_bend(draw):
    seen, risk = draw(20_000)[:2]
    found = look(seen, risk**2)
    curve = calibration_curve(found.passes, found.bootstrap)
    assert curve["observed"].to_numpy() == pytest.approx(np.sqrt(curve["predicted"]), abs=0.04)
    assert min((risk**2 <= curve["predicted"].min()).sum(), (risk**2 >= curve["predicted"].max()).sum()) >= 10


def test_a_subgroup_is_weighted_by_its_own_censoring_and_needs_some_at_the_horizon():
    ward = np.repeat(["kept", "leaving", "new"], [4000, 4000, 60])
    seen, risk, _ = timed(8060, lost=np.select([ward == "kept", ward == "leaving"], [0.01, 1.5], 20))
    found = look(seen, risk, ward=ward).subgroups()
    ratios = found.query("metric == 'observed_expected'").set_index("level")["mean"]
    assert ratios.to_dict() == pytest.approx({"kept": 1, "leaving": 1}, abs=0.06)
    assert found.query("level == 'new'")["mean"].isna().tolist() == [True]


@pytest.mark.parametrize(
    ("stretch", "shift", "verdict"),
    [(1, 1, "high"), (1, -1, "low"), (2, 0.7, "extreme"), (0.4, -0.5, "moderate")],
)
def test_each_fault_is_named(stretch, shift, verdict):
    y, risk = binary(2000)
    assert look(y, expit(stretch * logit(risk) + shift)).calibration.faults() == [verdict]


def test_an_error_that_is_certain_but_small_is_no_fault():
    y, risk = binary(100_000)
    found = look(y, expit(1.1 * logit(risk) + 0.15)).calibration
    assert max(found.slope[2], found.observed_expected[2]) < 1
    assert found.faults() == []


def test_a_group_without_events_is_still_judged():
    found = look(np.zeros(50, int), np.linspace(0.2, 0.4, 50)).calibration
    assert found.faults() == ["high"]
    assert found.observed_expected[:2] == pytest.approx((0, 0))
    assert math.isnan(found.intercept[0])


@pytest.mark.parametrize("draw", [binary, timed])
def test_sites_that_err_in_opposite_ways_are_not_hidden(draw):
    (seen, risk), site = draw(1500)[:2], np.arange(1500) % 3
    wrong = risk_of(linear(risk, draw is timed) + np.array([0.6, -0.8, 0])[site], draw is timed)
    found = look(seen, wrong, wrong, fold=site)
    assert not {"high", "low"} & set(found.calibration.faults())
    verdict, rest = risk_faults(found, '{"validation": {"by": "site"}}')[-1]
    assert verdict == "Pooling hides that sites differ:"
    assert rest.startswith(" among 3, risks are too high in 1 (")
    assert "too low in 1" in rest


def test_a_rare_outcome_gets_low_cut_offs_and_a_short_axis():
    y, risk = binary(8000, base=-4.5)
    found = look(y, risk)
    cuts, even = found.useful_cut_offs
    assert risk_range(found.passes) <= 0.2
    assert even <= 0.03
    for cut, figures in found.at(cuts).groupby("cut_off"):
        tn, fp, fn, tp = confusion_matrix(y, risk >= cut).ravel()
        expected = [tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn)]
        assert figures["mean"].tolist() == pytest.approx(expected)
        assert figures["flagged"].iloc[0] == pytest.approx((tp + fp) / 8000)
    assert np.histogram(risk, [0, *cuts, 1])[0].min() >= 10


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1e-9, 0.02, 0.3, 0.31, 0.9, 1]), st.integers(0, 3), st.integers(0, 2)),
        min_size=30,
        max_size=80,
    ),
    st.booleans(),
)
def test_awkward_risks_give_ordered_intervals_or_none(rows, is_timed):
    risk, time, event = np.transpose(rows)
    seen = FollowUp(time, event.astype(int), 2.0) if is_timed else 1 * (event == 1)
    found = look(seen, risk, fold=np.arange(len(risk)) % 2)
    for value, low, high in found.calibration.figures.values():
        assert not (value < low - 1e-6 or value > high + 1e-6)
        assert not np.isinf([value, low, high]).any()
    assert "nan" not in str(risk_faults(found))
    assert calibration_curve(found.passes, found.bootstrap).notna().all(axis=None)
