import numpy as np
import pandas as pd

from hfsweep.selectors.boruta import Boruta


def known_truth():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(500, 7))).add_prefix("noise")
    frame["linear"], frame["u_shaped"] = random.normal(size=(2, 500))
    frame["ward"], frame["constant"] = pd.Categorical(random.choice(list("abc"), 500)), 1.0
    return frame, frame.linear + frame.u_shaped**2 + 2 * (frame.ward == "b") > 1.5


def test_it_finds_the_columns_that_decide_the_outcome():
    frame, y = known_truth()
    selector = Boruta(random_state=0).fit(frame, y)
    assert list(selector.sources_) == ["linear", "u_shaped", "ward"]
    assert set(sorted(frame, key=selector.feature_scores_.get)[-3:]) == set(selector.sources_)


def test_the_seed_decides_the_result():
    frame, y = known_truth()
    first, again, other = (Boruta(max_iter=2, random_state=seed).fit(frame, y) for seed in (0, 0, 1))
    assert first.feature_scores_ == again.feature_scores_ != other.feature_scores_


def test_undecided_columns_are_kept_only_if_asked():
    frame, y = known_truth()
    relevant, too_few_rounds = frame[["linear", "u_shaped"]], {"max_iter": 3, "random_state": 0}
    assert list(Boruta(**too_few_rounds).fit(relevant, y).sources_) == list(relevant)
    strict = Boruta(**too_few_rounds, tentative=False).fit(relevant, y)
    assert strict.transform(relevant).shape == (500, 0)
    assert strict.note_ == "no column was kept"
