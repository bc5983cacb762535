"""The report in a clinician's words: names, labels, the findings' advice, and what stays hidden."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from explained import findings_text, model_text, run_explained
from scipy.special import expit
from support import run_inline, toy_frame

from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.predictions import one_candidate
from hfsweep.analysis.weak_spots import weak_spots
from hfsweep.data.card import describe_column, describe_follow_up
from hfsweep.data.catalogue import BUNDLED, CATALOGUE
from hfsweep.data.catalogue.words import VOCABULARIES
from hfsweep.data.loading import load
from hfsweep.errors import InputError
from hfsweep.learners import LEARNERS
from hfsweep.outcomes.observed import FollowUp
from hfsweep.predictor.choice import choose
from hfsweep.report import names
from hfsweep.report.document import Table, plain, walk
from hfsweep.report.sections.card import data_card
from hfsweep.report.sections.external import external_section
from hfsweep.report.view import RunView
from hfsweep.selectors import SELECTORS
from hfsweep.spec.dataset import DatasetSpec

PLAIN = {"name": "ward", "seeds": 1, "tuning": "none", "validation": {"folds": 3}}


def words(**keys):
    spec = DatasetSpec.model_validate(keys)
    return names.Words({"name": spec.name, "spec": spec.written(), "card": load(spec, Path()).card})


def test_everything_built_in_has_a_name():
    assert set(names.LEARNERS) == set(LEARNERS) - {"baseline"}
    assert set(names.SELECTORS) == set(SELECTORS)
    assert set(VOCABULARIES) == set(CATALOGUE)
    for name in (name for name, entry in CATALOGUE.items() if not entry.download):
        found = words(name=name)
        assert found.outcome() == "coronary disease"
        assert {column["name"] for column in found.card["columns"]} <= set(VOCABULARIES[name].columns)


def test_the_codes_of_kaggles_copy_are_named_as_uci_names_the_same_patients():
    uci = pd.read_csv(BUNDLED / "heart_disease_uci.csv").rename(columns={"thalch": "thalach"})
    both = uci.merge(pd.read_csv(BUNDLED / "heart_healthcare.csv"), on=["age", "chol", "thalach", "trestbps"])
    original, copy = words(name="cleveland"), words(name="cleveland_kaggle")
    assert len(both) == 303
    for name in ("sex", "cp", "restecg", "slope", "thal"):
        for word, code in both[[f"{name}_x", f"{name}_y"]].dropna().to_numpy():
            assert original.level(name, word) == copy.level(name, code)


def test_an_outcome_that_is_read_otherwise_and_a_namesake_borrow_no_name():
    inverted = words(name="cleveland_kaggle", positive=1)
    assert (inverted.outcome(), inverted.column("cp")) == ("target is 1", "chest pain type")
    assert words(name="cleveland", positive=[3, 4]).outcome() == "num is 3 or 4"
    own = words(name="cleveland", frame=toy_frame().rename(columns={"pain": "cp"}), target="died")
    assert (own.column("cp"), own.with_unit("age")) == ("cp", "age")


def test_candidates_are_told_apart_in_words():
    rows = [
        ("logistic", {"C": 0.1}, "chi2", {"k": 8}),
        ("logistic", {"C": np.inf}, "correlation+chi2", [{"threshold": 0.3}, {"k": 2}]),
        ("random_forest", {"max_depth": 3}, "none", {}),
    ]
    table = pd.DataFrame(rows, columns=["learner", "learner_params", "selector", "selector_params"])
    table[["learner_params", "selector_params"]] = table[["learner_params", "selector_params"]].map(
        json.dumps
    )
    assert names.named(table.assign(protocol="{}", leaks=""))["name"].tolist() == [
        "logistic regression (inverse penalty 0.1) with chi-squared selection of 8",
        "logistic regression (no penalty) with correlation filter at 0.3, then chi-squared selection of 2",
        "random forest",
    ]


def test_new_labels_reach_the_report_and_recompute_nothing(tmp_path):
    data = {"name": "ward", "frame": toy_frame(300), "target": "died"}
    sweep = PLAIN | {"datasets": [data], "learners": ["logistic"]}
    before = run_explained(sweep, tmp_path)
    cells, parts = before.cells.cell_id.tolist(), set(tmp_path.glob("parts/*.parquet"))
    labels = {"AGE": "Age at admission", "died": "death in hospital", "noise": "Twin", "smoker": "Twin"}
    after = run_explained(sweep | {"datasets": [data | {"labels": labels}]}, tmp_path)
    assert after.cells.cell_id.tolist() == cells
    assert after.manifest["reused"] == len(cells)
    assert all(".plan." in file.name for file in set(tmp_path.glob("parts/*.parquet")) - parts)
    assert "age" in set(after.importance.feature)

    view = RunView(after)
    assert re.search(r"death in hospital.*Age at admission \(more risk when higher", findings_text(view))
    assert "× Age at admission" in model_text(after)
    (table,) = (block for block in walk(data_card(view.datasets[0], False)) if isinstance(block, Table))
    shown = {plain(row["Name in the file"]): row["Column"] for row in table.rows}
    assert (shown["age"], shown["noise"], shown["pain"]) == ("Age at admission", "Twin (noise)", "pain")
    with pytest.raises(InputError, match=r"labels.*'agee'"):
        words(**data, labels={"agee": "Age"})


def test_the_simplest_tie_is_recommended_with_a_command_that_gives_it(tmp_path):
    """A bend that a line misses, by too little for these patients to show."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"])
    frame["died"] = 1 * (rng.random(300) < expit(1.5 * frame.a + 0.5 * frame.b**2 - 0.5))
    data = {"name": "ward", "frame": frame, "target": "died"}
    run = run_inline(PLAIN | {"datasets": [data], "learners": ["splines", "logistic", "baseline"]}, tmp_path)
    text = findings_text(RunView(run))
    assert "The best of 2 candidates is logistic regression with splines" in text
    assert "We recommend logistic regression on all predictors, which ties" in text
    assert text.count("quote this") == 1
    candidate = shlex.split(text.partition("To use it: ")[2])[-1]
    assert choose(run.summary, "roc_auc", candidate, None)["learner"] == "logistic"

    frame["died"] = 1 * (rng.random(300) < expit(frame.a + 3 * frame.b**2 - 2))
    run = run_inline(PLAIN | {"datasets": [data], "learners": ["splines", "logistic"]}, tmp_path / "bent")
    assert "recommend" not in findings_text(RunView(run))


def predicted(seed, rows=600, blind=False, shift=0.0):
    """True risks, but for the women, whose outcome may ignore the marker or have other odds."""
    rng = np.random.default_rng(seed)
    sex, band = rng.choice(["f", "m"], rows), rng.choice(list("abcd"), rows)
    odds = 1.5 * rng.normal(size=rows) - 0.7
    truth = np.where(sex == "f", (rng.permutation(odds) if blind else odds) + shift, odds)
    y, score = 1 * (rng.random(rows) < expit(truth)), expit(odds)
    cell = pd.DataFrame({"row": range(rows), "y_true": y, "score": score, "y_pred": 1 * (score > 0.5)})
    cell = cell.assign(cell_id="", candidate_id="", seed=0, fold=0, status="ok", protocol="{}", learner="")
    cell = cell.assign(score_kind="probability")
    patients = pd.DataFrame({"row": range(rows), "y": y, "group": range(rows)})
    return Diagnostics(
        one_candidate(cell, cell), patients.assign(**{"subgroup:sex": sex, "subgroup:band": band})
    )


def test_a_weak_subgroup_is_found_and_a_sound_model_is_seldom_accused():
    assert sum(bool(weak_spots(predicted(seed)).weak) for seed in range(40)) <= 3
    (blind,) = weak_spots(predicted(0, blind=True)).weak
    assert (blind.column, blind.level) == ("sex", "f")
    assert blind.auc == pytest.approx((0.5, 0.83), abs=0.07)


def test_a_subgroup_with_wrong_risks_is_named_although_all_are_off_a_little():
    spots = {spot.level: spot for spot in weak_spots(predicted(0, shift=1.5)).weak}
    assert spots["f"].risks.observed > spots["f"].risks.expected + 0.1
    assert "m" not in spots


@pytest.mark.parametrize("kind", ["numbers", "words"])
@pytest.mark.parametrize("blanks", [(3, 0), (40, 9), (1, 1)])
def test_a_classs_few_blanks_do_not_follow_from_its_bars(kind, blanks):
    values = pd.Series(np.tile(np.arange(100.0), 4))
    values = (
        values if kind == "numbers" else (values > 50).map({True: "high", False: "low"}).astype("category")
    )
    y = np.repeat([0, 1], 200)
    values.iloc[[*range(blanks[0]), *range(200, 200 + blanks[1])]] = np.nan
    bars = describe_column("x", "feature", values, y)["distribution"]
    assert (sum(bars["negative"]), sum(bars["positive"])) == (200, 200)
    assert sum(label.endswith(" or blank") for label in bars["labels"]) == 1


def test_two_small_fates_are_not_given_as_one_small_sum():
    time, event = np.repeat([1.0, 1, 1, 9], [30, 1, 1, 50]), np.repeat([1, 0, 2, 0], [30, 1, 1, 50])
    found = describe_follow_up(FollowUp(time, event, 5))
    assert [found[fate] for fate in ("censored", "competing_events", "event_free")] == [None] * 3


def test_the_equation_hides_a_rare_flag_and_calls_a_rebalanced_score_no_risk(tmp_path):
    frame = toy_frame(200)[["age", "died"]].assign(usual=lambda x: 1 * (x.index >= 6))
    data = {"name": "ward", "frame": frame, "target": "died", "use": ["usual"], "duplicates": "ignore"}
    sweep = PLAIN | {"datasets": [data], "learners": ["logistic"], "resample": "weights"}
    run = run_explained(sweep, tmp_path)
    text = model_text(run).replace("−", "-").replace("\xa0", "")
    assert "is not their risk" in text and "risk =" not in text
    assert "1 against 0" not in text and "only for patients in whom usual is 1" in text
    start, slope = map(float, re.search(r"S = (\S+) (\S+) × age\n", text).groups())
    usual = frame[6:]
    np.testing.assert_allclose(
        expit(start + slope * usual.age), run.refit().predict_proba(usual)[:, 1], atol=2e-3
    )


def test_a_cohort_shows_the_score_beside_the_model(tmp_path):
    own, other = (toy_frame(200, seed).assign(old=lambda x: x.noise + x.age / 20) for seed in (0, 1))
    data = {"name": "ward", "frame": own, "target": "died", "scores": ["old"], "external": {"frame": other}}
    view = RunView(run_inline(PLAIN | {"datasets": [data], "learners": ["logistic"]}, tmp_path))
    assert re.search(
        r"ROC AUC of logistic regression is .*That of the existing score old is", findings_text(view)
    )
    blocks = walk(external_section(view, view.datasets[0], view.datasets[0].boards[0], False))
    (table,) = (block for block in blocks if isinstance(block, Table) and "Candidate" in block.columns)
    assert [row["Candidate"] for row in table.rows] == ["logistic regression", "the existing score old"]
