"""A run of format version 1, as it was written then. Never regenerate it to make these tests pass."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import hfsweep
from hfsweep.analysis.changes import compare
from hfsweep.publishing import republish
from hfsweep.runs import LONG_TABLES, SHORT_TABLES

FIXTURE = Path(__file__).with_name("format_1")


def test_every_table_opens():
    run = hfsweep.load(FIXTURE)
    assert run.manifest["format_version"] == 1
    assert run.manifest["folder"] is None
    for table in {*LONG_TABLES, *SHORT_TABLES} - {"external"}:
        stored = pd.read_parquet(FIXTURE / f"{table}.parquet")
        assert len(getattr(run, table)[stored.columns]) == len(stored) > 0
    assert run.external.empty
    for cell in run.results.itertuples():
        held_out = run.read("predictions", [cell.cell_id])
        assert cell.accuracy == pytest.approx(accuracy_score(held_out.y_true, held_out.y_pred))


@pytest.mark.parametrize("left_out", ["parts", "manifest.json"])
def test_the_report_is_rebuilt_from_the_tables_or_from_the_parts(tmp_path, left_out):
    copy = shutil.copytree(FIXTURE, tmp_path / "run", ignore=shutil.ignore_patterns(left_out))
    republish(str(copy))
    assert "css2024" in (copy / "report.html").read_text()
    comparison = compare(hfsweep.load(FIXTURE), hfsweep.load(copy), 0, allow_reuse=True)
    assert comparison.compared == len(hfsweep.load(FIXTURE).cells)
    # A later version may judge claims better, but it may not read other numbers.
    assert {check.name for check in comparison.checks if check.count} <= {"Flipped verdicts"}
