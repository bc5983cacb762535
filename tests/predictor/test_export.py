"""`hfsweep export`, and `predict` with the folder that it writes."""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import cli, run_inline, toy_frame

import hfsweep
from hfsweep.analysis.leaderboard import leaderboards
from hfsweep.cli import app
from hfsweep.digest import digest
from hfsweep.errors import InputError
from hfsweep.predictor import predict_file

FORMAT_1 = Path(__file__).with_name("format_1")
RANDOM = np.random.default_rng(10)  # Not that of the frame, whose columns it would repeat.
TRAIN = toy_frame(151).assign(
    patient=[f"Patient-{number:04}" for number in range(151)],
    noise=RANDOM.normal(size=151).round(9),
    days=RANDOM.exponential(100, 151).round() + 1,
)
NEW = toy_frame(30, seed=1).assign(patient=[f"0{number}" for number in range(30)])
NEW.loc[0, "age"], NEW.loc[1, "pain"], NEW.loc[2, "pressure"] = 120, "odd", -9


def run_on(folder, keys, **sweep):
    dataset = {"target": "died", "id": "patient", "missing": [-9]} | keys
    settings = {"learners": ["logistic"], "tuning": "none", "seeds": 1, "validation": {"folds": 2}}
    return run_inline({"datasets": [dataset]} | settings | sweep, folder / "run")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    keys = {"frame": TRAIN.assign(old=TRAIN.age.round(-1)), "time": "days", "horizon": 60, "scores": ["old"]}
    learners = ["cox", "decision_tree", "knn", "sklearn.naive_bayes:BernoulliNB"]
    return run_on(tmp_path_factory.mktemp("run"), keys, learners=learners)


@pytest.fixture(scope="module")
def exported(run, tmp_path_factory):
    run.export(folder := tmp_path_factory.mktemp("model"), "cox")
    return folder


@pytest.fixture
def model(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "model")


def predict(source, folder, frame=NEW):
    frame.to_csv(folder / "new.csv", index=False)
    said = predict_file(source, folder / "new.csv", folder / "out.parquet", None, None)
    return pd.read_parquet(folder / "out.parquet"), "\n".join(said)


def rewrite(folder, change):
    """As another version of hfsweep might have written it."""
    stored = json.loads((folder / "model.json").read_text())
    del stored["checksum"]
    change(stored)
    (folder / "model.json").write_text(json.dumps(stored | {"checksum": digest(stored)}))


def test_the_folder_alone_gives_the_runs_risks_and_flags(tmp_path):
    TRAIN.to_csv(tmp_path / "train.csv", index=False)
    run = run_on(
        tmp_path,
        {"path": str(tmp_path / "train.csv"), "drop": ["days"]},
        selectors=[[{"columns": {"drop": ["smoker"]}}, {"chi2": {"k": 4}}]],
    )
    expected, _ = predict(run, tmp_path)
    with pytest.raises(SystemExit, match="0"):
        app(["export", str(tmp_path / "run"), "--out", str(tmp_path / "model")])
    refitted = run.refit().predict_proba(NEW)
    shutil.rmtree(tmp_path / "run")
    (tmp_path / "train.csv").unlink()

    NEW.drop(columns="smoker").to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    done = cli("predict", "model", "new.csv", "--out", "again.parquet", cwd=tmp_path)
    assert "those with a `risk` above 0.5" in done.stdout
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "again.parquet"), expected)
    assert "age is above the training range" in expected["flags"][0]
    assert "pain has a category not seen in training" in expected["flags"][1]
    assert hfsweep.load_model(tmp_path / "model").predict_proba(NEW) == pytest.approx(refitted)
    with pytest.raises(InputError, match="other units"):
        predict(tmp_path / "model", tmp_path, NEW.assign(age=NEW.age * 12))


def test_it_holds_no_identifier_path_or_extreme_value(run, exported):
    text = "".join(file.read_text() for file in exported.iterdir())
    assert "Patient-" not in text
    assert run.location.rpartition("/")[0] not in text
    assert [value for value in TRAIN.noise if str(value)[:-1] in text] == [TRAIN.noise.median()]


def test_no_training_row_is_outside_the_rounded_range(exported, tmp_path):
    assert not predict(exported, tmp_path, TRAIN)[0]["flags"].str.contains("training").any()


def test_the_leaders_card_has_the_corrected_figure(run, tmp_path):
    read = partial(run.read, "predictions")
    winner = leaderboards(run.summary, run.results, run.rows, read, run.manifest["metric"]).winners.iloc[0]
    run.export(tmp_path, with_rows=True)
    card = (tmp_path / "model-card.txt").read_text()
    assert f" {winner.corrected:.3f} ({winner.corrected_low:.3f} to" in card
    assert all(words in card for words in ("(days = 60)", "151 rows", "C-index 0.", "research only"))


def test_the_table_gives_the_risk_by_hand(exported, tmp_path):
    estimate = pd.read_csv(exported / "equation.csv", index_col="term").estimate
    rows = NEW[3:].dropna()
    numbers = rows[["age", "pressure", "noise", "smoker"]]
    total = (
        estimate["(intercept)"] + numbers @ estimate[numbers.columns] + ("pain=" + rows.pain).map(estimate)
    )
    assert 1 - np.exp(-np.exp(total.to_numpy())) == pytest.approx(predict(exported, tmp_path, rows)[0].risk)


def test_a_learner_that_stores_rows_is_exported_only_on_request(run, tmp_path):
    with pytest.raises(InputError, match=r"stores patients' rows.*--with-rows"):
        run.export(tmp_path / "model", "knn")
    assert not (tmp_path / "model").exists()
    run.export(tmp_path / "model", "knn", with_rows=True)
    assert "stores patients' rows" in (tmp_path / "model" / "model-card.txt").read_text()
    assert (
        predict(tmp_path / "model", tmp_path)[0].risk.tolist()
        == run.refit("knn").predict_proba(NEW)[:, 1].tolist()
    )


def test_a_model_that_knows_its_outcomes_by_heart_is_pointed_out(run, tmp_path):
    assert "recalls the outcomes" in " ".join(run.export(tmp_path, "decision_tree"))
    assert "recalls the outcomes" not in " ".join(run.export(tmp_path, "cox"))


def test_a_plug_in_is_refused(run, tmp_path):
    with pytest.raises(InputError, match=r"plug-in BernoulliNB.*cannot be exported"):
        run.export(tmp_path / "model", "sklearn.naive_bayes:BernoulliNB")


def test_a_leaky_candidate_is_marked_everywhere(tmp_path):
    run = run_on(tmp_path, {"frame": TRAIN, "drop": ["days"]}, leaks=["prepare_before_split"])
    with pytest.raises(InputError, match="evaluated with a leak"):
        run.export(tmp_path / "model")
    run.export(tmp_path / "model", run.summary.candidate_id[0])
    assert all("evaluated with leaks" in file.read_text() for file in (tmp_path / "model").iterdir())
    assert "evaluated with leaks" in predict(tmp_path / "model", tmp_path)[1]
    with pytest.warns(UserWarning, match="evaluated with leaks"):
        hfsweep.load_model(tmp_path / "model")


def test_a_timed_risk_is_by_the_horizon_and_needs_no_time(run, exported, tmp_path):
    scored, said = predict(exported, tmp_path)
    assert "probability of died = 1 by the horizon (days = 60)" in said
    assert run.refit("cox").predict_proba(NEW)[:, 1] == pytest.approx(scored.risk)


def test_an_existing_score_needs_its_own_column_alone(run, tmp_path):
    new = pd.DataFrame({"old": [40, 50, 70]})
    run.export(tmp_path / "model", "score")
    risk = predict(tmp_path / "model", tmp_path, new)[0].risk
    assert risk.diff().min() > 0
    assert run.refit("score").predict_proba(new)[:, 1] == pytest.approx(risk)


def test_only_an_earlier_exports_own_files_are_replaced(run, model):
    (model / "notes.txt").write_text("mine")
    run.export(model, "decision_tree")
    assert {file.name for file in model.iterdir()} == {"model.json", "model-card.txt", "notes.txt"}
    for name in ("equation.csv", "model-card.txt", "model.json"):
        (model / name).write_text("mine")
        with pytest.raises(InputError, match="would be lost"):
            run.export(model)
        assert (model / name).read_text() == "mine"
        (model / name).unlink()
    with pytest.raises(InputError, match="a run's folder"):
        run.export(run.location)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace('"mode":', '"mode":1', 1),
        lambda text: "",
        lambda text: "[1]",
        lambda text: '{"hfsweep_model": "one"}',
        lambda text: "[" * 100_000,
    ],
)
def test_a_damaged_file_is_named(model, tmp_path, damage):
    (model / "model.json").write_text(damage((model / "model.json").read_text()))
    with pytest.raises(InputError, match=r"model\.json is damaged"):
        predict(model, tmp_path)


def test_a_missing_or_altered_file_is_named(model, tmp_path):
    rewrite(model, lambda stored: stored["about"].update(inputs=3))
    with pytest.raises(InputError, match="damaged or was altered"):
        predict(model, tmp_path)
    (model / "model.json").unlink()
    with pytest.raises(InputError, match=r"has no model\.json"):
        predict(model, tmp_path)


def test_other_libraries_are_refused_only_if_they_give_other_risks(model, tmp_path):
    strangers = {"scikit-learn": "1.0.2", "their-own": "1", "numpy": "1 their-own"}
    rewrite(model, lambda stored: stored["versions"].update(strangers))
    predict(model, tmp_path)
    rewrite(model, lambda stored: stored.update(expected=[risk + 1e-3 for risk in stored["expected"]]))
    with pytest.raises(InputError, match=r"exported it: scikit-learn==1\.0\.2$"):
        predict(model, tmp_path)
    rewrite(model, lambda stored: stored.update(hfsweep_model=2, versions={"hfsweep": "9.0"}))
    with pytest.raises(InputError, match=r"has format 2.*Install hfsweep==9\.0"):
        predict(model, tmp_path)


@pytest.mark.parametrize(
    "name", ["logistic", "cox", "score", "xgboost_survival", "catboost_survival", "voting"]
)
def test_a_model_of_format_1_gives_the_risks_that_its_run_gave(name, tmp_path):
    """These files never change. The vote has every other learner as a member, after three selectors."""
    expected = pd.read_csv(FORMAT_1 / "new.csv")
    assert predict(FORMAT_1 / name, tmp_path, expected)[0].risk.to_numpy() == pytest.approx(
        expected[name], abs=1e-5
    )
