"""The report of one real run, made after its data, sweep, paper and plug-in were deleted."""

import re
from io import StringIO

from explained import unlinked
from markdown_it import MarkdownIt
from rich.console import Console
from support import cli

from hfsweep.cli.ending import print_outcome
from hfsweep.report.names import learner_name


def findings(markdown):
    return unlinked(markdown).split("\n## ")[1]


def best_of_sweep(run):
    cells = run.results.query("in_sweep and status == 'ok'")
    return cells.groupby(["learner", "candidate_id"]).roc_auc.mean().sort_values().tail(1)


def test_the_findings_give_the_winner_and_the_headline_claim(clinic):
    (((learner, _), score),) = best_of_sweep(clinic.run).items()
    opening = findings(clinic.markdown)
    assert f"The best of 12 candidates is <b>{learner_name(learner)}" in opening
    (quoted,) = re.findall(r"ROC AUC ([\d.]+) \(95% interval [\d.]+ to [\d.]+\)</b>: quote this", opening)
    assert score - 0.05 < float(quoted) < score
    assert re.search(r"99\.0%.*naive Bayes.*does not hold.*†.*inconsistent as printed", opening)
    assert "Table 9" not in opening
    assert "8 failed" in opening


def test_every_claim_is_listed_with_the_headline_first(clinic):
    rows = [line for line in clinic.markdown.splitlines() if re.match(r"\| .*(Table 9|Abstract); .*†", line)]
    assert len(rows) == len(clinic.run.claims) == 84
    assert "<b>99.0%</b>" in rows[0]


def test_the_markdown_shows_every_figure_file_and_links_only_within_itself(clinic):
    html = MarkdownIt("commonmark").enable("table").render(clinic.markdown)
    figures = re.findall(r'<img src="(.*?)"', html)
    assert sorted(figures) == sorted(set(clinic.files) - {"report.html", "report.md"})
    kinds = "claims leaks distributions correlation leaderboard grid roc recall calibration decision tuning"
    assert [kind for kind in kinds.split() if not any(kind in name for name in figures)] == []
    assert figures[0] == "figures/headline-claims.svg"
    assert set(re.findall(r'href="(.*?)"', html)) <= {f"#{name}" for name in re.findall(r'id="(.*?)"', html)}
    assert "<script" not in html


def test_figures_of_leaky_results_say_so(clinic):
    of_claims = [content for name, content in clinic.files.items() if "claims" in name or "leaks" in name]
    assert all("†".encode() in content for content in of_claims)
    assert "†".encode() not in clinic.files["figures/data-1-leaderboard.svg"]


def test_nothing_private_is_handed_on(clinic):
    assert "Patient-Secret" in "".join(clinic.run.results.error.dropna())
    assert "private-folder" in clinic.run.manifest["command"]
    for content in clinic.files.values():
        text = re.sub(r"base64,[^\"]*", "", content.decode())
        for secret in ("Patient-", "aged 87", "tiny-hamlet", "small-island", "private-folder"):
            assert secret not in text
    assert re.search(r"\| site: \(other\) \| 12 \|", clinic.markdown)
    assert "hfsweep run sweep.yaml" in clinic.markdown


def test_another_process_writes_the_same_bytes(clinic):
    done = cli("report", clinic.run.location, env={"PYTHONHASHSEED": "7"})
    assert "Traceback" not in done.stderr
    assert {name: clinic.run.folder.read(name) for name in clinic.files} == clinic.files


def test_the_terminal_fits_80_columns_and_keeps_the_headline_in_sight(clinic):
    console = Console(file=StringIO(), width=80)
    print_outcome(clinic.run, console)
    lines = console.file.getvalue().splitlines()
    text = " ".join(" ".join(lines).split())
    assert max(map(len, lines)) <= 80
    assert len(lines) < 20
    assert re.search(rf"{re.escape(clinic.dataset)} .* {best_of_sweep(clinic.run).iloc[0]:.3f}", text)
    assert re.search(r"99\.0% accuracy, naive Bayes.*inconsistent as printed.*not .*does not hold", text)
