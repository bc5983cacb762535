"""Runs that lack something, or have far too much of it, still get a report that says what is so."""

import copy
import re
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from explained import unlinked
from rich.console import Console
from sklearn.metrics import roc_auc_score
from support import run_inline, toy_frame

import hfsweep
from hfsweep.analysis.analysed import Summary
from hfsweep.cli.ending import print_outcome
from hfsweep.errors import InputError
from hfsweep.evaluation.evaluate import FoldScorer, evaluate
from hfsweep.evaluation.fitting import fit_all_rows
from hfsweep.predictor.choice import choose
from hfsweep.publishing import republish
from hfsweep.report import render
from hfsweep.report.names import learner_name

PAPER = """
name: plain2030
citation: A paper made up for this test.
experiments:
  first:
    datasets: [cleveland]
    learners: [naive_bayes]
    tuning: none
    leaks: [prepare_before_split]
    seeds: 1
    claims: [{source: Table 1, accuracy: "0.85", headline: true}]
  second:
    datasets: [{name: cleveland, positive: 0}]
    learners: [naive_bayes]
    tuning: none
    seeds: 2
    claims: [{source: Table 2, accuracy: "0.86", split: train}]
"""


def sweep(frame=None, **keys):
    data = {"name": "toy", "frame": toy_frame() if frame is None else frame, "target": "died"}
    plain = {"learners": ["logistic"], "seeds": 1, "tuning": "none", "validation": {"folds": 3}}
    return {"name": "toy", "datasets": [data]} | plain | keys


def read(run):
    """The Markdown and the terminal's text, neither of which may show a missing number as a word."""
    console = Console(file=StringIO(), width=80)
    print_outcome(run, console)
    markdown, terminal = unlinked(render(run)["report.md"].decode()), console.file.getvalue()
    assert not re.search(r"(?<!C: \.)\b(nan|NaN|inf|null)\b|&lt;NA|: None\S", markdown + terminal)
    return markdown, terminal


def stopped(sweep, out, batches, monkeypatch):
    """The run as Ctrl-C leaves it after this many batches."""
    allowed = iter(range(batches))

    def evaluate_or_stop(*args):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return evaluate(*args)

    monkeypatch.setattr("support.evaluate", evaluate_or_stop)
    with pytest.raises(KeyboardInterrupt):
        run_inline(sweep, out)
    return hfsweep.load(out)


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper.yaml").write_text(PAPER)
    return str(tmp_path / "paper.yaml")


def test_a_partial_run_says_what_is_missing(tmp_path, monkeypatch):
    run_inline(sweep(), tmp_path)
    markdown, _ = read(
        stopped(sweep(learners=["logistic", "naive_bayes"], seeds=2), tmp_path, 0, monkeypatch)
    )
    assert "This run is incomplete.</b> 1 of 4 cells finished (3 not computed)" in markdown
    assert "| toy | naive Bayes | none | 0 and 1 | 2 | not computed |" in markdown


def test_a_run_stopped_before_any_result(tmp_path, paper, monkeypatch):
    markdown, terminal = read(stopped(sweep(papers=[paper]), tmp_path / "run", 0, monkeypatch))
    assert "This run has no results." in markdown
    assert "naive Bayes on Cleveland" in markdown
    assert "reproduction unchecked" in terminal


def test_a_run_with_only_failures(tmp_path):
    run = run_inline(sweep(learners=[{"knn": {"n_neighbors": 5000}}]), tmp_path)
    markdown, terminal = read(run)
    assert "0 of 1 cells finished (1 failed)" in markdown
    assert "n_neighbors" in markdown
    assert "ROC AUC" not in terminal


def test_only_a_paper_with_one_seed_and_two_variants_of_its_data(tmp_path, paper):
    markdown, _ = read(run_inline(paper, tmp_path / "run"))
    assert "One rerun of the paper’s method gives" in markdown
    assert "### Cleveland, variant 1" in markdown
    assert "### Cleveland, variant 2" in markdown
    assert "training accuracy" in markdown


def test_a_paper_without_claims_reports_its_reruns(tmp_path):
    (tmp_path / "paper.yaml").write_text(re.sub(r"claims: .*", "claims: []", PAPER))
    markdown, _ = read(run_inline(tmp_path / "paper.yaml", tmp_path / "run"))
    assert "The only leak-free candidate is <b>naive Bayes</b>" in markdown
    assert re.search(
        r"no claimed figure to set them against.*?\| naive Bayes.*? \| \d\d\.\d%", markdown, re.DOTALL
    )


def test_a_row_filter_names_no_patient(tmp_path):
    frame = toy_frame().assign(patient=[f"Patient-{number}" for number in range(120)])
    data = {"name": "toy", "frame": frame, "target": "died", "id": "patient"}
    markdown, _ = read(
        run_inline(sweep(datasets=[data | {"where": {"patient": list(frame.patient[:90])}}]), tmp_path)
    )
    assert "90 used of 120" in markdown
    assert "Patient-" not in markdown


@pytest.mark.parametrize("selectors", [["none"], ["none", {"chi2": {"k": 2}}]])
def test_learners_are_mapped_against_selectors_only_if_there_are_several(tmp_path, selectors):
    run = run_inline(sweep(learners=["logistic", "naive_bayes"], selectors=selectors), tmp_path)
    assert ("figures/data-1-grid.svg" in render(run)) == (len(selectors) > 1)


def test_a_cell_that_two_data_sets_share_took_its_time_once(tmp_path):
    datasets = [{"name": name, "frame": toy_frame(), "target": "died"} for name in ("one", "other")]
    run = run_inline(sweep(datasets=datasets), tmp_path)
    run.results = run.results.assign(seconds=30.0)
    assert "30 s of computing in all cells" in read(run)[0]


def test_margins_have_no_calibration_and_say_why(tmp_path):
    markdown, _ = read(run_inline(sweep(learners=["svm"]), tmp_path))
    assert "data-1-roc.svg" in markdown
    assert "calibration.svg" not in markdown
    assert "no calibration or decision curve for support vector machine" in markdown


def test_a_leaky_sweep_names_no_winner(tmp_path):
    markdown, terminal = read(run_inline(sweep(leaks=["prepare_before_split"]), tmp_path))
    assert "none is named best" in markdown
    assert "logistic †" in terminal
    assert not re.search(r"\| logistic regression \|", markdown)


def test_noise_is_called_noise(tmp_path):
    frame = toy_frame().assign(died=np.random.default_rng(1).integers(2, size=120))
    markdown, terminal = read(run_inline(sweep(frame, learners=["logistic", "naive_bayes"]), tmp_path))
    assert "No model is clearly better than guessing." in markdown
    assert "without the luck of being the best of 2" in " ".join(terminal.split())


def test_a_loss_is_ranked_from_the_lowest(tmp_path):
    tuning = {"metric": "brier", "trials": 2, "folds": 2}
    run = run_inline(sweep(learners=["logistic", "decision_tree"], tuning=tuning), tmp_path)
    best = run.results.loc[run.results.brier.idxmin()]
    assert f"candidates is <b>{learner_name(best.learner)}</b>" in read(run)[0]


@pytest.mark.parametrize(("learner", "stand_in"), [("logistic", "Brier score"), ("svm", "balanced accuracy")])
def test_leave_one_out_is_ranked_by_another_metric(tmp_path, learner, stand_in):
    validation = {"folds": 40, "stratify": False}
    run = run_inline(sweep(toy_frame(40), learners=[learner, "baseline"], validation=validation), tmp_path)
    assert run.results.roc_auc.isna().all()
    for text in read(run):
        assert f"give no ROC AUC, so {stand_in} ranks" in " ".join(text.split())
    assert len(run.refit().predict(toy_frame(40))) == 40


@pytest.mark.parametrize("old_summary", [False, True])
def test_a_candidate_with_a_failed_seed_leads_nowhere(tmp_path, monkeypatch, old_summary):
    best, other = (
        run_inline(sweep(learners=["logistic", "decision_tree"], seeds=2), tmp_path / "whole")
        .results.groupby("learner")
        .roc_auc.mean()
        .sort_values(ascending=False)
        .index
    )
    score = FoldScorer.score

    def score_or_fail(self, recipe):
        if recipe.learner.name == best and self.fold.splits.seed:
            raise ValueError("unlucky")
        return score(self, recipe)

    monkeypatch.setattr(FoldScorer, "score", score_or_fail)
    run = run_inline(sweep(learners=[best, other], seeds=2), tmp_path / "run")
    if old_summary:
        run.summary.drop(columns=["status", "common_mean"]).to_parquet(tmp_path / "run" / "summary.parquet")
        run = hfsweep.load(tmp_path / "run")
    markdown, terminal = read(run)
    assert f"candidate is <b>{learner_name(other)}</b>" in markdown
    assert other in terminal
    assert "1 candidate did not finish every seed" in terminal
    assert choose(run.summary, "roc_auc", None, None)["learner"] == other
    assert all(
        "none is named best" in " ".join(text.split())
        for text in read(run_inline(sweep(learners=[best, "baseline"], seeds=2), tmp_path / "alone"))
    )


def test_a_refit_that_fails_names_the_cause(tmp_path, monkeypatch):
    run = run_inline(sweep(), tmp_path)
    monkeypatch.setattr("hfsweep.evaluation.fitting.fit_all_rows", lambda *_: 1 / 0)
    with pytest.raises(
        InputError, match="logistic could not be fitted on all rows of toy: ZeroDivisionError"
    ):
        run.refit()


def test_a_withheld_interval_is_explained(tmp_path):
    tuning = {"metric": "log_loss", "trials": 2, "folds": 2}
    for text in read(run_inline(sweep(learners=["logistic", "decision_tree"], tuning=tuning), tmp_path)):
        assert "log loss has no interval" in " ".join(text.split())
        assert "better than guessing" not in text


def test_a_failed_refit_is_reported_and_the_rest_is_written(tmp_path, monkeypatch):
    toy_frame(90, seed=1).to_csv(tmp_path / "other.csv", index=False)
    data = {"frame": toy_frame(), "target": "died", "external": str(tmp_path / "other.csv")}
    both = sweep(datasets=[data | {"name": "good"}, data | {"name": "bad", "frame": toy_frame(100, seed=2)}])

    def fit_or_fail(dataset, recipe, seed):
        if dataset.name == "bad":
            raise ValueError("cannot take 'Smith'")
        return fit_all_rows(dataset, recipe, seed)

    with monkeypatch.context() as patch:
        patch.setattr("hfsweep.evaluation.evaluate.fit_all_rows", fit_or_fail)
        run = run_inline(both, tmp_path / "run", report=True)
    assert set(run.external.dataset) == {"good"}
    assert "could not be scored" in (tmp_path / "run" / "report.html").read_text()
    markdown, terminal = read(republish(run.location))
    assert "Smith" not in markdown
    assert "bad could not be scored with logistic: ValueError: cannot take 'Smith'" in " ".join(
        terminal.split()
    )

    again = run_inline(both, tmp_path / "run")
    assert set(again.external.dataset) == {"good", "bad"}
    assert "could not be scored" not in "".join(read(again))


@pytest.mark.parametrize(("seeds", "verdict"), [(2, "unchecked"), (10, "no")])
def test_a_figure_that_a_few_reruns_do_not_come_near_is_not_reproduced(tmp_path, seeds, verdict):
    text = PAPER.replace("seeds: 1", "validation: {test_size: 0.2}").replace('"0.85"', '"0.99"')
    (tmp_path / "paper.yaml").write_text(text)
    run = run_inline(tmp_path / "paper.yaml", tmp_path / "run", seeds=seeds)
    assert run.claims.reproduced[0] == verdict
    assert ("Use 10 seeds or more" in " ".join(read(run)[1].split())) == (verdict == "unchecked")


def test_a_finding_shows_keys_as_code_and_a_users_name_as_it_is(tmp_path):
    markdown, _ = read(run_inline(sweep(toy_frame().assign(**{"a `b` c": 1})), tmp_path / "run"))
    assert r"'a \`b\` c'" in markdown
    markdown, _ = read(run_inline(sweep(toy_frame().assign(patient_id=range(120))), tmp_path / "other"))
    assert "under <code>use</code>" in markdown


def test_the_external_cohort_is_reported(tmp_path):
    toy_frame().to_csv(tmp_path / "ward.csv", index=False)
    cohort = toy_frame(92, seed=1)
    cohort.assign(died=cohort.died[:90]).to_csv(tmp_path / "other.csv", index=False)
    data = {"name": "toy", "target": "died", "path": str(tmp_path / "ward.csv")}
    run = run_inline(sweep(datasets=[data | {"external": str(tmp_path / "other.csv")}]), tmp_path / "run")
    markdown, terminal = read(run)
    auc = roc_auc_score(run.external.y_true, run.external.score)
    assert re.search(rf"on the external cohort of 90 rows +{auc:.3f} +0\.\d\d\d to", terminal)
    assert f"of 90 rows the ROC AUC of logistic regression is {auc:.2f}" in markdown
    assert "#### External cohort" in markdown
    assert "Left out: 2 rows for a blank label" in markdown
    assert tmp_path.name not in markdown


def test_a_thousand_candidates_stay_readable(tmp_path):
    run = run_inline(sweep(), tmp_path)
    crowd = copy.copy(run)
    # Each copy of the one candidate reads the same predictions under a name of its own.
    numbers = pd.DataFrame({"number": range(1100)}).astype(str)
    for table in ("cells", "results", "summary"):
        copies = getattr(run, table).merge(numbers, how="cross")
        renamed = copies.assign(candidate_id=copies.number, learner_params='{"C": ' + copies.number + "}")
        renamed = renamed.drop(columns="number")
        if table == "summary":
            crowd.summarised = Summary(renamed, {})
        else:
            setattr(crowd, table, renamed)
    markdown, terminal = read(crowd)
    assert "None of the other 1,099 candidates can be told apart" in markdown
    assert len(markdown.split("\n## ")[1]) < 1500
    assert "The best 1,000 of 1,101 are listed" in markdown
    assert re.search(r"\| 1,101 \| baseline \|", markdown)
    assert len(markdown) < 300_000
    assert len(terminal.splitlines()) < 5
