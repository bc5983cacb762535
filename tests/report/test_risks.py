"""What whole runs say of their risks, on simulated patients and on two published validations."""

import os
import re
import shutil
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from explained import findings_text
from rich.console import Console
from scipy.special import expit
from support import run_inline

import hfsweep
from hfsweep.analysis.external import cohorts
from hfsweep.cli.ending import print_outcome
from hfsweep.publishing import republish
from hfsweep.report.document import Paragraph, Table, plain, walk
from hfsweep.report.sections.external import external_section
from hfsweep.report.sections.leader import leader_section
from hfsweep.report.view import RunView

DATA = Path(os.environ.get("HFSWEEP_DATA", "absent"))
PLAIN = {"seeds": 1, "tuning": "none", "validation": {"folds": 3}}


def told(run):
    """The findings, the text of the leader's and the cohort's sections, their tables, and the terminal."""
    view, console = RunView(run), Console(file=StringIO(), width=500)
    subject = view, view.datasets[0], view.datasets[0].boards[0], False
    blocks = list(walk([*leader_section(*subject), *external_section(*subject)]))
    tables = [block for block in blocks if isinstance(block, Table)]
    texts = [block.text for block in blocks if isinstance(block, Paragraph)] + [t.caption for t in tables]
    print_outcome(run, console)
    findings = findings_text(view)
    return findings, " ".join(map(plain, texts)), tables, console.file.getvalue()


def figures(run):
    return {row.metric: (row.value, row.low, row.high) for row in run.external_summary.itertuples()}


def patients(rows, base, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"marker": rng.normal(size=rows), "sex": rng.choice(["f", "m"], rows)})
    return frame.assign(died=1 * (rng.random(rows) < expit(base + frame["marker"])))


def test_a_rare_outcome_and_a_cohort_with_other_risks(tmp_path):
    cohort = patients(300, -1.5, 1)
    data = {"name": "ward", "frame": patients(2000, -3.6, 0), "target": "died", "external": {"frame": cohort}}
    run = run_inline(PLAIN | {"datasets": [data], "learners": ["logistic"]}, tmp_path)
    findings, text, tables, terminal = told(run)
    assert re.search(
        r"At a cut-off of 50% the model finds [\d.]+% .*; at \d% it finds [67]\d% and clears", findings
    )
    alarm = (
        f"Its risks are too low: {run.external.score.mean():.1%} predicted and {cohort.died.mean():.0%} obs"
    )
    assert alarm.replace("Its", "There its") in findings.partition("external cohort")[2]
    assert findings.count("risks are too") == 1
    assert alarm in terminal
    assert f"replacing L by L + {figures(run)['calibration_intercept'][0]:.3f}" in text
    assert [plain(row["Subgroup"]) for row in tables[-1].rows] == ["sex: f", "sex: m"]
    for table in tables:
        cells = " ".join([*table.columns, *(plain(cell) for row in table.rows for cell in row.values())])
        assert "C-index" not in cells
        assert "cut-off" in plain(table.caption) or not re.search("Recall|Sensitivity", cells)
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "external_summary.parquet"), run.external_summary
    )


def test_an_older_run_gets_its_summary_from_the_report_command(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "store/format_2_project/runs/ward", tmp_path / "run")
    before = hfsweep.load(tmp_path / "run")
    ratio = before.external.y_true.mean() / before.external.score.mean()
    assert figures(before)["observed_expected"][0] == pytest.approx(ratio)
    republish(str(tmp_path / "run"))
    stored = pd.read_parquet(tmp_path / "run/external_summary.parquet").set_index("metric")
    assert stored["value"]["observed_expected"] == pytest.approx(ratio)


@pytest.mark.skipif(not (DATA / "field/TBI.sav").is_file(), reason="HFSWEEP_DATA has no TBI.sav")
def test_the_tirilazad_trials_give_the_figures_of_statsmodels(tmp_path):
    data = {
        "path": str(DATA / "field/TBI.sav"),
        "target": "d.unfav",
        "predictors": ["age", "d.motor", "pupil.i"],
        "numeric": ["d.motor"],
        "duplicates": "ignore",
        "where": {"trial": ["Tirilazad International"]},
        "external": {"where": {"trial": ["Tirilazad US"]}},
    }
    found = figures(
        run_inline(PLAIN | {"datasets": [data], "learners": [{"logistic": {"C": 1e9}}]}, tmp_path)
    )
    assert (found["roc_auc"][0], found["observed_expected"][0]) == pytest.approx((0.780, 0.939), abs=6e-4)
    assert found["calibration_slope"] == pytest.approx((1.024, 0.879, 1.169), abs=0.002)
    assert found["calibration_intercept"] == pytest.approx((-0.134, -0.276, 0.008), abs=0.001)


@pytest.mark.skipif(not (DATA / "time-to-event").is_dir(), reason="HFSWEEP_DATA has no breast cancer cohorts")
def test_the_stratos_case_study(tmp_path):
    """McLernon et al. 2023, doi:10.7326/M22-0844: a Cox model from Rotterdam, on the German cohort."""
    data = {
        "path": str(DATA / "time-to-event/rotterdam_5y.csv"),
        "external": str(DATA / "time-to-event/gbsg_5y.csv"),
        "predictors": ["size", "grade3", "nodes", "nodes_spline"],
    } | {"target": "event", "time": "years", "horizon": 4.99, "duplicates": "ignore"}
    run = run_inline(PLAIN | {"datasets": [data], "learners": ["cox"]}, tmp_path)

    german = pd.read_csv(data["external"]).iloc[run.external.row]
    terms = [
        german["size"] == "medium",
        german["size"] == "large",
        german.nodes,
        german.nodes_spline,
        german.grade3,
    ]
    X = np.column_stack([*terms, np.ones(686)]).astype(float)
    coefficients = np.linalg.lstsq(X, np.log(-np.log(1 - run.external.score)))[0]
    assert coefficients[:5] == pytest.approx([0.3418, 0.5736, 0.3040, -0.8112, 0.3617], abs=1e-4)

    found = figures(run)
    for metric, value, bounds in [
        ("c_index", 0.652, (0.62, 0.69)),
        ("roc_auc", 0.677, (0.62, 0.73)),
        ("brier", 0.225, (0.21, 0.24)),
        ("calibration_slope", 1.056, (0.816, 1.297)),
    ]:
        assert found[metric][0] == pytest.approx(value, abs=6e-4)
        assert found[metric][1:] == pytest.approx(bounds, abs=0.011)
    # The study's interval takes the count of events as Poisson, which is too wide for so high a risk.
    ratio, low, high = found["observed_expected"]
    assert ratio == pytest.approx(1.017, abs=6e-4)
    assert 0.906 < low < 0.94
    assert 1.09 < high < 1.143
    (cohort,) = cohorts(run.external).values()
    assert (cohort.rows.y.mean(), cohort.prevalence) == pytest.approx((0.42, 0.51), abs=0.005)

    findings, text, _, terminal = told(run)
    assert "An estimated 43% had the outcome (event is 1) by years = 4.99" in findings
    assert "with 50% predicted and 51% observed." in findings
    assert "C-index" in findings
    assert "log(−log(1 − risk))" in text
    assert "by years = 4.99" in terminal
    assert "risks are too" not in findings + terminal


def test_the_terminal_gives_the_cut_off_of_a_sensitivity(tmp_path):
    data = {"name": "ward", "frame": patients(200, -1, 0), "target": "died"}
    keys = {"datasets": [data], "learners": ["naive_bayes"], "metric": "sensitivity", "threshold": 0.2}
    findings, _, _, terminal = told(run_inline(PLAIN | keys, tmp_path))
    assert "sensitivity is at a cut-off of 20%" in terminal
    assert "At a cut-off of 20% the model finds" in findings
