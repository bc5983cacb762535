"""`compare` on real runs, and on copies of them in which one thing was changed."""

import json
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest
from processes import write_orders, write_sweep
from support import cli, run_inline

import hfsweep
from hfsweep.analysis import changes
from hfsweep.plan import candidates
from hfsweep.publishing import republish
from hfsweep.report.changes import to_junit, to_markdown

PAPER = {
    "name": "example",
    "citation": "An example",
    "experiments": {
        "folds": {
            "datasets": [{"name": "ward", "path": "ward.csv", "target": "died"}],
            "learners": ["naive_bayes"],
            "validation": {"folds": 2},
            "tuning": "none",
            "seeds": 2,
            "claims": [{"source": "Table 1", "accuracy": "99%"}],
        }
    },
}


def write(folder, **settings):
    sweep = write_sweep(folder, **{"learners": 2, "seeds": 2, "papers": ["example.yaml"]} | settings)
    sweep.with_name("example.yaml").write_text(json.dumps(PAPER))
    return sweep


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A baseline without its parts, and the same sweep computed again."""
    folder = tmp_path_factory.mktemp("runs")
    for name in ("old", "new"):
        run_inline(write(folder), folder / name)
    shutil.rmtree(folder / "old/parts")
    return folder


@pytest.fixture
def old(runs):
    return hfsweep.load(runs / "old")


@pytest.fixture
def new(runs, tmp_path):
    return shutil.copytree(runs / "new", tmp_path / "new")


def broken(old, new, **options):
    comparison = changes.compare(old, hfsweep.load(new), **options)
    found = {check.name: check.count for check in comparison.checks if check.count}
    assert comparison.passed == (not found)
    return found


def causes(old, new):
    return changes.compare(old, hfsweep.load(new)).differences


def edit(run, table, column, change):
    frame = pd.read_parquet(run / f"{table}.parquet", dtype_backend="pyarrow")
    frame.loc[len(frame) - 1, column] = change(frame[column].iloc[-1])
    frame.to_parquet(run / f"{table}.parquet", store_schema=False)


def test_a_recomputed_run_passes(old, new):
    comparison = changes.compare(old, hfsweep.load(new), 0)
    assert (comparison.passed, comparison.compared, comparison.differences, comparison.notes) == (
        True,
        6,
        [],
        [],
    )


def test_cells_are_matched_across_an_upgrade(old, tmp_path, monkeypatch):
    for module in (candidates, hfsweep.plan):
        versions = module.library_versions
        monkeypatch.setattr(
            module, "library_versions", lambda *also, real=versions: real(*also) | {"numpy": "99"}
        )
    upgraded = run_inline(write(tmp_path), tmp_path / "run")
    assert not set(upgraded.cells.cell_id) & set(old.cells.cell_id)
    assert broken(old, tmp_path / "run") == {}
    assert causes(old, tmp_path / "run") == [f"Library: numpy {old.manifest['versions']['numpy']} → 99"]


@pytest.mark.parametrize("rows_per_read", [100, 10**6])
@pytest.mark.parametrize(
    ("table", "column", "change", "check", "forgiven_at"),
    [
        ("results", "f1", lambda value: value + 1e-8, "Changed metrics", 1e-7),
        ("results", "brier", lambda _: None, "Changed metrics", None),
        ("predictions", "score", lambda value: value + 1e-8, "Changed predictions", 1e-7),
        ("predictions", "y_pred", lambda value: 1 - value, "Changed predictions", 1 / 80),
        ("predictions", "row", lambda _: None, "Changed predictions", None),
        ("claims", "holds", lambda _: "yes", "Flipped verdicts", None),
    ],
)
def test_one_changed_value_is_found(
    old, new, monkeypatch, rows_per_read, table, column, change, check, forgiven_at
):
    monkeypatch.setattr(changes, "ROWS_PER_READ", rows_per_read)
    edit(new, table, column, change)
    assert broken(old, new) == {check: 1}
    assert broken(old, new, tolerance=forgiven_at or 0.9) == ({} if forgiven_at else {check: 1})


def test_an_edited_value_in_the_data_is_named_as_the_cause(old, tmp_path):
    sweep = write(tmp_path)
    frame = pd.read_csv(tmp_path / "ward.csv")
    frame.loc[0, "age"] += 1
    frame.to_csv(tmp_path / "ward.csv", index=False)
    run_inline(sweep, tmp_path / "run")
    assert broken(old, tmp_path / "run") == {"Changed metrics": 6, "Changed predictions": 6}
    assert causes(old, tmp_path / "run") == ["Data: the content of ward differs (80 → 80 rows)"]


def test_a_smaller_sweep_misses_cells_and_a_larger_one_passes(old, tmp_path):
    run_inline(write(tmp_path, seeds=1, papers=[]), tmp_path / "run")
    assert broken(old, tmp_path / "run") == {"Missing cells": 4, "Flipped verdicts": 3}
    assert "Settings: seeds [0, 1] → [0]" in causes(old, tmp_path / "run")
    run_inline(write(tmp_path, seeds=3), tmp_path / "run")
    assert broken(old, tmp_path / "run") == {}


def test_runs_with_nothing_in_common_never_pass(tmp_path, monkeypatch):
    """Here nothing else is wrong: the same cells fail in both."""
    monkeypatch.setenv("UNRULY", write_orders(tmp_path / "orders", {"all": "raise"})["UNRULY"])
    runs = [run_inline(write_sweep(tmp_path), tmp_path / name) for name in ("old", "new")]
    assert broken(runs[0], tmp_path / "new") == {"Nothing in common": 1}


def test_an_unfinished_run_misses_cells(old, new):
    for file in (new / "manifest.json", *new.glob("parts/*.part.parquet")):
        file.unlink()
    assert broken(old, new)["Missing cells"] == 6


def test_a_run_that_did_not_recompute_is_noticed(old, new, tmp_path):
    assert broken(old, old.location) == {"Not recomputed": 6}
    run_inline(write(tmp_path), new)
    assert broken(old, new) == {"Not recomputed": 6}
    assert broken(old, new, allow_reuse=True) == {}
    run_inline(write(tmp_path), new)
    republish(str(new))
    assert broken(old, new) == {"Not recomputed": 6}
    run_inline(write(tmp_path), new, fresh=True)
    assert broken(old, new) == {}


def test_the_command_reports_new_failures_in_every_form(old, new, tmp_path, monkeypatch):
    monkeypatch.setenv("UNRULY", write_orders(tmp_path / "orders", {1: "raise"})["UNRULY"])
    run_inline(write(tmp_path), new, fresh=True)
    result = cli("compare", old.location, new, "--markdown", tmp_path / "c.md", "--junit", tmp_path / "c.xml")
    assert result.returncode == 1
    assert "New failures: 2" in result.stdout and "asked to fail" in result.stdout
    assert "## New failures: 2" in (tmp_path / "c.md").read_text()
    suite = ElementTree.parse(tmp_path / "c.xml").find("testsuite")
    assert (int(suite.get("tests")), suite.get("failures")) == (len(suite.findall("testcase")), "1")
    assert [case.get("name") for case in suite.findall("testcase[failure]")] == ["New failures"]


def test_users_text_stays_text():
    text = "<script>\x1b[31m\x00 [a](b)\n# title"
    comparison = changes.Comparison("a", "b", 0, 1, [changes.Check("New failures", 1, [text])], [text], [])
    assert "<script>" in ElementTree.fromstring(to_junit(comparison).encode()).find(".//failure").text
    markdown = to_markdown(comparison)
    assert not [markup for markup in ("<script>", "\x1b", "[a](b)", "\n# title") if markup in markdown]
