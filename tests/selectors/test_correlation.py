import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats.contingency import association, crosstab

from hfsweep.selectors.correlation import CorrelationFilter


def kept(frame, threshold):
    return list(CorrelationFilter(threshold).fit_transform(frame))


def plain_filter(frame, threshold):
    r = frame.corr().abs()
    neighbours = {name: set(r.index[r[name] >= threshold]) for name in frame}
    undecided, chosen = list(frame), set()
    while undecided:
        keeper = max(undecided, key=lambda name: len(neighbours[name].intersection(undecided)))
        chosen.add(keeper)
        undecided = [name for name in undecided if name not in neighbours[keeper]]
    return [name for name in frame if name in chosen]


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(width=st.sampled_from([2, 5, 12, 300]), threshold=st.floats(0.1, 0.9), seed=st.integers(0, 999))
def test_it_agrees_with_a_plain_version_on_pandas_correlations(width, threshold, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(30, 4)) @ random.normal(size=(4, width))).add_prefix("c")
    assert kept(frame, threshold) == plain_filter(frame, threshold)


def test_nominal_columns_are_linked_at_scipys_cramers_v():
    random = np.random.default_rng(0)
    first = random.integers(4, size=200)
    second = np.where(random.random(200) < 0.5, first % 3, random.integers(3, size=200))
    frame = pd.DataFrame({"first": first, "second": second}, dtype="category")
    v = association(crosstab(first, second).count)
    assert kept(frame, v - 1e-9) == ["first"]
    assert kept(frame, v + 1e-9) == ["first", "second"]


def test_a_mixed_pair_has_no_link_but_a_yes_no_category_counts_as_a_number():
    number = np.arange(30.0) % 3
    frame = pd.DataFrame(
        {"number": number, "nominal": pd.Categorical(number), "yes_no": pd.Categorical(number > 1)}
    )
    assert kept(frame, 0.5) == ["number", "nominal"]


@pytest.mark.parametrize("scale", [-0.3, 1e-200, 1e200])
def test_a_threshold_of_one_drops_only_rescaled_copies(scale):
    values = np.random.default_rng(0).normal(size=(50, 2))
    frame = pd.DataFrame(
        {"constant": 0.1, "a": values[:, 0], "b": values[:, 1], "copy": values[:, 0] * scale}
    )
    assert kept(frame, 1) == ["constant", "a", "b"]
