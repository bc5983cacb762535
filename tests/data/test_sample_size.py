import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from hfsweep.data.sample_size import minimum, r2_from_auc


def test_rileys_example():
    assert minimum(24, 0.174, 0.288) == 662


def test_a_weak_model_needs_enough_to_shrink_by_a_tenth_and_a_strong_one_enough_for_the_overall_risk():
    assert minimum(20, 0.3, 0.1) == np.ceil(20 / (-0.1 * np.log(1 - 0.1 / 0.9)))
    assert minimum(1, 0.5, 0.5) == 385


def test_a_timed_outcome_needs_enough_for_its_risk_by_the_horizon():
    rng, patients = np.random.default_rng(0), minimum(1, 0.2163, 0.3, risk=1 - np.exp(-0.5))
    due, lost = rng.exponential([[[2]], [[1 / 1.5]]], (2, 2000, patients))
    seen, followed = due <= np.minimum(lost, 1), np.minimum(due, lost).clip(max=1)
    assert seen.mean() == pytest.approx(0.2163, abs=0.005)
    assert 1.96 * np.exp(-seen.sum(axis=1) / followed.sum(axis=1)).std() == pytest.approx(0.05, abs=0.003)


@pytest.mark.parametrize(("share", "gap"), [(0.05, 1.0), (0.4, 1.8)])
def test_an_auc_gives_the_r2_of_a_fitted_logistic_model(share, gap):
    rng = np.random.default_rng(0)
    y = rng.random(20_000) < share
    x = gap * y + rng.normal(size=len(y))
    fit = sm.Logit(y, sm.add_constant(x)).fit(disp=False)
    assert r2_from_auc(roc_auc_score(y, x), y.mean()) == pytest.approx(
        1 - np.exp(-fit.llr / len(y)), rel=0.04
    )


def test_an_auc_at_the_horizon_gives_about_the_r2_of_a_fitted_cox_model():
    rng = np.random.default_rng(0)
    x = rng.normal(0, 0.8, 2000)
    due = rng.exponential(3 * np.exp(-x))
    lost = rng.exponential(size=len(x)).clip(max=1)
    time, seen = np.minimum(due, lost), due <= lost
    model = sm.PHReg(time, x, seen)
    gain = model.fit().llf - model.loglike(np.zeros(1))
    found = r2_from_auc(roc_auc_score(due <= 1, x), seen.mean(), np.mean(due <= 1))
    assert found == pytest.approx(1 - np.exp(-2 * gain / 2000), rel=0.15)
