"""docs/your-data.md, through the real command line."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from data_files import published, ward
from ruamel.yaml import YAML
from support import cli, run_inline

DOCS = Path(__file__).parents[2] / "docs"


def blocks(language, page="your-data.md"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_from_a_messy_file_to_a_report_to_predictions(tmp_path, monkeypatch):
    shutil.copytree(DOCS / "example", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for block in blocks("console"):
        command, *quoted = block.splitlines()
        done = cli(*shlex.split(command.removeprefix("$ hfsweep ")))
        assert done.returncode == (2 if quoted[0].startswith("Error") else 0), done.stderr
        for line in quoted:
            assert line in done.stdout + done.stderr

    yaml = YAML(typ="safe")
    assert yaml.load(Path("ward.yaml"))["datasets"] == yaml.load(blocks("yaml")[0])["datasets"]
    assert "Ejection fraction, %" in Path("runs/ward/report.html").read_text(encoding="utf-8")
    tested = pd.read_parquet("runs/ward/predictions.parquet").merge(
        pd.read_parquet("runs/ward/rows.parquet"), on="row"
    )
    assert tested.groupby(["cell_id", "id"]).fold.nunique().max() == 1

    predictions, variables = pd.read_csv("new-predictions.csv"), {}
    exec(blocks("python")[0], variables)
    assert predictions["Patient ID"].tolist() == [f"'0090{number}" for number in range(1, 6)]
    assert predictions.risk.tolist() == pytest.approx(variables["risk"])


def test_the_whole_study_gives_the_figures_on_its_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(published("TBI.sav", "field"), tmp_path)
    Path("TBI.yaml").write_text(blocks("yaml", "study.md")[0])
    run = run_inline("TBI.yaml", "runs/TBI", explain=True)
    odds, cohort = (
        np.exp(run.coefficients.set_index("term").estimate),
        run.external_summary.set_index("metric"),
    )
    auc, page = cohort.loc["roc_auc"], (DOCS / "study.md").read_text(encoding="utf-8")
    assert f"rise {odds['age']:.3f} times with each year, fall to {odds['d.motor']:.2f} with" in page
    assert f"An AUC of {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f}) in 1,041" in page
    assert f"Observed ÷ expected is {cohort.value['observed_expected']:.2f}," in page


def test_an_spss_file_with_two_trials_and_new_rows_in_other_forms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ward(160).assign(trial=[1, 2] * 80)
    codes = words.assign(sex=(words.sex == "Female") + 1)
    labels = {"sex": {1: "Male", 2: "Female"}, "trial": {1: "first", 2: "second"}}
    pyreadstat.write_sav(codes, "ward.sav", column_labels={"age": "Age <b>"}, variable_value_labels=labels)
    Path("ward.yaml").write_text(
        "datasets: [{path: ward.sav, target: Died, predictors: [age, sex], where: {trial: [first]},\n"
        "  external: {where: {trial: [2]}}}]\nlearners: [logistic]\nseeds: 1\ntuning: none\n"
    )
    assert (done := cli("run", "ward.yaml", "--out", "run")).returncode == 0, done.stderr
    assert "Age &lt;b&gt;" in Path("run/report.html").read_text(encoding="utf-8")
    cohort = pd.read_parquet("run/external.parquet")
    assert cohort.row.tolist() == list(range(1, 160, 2))

    codes.rename(columns=str.upper).to_csv("new.csv.gz", index=False, sep=";")
    assert (done := cli("predict", "run", "new.csv.gz")).returncode == 0, done.stderr
    assert pd.read_csv("new-predictions.csv").risk[cohort.row].tolist() == pytest.approx(cohort.score)
