"""Files as people publish them. They are not ours to bundle, so they are read where HFSWEEP_DATA says."""

import os
from pathlib import Path

import pandas as pd
import pytest
from data_files import findings, load_file


def published(name):
    path = Path(os.environ.get("HFSWEEP_DATA", ""), "as-published", name)
    if not path.is_file():
        pytest.skip(f"HFSWEEP_DATA names no folder with as-published/{name}")
    return path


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


def test_zero_cholesterol_is_pointed_out():
    assert ("missing_code", "Cholesterol") in findings(
        load_file(published("heart_918.csv"), target="HeartDisease")
    )
