"""Files as people publish them. They are not ours to bundle, so they are read where HFSWEEP_DATA says."""

import numpy as np
import pandas as pd
import pytest
from data_files import findings, load_file, published
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score


@pytest.mark.parametrize(
    ("name", "keys", "rows", "positives", "categorical"),
    [
        ("framingham_4240.csv", {"target": "TenYearCHD"}, 4240, 644, 0),
        ("heart_disease.csv", {"target": "Heart_ stroke"}, 4238, 644, 2),
        ("heart_918.csv", {"target": "HeartDisease"}, 918, 508, 4),
        ("kidney_disease.csv", {"target": "classification", "positive": "ckd"}, 400, 250, 5),
        ("pima-indians-diabetes.csv", {"target": "column9"}, 768, 268, 0),
    ],
)
def test_rows_and_values(name, keys, rows, positives, categorical):
    dataset = load_file(published(name), **keys)
    features = dataset.features()
    assert (len(dataset.y), dataset.y.sum()) == (rows, positives)
    assert features.select_dtypes("category").shape[1] == categorical
    plain = pd.read_csv(published(name), names=dataset.unnamed or None, na_values=["\t?"])
    numeric = plain.select_dtypes("number").columns.intersection(features.columns)
    pd.testing.assert_frame_equal(features[numeric], plain[numeric].astype(float))


def test_the_kidney_id_that_gives_the_label_away_is_no_feature():
    dataset = load_file(published("kidney_disease.csv"), target="classification", positive="ckd")
    assert "id" not in dataset.features()
    assert ("identifier", "id") in findings(dataset)
    assert set(dataset.features().dm.dropna()) == {0, 1}


@pytest.mark.parametrize(
    ("name", "keys", "rows", "positives"),
    [
        ("TBI.sav", {"target": "d.unfav"}, 2159, 851),
        ("stroke.dta", {"target": "status", "positive": "dead"}, 226, 55),
        ("heart_1025.zip", {"target": "target"}, 1025, 526),
        ("diabetes.csv.gz", {"target": "class"}, 520, 320),
        ("hcvdat0_quoted_lines.csv", {"target": "Category", "positive": "0=Blood Donor"}, 615, 533),
    ],
)
def test_other_formats(name, keys, rows, positives):
    dataset = load_file(published(name, "field"), **keys)
    assert (len(dataset.y), dataset.y.sum()) == (rows, positives)


def test_the_kidney_arff_holds_what_its_csv_does():
    arff = load_file(published("chronic_kidney_disease_full.arff", "field"), target="class", positive="ckd")
    csv = load_file(published("kidney_disease.csv"), target="classification", positive="ckd")
    pd.testing.assert_frame_equal(arff.features().set_axis(csv.features().columns, axis=1), csv.features())


def test_one_trial_is_validated_on_the_other():
    dataset = load_file(
        published("TBI.sav", "field"),
        target="d.unfav",
        predictors=["age", "d.motor", "pupil.i"],
        where={"trial": [74]},
        external={"where": {"trial": ["Tirilazad US"]}},
    )
    cohort = dataset.external
    assert (len(dataset.y), len(cohort.y), findings(dataset)) == (1118, 1041, set())
    model = LogisticRegression(C=1e9, solver="newton-cholesky").fit(
        pd.get_dummies(dataset.features(), drop_first=True), dataset.y
    )
    assert np.exp(model.coef_[0]) == pytest.approx([1.0350, 0.5647, 3.7728, 2.1645], rel=1e-3)
    risk = model.predict_proba(pd.get_dummies(cohort.features(), drop_first=True))[:, 1]
    assert roc_auc_score(cohort.y, risk) == pytest.approx(0.780, abs=5e-4)


def test_zero_cholesterol_is_pointed_out():
    assert ("missing_code", "Cholesterol") in findings(
        load_file(published("heart_918.csv"), target="HeartDisease")
    )
