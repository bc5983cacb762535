import json
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import needs_data

from hfsweep.data import load
from hfsweep.data.catalogue import BUNDLED
from hfsweep.errors import InputError
from hfsweep.spec.dataset import DatasetSpec


def built_in(name, keep=(), **keys):
    return load(DatasetSpec.model_validate({"name": name} | keys), Path(), keep)


@pytest.mark.parametrize(
    ("name", "rows", "positives", "predictors"),
    [
        ("cleveland", 303, 139, 13),
        ("cleveland_kaggle", 303, 138, 13),
        ("uci_heart", 920, 509, 13),
        ("merged_1190", 1190, 629, 11),
        pytest.param("heart_failure", 299, 96, 11, marks=needs_data("heart_failure")),
        pytest.param("framingham", 4238, 644, 15, marks=needs_data("framingham")),
    ],
)
def test_published_sizes(name, rows, positives, predictors):
    dataset = built_in(name)
    assert (dataset.features().shape, dataset.y.sum()) == ((rows, predictors), positives)
    assert set(dataset.row_table()["subgroup:sex"]) == {"Male", "Female"}
    assert json.loads(json.dumps(dataset.card, allow_nan=False)) == dataset.card
    assert pickle.loads(pickle.dumps(dataset)).data_id == dataset.data_id


def test_sites_have_ucis_sizes():
    dataset = built_in("uci_heart", keep=["site"])
    sizes = {"Cleveland": 303, "Hungary": 294, "VA Long Beach": 200, "Switzerland": 123}
    assert dataset.extras.site.value_counts().to_dict() == sizes
    assert dataset.y[dataset.extras.site == "Switzerland"].sum() == 115


def test_filled_cells_follow_the_label_and_are_hidden():
    dataset = built_in("merged_1190", distinct=True)
    assert len(dataset.y) == 918
    hidden = dataset.features()["fasting blood sugar"].isna()
    assert hidden.sum() == 90
    assert (dataset.features(["label_filled"])["fasting blood sugar"][hidden] == dataset.y[hidden]).all()


def test_a_paper_can_use_the_file_as_it_is_and_still_close_the_leak():
    dataset = built_in("merged_1190", missing=[], categorical=[])
    as_published = pd.read_csv(BUNDLED / "heart_statlog_cleveland_hungary_final.csv").drop(columns="target")
    pd.testing.assert_frame_equal(dataset.features(["label_filled"]), as_published.astype(float))
    assert dataset.features().isna().sum().sum() == 662
    assert len(set(dataset.groups())) == 918
    assert dataset.groups(["duplicates"]) is None


def test_overriding_one_key_keeps_the_others():
    default, flipped = built_in("cleveland_kaggle"), built_in("cleveland_kaggle", positive=1)
    assert (flipped.y == 1 - default.y).all()
    assert flipped.features().isna().sum().loc[lambda gaps: gaps > 0].to_dict() == {"ca": 5, "thal": 2}
    assert flipped.data_id != default.data_id


@needs_data("heart_failure")
def test_follow_up_time_needs_its_leak():
    dataset = built_in("heart_failure", where={"age": "whole"})
    assert (len(dataset.y), dataset.y.sum()) == (297, 95)
    assert set(dataset.features(["outcome_columns"])) - set(dataset.features()) == {"time"}


@pytest.mark.parametrize(("name", "hint"), [("clevland", "Did you mean 'cleveland'"), ("ward.csv", "path:")])
def test_unknown_name(name, hint):
    with pytest.raises(InputError, match=hint):
        built_in(name)


def test_loading_imports_nothing_heavy():
    code = (
        "import sys; from hfsweep.data import load; from hfsweep.spec.dataset import DatasetSpec;"
        "load(DatasetSpec(name='merged_1190'), None).row_table();"
        "assert not {'sklearn', 'scipy.stats', 'pooch', 'clevercsv'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
