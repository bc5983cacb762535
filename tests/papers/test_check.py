"""`hfsweep check`, against trying every matrix with plain formulas, mlscorecheck and SciPy."""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from mlscorecheck.check.binary import check_1_testset_no_kfold
from scipy.stats import binomtest
from support import cli
from typer.testing import CliRunner

import hfsweep
from hfsweep import InputError
from hfsweep.analysis import arithmetic
from hfsweep.analysis.checking import NAMES, check
from hfsweep.analysis.readings import Reading
from hfsweep.cli import checking
from hfsweep.outcomes.metrics import COUNT_METRICS

app = typer.Typer()
app.command()(checking.check)


def command(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def shares(tp, fp, fn, tn):
    return {
        "accuracy": (tp + tn) / (tp + fp + fn + tn),
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "f1": 2 * tp / (2 * tp + fp + fn),
    }


def every_fit(figures, rows, positives=None):
    """For figures with three decimals."""
    return {
        (tp, fp, ill - tp, rows - ill - fp)
        for ill in ([positives] if positives else range(1, rows))
        for tp, fp in itertools.product(range(ill + 1), range(rows - ill + 1))
        for values in [shares(tp, fp, ill - tp, rows - ill - fp)]
        if all(-0.000551 < values[name] - float(text) < 0.001001 for name, text in figures.items())
    }


def made_up(seed):
    rng = np.random.default_rng(seed)
    matrix = tuple(rng.integers(1, 9, 4).tolist())
    names = rng.choice(list(shares(*matrix)), rng.integers(2, 5), replace=False).tolist()
    return matrix, {name: f"{shares(*matrix)[name]:.3f}" for name in names}


@pytest.mark.parametrize("seed", range(20))
def test_the_matrices_are_those_that_trying_all_finds(seed):
    matrix, figures = made_up(seed)
    rows, positives = sum(matrix) + seed % 3 // 2, matrix[0] + matrix[2] if seed % 2 else None
    found, expected = check(rows=rows, positives=positives, **figures), every_fit(figures, rows, positives)
    plain = {match.counts for match in found.matrices if match.reading == Reading()}
    assert plain <= expected
    assert len(plain) == min(len(expected), 10)
    assert not expected or found.has_more == (len(expected) > 10)


@pytest.mark.parametrize("seed", range(6))
def test_the_smallest_test_sets_are_those_that_trying_all_finds(seed):
    matrix, figures = made_up(seed)
    positives = matrix[0] + matrix[2] if seed % 2 else None
    sizes = [sum(match.counts) for match in check(positives=positives, **figures).matrices]
    expected = [rows for rows in range((positives or 1) + 1, 33) if every_fit(figures, rows, positives)]
    assert [size for size in sizes if size < 33] == expected[:5] != []


@pytest.mark.parametrize("slip", [0, 0.004, -0.02])
@pytest.mark.parametrize("matrix", [(41, 1, 2, 16), (661, 94, 25, 658)])
def test_agreement_with_mlscorecheck(matrix, slip):
    figures = {name: round(value + slip * (name == "f1"), 4) for name, value in shares(*matrix).items()}
    scores = dict(zip(("acc", "sens", "spec", "f1p"), figures.values(), strict=True))
    sizes = {"p": matrix[0] + matrix[2], "n": matrix[1] + matrix[3]}
    found = check(rows=sum(matrix), positives=sizes["p"], **{k: f"{v:.4f}" for k, v in figures.items()})
    assert bool(found) == (not check_1_testset_no_kfold(sizes, scores, 1e-4)["inconsistency"]) == (not slip)
    assert (found.nearest or found.matrices[0]).counts == matrix


def test_intervals_are_wilsons_for_the_class_that_was_read():
    found = check(rows=60, positives=17, accuracy=0.95, sensitivity="95.35%", ppv="97.62 %")
    assert [match.reading for match in found.matrices] == [Reading(0)]
    for name, counts in {"accuracy": (57, 60), "recall": (41, 43), "precision": (41, 42)}.items():
        assert found.intervals[name] == pytest.approx(binomtest(*counts).proportion_ci(method="wilson"))


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("--rows 61 --accuracy 97.3% --sensitivity 96.1% --specificity 98.0%", 1, "Not possible"),
        ("--rows 61 --accuracy 90.16%", 0, "80.2% to 95.4%"),
        ("--rows 60 --positives 17 --tpr 95.35% --ppv 97.62%", 0, "read for the negative class"),
        ("--accuracy 97.3% --sensitivity 96.1% --specificity 98.0%", 0, " 75 "),
        ("--precision 97.1% --recall 96.8% --f1 98.2%", 1, "of any size"),
        ("--rows 20 --kappa -0.20", 0, "Possible"),
        ("--accuracy 0.9999990", 0, "only with more than"),
    ],
)
def test_the_command(line, status, says):
    result = command(line)
    assert (result.exit_code, says in result.output) == (status, True)


def test_a_search_that_is_cut_short_is_undecided(monkeypatch):
    monkeypatch.setattr(arithmetic, "PROOF_ROUNDS", 1)
    assert command("--rows 363 --accuracy 0.8567 --ppv 0.7587 --recall 0.8643 --f1 0.8231").exit_code == 3


def test_the_command_takes_every_name_of_every_count_metric():
    options = {
        name: parameter.name for parameter in typer.main.get_command(app).params for name in parameter.opts
    }
    wanted = {
        f"--{name}".replace("_", "-"): metric for name, metric in NAMES.items() if metric in COUNT_METRICS
    }
    assert wanted.items() <= options.items()
    with pytest.raises(InputError, match="more than once"):
        command("--recall 0.9 --sensitivity 0.8")


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"rows": 61}, "at least one figure"),
        ({"accuracy": "97.3"}, "add the % sign"),
        ({"accuracy": "-0.5"}, "cannot be"),
        ({"accuracy": "97,3%"}, "not a figure"),
        ({"accuracy": float("nan")}, "not a figure"),
        ({"auc": "0.9"}, "does not follow"),
        ({"acuracy": "0.9"}, "Did you mean 'accuracy'"),
        ({"recall": "0.9", "tpr": "0.8"}, "given already"),
        ({"f1": "0.9", "rows": 100_001}, "from 2 to 100,000"),
        ({"f1": "0.9", "rows": 60.5}, "whole number"),
        ({"f1": "0.9", "rows": 61, "positives": 61}, "from 1 to 60"),
    ],
)
def test_bad_input(given, says):
    with pytest.raises(InputError, match=says):
        check(**given)


def test_no_large_library_is_loaded():
    code = "import sys, hfsweep.cli.checking, hfsweep.analysis.checking; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "scipy", "sklearn", "ray", "pyarrow"} & set(loaded.split())


def test_the_manuals_example_and_the_name_in_python():
    page = (Path(__file__).parents[2] / "docs" / "check.md").read_text(encoding="utf-8")
    line, shown = re.search(r"```sh\nhfsweep (.*?)\n```.*?```text\n(.*?)```", page, re.DOTALL).groups()
    assert cli(*line.split()).stdout == shown
    assert cli("check", "--accuracy", "97.3").returncode == 2
    assert hfsweep.check is check
