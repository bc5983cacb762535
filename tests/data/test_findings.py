import re
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from data_files import findings, load_frame, ward
from sklearn.metrics import roc_auc_score

from hfsweep.data.findings import FindingName

ROWS = 100
WARD = ward(ROWS)
RANDOM = np.random.default_rng(1)
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(300, size=ROWS), "D")
NUMBERS = RANDOM.choice(9000, ROWS, replace=False)


@pytest.mark.parametrize(
    ("name", "values", "finding"),
    [
        *((name, NUMBERS, "identifier") for name in ("id", "PatientID", "MRN", "Patient No.", "Unnamed: 0")),
        ("x", RANDOM.permutation(ROWS), "identifier"),
        ("x", np.sort(NUMBERS), "identifier"),
        ("x", [f"P{number}" for number in NUMBERS], "identifier"),
        ("x", [f"{number:06}" for number in NUMBERS], "identifier"),
        ("x", NUMBERS + 41_000_000, "identifier"),
        ("hospital_id", NUMBERS % 4, "identifier"),
        ("x", [f"seen on day {number}, stable" for number in NUMBERS], "free_text"),
        ("x", DAYS, "date"),
        *(("x", DAYS.strftime(form), "date") for form in ("%d/%m/%Y", "%d %b %Y", "%Y%m%d", "%B %d, %Y")),
        ("x", (DAYS - pd.Timestamp("1899-12-30")).days, "date"),
        ("x", 7, "constant"),
        ("x", np.nan, "constant"),
    ],
)
def test_left_out_until_overruled(name, values, finding):
    frame = WARD.assign(**{name: values})
    dataset = load_frame(frame)
    assert findings(dataset) == {(finding, name)}
    assert dataset.data_id == load_frame(WARD).data_id
    kept = load_frame(frame, use=[name])
    assert name in kept.features()
    assert (finding, name) not in findings(kept)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("kinase", NUMBERS),
        ("lipid", NUMBERS),
        ("PT", NUMBERS % 9 + 10),
        ("NO", NUMBERS / 7),
        ("platelets", NUMBERS * 1000),
        ("age", np.sort(NUMBERS % 40 + 30)),
        ("patient", NUMBERS % 2),
        ("band", RANDOM.choice(["20-29", "30-39", "40-49"], ROWS)),
        ("titre", RANDOM.choice(["1:40", "1:80", "1:160"], ROWS)),
    ],
)
def test_a_measurement_is_not_taken_for_anything_else(name, values):
    dataset = load_frame(WARD.assign(**{name: values}))
    assert name in dataset.features()
    assert not findings(dataset)


@pytest.mark.parametrize("keys", [{}, {"drop": "patient_id"}, {"id": "patient_id"}, {"group": "patient_id"}])
def test_a_repeated_identifier_holds_its_rows_together(keys):
    patient = NUMBERS % 30
    dataset = load_frame(WARD.assign(patient_id=patient, visit_id=NUMBERS % 3, id=NUMBERS), **keys)
    assert (dataset.groups() == pd.factorize(patient)[0]).all()
    assert list(dataset.features()) == list(WARD)[:-1]


def test_a_patient_in_the_index_counts_and_group_false_overrules():
    frame = WARD.set_axis(pd.Index(np.arange(ROWS) // 2, name="subject"))
    assert findings(load_frame(frame)) == {("repeated_identifier", "subject")}
    assert load_frame(frame, group=False).groups() is None


def test_rows_without_an_identifier_are_not_one_patient():
    groups = load_frame(WARD[:6].assign(mrn=["007", "7", None, None, "a1", "A1"]), group="mrn").groups()
    assert groups.tolist() == [0, 0, 1, 2, 3, 3]


@pytest.mark.parametrize(
    "values",
    [
        WARD.died * -5 + RANDOM.normal(size=ROWS),
        np.where(WARD.died, "morgue", RANDOM.choice(["home", "care"], ROWS)),
        np.where(WARD.died, RANDOM.normal(size=ROWS), np.nan),
    ],
)
def test_a_column_that_gives_the_label_away(values):
    frame = WARD.assign(x=values)
    assert findings(load_frame(frame)) == {("gives_label_away", "x")}
    assert not findings(load_frame(frame, outcome_columns="x"))


def test_the_quoted_auc_is_scikit_learns():
    values = (WARD.died * 2.7 + np.random.default_rng(0).normal(size=ROWS)).round()
    text = load_frame(WARD.assign(x=values)).card["findings"][0]["text"]
    assert f"AUC {roc_auc_score(WARD.died, values):.2f}" in text


def test_noise_in_many_categories_gives_nothing_away():
    noise = {f"x{index}": RANDOM.choice(list("abcdefghijklmnopq"), ROWS) for index in range(30)}
    assert not findings(load_frame(WARD.assign(**noise)))


def test_infinite_values_become_missing():
    dataset = load_frame(WARD.assign(x=[np.inf, -np.inf, 9e307, *RANDOM.normal(size=ROWS - 3)]))
    assert dataset.features().x.isna().tolist() == [True] * 3 + [False] * (ROWS - 3)
    assert findings(dataset) == {("infinite", "x")}


@pytest.mark.parametrize("code", [-9, 999, 0])
def test_a_likely_code_for_unknown(code):
    frame = WARD.assign(bmi=WARD.bmi.fillna(code))
    assert findings(load_frame(frame)) == {("missing_code", "bmi")}
    assert load_frame(frame, missing={"bmi": code}).data_id == load_frame(WARD).data_id


def test_merged_spellings_can_be_kept_apart():
    frame = WARD.assign(gene=RANDOM.choice(["AA", "Aa", "aa", "B"], ROWS))
    assert findings(load_frame(frame)) == {("spellings", "gene")}
    assert load_frame(frame, use="gene").features().gene.tolist() == frame.gene.tolist()


def test_every_finding_has_its_section_in_the_docs():
    docs = Path(__file__).parents[2].joinpath("docs", "data.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^### `(\w+)`", docs, re.MULTILINE)) == set(get_args(FindingName))
