from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hfsweep.selectors.interaction_pca import InteractionPCA

NUMERIC, DISCRETE = ["a", "b", "c", "d"], ["yes_no", "grade", "stage", "coin"]


def patients(rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(2, 1, (rows, 4)) @ random.normal(size=(4, 4)), columns=NUMERIC)
    severity = random.normal(size=rows)
    frame["yes_no"] = 1.0 * (severity > 0)
    frame["grade"] = pd.Categorical(np.digitize(severity + random.normal(size=rows), [-1, 1]), [0, 1, 2])
    frame["stage"] = pd.Categorical(np.digitize(severity, [-1, 0.3]) * 2 + 1, [1, 3, 5])
    frame["coin"] = 1.0 * random.integers(2, size=rows)
    return frame


def p_values(frame):
    return {
        pair: chi2_contingency(pd.crosstab(frame[pair[0]], frame[pair[1]]), correction=False).pvalue
        for pair in combinations(DISCRETE, 2)
    }


@pytest.mark.parametrize(("rows", "variance"), [(200, 0.95), (200, 0.6), (10, 0.95)])
def test_it_equals_products_then_scikit_learns_scaler_and_pca(rows, variance):
    train, test = patients(rows, 1), patients(30, 2)
    r = train[NUMERIC].corr().abs()
    pairs = sorted(combinations(NUMERIC, 2), key=lambda pair: -r.loc[pair])[:3]
    pairs += [pair for pair, p in p_values(train).items() if p < 0.05]

    def widen(frame):
        numbers = frame.astype(float)
        return np.column_stack([numbers, *(numbers[first] * numbers[second] for first, second in pairs)])

    plain = make_pipeline(StandardScaler(), PCA(variance, svd_solver="full")).fit(widen(train))
    selector = InteractionPCA(variance, numeric_pairs=3).fit(train)
    assert sorted(selector.pairs_) == sorted(pairs)
    np.testing.assert_allclose(selector.transform(test), plain.transform(widen(test)), atol=1e-8)


def test_of_too_many_categorical_pairs_the_strongest_are_kept():
    frame = patients(200, 0)
    selector = InteractionPCA(numeric_pairs=0, categorical_pairs=2).fit(frame)
    p = p_values(frame)
    assert selector.pairs_ == sorted(p, key=p.get)[:2]
    assert "2 strongest" in selector.note_


def test_all_the_variance_takes_no_more_components_than_the_data_has_dimensions():
    frame = patients(50, 0)[["a", "b"]].assign(total=lambda frame: frame.a + frame.b, constant=0.1)
    selector = InteractionPCA(1, numeric_pairs=0).fit(frame)
    assert selector.sources_ == {"pc1": ["a", "b", "total"], "pc2": ["a", "b", "total"]}
