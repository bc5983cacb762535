"""What every selector must do, whatever it is given."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from hfsweep.errors import InputError
from hfsweep.selectors import association, columns
from hfsweep.selectors.boruta import Boruta
from hfsweep.selectors.chi2 import Chi2
from hfsweep.selectors.correlation import CorrelationFilter
from hfsweep.selectors.crosses import Crosses
from hfsweep.selectors.interaction_pca import InteractionPCA

SELECTORS = [
    CorrelationFilter(0.3),
    Chi2(4),
    Chi2(4, "counts"),
    InteractionPCA(),
    Crosses(),
    Boruta(n_estimators=10, max_iter=10, random_state=0),
]
each_selector = pytest.mark.parametrize("selector", SELECTORS, ids=repr)


def ward(rows=120):
    """Awkward names, among them some that the selectors would like for their own columns."""
    random = np.random.default_rng(0)
    y = random.integers(2, size=rows)
    frame = pd.DataFrame(
        {
            "dose, mg": random.normal(50 + 20 * y, 10),
            "dose, mg2": random.normal(size=rows),
            "a[0]": pd.Categorical(
                np.where(y, random.choice(["None", "b"], rows), random.choice(["b", "c"], rows))
            ),
            "x": (random.random(rows) < 0.2 + 0.6 * y) * 1.0,
            "y": pd.Categorical(random.choice([1, 5, 7], rows)),
            "x y": random.integers(2, size=rows) * 1.0,
            "x_y": random.integers(4, size=rows) * 1.0,
            "pc1": np.full(rows, 0.1),
        },
        index=np.arange(rows) * 3,
    )
    return frame, y


def assert_well_formed(selector, frame):
    selected = selector.transform(frame)
    assert list(selected) == list(selector.sources_) == list(selector.get_feature_names_out())
    assert selected.index.equals(frame.index)
    assert np.isfinite(selected.select_dtypes("number").to_numpy(float)).all()
    for name, sources in selector.sources_.items():
        assert sources and set(sources) <= set(frame)
        if name in frame:
            pd.testing.assert_series_equal(selected[name], frame[name])
    assert selector.sources_ or "no column was kept" in selector.note_


@each_selector
def test_users_columns_keep_their_names_and_values(selector):
    frame, y = ward()
    selector = clone(selector).fit(frame, y)
    assert selector.sources_
    assert_well_formed(selector, frame)
    pd.testing.assert_frame_equal(frame, ward()[0])


@each_selector
@pytest.mark.parametrize("names", [[], ["pc1"], ["x"], ["a[0]"], ["dose, mg"]], ids=str)
def test_one_column_or_none(selector, names):
    frame, y = ward()
    assert_well_formed(clone(selector).fit(frame[names], y), frame[names])


@each_selector
def test_a_new_row_is_transformed_alone_even_with_an_unseen_category(selector):
    frame, y = ward()
    selector = clone(selector).fit(frame, y)
    new = frame.iloc[:10].copy()
    new.loc[0, ["a[0]", "y"]] = np.nan
    new.loc[0, ["dose, mg", "pc1"]] = 1e6
    assert_well_formed(selector, new)
    pd.testing.assert_frame_equal(selector.transform(new).iloc[1:], selector.transform(frame).iloc[1:10])


@pytest.mark.parametrize("selector", [InteractionPCA(), Crosses()], ids=repr)
def test_new_rows_are_read_by_the_training_categories(selector):
    frame, y = ward()
    selector = clone(selector).fit(frame, y)
    new = frame[frame["a[0]"] != "None"]
    recoded = new.assign(**{"a[0]": new["a[0]"].cat.remove_unused_categories()})
    expected = selector.transform(new).select_dtypes("number")
    pd.testing.assert_frame_equal(selector.transform(recoded).select_dtypes("number"), expected)


@each_selector
def test_two_valued_columns_are_yes_no_whatever_their_dtype(selector):
    frame, y = ward()
    worded = frame.assign(x=pd.Categorical(np.where(frame.x, "yes", "no")))
    numbers, words = clone(selector).fit(frame, y), clone(selector).fit(worded, y)
    assert numbers.sources_ == words.sources_
    np.testing.assert_allclose(
        numbers.transform(frame).drop(columns=list(frame), errors="ignore"),
        words.transform(worded).drop(columns=list(frame), errors="ignore"),
    )


@each_selector
def test_wide_noise(selector):
    random = np.random.default_rng(0)
    values = np.hstack([random.normal(size=(200, 250)), random.integers(2, size=(200, 250))])
    frame = pd.DataFrame(values).add_prefix("c")
    selector = clone(selector).fit(frame, random.integers(2, size=200))
    assert_well_formed(selector, frame)
    assert len(selector.sources_) <= 500 + 3 * Crosses().max_crosses


@each_selector
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(rows=st.integers(1, 14), levels=st.lists(st.integers(1, 14), max_size=5), seed=st.integers(0, 99))
def test_any_small_table(selector, rows, levels, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(index=range(rows))
    for position, count in enumerate(levels):
        values = (random.integers(count, size=rows) - 2) * 0.1
        frame[f"c{position}"] = pd.Categorical(values) if random.random() < 0.4 else values
    assert_well_formed(clone(selector).fit(frame, random.integers(2, size=rows)), frame)


@pytest.mark.parametrize("first", SELECTORS, ids=repr)
def test_any_selector_can_follow_any_other(first):
    frame, y = ward()
    between = clone(first).fit_transform(frame, y)
    for second in SELECTORS:
        assert_well_formed(clone(second).fit(between, y), between)


def test_a_chain_goes_on_after_a_selector_that_keeps_nothing():
    frame, y = ward()
    chain = make_pipeline(InteractionPCA(), Crosses(), Chi2())
    assert chain.fit_transform(frame[["pc1"]], y).shape == (len(frame), 0)


@each_selector
def test_missing_values_are_refused_by_column(selector):
    frame, y = ward()
    frame.loc[0, "x y"] = np.nan
    with pytest.raises(InputError, match="'x y' has missing"):
        clone(selector).fit(frame, y)


@pytest.mark.parametrize("selector", [InteractionPCA(), Crosses()], ids=repr)
def test_a_generated_table_above_the_limit_is_refused(selector, monkeypatch):
    frame, y = ward()
    monkeypatch.setattr(columns, "MAX_VALUES", frame.size + 1)
    with pytest.raises(InputError, match="above the limit"):
        clone(selector).fit(frame, y)


@pytest.mark.parametrize("selector", [InteractionPCA(), CorrelationFilter()], ids=repr)
def test_too_many_columns_to_pair_are_refused(selector, monkeypatch):
    monkeypatch.setattr(association, "MAX_PAIRED_COLUMNS", 7)
    with pytest.raises(InputError, match="8 columns are too many"):
        clone(selector).fit(*ward())
