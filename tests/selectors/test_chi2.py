import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.feature_selection import chi2

from hfsweep.selectors.chi2 import Chi2

generated = settings(derandomize=True, database=None, deadline=None, max_examples=20)


@generated
@given(seed=st.integers(0, 999), k=st.integers(1, 5))
def test_contingency_has_scipys_statistics_and_ranks_by_its_p_values(seed, k):
    random = np.random.default_rng(seed)
    y = random.integers(2, size=100)
    frame = pd.DataFrame({f"of {n}": pd.Categorical(random.integers(n, size=100)) for n in (2, 3, 12)})
    frame["few"], frame["many"] = random.choice([0.5, 1, 9], 100), random.normal(y / 3)
    binned = frame.assign(many=pd.qcut(frame.many, 5))
    tests = {name: chi2_contingency(pd.crosstab(binned[name], y), correction=False) for name in frame}
    selector = Chi2(k).fit(frame, y)
    assert selector.feature_scores_ == pytest.approx({name: test.statistic for name, test in tests.items()})
    assert set(selector.sources_) == set(sorted(frame, key=lambda name: tests[name].pvalue)[:k])


@generated
@given(seed=st.integers(0, 999))
def test_counts_has_scikit_learns_scores(seed):
    random = np.random.default_rng(seed)
    X, y = random.exponential([1, 10, 100], (60, 3)), random.integers(2, size=60)
    selector = Chi2(1, "counts").fit(X, y)
    assert list(selector.feature_scores_.values()) == pytest.approx(chi2(X, y)[0])
    np.testing.assert_array_equal(selector.transform(X)[:, 0], X[:, chi2(X, y)[0].argmax()])


def test_only_contingency_finds_a_column_that_separates_the_classes_with_equal_means():
    frame, y = pd.DataFrame({"code": [0.0, 2, 1, 1] * 10}), [0, 0, 1, 1] * 10
    assert Chi2(test="counts").fit(frame, y).feature_scores_ == {"code": 0}
    assert Chi2().fit(frame, y).feature_scores_ == {"code": 40}


@pytest.mark.parametrize("sign", [1, -1])
def test_a_very_common_value_does_not_swallow_the_others(sign):
    values = sign * np.append(np.zeros(90), np.arange(1, 11))
    assert Chi2().fit(values[:, None], values != 0).feature_scores_ == {"x0": pytest.approx(100)}


def test_the_stronger_column_wins_where_both_p_values_underflow():
    y = np.arange(20_000) % 2
    frame = pd.DataFrame({"good": np.where(np.arange(20_000) < 2_000, 0, y), "perfect": y})
    assert list(Chi2(1).fit(frame, y).sources_) == ["perfect"]


def test_counts_scores_a_negative_column_from_its_minimum_and_says_so():
    X, y = np.array([[-3.0, 0], [-1, 0], [2, 0], [4, 0]]), [0, 0, 1, 1]
    selector = Chi2("all", "counts").fit(X, y)
    assert selector.feature_scores_ == pytest.approx({"x0": chi2(X[:, :1] + 3, y)[0][0], "x1": 0})
    assert "negative" in selector.note_


def test_k_above_the_number_of_columns_keeps_all_and_says_so():
    selector = Chi2(20).fit(np.eye(4), [0, 0, 1, 1])
    assert len(selector.sources_) == 4
    assert selector.note_ == "k=20 is above the 4 columns; all were kept"
