"""docs/your-data.md, through the real command line."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML
from support import cli

DOCS = Path(__file__).parents[2] / "docs"


def blocks(language):
    return re.findall(
        rf"```{language}\n(.*?)```", (DOCS / "your-data.md").read_text(encoding="utf-8"), re.DOTALL
    )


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
