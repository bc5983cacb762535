import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.preprocessing import LabelEncoder

from hfsweep.errors import InputError
from hfsweep.selectors.crosses import Crosses


@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(seed=st.integers(0, 999))
def test_a_cross_is_the_label_encoding_of_its_text(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(-20, 130, 150),
            "dose": random.integers(60, size=150) / 10,
            "ward": pd.Categorical(random.choice(list("abcdefghijkl"), 150)),
        }
    )
    selector = Crosses({"age": 10, "dose": 0.4}, left=["age", "dose"], right=["dose", "ward"])
    crossed = selector.fit_transform(frame, random.integers(2, size=150))
    banded = frame.assign(age2=frame.age // 10, dose2=frame.dose // 0.4)
    for first, second in [("age2", "dose2"), ("age2", "ward"), ("dose2", "ward")]:
        texts = banded[first].astype(str) + "_" + banded[second].astype(str)
        banded[f"{first}_{second}"] = LabelEncoder().fit_transform(texts)
    pd.testing.assert_frame_equal(crossed, banded, check_dtype=False)
    assert selector.sources_["age2_ward"] == ["age", "ward"]


def test_an_unseen_combination_falls_between_its_neighbours_and_within_the_range():
    selector = Crosses().fit(pd.DataFrame({"a": [1, 1, 3], "b": [1, 3, 3]}), [0, 1, 1])
    new = pd.DataFrame({"a": [1, 3, 2, 1, 0, 9], "b": [2, 1, 9, 3, 0, 9]})
    assert selector.transform(new)["a_b"].tolist() == [0.5, 1.5, 1.5, 1, 0, 2]


def test_generated_names_are_numbered_where_they_would_collide():
    frame = pd.DataFrame(np.eye(5), columns=["a", "b_c", "a_b", "c", "a2"])
    selector = Crosses({"a": 1}, ["a", "a_b"], ["b_c", "c"]).fit(frame, [0, 0, 1, 1, 1])
    assert selector.sources_["a2#2"] == ["a"]
    selector = Crosses(None, ["a", "a_b"], ["b_c", "c"]).fit(frame, [0, 0, 1, 1, 1])
    assert (selector.sources_["a_b_c"], selector.sources_["a_b_c#2"]) == (["a", "b_c"], ["a_b", "c"])


def test_by_default_every_pair_is_crossed_and_only_many_valued_columns_are_banded():
    frame = pd.DataFrame({"sex": np.arange(101) % 2, "age": np.arange(101) / 2 + 30, "constant": 1})
    frame["grade"] = np.arange(101) % 10
    crossed = Crosses().fit_transform(frame, frame.sex)
    assert list(crossed) == [*frame, "age2", "sex_age2", "sex_grade", "age2_grade"]
    assert crossed.age2.equals(frame.age // 9)


def test_on_wide_data_the_strongest_columns_are_crossed():
    random = np.random.default_rng(0)
    X, y = random.integers(2, size=(300, 400)), random.integers(2, size=300)
    X[:, [7, 150, 399]] |= y[:, None]
    selector = Crosses(max_crosses=3).fit(X, y)
    assert list(selector.sources_)[400:] == ["x7_x150", "x7_x399", "x150_x399"]
    assert "only the 3 crosses" in selector.note_


def test_a_named_column_that_an_earlier_step_removed_is_skipped_and_noted():
    selector = Crosses({"time": 30}, ["x0"], ["time", "x1"]).fit(np.eye(3), [0, 1, 1])
    assert selector.columns_named() == ["time", "x0", "x1"]
    assert list(selector.sources_)[3:] == ["x0_x1"]
    assert selector.note_.endswith("time")


@pytest.mark.parametrize("width", [0, -1, "ten", True, float("inf"), float("nan"), None])
def test_a_bad_width_is_refused_before_any_fit(width):
    with pytest.raises(InputError, match="width of 'age' must be a number above 0"):
        Crosses({"age": width}).columns_named()
