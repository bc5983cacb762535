"""The methods text, the TRIPOD+AI items and the terms say what a run did, and nothing else."""

import re
from unittest.mock import patch

import numpy as np
import pytest
from support import run_inline, toy_frame

from hfsweep.report.document import Folded, Section, plain, spans, walk
from hfsweep.report.outline import compose
from hfsweep.report.sections.tripod import ITEMS, PARTS
from hfsweep.report.view import RunView


def composed(sweep, folder):
    run = run_inline({"name": "ward", "seeds": 1, **sweep}, folder, explain=True)
    with patch("matplotlib.figure.Figure.savefig", lambda figure, file, **options: file.write("<svg/>")):
        return compose(RunView(run))


@pytest.fixture(scope="module")
def simple(tmp_path_factory):
    data = {"name": "ward", "frame": toy_frame().dropna(), "target": "died"}
    sweep = {"datasets": [data], "learners": ["svm"], "tuning": "none", "validation": {"folds": 3}}
    return composed(
        sweep | {"resample": "smote", "leaks": ["resample_before_split"]}, tmp_path_factory.mktemp("run")
    )


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    def cohort(seed):
        frame, random = toy_frame(400, seed), np.random.default_rng(seed)
        event, lost = random.exponential(np.exp((60 - frame.age) / 15) * 200), random.uniform(1, 500, 400)
        site = random.choice(["north", "south"], 400)
        return frame.assign(died=event < lost, days=np.minimum(event, lost), site=site)

    data = {"name": "ward", "frame": cohort(0), "target": "died", "time": "days", "horizon": 100}
    sweep = {
        "datasets": [data | {"scores": ["noise"], "external": {"frame": cohort(1)}}],
        "learners": [{"cox": {"alpha": 0}}, "logistic"],
        "tuning": {"trials": 2, "folds": 2},
        "validation": {"by": "site"},
        "prepare": {"impute": "mean"},
    }
    return composed(sweep, tmp_path_factory.mktemp("run"))


def anchored(document):
    return {block.anchor: block for block in walk(document.sections) if isinstance(block, Section | Folded)}


def draft(document):
    return " ".join(plain(paragraph.text) for paragraph in anchored(document)["data-1-draft"].blocks)


def answers(document):
    (table,) = anchored(document)["tripod"].blocks
    return {row["Item"]: row["Where"] for row in table.rows}


def terms(document):
    (facts,) = anchored(document)["terms"].blocks
    return {term for term, _ in facts.pairs}


def test_the_text_of_a_simple_run_owns_up_to_its_leak(simple):
    text = draft(simple)
    said = ["3-fold", "not tuned", "SMOTE", "oversampled before the split", "No value of", "imbalanced-learn"]
    assert [words for words in said if words not in text] == []
    assert not re.search(
        "training rows only|censor|Calibration|net benefit|external|Optuna|filled|seeds", text
    )


def test_the_text_of_a_timed_run_has_its_weights_and_its_cohort(timed):
    text = draft(timed)
    said = [
        "by days = 100",
        "numbers by the mean",
        "Hyperparameters of logistic regression were tuned for log loss",
        "Logistic regression was penalised. Cox regression was unpenalised.",
        "assume that censoring is unrelated",
        "each site held out",
        "existing score (noise)",
        "C-index",
        "calibration slope",
        "external cohort of 400 rows",
        "Optuna",
    ]
    assert [words for words in said if words not in text] == []
    assert not re.search("SMOTE|leak|Fine and Gray|seeds|imbalanced", text)


def test_there_are_27_items():
    assert [*dict.fromkeys(int(item.number.rstrip("abcdefg")) for item in ITEMS)] == [*range(1, 28)]
    assert len(ITEMS) == 52


def test_an_item_links_only_to_what_the_report_has(simple, timed):
    for document in (simple, timed):
        links = {span.link for where in answers(document).values() for span in spans(where) if span.link}
        assert links <= anchored(document).keys()
    # A renamed anchor would silently leave its item to the authors.
    assert {span.text for where in answers(timed).values() for span in spans(where) if span.link} == {
        *PARTS.values()
    }
    lacking = {item: plain(answers(simple)[item]) for item in ("17", "20c", "22", "23b")}
    assert lacking == {
        "17": "Only the authors can.",
        "20c": "This report has no external cohort.",
        "22": "Not in this report, so only the authors can.",
        "23b": "This report compares no sites or periods.",
    }


def test_only_the_terms_in_use_are_explained(simple, timed):
    special = {"C-index", "Censoring", "Horizon", "Observed ÷ expected", "Net benefit"}
    assert special <= terms(timed)
    is_cox = "cox" in anchored(timed)["data-1-equation"].title
    assert ("Hazard ratio" in terms(timed), "Odds ratio" in terms(timed)) == (is_cox, not is_cox)
    assert "ROC AUC" in terms(simple)
    assert not terms(simple) & special
    assert "Competing event" not in terms(timed)


def test_the_patients_are_described_by_outcome_and_cohort(timed):
    (table,) = anchored(timed)["data-1-patients"].blocks
    groups = ("all", "no event", "event", "censored")
    assert list(table.columns)[1:] == [
        f"{c}: {group}" for c in ("Development", "External") for group in groups
    ]
    rows = {plain(row["Characteristic"]): row for row in table.rows}
    frame = toy_frame(400, 1)
    assert plain(rows["age"]["External: all"]) == "{:.0f} ({:.0f} to {:.0f})".format(
        *frame.age.quantile([0.5, 0.25, 0.75])
    )
    assert plain(rows["smoker = 1"]["External: all"]) == f"{frame.smoker.sum()} ({frame.smoker.mean():.0%})"
