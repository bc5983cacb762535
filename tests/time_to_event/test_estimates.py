"""Weights, metrics and Cox's model, against scikit-survival, statsmodels and counting by hand."""

import numpy as np
import pytest
from followed import HORIZON, follow_up_of, followed_frame
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import brier_score, concordance_index_censored, cumulative_dynamic_auc
from sksurv.nonparametric import cumulative_incidence_competing_risks
from sksurv.util import Surv
from statsmodels.duration.hazard_regression import PHReg

from hfsweep.learners.cox import Cox
from hfsweep.outcomes.observed import FollowUp

seeded = settings(max_examples=60, deadline=None, derandomize=True)
patients = st.lists(
    st.tuples(st.integers(0, 8), st.integers(0, 2), st.integers(0, 4)), min_size=2, max_size=30
)


def figures(follow_up, score):
    columns = {"y_pred": 1 * (score > 0.5), "score": score, "fold": np.zeros(len(score))}
    return FollowUp.results(follow_up.truth() | columns, "probability")


@seeded
@given(patients)
def test_the_weighted_share_of_events_is_aalen_and_johansens_risk(table):
    time, event, _ = map(np.array, zip(*table, (5, 0, 0), (2, 1, 0), (3, 2, 0), strict=True))
    follow_up = FollowUp(1.0 * time, event, 5)
    days, risks = cumulative_incidence_competing_risks(event, 1.0 * time)
    assert follow_up.weights.mean() == pytest.approx(1)
    assert np.mean(follow_up.weights * follow_up.y) == pytest.approx(risks[1, days <= 5][-1])
    assert follow_up.risk_by(days) == pytest.approx(risks[1])


@seeded
@given(patients)
def test_the_c_index_counts_every_pair_whose_order_is_known(table):
    def outlasts(other, first):
        return other[1] == 2 or other[0] > first[0] or (other[0] == first[0] and other[1] == 0)

    pairs = [
        np.sign(one[2] - other[2]) for one in table for other in table if one[1] == 1 and outlasts(other, one)
    ]
    assume(pairs)
    time, event, score = map(np.array, zip(*table, strict=True))
    assert figures(FollowUp(1.0 * time, event, 5), score / 4)["c_index"] == pytest.approx(
        (np.mean(pairs) + 1) / 2
    )


def test_resampling_the_c_index_is_close_to_counting_again():
    frame, risk = followed_frame(400)
    follow_up, drawn = follow_up_of(frame), np.random.default_rng(0).poisson(size=(400, 30))
    copies = [np.repeat(np.arange(400), counts) for counts in drawn.T]
    counted = [
        concordance_index_censored(follow_up.event[at] == 1, follow_up.time[at], risk[at])[0] for at in copies
    ]
    assert np.std(follow_up.c_index(risk, np.zeros(400), 1.0 * drawn) - counted) < np.std(counted) / 5


def test_the_metrics_equal_scikit_survivals():
    frame, risk = followed_frame(500)
    time = frame.years + np.arange(500) * 1e-7  # On a shared day, it takes the censoring to come first.
    y, found = (
        Surv.from_arrays(frame.status == 1, time),
        figures(follow_up_of(frame.assign(years=time)), risk),
    )
    assert found["roc_auc"] == pytest.approx(cumulative_dynamic_auc(y, y, risk, [HORIZON])[0][0])
    assert found["brier"] == pytest.approx(brier_score(y, y, 1 - risk, [HORIZON])[1][0])
    assert found["c_index"] == pytest.approx(
        concordance_index_censored(y["event"], time, risk, tied_tol=0)[0]
    )


@pytest.fixture(scope="module")
def cohort():
    """With many events on the same day, and a column far from 0."""
    frame, _ = followed_frame(400)
    X = np.column_stack([2000 + frame.age, frame.marker, frame.ward == "west"])
    return X, follow_up_of(frame.assign(years=np.ceil(frame.years)))


def test_cox_equals_statsmodels(cohort):
    X, follow_up = cohort
    ours, theirs = Cox().fit(X, follow_up), PHReg(follow_up.time, X, follow_up.event, ties="efron").fit()
    assert ours.coef_ == pytest.approx(theirs.params, rel=1e-6)
    assert np.sqrt(np.diag(ours.covariance_)) == pytest.approx(theirs.bse, rel=1e-3)


def test_penalised_cox_gives_scikit_survivals_risks():
    frame, _ = followed_frame(300)
    X, time = frame[["age", "marker", "noise"]].to_numpy(), frame.years + np.arange(300) * 1e-7
    theirs = CoxPHSurvivalAnalysis(alpha=20).fit(X, Surv.from_arrays(frame.status == 1, time))
    ours = Cox(20).fit(X, follow_up_of(frame.assign(years=time))).predict_proba(X)[:, 0]
    assert ours == pytest.approx([curve(HORIZON) for curve in theirs.predict_survival_function(X)], abs=1e-5)


def test_repeated_and_constant_columns_change_no_risk(cohort):
    X, follow_up = cohort
    padded = np.column_stack([X, 1 - X[:, 2], X[:, 1] * 1e6, np.full(len(X), 0.1)])
    expected = Cox().fit(X, follow_up).predict_proba(X)
    assert Cox().fit(padded, follow_up).predict_proba(padded) == pytest.approx(expected, abs=1e-6)


def test_a_category_without_events_gets_no_risk_and_wide_data_still_fits(cohort):
    X, follow_up = cohort
    spared = (follow_up.event == 0) & (np.arange(len(X)) < 20)
    X = np.column_stack([X, spared])
    assert Cox().fit(X, follow_up).predict_proba(X)[spared, 1].max() < 1e-4
    wide = np.random.default_rng(0).normal(size=(40, 60))
    assert np.isfinite(Cox().fit(wide, follow_up.take(np.arange(40))).predict_proba(wide)).all()


def test_with_competing_events_cox_recovers_fine_and_grays_model():
    random, rows = np.random.default_rng(0), 20_000
    x = random.normal(size=rows)
    chance, ratio = random.random(rows), np.exp(0.7 * x)
    # The share with the event by time t is 1 - (1 - 0.4 * (1 - exp(-t))) ** ratio.
    reached = (1 - (1 - chance) ** (1 / ratio)) / 0.4
    time = np.where(reached < 1, -np.log1p(-reached.clip(max=1 - 1e-12)), random.exponential(size=rows))
    lost = random.exponential(1.5, rows)
    follow_up = FollowUp(np.minimum(time, lost), np.where(lost < time, 0, np.where(reached < 1, 1, 2)), 1)
    for given_to_it in (follow_up, follow_up.without_competing()):
        model = Cox().fit(x[:, None], given_to_it)
        assert model.coef_[0] == pytest.approx(0.7, abs=0.04)
        assert model.predict_proba([[0]])[0, 1] == pytest.approx(0.4 * (1 - np.exp(-1)), abs=0.012)
