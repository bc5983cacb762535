"""The forest plot and the Kaplan-Meier curves, against independent implementations."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.duration.survfunc import CumIncidenceRight
from statsmodels.stats.meta_analysis import combine_effects

from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.predictions import HeldOut
from hfsweep.analysis.random_effects import LOG, LOG_ODDS, pool
from hfsweep.analysis.risk_groups import risk_groups, ticks
from hfsweep.analysis.sites import site_results
from hfsweep.outcomes.observed import FollowUp
from hfsweep.proportions import Z
from tests.support import run_inline


def cohort(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    ends = np.array(
        [random.uniform(0, 12, rows), random.exponential(6 / np.exp(x)), random.exponential(20, rows)]
    )
    return pd.DataFrame({"x": x, "years": ends.min(axis=0), "status": ends.argmin(axis=0)})


def look_at(frame, fold, timed):
    followed = FollowUp(frame.years.to_numpy(), frame.status.to_numpy(), 5)
    row, risk = np.arange(len(frame)), stats.norm.cdf(frame.x)
    cell = HeldOut(0, "probability", row, fold, followed.y, (risk > 0.5).astype(int), risk)
    cell = cell._replace(follow_up=followed, weight=followed.weights) if timed else cell
    return Diagnostics([cell], pd.DataFrame({"row": row, "y": followed.y, "group": row}))


@pytest.mark.parametrize("seed", range(5))
def test_the_random_effects_model_is_that_of_statsmodels(seed):
    random = np.random.default_rng(seed)
    values, errors = random.normal(0, 0.5, 7), random.uniform(0.05, 0.2, 7)
    found = pool(np.exp([values, values - Z * errors, values + Z * errors]).T, LOG)
    theirs = combine_effects(values, errors**2, method_re="pm", use_t=True)
    assert np.log(found.mean) == pytest.approx([theirs.mean_effect_re, *theirs.conf_int()[3]], abs=1e-4)


@pytest.mark.parametrize("sites", [3, 4, 12])
def test_very_large_sites_give_the_textbook_prediction_interval(sites):
    values = np.random.default_rng(sites).normal(0, 0.2, sites)
    found = pool(np.exp([values, values - 1e-4, values + 1e-4]).T, LOG)
    exact = stats.t.interval(0.95, sites - 1, values.mean(), values.std(ddof=1) * np.sqrt(1 + 1 / sites))
    assert np.log(found.new_site[1:]) == pytest.approx(exact, abs=0.02 * np.ptp(exact))


def test_the_prediction_interval_holds_a_new_site_even_if_sites_are_small():
    random, held = np.random.default_rng(0), []
    for _ in range(150):
        errors = random.uniform(0.15, 0.35, 10)
        values = random.normal(0, np.hypot(0.2, errors))
        _, low, high = np.log(
            pool(np.exp([values, values - Z * errors, values + Z * errors]).T, LOG).new_site
        )
        held.append(stats.norm.cdf(high / 0.2) - stats.norm.cdf(low / 0.2))
    assert 0.92 < np.mean(held) < 0.98


def test_a_perfect_site_counts_and_two_sites_are_too_few():
    usual = [(0.8, 0.7, 0.87), (0.78, 0.7, 0.85)]
    assert pool([*usual, (np.nan,) * 3], LOG_ODDS) is None
    assert pool([*usual, (1, 0.8, 1)], LOG_ODDS).mean[0] > 0.8


def test_each_site_has_its_own_figures_and_a_tiny_one_has_none():
    frame, fold = cohort(305), np.arange(305) // 100
    look = look_at(frame, fold, timed=False)
    sites, cell = site_results(look, list("abcd")), look.cells[0]
    assert [site.name for site in sites] == list("abc")
    for number, site in enumerate(sites):
        y, risk = cell.y[fold == number], cell.score[fold == number]
        assert site.auc[0] == pytest.approx(roc_auc_score(y, risk))
        assert site.observed_expected[0] == pytest.approx(y.mean() / risk.mean())


@pytest.mark.parametrize("rows", [70, 150, 400, 3000])
def test_the_curves_are_the_cumulative_incidence_and_no_step_is_a_few_patients(rows):
    frame = cohort(rows, seed=rows)
    groups = risk_groups(look_at(frame, np.zeros(rows, int), timed=True))
    assert len(groups) == (2 if rows < 90 else 3)
    ranked, ends = frame.sort_values("x"), np.cumsum([0, *(group.patients for group in groups)])
    for group, (start, end) in zip(groups, pairwise(ends), strict=True):
        own = ranked[start:end]
        with np.errstate(all="ignore"):  # in its standard errors
            theirs = CumIncidenceRight(own.years, own.status)
        expected = np.append(0, theirs.cinc[0])[theirs.times.searchsorted(group.times, "right")]
        assert group.risks == pytest.approx(expected)
        steps = np.histogram(own.years[own.status == 1], group.times)[0]
        assert len(steps) == 1 or not ((steps > 0) & (steps < 5)).any()
        truth = [(own.years >= tick).sum() for tick in ticks(5)]
        assert [count for count, _ in group.at_risk] == [
            count if exact else round(count, -1)
            for count, (_, exact) in zip(truth, group.at_risk, strict=True)
        ]
        exact = [count for count, is_exact in group.at_risk if is_exact]
        assert all(gap == 0 or gap >= 10 for gap in -np.diff([*exact, 0]))


@pytest.mark.parametrize("horizon", [0.25, 1, 4.99, 7, 12, 30, 180, 365, 1825, 86_400])
def test_the_axis_has_a_few_times_from_zero_to_the_horizon(horizon):
    marks = ticks(horizon)
    assert (marks[0], marks[-1]) == (0, horizon)
    assert 4 <= len(marks) <= 7
    assert np.diff(marks).min() > horizon / 15


def test_the_report_shows_the_follow_up_the_periods_and_the_risk_groups(tmp_path):
    frame = cohort(600).assign(entry=np.resize(["2011Q4", "2012Q1", "2012Q2"], 600))
    dataset = {"frame": frame, "target": "status", "competing": 2, "time": "years", "horizon": 5}
    sweep = {"datasets": [dataset], "learners": ["cox"], "validation": {"forward": "entry"}, "tuning": "none"}
    run_inline(sweep, tmp_path, report=True)
    text = (tmp_path / "report.md").read_text()
    assert f"{((frame.status == 0) & (frame.years < 5)).sum()} had been censored" in text
    assert "| 2012Q2 | 200 |" in text
    assert "The first period, 2011Q4, only trains" in text
    assert "too few to say what to expect" in text
    assert "Cumulative incidence by risk group" in text
