import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run_inline, toy_frame

from hfsweep.validation import Folds, SingleSplit
from hfsweep.validation.base import Records

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def patients(seed, count):
    """Each has one to six rows, and mostly one label."""
    random = np.random.default_rng(seed)
    groups = random.permutation(np.repeat(np.arange(count), random.integers(1, 7, count)))
    return ((groups % 4 == 0) ^ (random.random(len(groups)) < 0.03)).astype(int), groups


@seeded
@given(st.integers(0, 1000), st.integers(40, 200), st.integers(2, 8))
def test_grouped_folds_cover_every_row_once_and_split_no_group(seed, count, folds):
    y, groups = patients(seed, count)
    trains, tests = zip(*Folds(folds).split(Records(y, groups), seed), strict=True)
    assert sorted(np.concatenate(tests)) == list(range(len(y)))
    for train, test in zip(trains, tests, strict=True):
        assert len(train) + len(test) == len(y)
        assert not set(groups[train]) & set(groups[test])
        assert set(y[test]) == {0, 1}
    assert np.ptp([len(set(groups[test])) for test in tests]) <= 1


@seeded
@given(st.integers(0, 1000), st.sampled_from([0.2, 0.3, 0.5]))
def test_a_grouped_single_split_has_the_size_and_balance_asked_for(seed, share):
    y, groups = patients(seed, 400)
    ((train, test),) = SingleSplit(share).split(Records(y, groups), seed)
    assert len(train) + len(test) == len(y)
    assert len(test) / len(y) == pytest.approx(share, abs=0.02)
    assert y[test].mean() == pytest.approx(y.mean(), abs=0.04)


def test_seeds_give_other_grouped_splits():
    y, groups = patients(0, 60)
    assert len({tuple(Folds(3).test_sets(Records(y, groups), seed)[0]) for seed in range(5)}) == 5


def test_by_site_tests_each_site_and_never_trains_on_its_patients(tmp_path):
    frame = toy_frame(150).assign(site=np.repeat(["north", "east", "west"], 50), patient=np.arange(150))
    frame.loc[[60, 61], "patient"] = 0
    dataset = {"frame": frame, "target": "died", "group": "patient"}
    run = run_inline(
        {
            "datasets": [dataset],
            "learners": ["logistic"],
            "validation": {"by": "site"},
            "seeds": 1,
            "tuning": {"trials": 2},
        },
        tmp_path,
    )
    sites = (
        run.predictions.assign(site=frame.site[run.predictions.row].to_numpy()).groupby("fold").site.unique()
    )
    assert [list(site) for site in sites] == [["east"], ["north"], ["west"]]
    assert run.folds.train_rows.tolist() == [99, 98, 100]
    assert "site" not in run.folds.features[0]


def test_all_candidates_of_a_seed_share_their_splits(tmp_path):
    sweep = {
        "datasets": ["merged_1190"],
        "selectors": ["none", "chi2"],
        "learners": ["baseline", "naive_bayes"],
        "tuning": "none",
        "seeds": 2,
    }
    run = run_inline(sweep, tmp_path)
    orders = run.predictions.groupby("cell_id").row.agg(tuple)
    assert orders.groupby(run.results.set_index("cell_id").seed).nunique().tolist() == [1, 1]
    assert orders.nunique() == 2
    placed = run.predictions.merge(run.rows, on="row")
    assert placed.groupby(["cell_id", "group"]).fold.nunique().max() == 1
    assert placed.group.nunique() == 918
