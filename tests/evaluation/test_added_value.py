"""Existing scores, the selector `columns` and splines, where it is known what each column adds."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score
from support import run_inline

from hfsweep import InputError
from hfsweep.analysis.added_value import added_value
from hfsweep.learners.splines import Splines
from hfsweep.plan import make_plan


def ward(rows=1500):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["age", "marker", "noise"])
    frame["died"] = 1 * (random.random(rows) < expit(frame.age + frame.marker - 1))
    frame["survival"] = expit(1 - frame.age - random.normal(0, 0.5, rows))  # Lower is worse.
    return {"frame": frame, "target": "died", "scores": ["survival"]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    selectors = ["none", {"columns": {"drop": ["marker"]}}, {"columns": {"keep": ["age", "marker"]}}]
    sweep = {
        "datasets": [ward()],
        "selectors": selectors,
        "learners": ["logistic"],
        "seeds": 1,
        "tuning": "none",
    }
    return run_inline(sweep, tmp_path_factory.mktemp("run"), report=True)


def test_a_score_keeps_its_order_and_is_no_predictor_for_the_others(run):
    frame, score = ward()["frame"], run.results.set_index("learner").loc["score"]
    folds = [fold.row.to_numpy(int) for _, fold in run.read("predictions", [score.cell_id]).groupby("fold")]
    plain = np.mean([roc_auc_score(frame.died[rows], -frame.survival[rows]) for rows in folds])
    assert score.roc_auc == pytest.approx(plain, abs=1e-4)
    assert run.results.splits_id.nunique() == 1
    used = {" ".join(names) for names in run.folds.features}
    assert used == {"survival", "age marker noise", "age noise", "age marker"}


def test_a_marker_adds_and_noise_does_not(run):
    entries, predictors = run.results.sort_values("roc_auc", ascending=False), ["age", "marker", "noise"]
    gains = added_value(entries, run.results, run.rows, lambda ids: run.read("predictions", ids), predictors)
    params = entries.set_index("candidate_id").selector_params
    against = {params[gain.simpler]: gain for gain in gains}
    marker, noise = against['{"drop": ["marker"]}'], against['{"keep": ["age", "marker"]}']
    assert len(gains) == 3 and against['{"keep": ["survival"]}'].metrics["roc_auc"][1] > 0
    assert marker.metrics["roc_auc"][1] > 0 > marker.metrics["brier"][2]
    assert noise.metrics["roc_auc"][1] < 0 < noise.metrics["roc_auc"][2]

    cells = entries.set_index("candidate_id").cell_id
    one, other = (run.read("predictions", [cells[name]]) for name in marker[:2])
    briers = [brier_score_loss(cell.y_true, cell.score) for cell in (one, other)]
    assert marker.metrics["brier"][0] == pytest.approx(briers[0] - briers[1])
    for risk, (gain, *_) in marker.net_benefit.items():
        worth = [((c.score >= risk) * np.where(c.y_true, 1, -risk / (1 - risk))).mean() for c in (one, other)]
        assert gain == pytest.approx(worth[0] - worth[1])


def test_the_report_says_whether_the_score_is_beaten(run):
    assert "is better than the existing score survival" in run.folder.read("report.md").decode()


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("columns", "write `columns: {keep"),
        ({"columns": {"keep": ["age"], "drop": ["noise"]}}, "write `columns: {keep"),
        ({"columns": {"drop": ["markr"]}}, "Did you mean 'marker'"),
        ({"columns": {"drop": ["survival"]}}, "'survival' is no predictor"),
        ({"columns": {"drop": ["age", "marker", "noise"]}}, "drops every predictor"),
        (["chi2", {"columns": {"drop": ["age"]}}], "comes first"),
    ],
)
def test_a_choice_that_would_do_nothing_is_refused(selector, message):
    with pytest.raises(InputError, match=message):
        make_plan({"datasets": [ward(200)], "selectors": [selector], "learners": ["logistic"]})


def test_splines_find_a_u_shape_and_go_on_straight():
    random = np.random.default_rng(0)
    X = random.normal(size=(5000, 2))
    risk = expit(np.abs(X[:, 0]) * 1.5 + X[:, 1] - 1.5)
    model = Splines(knots=5).fit(X, random.random(5000) < risk)
    assert np.abs(model.predict_proba(X)[:, 1] - risk).mean() < 0.025
    assert np.diff(model.decision_function([[4, 0], [6, 0], [8, 0]]), 2) == pytest.approx([0], abs=1e-8)


def test_a_cohort_tests_the_model_even_where_the_score_leads(tmp_path):
    frame = ward(900)["frame"]
    dataset = ward() | {"frame": frame[:600], "predictors": ["noise"], "external": {"frame": frame[600:]}}
    selectors = ["none", {"columns": {"keep": ["survival", "noise"]}}]
    sweep = {
        "datasets": [dataset],
        "learners": ["naive_bayes"],
        "resample": "weights",
        "seeds": 1,
        "tuning": "none",
    }
    run = run_inline(sweep, tmp_path)
    tested = run.external_summary.query("metric == 'roc_auc'").merge(run.results).set_index("learner").value
    assert tested["score"] == pytest.approx(roc_auc_score(frame.died[600:], -frame.survival[600:]))
    assert tested["naive_bayes"] == pytest.approx(0.5, abs=0.1)

    run = run_inline(sweep | {"selectors": selectors}, tmp_path)
    entries = run.results.sort_values("roc_auc")  # So that the one which adds to the score is not the first.
    gains = added_value(entries, run.results, run.rows, lambda ids: run.read("predictions", ids), ["noise"])
    score = entries.candidate_id[entries.learner == "score"].item()
    assert [list(gain.metrics) for gain in gains if gain.simpler == score] == [["roc_auc"]] * 2
