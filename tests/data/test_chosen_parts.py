"""`predictors` keeps some columns, and a cohort's `where` some rows. Neither gets past a guard."""

import numpy as np
import pandas as pd
import pytest
from data_files import findings, load_file, load_frame, save, ward

from hfsweep.data import load
from hfsweep.errors import InputError
from hfsweep.spec.dataset import DatasetSpec

TRIALS = ward(200).assign(trial=np.repeat(["A", "B"], 100))
A, B = ({"where": {"trial": [name]}} for name in "AB")


def test_only_the_named_columns_are_kept_and_the_others_stop_nothing():
    frame = ward().assign(lab=["high", *range(59)], admitted=pd.date_range("2020", periods=60), same=1)
    dataset = load_frame(frame, predictors=["BMI", "age"])
    assert dataset.data_id == load_frame(ward()[["age", "bmi", "died"]]).data_id
    assert not findings(dataset)
    assert {column["role"] for column in dataset.card["columns"]} == {"feature", "dropped"}


def test_the_patient_is_still_found():
    frame = ward().assign(patient_id=np.arange(60) // 2)
    assert load_frame(frame, predictors="age").card["patients"] <= 30
    random = np.random.default_rng(0)
    visits = pd.DataFrame(random.normal(size=(40, 12)).repeat(4, 0) + random.normal(size=(160, 12)) / 3)
    visits = visits.assign(
        name=[f"r_S{n // 4:02}_{n % 4}" for n in range(160)], noise=random.normal(size=160)
    )
    assert load_frame(visits.assign(died=ward(160).died), predictors="noise").card["patients"] == 40


def test_copies_are_still_found():
    twice = pd.concat([ward(), ward()])
    assert load_frame(twice, predictors=["sex", "smoker"]).card["patients"] == 60
    assert load_frame(ward(), predictors=["sex", "smoker"]).card["patients"] == 60
    cohort = pd.concat([ward(seed=1), ward()[:30]])
    assert ("external_overlap", None) in findings(load_frame(ward(), predictors="sex", external=cohort))


def test_a_named_predictor_is_still_asked_about():
    dataset = load_frame(ward().assign(ward=ward().died * 3), predictors=["age", "ward"])
    assert findings(dataset) == {("gives_label_away", "ward")}


def test_a_cohort_from_a_frame_or_from_the_same_file(tmp_path):
    path, expected = save(TRIALS, tmp_path / "trials.csv"), load_frame(TRIALS[100:]).features()
    for cohort in (B, B | {"path": "trials.csv"}, B | {"frame": TRIALS}, TRIALS[100:]):
        dataset = load_file(path, **A, external=cohort)
        pd.testing.assert_frame_equal(dataset.external.features(), expected)
        assert not findings(dataset) - {("constant", "trial")}
    assert load_frame(TRIALS, **A, external=B).external.rows.tolist() == list(range(100, 200))


@pytest.mark.parametrize("source", [{}, {"path": "./trials.csv"}])
def test_rows_in_both_are_refused_or_left_out(tmp_path, source):
    path, old = save(TRIALS, tmp_path / "trials.csv"), {"where": {"age": {"low": 60}}} | source
    keys = {"duplicates": "ignore", "predictors": "sex"}
    with pytest.raises(InputError, match="100 of its 100 rows are the same rows"):
        load_file(path, external=B | source, **keys)
    with pytest.raises(InputError, match="are the same rows"):
        load_file(path, **A, external=old, **keys)
    cohort = load_file(path, **A, external=old | {"drop_shared": True}, **keys).external
    assert cohort.rows.tolist() == TRIALS.query("trial == 'B' and age >= 60").index.tolist()


def test_a_patient_in_both_parts_is_asked_about():
    frame = TRIALS.assign(patient_id=np.arange(200) % 190)
    assert ("external_overlap", "patient_id") in findings(load_frame(frame, **A, external=B))
    renamed = frame[100:].rename(columns=str.upper)
    assert ("external_overlap", "patient_id") in findings(load_frame(frame[:100], external=renamed))


def test_cells_filled_from_the_label_are_emptied_in_the_cohort_too():
    keys = {
        "name": "merged_1190",
        "where": {"age": {"high": 54}},
        "external": {"where": {"age": {"low": 55}}},
    }
    whole, cohort = (load(DatasetSpec.model_validate(each), None) for each in ("merged_1190", keys))
    expected = whole.features().iloc[cohort.external.rows]
    assert cohort.external.features().isna().sum().equals(expected.isna().sum())
