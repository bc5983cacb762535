"""Sweep files: what they expand to, and how a mistake is refused."""

import json

import numpy as np
import pandas as pd
import pytest
from support import toy_frame

from hfsweep import InputError
from hfsweep.plan import make_plan
from hfsweep.spec.library import built_in_sweeps

START = "datasets: [cleveland]\n"
SOUND = START + "learners: [logistic]\n"


@pytest.fixture
def plan_of(tmp_path):
    def plan(text, **options):
        (file := tmp_path / "clinic.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return make_plan(file, **options)

    return plan


def test_grids_chains_and_ranges(plan_of):
    plan = plan_of(
        START
        + """
selectors:
  - none
  - correlation: {threshold: {grid: [0.1, 0.3]}}
  - [crosses, {chi2: {k: {grid: [4, 8]}}}]
learners:
  - logistic: {C: 1e-3}
  - random_forest: {n_estimators: 200, max_depth: {low: 2, high: 12}}
  - xgboost
  - xgboost
seeds: [7, 3]
"""
    )
    cells = plan.tables["cells"]
    assert plan.name == "clinic"
    assert len(cells) == cells.cell_id.nunique() == cells.cell_key.nunique() == 5 * 3 * 2
    assert list(cells.selector.unique()) == ["none", "correlation", "crosses+chi2"]
    assert json.loads(cells.selector_params.iloc[-1]) == [{}, {"k": 8}]
    assert json.loads(cells.learner_params[0]) == {"C": 0.001}
    assert set(cells.seed) == {3, 7}
    assert json.loads(cells.protocol[0])["tuning"] == {"trials": 30, "folds": 3, "metric": "log_loss"}


def test_seeds_replaces_every_seed_count(plan_of):
    text = SOUND + "seeds: 9\npapers: [{name: senan2021, experiments: [cleveland], seeds: 7}]"
    assert set(plan_of(text, seeds=2).tables["cells"].groupby("candidate_id").seed.agg(tuple)) == {(0, 1)}


def test_identity_ignores_names_order_spelling_and_timeout(plan_of):
    one = plan_of(START + "learners: [{svm: {C: 2, gamma: 0.1}}, knn]").tables["cells"]
    other = plan_of(
        "name: other\ntimeout: 5\nlearners: [knn, {svm: {gamma: 1e-1, C: 2}}]\nvalidation: {folds: 5}\n"
        + START
    ).tables["cells"]
    assert set(one.cell_id) == set(other.cell_id)
    assert not set(one.cell_id) & set(
        plan_of(START + "learners: [{svm: {C: 3, gamma: 0.1}}]").tables["cells"].cell_id
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(plan_of, encoding):
    saved = ("# Größe\n" + SOUND).replace("\n", "\r\n").encode(encoding)
    assert plan_of(saved).tables["cells"].equals(plan_of(SOUND).tables["cells"])


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (SOUND + "seed: 3", 3, "Did you mean 'seeds'"),
        (SOUND + "tuning:\n  trails: 3", 4, "Did you mean 'trials'"),
        (SOUND + "tuning: {metric: rocauc}", 3, "Did you mean 'roc_auc'"),
        (SOUND + "metric: sensitivty", 3, "Did you mean 'sensitivity'"),
        (SOUND + "metric: youden", 3, "Choose from: accuracy"),
        (SOUND + "seeds: !!int x", 3, "'x'"),
        (SOUND + "seeds: !!set {1, 2}", 3, "set"),
        pytest.param(SOUND + "seeds: " + "9" * 5000, 3, "cannot be read", id="decimal digits"),
        pytest.param(SOUND + "about: 0x" + "f" * 5000, 3, "cannot be read", id="hexadecimal digits"),
        (SOUND + 'about: "\\ud800"', 3, "cannot be read"),
        (SOUND + 'papers: ["a\\0"]', 3, "cannot be read"),
        (SOUND + "tuning: {trials: 0}", 3, "greater than or equal to 1"),
        (SOUND + "resample: smot", 3, "Did you mean 'smote'"),
        (SOUND + "leaks: [duplicate]", 3, "Did you mean 'duplicates'"),
        (SOUND + "leaks: [resample_before_split]", 3, "resample: oversample"),
        (SOUND + "seeds: 0", 3, "number of seeds"),
        (SOUND + "validation: {folds: 5, test_size: 0.2}", 3, "only one of"),
        (SOUND + "validation: {test_size: 30}", 3, "less than 1"),
        (SOUND + "validation: {folds: 200}", 3, "at most 164 folds"),
        (SOUND + "threshold: {sensitivty: 0.9}", 3, "Did you mean 'sensitivity'"),
        (SOUND + "prepare: {bins: {aeg: 4}}", 3, "Did you mean 'age'"),
        (SOUND + "name: ../up", 3, "cannot be a path"),
        (SOUND + "selectors:\n  - none\n  - corelation", 5, "Did you mean 'correlation'"),
        (SOUND + "selectors:\n  - chi2: {k: {low: 2, high: 5}}", 4, "grid"),
        (SOUND + "selectors:\n  - chi2: {k: -1}", 4, "'k'"),
        (SOUND + "selectors:\n  - - crosses\n    - chi2: {kk: 1}", 5, "Did you mean 'k'"),
        (SOUND + "selectors:\n  - crosses: {left: [agee]}", 4, "Did you mean 'age'"),
        (SOUND + "papers: [senan2022]", 3, "Did you mean 'senan2021'"),
        (SOUND + "papers: [{name: senan2021, experiments: [clevland]}]", 3, "Did you mean 'cleveland'"),
        (SOUND + "learners: [svm]", 3, "duplicate key"),
        (SOUND + "tuning:\n\ttrials: 3", 4, "spaces, not tabs"),
        ("learners: [svm]\ndatasets:\n  - clevland", 3, "Did you mean 'cleveland'"),
        (START + "learners:\n  - svm\n  - random_forrest", 4, "Did you mean 'random_forest'"),
        (START + "learners:\n  - svm:\n      C: 1\n      gama: 2", 5, "Did you mean 'gamma'"),
        (START + "learners:\n  - svm:\n      gamma: 1\n      C: {grid: [1, -1]}", 5, "'C'"),
        (START + "learners:\n  - svm: {C: [1, 10]}", 3, "grid"),
        (START + "learners:\n  - svm: {C: {low: 5, high: 1}}", 3, "above `high`"),
        (START + "learners:\n  - svm: {C: {low: 0, high: 1, log: true}}", 3, "above 0"),
        (START + "learners:\n  - svm:\n    C: 1", 3, "one name with its parameters"),
        (START + "learners:\n  - svm: {C: {low: 1, high: 5}}\ntuning: none", 3, "grid"),
        (START + "learners:\n  - svm\nthreshold: 0.3", 3, "calibrate"),
        (START + "learners:\n  - svm\ntuning: {metric: brier}", 3, "margins"),
        (START + "learners:\n  - logistic: {l1_ratio: 1}", 3, "lbfgs"),
        (START + "learners:\n  - xgboost: {max_dept: 3}", 3, "Did you mean 'max_depth'"),
        (START + "learners:\n  - xgboost: {subsample: 7}", 3, "subsample"),
        (START + "learners:\n  - xgboost: {n_estimators: many}", 3, "whole number"),
        (START + "learners:\n  - lightgbm: {num_leaves: 1}", 3, "num_leaves"),
        (START + "learners:\n  - catboost: {depth: 40}", 3, "depth"),
        (START + "learners:\n  - catboost: {depth: 4, max_depth: 5}", 3, "the same parameter"),
        (
            START + "learners:\n  - voting:\n      members:\n        - svm\n        - knnn",
            6,
            "Did you mean 'knn'",
        ),
        (START + "learners:\n  - no_such_module:Model", 3, "cannot import"),
        (START + "learners:\n  - sklearn.svm:SVCC", 3, "Did you mean 'SVC'"),
        (START + "learners:\n  - sklearn.linear_model:Ridge", 3, "regressor"),
        (START + "learners:\n  - random_forest: {class_weight: {no: 1, yes: 3}}", 3, "class_weight"),
        (START + "learners:\n  - random_forest: {bootstrap: false, max_samples: 0.5}", 3, "bootstrap"),
        (START + "learners:\n  - mlp: {hidden_layer_sizes: [0]}", 3, "hidden_layer_sizes"),
        (
            START + "learners:\n  - logistic: {l1_ratio: {grid: [0, 1]}, solver: {grid: [saga, lbfgs]}}",
            3,
            "lbfgs",
        ),
        (SOUND + "prepare: {bins: {age: [.nan]}}", 3, "rising list"),
        (SOUND + "timeout: true", 3, "number"),
        (START + "learners:\n  - my_models.py:Ward", 3, "no .py"),
        (START, 1, "`learners` is missing"),
        ("papers: [css2024]\ntuning: none", 2, "would do nothing"),
    ],
)
def test_a_mistake_is_refused_with_file_line_and_remedy(plan_of, text, line, words):
    with pytest.raises(InputError) as refusal:
        plan_of(text)
    assert f"clinic.yaml:{line}:" in str(refusal.value)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        SOUND + "name: 2024-13-45\nleaks: none\npapers:",
        START + "learners: [{catboost: {silent: true}}, {lightgbm: {force_col_wise: true}}]",
        START + "learners: [{xgboost: {monotone_constraints: {age: 1}}}]",
        START + "learners: [{knn: {metric_params: {p: 1, 2: 3}}}]",
        SOUND + 'about: "\\ud83d\\ude00"',
        START + "learners: [{random_forest: {max_samples: 200, max_features: 9}}]",
    ],
)
def test_unusual_but_sound_files_are_taken(plan_of, text):
    assert len(plan_of(text).candidates) in (1, 2)


def test_a_data_sets_key_with_no_value_is_an_empty_list(plan_of):
    def dataset(keys):
        return plan_of(f"learners: [knn]\ndatasets: [{{name: cleveland_kaggle, {keys}}}]").datasets[0]

    blank = dataset("drop: , categorical: , missing: ")
    assert blank.data_id == dataset("drop: [], categorical: [], missing: []").data_id
    assert blank.features().ca.max() == 4


def test_numpy_values_are_taken_in_python():
    learner = {"xgboost": {"reg_lambda": {"grid": np.logspace(0, 1, 2)}, "n_estimators": np.int64(5)}}
    cells = make_plan({"datasets": ["cleveland"], "learners": [learner], "seeds": 1}).tables["cells"]
    assert json.loads(cells.learner_params[1]) == {"n_estimators": 5, "reg_lambda": 10}


ALIASES = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join(['*' + old] * 9)}]\n"
    for old, new in zip("abcdefghij", "bcdefghijk", strict=True)
)
WIDE = "{grid: [" + ", ".join(map(str, range(1, 1001))) + "]}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SOUND + "#" * 1_000_000, "over 1,000,000 bytes"),
        (SOUND + "seeds: " + "[" * 500 + "]" * 500, "nested more than"),
        (SOUND + "seeds: &loop [*loop]", "nested more than"),
        (ALIASES, "aliases written out"),
        (START + f"learners: [{{svm: {{C: {WIDE}, gamma: {WIDE}, degree: {WIDE}}}}}]", "The limits are"),
        (START + "learners: [svm, knn]\nseeds: 600000", "The limits are"),
        ("", "not a sweep"),
        ("%YAML 1.3\n---\n" + SOUND, "%YAML version"),
        (b"name: \xff\xff\x00", "UTF-8"),
    ],
    ids=["size", "depth", "loop", "aliases", "grid", "seeds", "empty", "version", "binary"],
)
def test_input_past_a_limit_is_refused(plan_of, text, words):
    with pytest.raises(InputError, match=words):
        plan_of(text)


def test_quick_needs_no_download():
    assert {dataset.name for dataset in make_plan(built_in_sweeps()["quick"]).datasets} == {
        "cleveland",
        "cleveland_kaggle",
        "merged_1190",
    }


def test_the_current_folder_is_no_sweep(tmp_path, monkeypatch):
    (tmp_path / "clinic.yaml").write_text(SOUND)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"unknown sweep '\.'.*clinic\.yaml"):
        make_plan(".")


@pytest.mark.parametrize(("leak", "copies"), [("resample_before_split", 1), ("duplicates", 5)])
def test_a_paper_is_refused_if_it_can_be_split_only_with_its_leak(plan_of, tmp_path, leak, copies):
    frame = toy_frame()
    three_events = pd.concat([frame[frame.died == 0], *[frame[frame.died == 1][:3]] * copies])
    three_events.to_csv(tmp_path / "ward.csv", index=False)
    paper = f"""name: study
experiments:
  only:
    datasets: [{{path: ward.csv, target: died}}]
    learners: [logistic]
    tuning: {{folds: 3}}
    resample: oversample
    leaks: [{leak}]
"""
    assert set(plan_of(paper).tables["cells"].leaks) == {leak}
    with pytest.raises(InputError, match=rf"clinic\.yaml:6: .*with {leak} closed, ward has only 3 "):
        plan_of(paper + "    claims: [{source: Table 1, accuracy: '0.9'}]")
