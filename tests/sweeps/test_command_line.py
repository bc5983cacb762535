"""The main job as a user runs it: the real command and a real Ray."""

import json
import shutil
import subprocess
import sys

import duckdb
import pandas as pd
import polars
import pytest
from support import binary_learners, cli, needs_data, run_inline, toy_frame

import hfsweep
from hfsweep.plan import make_plan

SWEEP = {
    "name": "clinic",
    "datasets": [{"path": "a.csv", "target": "died"}, {"path": "b.csv", "target": "died"}],
    "selectors": ["none", {"chi2": {"k": 3}}],
    "learners": [
        "logistic",
        {"lightgbm": {"num_leaves": {"low": 2, "high": 6}}},
        {"random_forest": {"n_estimators": 10}},
    ],
    "resample": "smote",
    "seeds": [0, 1],
    "validation": {"folds": 3},
    "tuning": {"trials": 3, "folds": 2},
}
CANDIDATE = "candidate_id dataset selector selector_params learner learner_params protocol leaks"
METRICS = "accuracy balanced_accuracy precision recall specificity f1 kappa mcc brier log_loss roc_auc"
METRICS += " average_precision"
CONTRACT = {
    "results": f"cell_id cell_key seed status error seconds score_kind {CANDIDATE} {METRICS}",
    "predictions": "cell_id fold row y_true y_pred score",
    "folds": "cell_id fold params features feature_scores train_tp",
    "trials": "cell_id fold trial params value state",
    "rows": "dataset row id group",
    "summary": f"{CANDIDATE} metric mean low high",
    "experiments": "paper experiment step leak_closed candidate_id",
    "claims": f"claim_id paper experiment source split headline fidelity {CANDIDATE} metric claimed "
    "rerun leak_free possible reproduced holds",
}


def write(folder, **changes):
    (folder / "sweep.yaml").write_text(json.dumps(SWEEP | changes))
    return folder / "sweep.yaml"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    for seed, name in enumerate("ab"):
        toy_frame(90, seed).to_csv(folder / f"{name}.csv", index=False)
    write(folder, papers=[{"name": "senan2021", "experiments": ["cleveland"], "seeds": 2}])
    return folder, cli("run", "sweep.yaml", "--cpus", 2, cwd=folder)


@pytest.fixture
def project(first, tmp_path):
    return shutil.copytree(first[0], tmp_path / "copy")


def test_a_run_ends_with_the_leaders_the_claims_and_the_report(first):
    folder, done = first
    assert done.returncode == 0, done.stderr
    assert "90.16" in done.stdout
    assert done.stdout.splitlines()[-1] == "Report: runs/clinic/report.html"
    assert (folder / "runs/clinic/report.html").is_file()
    assert (folder / "runs/clinic/report.md").is_file()


@pytest.mark.parametrize("table", CONTRACT)
def test_each_table_has_its_columns_and_opens_everywhere(first, table):
    file = first[0] / "runs/clinic" / f"{table}.parquet"
    frame = pd.read_parquet(file)
    assert set(CONTRACT[table].split()) <= set(frame)
    assert len(frame) == len(polars.read_parquet(file)) == len(duckdb.read_parquet(str(file))) > 0
    assert len(getattr(hfsweep.load(file.parent), table)) == len(frame)


def test_one_cpu_and_another_order_give_the_same_results(project):
    write(project, **{key: SWEEP[key][::-1] for key in ("datasets", "selectors", "learners", "seeds")})
    assert cli("run", "sweep.yaml", "--cpus", 1, "--out", "one", "--no-report", cwd=project).returncode == 0
    one, two = hfsweep.load(project / "one"), hfsweep.load(project / "runs/clinic")
    for table in ("predictions", "trials", "folds"):
        frames = [
            run.read(table, one.results.cell_id).drop(columns="seconds", errors="ignore")
            for run in (one, two)
        ]
        ordered = (frame.sort_values("cell_id", kind="stable", ignore_index=True) for frame in frames)
        pd.testing.assert_frame_equal(*ordered, check_exact=True)
    summaries = one.summary.merge(two.summary, on=["candidate_id", "metric"])
    assert len(summaries) == len(one.summary)
    assert summaries.low_x.tolist() == pytest.approx(summaries.low_y.tolist(), abs=1e-12, nan_ok=True)


def test_a_second_run_computes_nothing_and_does_not_even_import_ray(project):
    before = hfsweep.load(project / "runs/clinic").results
    code = "import sys, hfsweep; hfsweep.run('sweep.yaml'); sys.exit('ray' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=project, capture_output=True).returncode == 0
    pd.testing.assert_frame_equal(hfsweep.load(project / "runs/clinic").results, before)
    assert "0 to compute" in cli("plan", "sweep.yaml", cwd=project).stdout


def newly_computed(project, **changes):
    run = run_inline(write(project, **changes), project / "runs/clinic")
    return run.results[run.results.computed_by == run.manifest["invocation"]], run


def test_adding_a_learner_computes_only_its_cells(project):
    new, _ = newly_computed(project, learners=[*SWEEP["learners"], "naive_bayes"])
    assert new.learner.value_counts().to_dict() == {"naive_bayes": 8}


def test_editing_a_value_recomputes_only_that_data_set(project):
    edited = toy_frame(90, 1)
    edited.loc[5, "age"] += 1
    edited.to_csv(project / "b.csv", index=False)
    new, run = newly_computed(project)
    assert new.dataset.value_counts().to_dict() == {"b": 12}
    assert set(run.predictions.cell_id) == set(run.results.cell_id)


def test_a_smaller_sweep_shows_itself_and_deletes_nothing(project):
    new, run = newly_computed(project, learners=["logistic"])
    assert (len(new), set(run.results.learner), run.folds.cell_id.nunique()) == (0, {"logistic"}, 8)
    assert len(newly_computed(project)[0]) == 0


def test_a_renamed_copy_of_a_data_set_shares_its_cells(project):
    twin = {"name": "twin", "path": "a.csv", "target": "died"}
    new, run = newly_computed(project, datasets=[*SWEEP["datasets"], twin])
    means = run.summary.sort_values(["learner", "selector", "metric"]).groupby("dataset")["mean"].agg(tuple)
    assert len(new) == 0
    assert means["twin"] == means["a"] != means["b"]


def test_a_failing_cell_is_recorded_and_the_others_finish(project):
    write(project, learners=["naive_bayes", {"knn": {"n_neighbors": 5000}}], tuning="none")
    done = cli("run", "sweep.yaml", "--out", "failing", cwd=project)
    results = hfsweep.load(project / "failing").results.set_index("learner")
    assert done.returncode == 1
    assert "n_neighbors" in done.stdout
    assert set(results.status["naive_bayes"]) == {"ok"}
    assert set(results.status["knn"]) == {"failed"}
    assert results.error["knn"].str.contains("n_neighbors").all()
    assert results.loc["knn", METRICS.split()].isna().all(axis=None)


def test_bad_input_exits_with_2_and_writes_nothing(tmp_path):
    done = cli("run", "quik", cwd=tmp_path)
    assert (done.returncode, done.stderr.strip()) == (2, "Error: unknown sweep 'quik'. Did you mean 'quick'?")
    assert not list(tmp_path.iterdir())


def test_data_given_as_a_sweep_points_to_init(project):
    assert "hfsweep init a.csv --target" in cli("run", "a.csv", cwd=project).stderr


def test_a_terminal_that_cannot_show_a_character_gets_the_rest(project):
    done = cli("report", "runs/clinic", cwd=project, env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert "(? with its leaks)" in " ".join(done.stdout.split())


def test_list_names_everything():
    listed = cli("list").stdout.split()
    assert {"framingham", "none", "boruta", "cnn1d", "quick", "full", "papers", "zhou2024"} <= set(listed)


def test_plan_warns_of_a_learner_that_is_slow_at_this_size(tmp_path):
    toy_frame(60_000).to_csv(tmp_path / "a.csv", index=False)
    write(tmp_path, datasets=SWEEP["datasets"][:1], learners=["svm", "logistic"], resample="none")
    printed = cli("plan", "sweep.yaml", cwd=tmp_path).stdout
    assert "svm will be very slow" in printed
    assert "logistic will" not in printed


@needs_data("heart_failure", "framingham")
def test_full_has_every_data_set_selector_and_learner():
    cells = make_plan("full", seeds=1).tables["cells"]
    selectors = {name for chain in cells.selector for name in chain.split("+")}
    assert (cells.dataset.nunique(), len(selectors), cells.learner.nunique()) == (
        6,
        6,
        len(binary_learners()),
    )
