"""Labels, filters, copies, the content hash and what the card shows."""

import numpy as np
import pandas as pd
import pytest
from data_files import findings, load_frame, ward
from hypothesis import given, settings
from hypothesis import strategies as st

from hfsweep.errors import InputError

WARD = ward(100)


def test_a_blank_label_leaves_its_row_out_and_is_counted():
    dataset = load_frame(WARD.assign(died=WARD.died.mask(WARD.index.isin([0, 7]))))
    assert dataset.rows.tolist() == [row for row in range(100) if row not in (0, 7)]
    assert dataset.features().age.tolist() == WARD.age[dataset.rows].tolist()
    assert dataset.card["left_out"] == [{"reason": "a blank label", "rows": 2}]


def test_a_class_called_none():
    dataset = load_frame(WARD.assign(died=np.where(WARD.died, "Stroke", "None")), positive="stroke")
    assert (dataset.y == WARD.died).all()


def test_several_labels():
    stage = np.arange(100) % 5
    assert (load_frame(WARD.assign(died=stage), positive=[1, 2.0, "3", 4]).y == (stage > 0)).all()
    assert findings(load_frame(WARD.assign(died=stage), positive=4)) == {("several_negatives", "died")}
    with pytest.raises(InputError, match="no label 5"):
        load_frame(WARD.assign(died=stage), positive=[4, 5])


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"sex": ["male"]}, WARD.sex == "Male"),
        ({"bmi": "present"}, WARD.bmi.notna()),
        ({"bmi": "whole"}, WARD.bmi % 1 == 0),
        ({"age": {"low": 40, "high": 70}, "smoker": [True]}, WARD.age.between(40, 70) & (WARD.smoker == 1)),
    ],
)
def test_where(where, expected):
    assert load_frame(WARD, where=where).rows.tolist() == WARD.index[expected].tolist()


def test_copies_are_found_without_the_label_and_joined_with_groups():
    frame = pd.concat([WARD, WARD[:2].assign(died=[WARD.died[0], 1 - WARD.died[1]])], ignore_index=True)
    dataset = load_frame(frame.assign(family=[*range(100), 5, 200]), group="family")
    groups = dataset.groups()
    assert groups[0] == groups[100] == groups[5] != groups[1] == groups[101]
    assert len(set(groups)) == 99
    assert len(set(dataset.groups(["duplicates"]))) == 101
    assert (dataset.card["repeats"]["rows"], dataset.card["repeats"]["conflicting"]) == (2, 1)
    assert load_frame(frame, duplicates="ignore").groups() is None
    assert load_frame(frame, distinct=True).rows.tolist() == [*range(100), 101]


def test_rows_that_agree_by_chance_are_different_patients():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(300, 6)), columns=[*"abcde", "died"])
    assert load_frame(frame).groups() is None
    assert len(set(load_frame(frame, duplicates="group").groups())) == 32
    assert len(set(load_frame(pd.concat([WARD[:30]] * 3)).groups())) == 30


def test_data_id_changes_with_whatever_decides_a_result():
    variants = [
        load_frame(WARD),
        load_frame(WARD, positive=0),
        load_frame(WARD, categorical="smoker"),
        load_frame(WARD, outcome_columns="smoker"),
        load_frame(WARD, drop="smoker"),
        load_frame(WARD, group="smoker"),
        load_frame(WARD, keep=["smoker"]),
        load_frame(WARD.rename(columns={"bmi": "BMI"})),
        load_frame(WARD.assign(bmi=WARD.bmi + 1e-9 * (WARD.index == 0))),
        load_frame(WARD[::-1]),
    ]
    assert len({dataset.data_id for dataset in variants}) == len(variants)
    assert load_frame(WARD, name="other", subgroups=["pain"]).data_id == variants[0].data_id


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(st.integers(0, 1000), st.integers(20, 400), st.sampled_from([1e-9, 1, 1e9]))
def test_the_card_counts_everyone_and_shows_no_small_group(seed, rows, scale):
    random = np.random.default_rng(seed)
    frame = ward(rows, seed).assign(
        skewed=random.lognormal(size=rows) * scale,
        count=random.poisson(1, rows),
        rare=random.choice(list("abcde"), rows, p=[0.5, 0.4, 0.05, 0.03, 0.02]),
    )
    for column in load_frame(frame).card["columns"]:
        if bars := column["distribution"]:
            counts = bars["negative"] + bars["positive"]
            assert not any(0 < count < 10 for count in counts)
            blanks = [
                (frame.died == y).sum() - sum(bars[side]) for y, side in enumerate(("negative", "positive"))
            ]
            assert not any(0 < count < 10 for count in blanks)
            is_pooled = any(label.endswith(" or blank") for label in bars["labels"])
            assert sum(blanks) == (0 if is_pooled else column["missing"])
            assert len(set(bars["labels"])) == len(bars["positive"])
        else:
            assert rows < 200 or column["name"] not in ("age", "sex")
