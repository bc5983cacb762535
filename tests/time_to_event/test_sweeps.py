"""Whole sweeps on patients whose true risks are known."""

import numpy as np
import pandas as pd
import pytest
from followed import HORIZON, follow_up_of, followed_frame, timed
from sklearn.metrics import roc_auc_score
from support import needs_data, run_inline, toy_frame

from hfsweep import InputError
from hfsweep.learners import LEARNERS
from hfsweep.plan import make_plan
from hfsweep.selectors import SELECTORS

QUICK = {"seeds": 1, "validation": {"folds": 2}, "tuning": "none"}
FEW = {"n_estimators": 30}
PLUGIN = {"sksurv.linear_model:CoxPHSurvivalAnalysis": {"alpha": 0.1}}


def errors(run, risk):
    """Each cell's held-out risks minus the true ones."""
    assert run.results.error.dropna().tolist() == []
    scored = run.predictions.merge(run.results[["cell_id", "learner"]])
    return (scored.score - risk[scored.row.to_numpy(int)]).groupby(scored.learner)


@pytest.mark.parametrize("competing", [0, 0.1])
def test_the_risks_are_the_true_ones_with_half_of_the_patients_lost(competing, tmp_path):
    frame, risk = followed_frame(6000, competing=competing)
    learners = ["cox", "logistic", "splines", "xgboost_survival", {"knn": {"n_neighbors": 100}}, "baseline"]
    run = run_inline(QUICK | {"datasets": [timed(frame)], "learners": learners}, tmp_path)
    assert follow_up_of(frame).y.mean() < risk.mean() - 0.1  # So ignoring the censoring would show.
    assert errors(run, risk).mean().abs().max() < 0.04  # Chance alone moves the mean by about 0.01.
    assert errors(run, risk).agg(lambda gaps: gaps.abs().mean())[["cox", "logistic", "splines"]].max() < 0.045

    cox = run.results.set_index("learner").loc["cox"]
    folds = run.predictions[run.predictions.cell_id == cox.cell_id].groupby("fold")
    plain = [roc_auc_score(fold.y_true, fold.score, sample_weight=fold.weight) for _, fold in folds]
    assert cox.roc_auc == pytest.approx(np.mean(plain), abs=1e-3)
    means = run.summary[run.summary.learner == "cox"].set_index("metric")["mean"]
    assert means.to_dict() == pytest.approx(cox[means.index].to_dict())


@pytest.mark.parametrize(
    "settings",
    [{"calibrate": "sigmoid", "resample": "smote"}, {"calibrate": "isotonic", "resample": "weights"}],
)
def test_calibration_and_thresholds_allow_for_censoring(settings, tmp_path):
    frame, risk = followed_frame(4000)
    sweep = QUICK | settings | {"datasets": [timed(frame)], "learners": ["logistic", "cox"]}
    run = run_inline(sweep | {"threshold": {"sensitivity": 0.8}}, tmp_path)
    assert errors(run, risk).mean().abs().max() < 0.035
    for _, cell in run.predictions.groupby("cell_id"):
        assert np.average(cell.y_pred, weights=risk[cell.row.to_numpy(int)]) == pytest.approx(0.8, abs=0.06)


def test_every_learner_and_selector_finds_the_signal(tmp_path):
    frame, _ = followed_frame(700)
    small = {"catboost": {"iterations": 30}, "catboost_survival": {"iterations": 30}, "random_forest": FEW}
    learners = [{name: small.get(name)} for name in LEARNERS.keys() - {"cnn1d", "score", "baseline"}]
    learners += [
        {"xgboost": {"objective": "survival:aft"}},
        {"catboost": {"loss_function": "Cox", "iterations": 30}},
        {"sksurv.ensemble:RandomSurvivalForest": {"n_estimators": 5, "min_samples_leaf": 10}},
        "sksurv.linear_model:CoxnetSurvivalAnalysis",  # It has a score, and no curves.
    ]
    sweep = QUICK | {"datasets": [timed(frame)]}
    selectors = [*(SELECTORS.keys() - {"columns", "boruta"}), {"boruta": {"max_iter": 8, "n_estimators": 20}}]
    selectors += [{"sklearn.feature_selection:SelectKBest": {"k": 2}}, {"chi2": {"k": 2, "test": "counts"}}]
    for number, grid in enumerate([{"learners": learners}, {"learners": ["cox"], "selectors": selectors}]):
        results = run_inline(sweep | grid, tmp_path / str(number)).results
        assert results.error.dropna().tolist() == []
        assert results.c_index.min() > 0.56


def test_a_selector_is_not_misled_by_who_is_lost(tmp_path):
    """Early censoring is no sign of health, so what leads to it is no predictor."""
    frame, _ = followed_frame(1500, loss=0)
    early = (frame.noise > 0) & (np.arange(1500) % 5 > 0)
    frame.loc[early, ["years", "status"]] = 0.0, 0
    sweep = {
        "datasets": [timed(frame, use=["noise"])],
        "selectors": [{"chi2": {"k": 2}}],
        "learners": ["cox"],
    }
    assert run_inline(QUICK | sweep, tmp_path).folds.features.map(list).tolist() == [["age", "marker"]] * 2


def test_the_test_rows_follow_up_moves_no_weight_and_no_baseline(tmp_path):
    def run_on(frame, name):
        sweep = {
            "datasets": [timed(frame)],
            "selectors": ["none", {"chi2": {"k": 2}}],
            "learners": ["cox", "logistic", "knn", "baseline", PLUGIN, {"xgboost_survival": FEW}],
            "threshold": {"sensitivity": 0.8},
            "validation": {"test_size": 0.3, "stratify": False},
            "tuning": {"trials": 2, "folds": 2},
            "seeds": 1,
        }
        run = run_inline(sweep, tmp_path / name)
        assert (run.results.status == "ok").all()
        order = run.results.sort_values(["selector", "learner"])[["cell_id"]]
        return order.merge(run.predictions), order.merge(run.trials).value

    frame, _ = followed_frame(300)
    before, trials = run_on(frame, "before")
    tested = before.row.unique()[::2]
    frame.loc[tested, ["years", "status"]] = np.column_stack(
        [frame.years[tested] / 9, 1 - frame.status[tested]]
    )
    after, later_trials = run_on(frame, "after")
    pd.testing.assert_series_equal(before.score, after.score, atol=1e-12, rtol=0)
    pd.testing.assert_series_equal(before.y_pred, after.y_pred)
    pd.testing.assert_series_equal(trials, later_trials, atol=1e-12, rtol=0)
    assert (before.weight != after.weight).any()


def test_each_site_is_scored_with_its_own_censoring(tmp_path):
    sites = [followed_frame(3000, seed, loss) for seed, loss in enumerate([0, 0.35])]
    frame = pd.concat([own.assign(site=f"s{n}") for n, (own, _) in enumerate(sites)], ignore_index=True)
    run = run_inline(
        QUICK | {"datasets": [timed(frame)], "learners": ["cox"], "validation": {"by": "site"}}, tmp_path
    )
    for (_, fold), (_, risk) in zip(run.predictions.groupby("fold"), sites, strict=True):
        assert np.average(fold.y_true, weights=fold.weight) == pytest.approx(risk.mean(), abs=0.045)

    frame.loc[(frame.site == "s1") & (frame.years > HORIZON - 1), ["years", "status"]] = HORIZON - 1, 0
    with pytest.raises(InputError, match="where site is s1, only 0 of 3,000 patients were followed"):
        make_plan({"datasets": [timed(frame)], "learners": ["cox"], "validation": {"by": "site"}})


@pytest.mark.parametrize(
    "keys",
    [
        {"learners": ["cox"]},
        {"learners": [{"xgboost": {"objective": "survival:cox"}}]},
        {"learners": [PLUGIN]},
        {"metric": "c_index"},
        {"tuning": {"metric": "C-index"}},
    ],
)
def test_what_needs_follow_up_is_refused_without_it(keys):
    with pytest.raises(InputError, match="Give data a `time` and a `horizon`"):
        make_plan({"datasets": [{"frame": toy_frame(), "target": "died"}], "learners": ["logistic"]} | keys)


@needs_data("heart_failure")
def test_heart_failure_has_the_hazard_ratios_that_other_programs_give(tmp_path):
    dataset = {"name": "heart_failure", "time": "time", "horizon": 180}
    run = run_inline({"datasets": [dataset], "learners": ["cox"], "tuning": "none", "seeds": 4}, tmp_path)
    model = run.refit()
    per_unit = model[-1].learner_.coef_ / model[-2].spread_
    ratios = dict(zip(model[-2].get_feature_names_out(), np.exp(per_unit), strict=True))
    expected = {"age": 1.0475, "anaemia": 1.5843, "ejection_fraction": 0.9522, "serum_creatinine": 1.3786}
    assert {name: ratios[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert np.average(run.predictions.y_true, weights=run.predictions.weight) == pytest.approx(
        0.346, abs=5e-4
    )
    assert run.results[["c_index", "roc_auc"]].mean().tolist() == pytest.approx([0.713, 0.729], abs=0.025)


def test_a_follow_up_in_which_everyone_has_the_event_is_read():
    frame, _ = followed_frame(200, loss=0)
    cohort, _ = followed_frame(300, seed=1, competing=0.1)
    keys = {"external": {"frame": cohort, "same_units": ["years"]}, "competing": [2], "censored": [0]}
    (dataset,) = make_plan({"datasets": [timed(frame, **keys)], "learners": ["cox"]}).datasets
    assert dataset.y.tolist() == (frame.years <= HORIZON).tolist()
    assert dataset.external.follow_up.event.tolist() == cohort.status.tolist()
    with pytest.raises(InputError, match="a blank is an unknown outcome"):
        make_plan(
            {"datasets": [timed(frame.assign(status=frame.status.mask(frame.age > 1)))], "learners": ["cox"]}
        )


def test_a_claim_about_censored_patients_needs_no_whole_counts(tmp_path):
    followed_frame(300)[0].to_csv(tmp_path / "ward.csv", index=False)
    dataset = {"path": str(tmp_path / "ward.csv"), "target": "status", "time": "years", "horizon": HORIZON}
    claim = {"source": "Table 1", "test_rows": 10, "accuracy": "73.3%", "precision": "66.1%"}
    experiment = QUICK | {"datasets": [dataset], "learners": ["cox"], "claims": [claim]}
    run = run_inline({"name": "paper", "experiments": {"only": experiment}}, tmp_path / "run")
    assert run.claims.possible.tolist() == ["unchecked"] * 2
    assert run.claims.rerun.tolist() == pytest.approx(run.results.loc[0, ["accuracy", "precision"]].tolist())
