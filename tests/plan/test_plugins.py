"""The user's own estimators, by name and as objects."""

import importlib
import json
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder
from support import run_inline, toy_frame

import hfsweep
from hfsweep.plan import make_plan

MODEL = """
from sklearn.linear_model import LogisticRegression

class Mine(LogisticRegression):
    def predict_proba(self, X):
        from ward_helpers import shrink
        return shrink(super().predict_proba(X))
"""
SWEEP = """
datasets: [{path: toy.csv, target: died}]
learners:
  - naive_bayes
  - ward_models:Mine: {C: {low: 0.1, high: 10}}
seeds: 1
tuning: {trials: 2}
"""


@pytest.fixture
def project(tmp_path):
    toy_frame().to_csv(tmp_path / "toy.csv", index=False)
    (tmp_path / "ward_models.py").write_text(MODEL)
    (tmp_path / "ward_helpers.py").write_text("def shrink(p): return 0.25 + p / 2")
    (tmp_path / "sweep.yaml").write_text(SWEEP)
    yield tmp_path
    for module in ("ward_models", "ward_helpers"):
        sys.modules.pop(module, None)


def test_editing_a_module_that_the_plugin_imports_recomputes_its_cells_alone(project):
    first = run_inline(project / "sweep.yaml", project / "run")
    before = first.results.set_index("learner")
    assert first.read("predictions", [before.cell_id["ward_models:Mine"]]).score.min() > 0.25
    (project / "ward_helpers.py").write_text("def shrink(p): return 0.45 + p / 10")
    with pytest.raises(hfsweep.InputError, match="has changed since it was evaluated"):
        hfsweep.load(project / "run").refit(before.candidate_id["ward_models:Mine"])

    second = run_inline(project / "sweep.yaml", project / "run")
    after = second.results.set_index("learner")
    assert (after.computed_by == before.computed_by).to_dict() == {
        "naive_bayes": True,
        "ward_models:Mine": False,
    }
    assert after.cell_key.equals(before.cell_key)
    assert second.read("predictions", [after.cell_id["ward_models:Mine"]]).score.min() > 0.45
    assert not (project / "__pycache__").exists()


def sweep(**settings):
    return {
        "datasets": [{"frame": toy_frame(), "target": "died"}],
        "learners": ["logistic"],
        "seeds": 1,
        "tuning": "none",
        **settings,
    }


def test_an_object_gives_what_its_name_gives(tmp_path):
    learners = [
        ExtraTreesClassifier(n_estimators=10),
        {"sklearn.ensemble:ExtraTreesClassifier": {"n_estimators": 10}},
    ]
    as_object, by_name = (
        run_inline(sweep(learners=[each]), tmp_path / str(i)) for i, each in enumerate(learners)
    )
    assert as_object.predictions.score.tolist() == by_name.predictions.score.tolist()
    assert as_object.results.learner_params[0] == '{"n_estimators": 10}'


def test_an_object_takes_ranges_on_nested_parameters(tmp_path):
    learner = {make_pipeline(PCA(), LogisticRegression()): {"pca__n_components": {"low": 1, "high": 4}}}
    run = run_inline(sweep(learners=[learner], tuning={"trials": 3}), tmp_path)
    assert json.loads(run.folds.params[0])["pca__n_components"] in range(1, 5)
    assert run.refit(data=toy_frame()).predict(toy_frame()).shape == (120,)
    with pytest.raises(hfsweep.InputError, match="Python object"):
        hfsweep.load(tmp_path).refit(data=toy_frame())


def test_any_transformer_is_a_selector_also_on_text_columns(tmp_path):
    selectors = [SelectKBest(k=1), {"sklearn.decomposition:PCA": {"n_components": 2}}]
    run = run_inline(sweep(selectors=selectors), tmp_path)
    best, components = (run.read("folds", [cell]).iloc[0] for cell in run.results.cell_id)
    assert list(best.features) == ["age"]
    assert "pain=severe" in json.loads(best.feature_scores)
    assert len(components.features) == 5


def test_functions_are_told_apart_by_what_they_do():
    def cell_id(power):
        return (
            make_plan(sweep(selectors=[FunctionTransformer(lambda X: np.abs(X) ** power)]))
            .tables["cells"]
            .cell_id[0]
        )

    assert cell_id(2) == cell_id(2) != cell_id(3)


def test_a_module_that_a_local_function_calls_is_watched_too(project, monkeypatch):
    monkeypatch.syspath_prepend(project)
    helpers = importlib.import_module("ward_helpers")

    def plan():
        return make_plan(sweep(selectors=[FunctionTransformer(lambda X: helpers.shrink(X))]))

    before = plan()
    (project / "ward_helpers.py").write_text("def shrink(p): return p / 3")
    assert "ward_helpers" in before.code.own
    assert plan().tables["cells"].cell_id[0] != before.tables["cells"].cell_id[0]


def test_a_transformer_that_cross_fits_is_allowed_to(tmp_path):
    frame = toy_frame(400)[["died"]].assign(ward=np.random.default_rng(0).integers(100, size=400))
    dataset = {"frame": frame, "target": "died", "categorical": ["ward"], "duplicates": "ignore"}
    run = run_inline(sweep(datasets=[dataset], selectors=[TargetEncoder()], train_metrics=True), tmp_path)
    right = run.folds.train_tp + run.folds.train_tn
    assert (right / run.folds.train_rows).mean() < 0.68


def with_squares(X):
    return pd.concat([X, X**2], axis=1)


def test_a_selector_that_repeats_a_name_fails_and_loses_no_column_unseen(tmp_path):
    run = run_inline(sweep(selectors=[FunctionTransformer(with_squares)]), tmp_path)
    assert run.results.error.tolist() == ["ValueError: the selector gave more than one column the name 'age'"]


def test_a_refitted_pipeline_names_its_features_and_passes_data_frames(tmp_path):
    pipeline = run_inline(sweep(selectors=[[SelectKBest(k=3), "correlation"]]), tmp_path).refit()
    plain = pipeline.predict_proba(toy_frame())
    encoded = pipeline.set_output(transform="pandas")[:-1].transform(toy_frame())
    assert list(encoded) == list(pipeline[:-1].get_feature_names_out())
    assert "age" in encoded
    np.testing.assert_array_equal(pipeline.predict_proba(toy_frame()), plain)
