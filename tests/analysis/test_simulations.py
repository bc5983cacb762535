"""Small versions of the benchmarks' simulations. Their bounds allow for having few studies."""

import numpy as np
import pytest
from comparison_errors import verdicts, winner_on_noise
from interval_coverage import coverage, measured_intervals
from simulated_studies import DEPTHS, PENALTIES, draw_patients, logistic, study, tree
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier


def test_the_fast_learners_are_scikit_learns():
    X, y = draw_patients("strong", 300, np.random.default_rng(0))
    for penalty, scores in zip(PENALTIES, logistic(X, y, X), strict=True):
        model = LogisticRegression(C=1 / penalty, tol=1e-8).fit(X.astype(float), y)
        np.testing.assert_allclose(scores, model.predict_proba(X)[:, 1], atol=1e-3)
    shallow = DecisionTreeClassifier(max_depth=DEPTHS[1], random_state=0).fit(X, y)
    np.testing.assert_allclose(tree(X, y, X)[1], shallow.predict_proba(X)[:, 1])


def test_intervals_cover_the_truth_and_are_not_much_wider_than_they_must_be():
    measured = measured_intervals("strong", [study("strong", number) for number in range(5000, 5040)])
    each = coverage(measured, ["learner", "validation", "seeds", "metric"])
    for kind in ("learner", ["validation", "seeds"], "metric"):
        assert each.groupby(kind)["coverage"].median().min() >= 0.9
    widths = each.groupby(["validation", "seeds"])["width"].median()
    # With so few fits, the tuned learners' intervals are widened on purpose.
    assert widths.drop([("single split", 1), ("single split", 3)]).max() < 1.5
    assert widths.max() < 1.5 * 2**0.5
    # Forty studies fix one metric's ideal width only to within 11%; this allows twice that.
    assert each.groupby("metric")["width"].median().max() < 1.5 * 1.22


def test_equal_candidates_are_seldom_told_apart_and_noise_seldom_beats_guessing():
    errors = verdicts(logistic, signal=0, studies=30).query("rule == 'hfsweep'")
    assert errors[["one of 2", "a given one of 8", "beats guessing"]].mean().max() <= 0.05


def test_weaker_candidates_are_found_more_often_than_by_bonferroni():
    power = verdicts(logistic, signal=0.6, studies=15).groupby("rule")["a weaker one"].mean()
    assert power["hfsweep"] > power["Bonferroni"] + 0.03


def test_the_winner_of_100_on_noise_is_corrected_to_chance():
    best, corrected = winner_on_noise(logistic, seeds=1)
    assert best > 0.58
    assert corrected == pytest.approx(0.5, abs=0.05)
