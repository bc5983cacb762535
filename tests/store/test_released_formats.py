"""A run of each format, as it was written then. Never regenerate one to make these tests pass."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import accuracy_score
from support import cli, run_inline

import hfsweep
from hfsweep.analysis.changes import compare
from hfsweep.publishing import republish
from hfsweep.store import parts
from hfsweep.store.folder import Folder

FIXTURE = Path(__file__).with_name("format_1")


def test_every_table_opens():
    run = hfsweep.load(FIXTURE)
    assert run.manifest["format_version"] == 1
    assert run.manifest["folder"] is None
    for table in (file.stem for file in FIXTURE.glob("*.parquet")):
        stored = pd.read_parquet(FIXTURE / f"{table}.parquet")
        opened = getattr(run, table)[stored.columns]
        if table == "summary":  # It gains the metrics that were added since.
            opened = opened[opened.metric.isin(stored.metric)]
        assert len(opened) == len(stored) > 0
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


@pytest.fixture(params=[1, 2])
def project(tmp_path, request):
    """A user's project, moved since it was run. Its file has near copies, which format 1 did not notice."""
    return shutil.copytree(FIXTURE.with_name(f"format_{request.param}_project"), tmp_path / "moved")


def test_a_moved_project_reports_and_predicts_as_it_did(project):
    before = hfsweep.load(project / "runs/ward").external
    assert len(before) == 40
    pd.testing.assert_frame_equal(republish(str(project / "runs/ward")).external, before, check_dtype=False)
    done = cli("predict", project / "runs/ward", project / "other.csv", "--out", project / "scored.csv")
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(project / "scored.csv").risk.tolist() == pytest.approx(before.score.tolist(), abs=1e-6)


@pytest.mark.parametrize(
    ("project", "lost"),
    [(1, "nothing"), (1, "*.trials.parquet"), (1, "*.results.parquet"), (2, "nothing")],
    indirect=["project"],
)
def test_continuing_loses_no_cell(project, monkeypatch, lost):
    out = project / "runs/ward"
    old = hfsweep.load(out).predictions.sort_values(["cell_id", "row"], ignore_index=True)
    for file in out.glob(f"parts/{lost}"):
        file.unlink()
    monkeypatch.setattr(parts, "MERGE_ABOVE", 1)
    run = run_inline(project / "ward.yaml", out)
    assert (run.results.status == "ok").all()
    kept = pd.concat(t.to_pandas() for t in run.parts.gather("predictions", parts.Parts(Folder(out)).latest))
    kept = kept[kept.cell_id.isin(old.cell_id)].sort_values(["cell_id", "row"], ignore_index=True)
    pd.testing.assert_frame_equal(kept, old, check_dtype=False, check_exact=True)
