"""The selectors against what two papers' own software selected and scored."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML
from support import needs_data

from hfsweep.data import load
from hfsweep.selectors.chi2 import Chi2
from hfsweep.selectors.correlation import CorrelationFilter
from hfsweep.selectors.crosses import Crosses
from hfsweep.spec.dataset import DatasetSpec

PAPERS = Path(__file__).parents[2] / "sweeps" / "papers"


def heart_failure(**settings):
    return load(DatasetSpec(name="heart_failure", **settings), Path()).features(["outcome_columns"])


@needs_data("heart_failure")
def test_souzas_features_at_all_ten_thresholds():
    frame = heart_failure(where={"age": "whole"})
    everything = set(frame)
    assert frame.shape == (297, 12)
    expected = {
        **dict.fromkeys([1.0, 0.85, 0.75, 0.5], everything),
        **dict.fromkeys([0.3, 0.25], everything - {"smoking"}),
        0.2: everything - {"smoking", "time"},
        0.15: {"age", "anaemia", "ejection_fraction", "high_blood_pressure", "platelets", "sex"},
        0.1: {"creatinine_phosphokinase", "serum_sodium", "sex", "time"},
        0.05: {"age", "serum_sodium", "smoking"},
    }
    assert {level: set(CorrelationFilter(level).fit_transform(frame)) for level in expected} == expected


@needs_data("heart_failure")
def test_souzas_four_features_hang_on_two_rows():
    assert list(CorrelationFilter(0.1).fit_transform(heart_failure())) == [
        "anaemia",
        "serum_creatinine",
        "sex",
    ]


def test_all_sixty_scores_of_senans_table_8():
    experiments = YAML(typ="safe").load(PAPERS / "senan2021.yaml")["experiments"].values()
    claims = [claim for experiment in experiments for claim in experiment["claims"]]
    (printed,) = [claim["feature_scores"] for claim in claims if "feature_scores" in claim]
    dataset = load(DatasetSpec(name="cleveland_kaggle", missing=[], distinct=True), Path())
    crossed = Crosses(
        widths={"age": 10, "trestbps": 10, "chol": 40, "thalach": 40, "oldpeak": 0.4},
        left=["sex", "age", "fbs", "restecg", "exang", "thal"],
        right=["cp", "trestbps", "chol", "thalach", "oldpeak", "slope", "ca"],
    ).fit_transform(dataset.features(), dataset.y)
    assert crossed.shape == (302, 60)
    scores = Chi2("all", "counts").fit(crossed, dataset.y).feature_scores_
    assert scores == pytest.approx({name: float(score) for name, score in printed.items()}, abs=5e-5, rel=0)
