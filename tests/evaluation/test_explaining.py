"""Importance, shapes and the learning curve, against simulations whose truth is known."""

import json

import numpy as np
import pandas as pd
import pytest
from explained import model_text, run_explained
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from support import toy_frame

from hfsweep.analysis.trends import trend
from hfsweep.evaluation import contrasts, explaining
from hfsweep.evaluation.shapes import fixed_points
from hfsweep.report.sections import drivers

TREES = {"lightgbm": {"n_estimators": 40, "num_leaves": 6}}


def sweep_of(frame, learner="logistic", data=None, **keys):
    dataset = {"name": "ward", "frame": frame, "target": "y", **(data or {})}
    return {"datasets": [dataset], "learners": [learner], "seeds": 1, "tuning": "none", **keys}


def simulated(rows, columns, log_odds, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, len(columns))), columns=columns)
    return frame.assign(y=(random.logistic(size=rows) < log_odds(frame)).astype(int))


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    names = ["sodium", "weight", "noise", "grade"]
    frame = simulated(900, names, lambda x: x.sodium**2 - 1.5 * x.weight + 1.5 * (x.grade > 0.5) - 1.5)
    frame["pounds"] = 2.2 * frame.weight + np.random.default_rng(1).normal(0, 0.2, 900)
    frame["grade"] = np.select([frame.grade > 0.5, frame.grade > -0.5], ["high", "middle"], "low")
    frame.loc[:3, "grade"] = "Zebedee"
    return run_explained(sweep_of(frame, TREES), tmp_path_factory.mktemp("known"))


def test_importance_tells_causes_from_noise(known):
    stored = known.stored("importance")
    assert list(stored) == ["dataset", "candidate_id", "feature", "mean", "low", "high"]
    found = stored.set_index("feature")
    assert sorted(found.index) == ["grade", "noise", "pounds", "sodium", "weight"]
    assert (found.low[["sodium", "grade"]] > 0).all()
    assert found.low["noise"] < 0 < found.high["noise"] < 0.02


def test_the_report_gives_shapes_and_shared_credit_but_no_rare_category(known):
    text = model_text(known)
    assert "sodium (U-shaped, least risk near" in text and "Most risk if high" in text
    assert "More risk when lower" in text
    assert any(
        f"{pair} are strongly correlated" in text for pair in ("weight and pounds", "pounds and weight")
    )
    assert "carries nearly everything" not in text
    assert "Zebedee" not in text and "Zebedee" not in set(known.shapes.level)


def test_the_learning_curve_rises_to_the_cells_own_figure(known):
    curve = known.learning_curve
    assert curve.rows.tolist() == [90, 180, 360, 720]
    assert (
        curve["mean"].iloc[0] < curve["mean"].iloc[-1] == pytest.approx(known.results.roc_auc[0], abs=1e-12)
    )


def test_a_lone_predictor_is_traced_through_pca_and_loses_its_whole_lead(tmp_path):
    frame = simulated(500, ["a", "b", "c"], lambda x: 1.5 * x.b)
    run = run_explained(sweep_of(frame, selectors=[{"sklearn.decomposition:PCA": {}}]), tmp_path)
    first = run.importance.iloc[0]
    assert (first.feature, first["mean"]) == (
        "b",
        pytest.approx(roc_auc_score(frame.y, frame.b) - 0.5, abs=0.03),
    )
    assert "b carries nearly everything" in model_text(run)
    assert "It has no simple equation" in model_text(run)


def test_noise_has_intervals_that_hold_zero_and_are_as_wide_as_its_patients_make_them(tmp_path):
    frame = simulated(70, [f"x{n}" for n in range(20)], lambda x: 0)
    frame = frame.loc[frame.index.repeat(4)].reset_index(names="patient")
    repeated = run_explained(sweep_of(frame, data={"group": "patient"}), tmp_path / "four").importance
    single = run_explained(sweep_of(frame[::4].drop(columns="patient")), tmp_path / "one").importance
    assert ((repeated.low <= 0) & (repeated.high >= 0)).mean() >= 0.85
    assert (repeated.high - repeated.low).mean() > 0.75 * (single.high - single.low).mean()


def test_stored_settings_give_each_folds_model_again_under_censoring(tmp_path):
    random, frame = np.random.default_rng(0), simulated(300, ["a", "b"], lambda x: 0)
    event, lost = random.exponential(np.exp(-frame.a)), random.exponential(1.5, 300)
    frame = frame.assign(y=(event < lost).astype(int), days=np.minimum(event, lost))
    learner = {"knn": {"n_neighbors": {"low": 3, "high": 40}, "p": {"choices": [1, 2]}}}
    sweep = sweep_of(frame, learner, {"time": "days", "horizon": 1}, tuning={"trials": 3})
    run = run_explained(sweep, tmp_path)
    assert run.folds.params.nunique() > 1
    assert run.learning_curve["mean"].iloc[-1] == pytest.approx(run.results.roc_auc[0], abs=1e-9)
    assert run.importance.feature[0] == "a"
    assert set(json.loads(run.inspections.answer[0])["params"]) == {"n_neighbors", "p"}


def test_a_wide_table_is_narrowed_to_the_columns_that_matter(tmp_path):
    frame = simulated(150, [f"x{n}" for n in range(210)], lambda x: 2 * x.x17 - 2 * x.x201)
    run = run_explained(sweep_of(frame, {"logistic": {"C": 0.01}}, validation={"folds": 2}), tmp_path)
    assert set(run.importance.feature[:2]) == {"x17", "x201"}
    assert len(run.importance) + json.loads(run.inspections.answer[0])["unmeasured"] == 210
    assert len(run.importance) <= 200


def test_tiny_folds_are_ranked_together(tmp_path):
    frame = simulated(30, ["a", "b"], lambda x: 2 * x.a)
    sweep = sweep_of(frame, "naive_bayes", {"use": ["a"]}, validation={"folds": 15})
    found = run_explained(sweep, tmp_path).importance
    assert found.feature[0] == "a" and found["mean"][0] > 0.15


def test_corrupting_test_rows_moves_nothing_that_is_fitted(tmp_path, monkeypatch):
    fitted, refit = [], explaining.refitted

    def recording(fold, recipe, tuned):
        pipeline = refit(fold, recipe, tuned)
        fitted.append([*pipeline[-1].learner_.coef_[0], *pipeline[-2].offset_])
        return pipeline

    monkeypatch.setattr(explaining, "refitted", recording)
    frame, keys = toy_frame(200).rename(columns={"died": "y"}), {"validation": {"test_size": 0.3}}
    rows = run_explained(sweep_of(frame, **keys), tmp_path / "clean").predictions.row.to_numpy(int)
    before, fitted[:] = list(fitted), []
    frame.loc[rows, "age"] += 40
    assert run_explained(sweep_of(frame, **keys), tmp_path / "corrupt").predictions.row.tolist() == list(rows)
    assert len(before) == 4 and fitted == before


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.integers(4, 40))
def test_the_weighted_auc_is_scikit_learns(seed, rows):
    random = np.random.default_rng(seed)
    y, weights, scores = np.arange(rows) % 2, random.uniform(0.5, 3, rows), random.integers(5, size=(2, rows))
    tested = contrasts.Tested(y, weights, np.arange(rows), [np.arange(rows)])
    expected = np.mean([roc_auc_score(y, each, sample_weight=weights) for each in scores])
    assert tested.auc(tested.rank(scores)).mean == pytest.approx(expected)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.integers(5, 300), st.integers(1, 5), st.sampled_from([1e-6, 1, 1e7]))
def test_shapes_stay_among_ten_patients_and_off_their_values(seed, count, repeats, scale):
    random = np.random.default_rng(seed)
    patients = np.arange(count).repeat(repeats)
    values = scale * (random.lognormal(size=count)[patients] + random.normal(0, 0.01, len(patients)))
    points = fixed_points(values, patients)
    assert len(points) <= 15 and (count < 50 or len(points) >= 3) and not np.isin(points, values).any()
    for point in points:
        assert min(len(set(patients[values <= point])), len(set(patients[values >= point]))) >= 10


def test_trends_have_their_names():
    x = np.linspace(-2, 2, 13)
    lines = {"rising": x + 0.3 * np.sin(9 * x), "falling": -np.exp(x), "valley": x**2, "peak": -np.abs(x)}
    lines |= {"flat": 0 * x, "uneven": np.sin(3 * x)}
    assert [trend(line) for line in lines.values()] == list(lines)


@pytest.mark.parametrize(
    ("second", "third", "named"),
    [((0.04, -0.01), (0.03, 0.01), "a"), ((0.04, 0.01), (0.005, 0.001), "a and b")],
)
def test_only_the_leading_run_of_columns_is_named(second, third, named):
    bounds = {"a": (0.1, 0.05), "b": second, "c": third}
    rows = [{"feature": name, "mean": mean, "low": low} for name, (mean, low) in bounds.items()]
    found = {"importance": rows, "shapes": [], "correlated": [], "learning_curve": [{"mean": 0.8}]}
    assert drivers._leaning(found) == f"leans most on {named}"


def test_the_riskiest_of_many_categories_is_named_though_it_is_not_common(tmp_path):
    wards = np.repeat([f"ward {letter}" for letter in "ABCDEFGHIJKL"], [40] * 11 + [25])
    frame = simulated(len(wards), ["a"], lambda x: x.a + 6 * (wards == "ward L") - 2).assign(ward=wards)
    shape = run_explained(
        sweep_of(frame, data={"use": ["ward"]}, validation={"folds": 2}), tmp_path
    ).shapes.query("feature == 'ward'")
    assert len(shape) == 8 and shape.level[shape.score.idxmax()] == "ward L"
