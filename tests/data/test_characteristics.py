"""Patient characteristics, against pandas and against a reader who subtracts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from support import toy_frame

from hfsweep.data import load
from hfsweep.spec.dataset import DatasetSpec


def card_of(frame, **keys):
    settings = {"name": "ward", "frame": frame, "target": "died", "duplicates": "ignore", **keys}
    return load(DatasetSpec.model_validate(settings), Path()).card


def test_each_cohort_has_the_figures_of_pandas():
    frames = {"development": toy_frame(900), "external": toy_frame(1200, seed=1)}
    found = card_of(frames["development"], external={"frame": frames["external"]})["characteristics"]
    for name, frame in frames.items():
        groups, columns = [frame, frame[frame.died == 0], frame[frame.died == 1]], found[name]["columns"]
        assert found[name]["rows"] == [len(group) for group in groups]
        quartiles = [group.pressure.quantile([0.25, 0.5, 0.75]) for group in groups]
        np.testing.assert_allclose(columns["pressure"]["quartiles"], quartiles, atol=0.5)
        assert columns["pressure"]["blank"] == [group.pressure.isna().sum() for group in groups]
        assert columns["pain"]["categories"]["mild"] == [(group.pain == "mild").sum() for group in groups]
        assert columns["smoker"]["categories"]["1"] == [group.smoker.sum() for group in groups]


@pytest.mark.parametrize(
    ("censored", "groups", "rows"),
    [
        (30, ["negative", "positive", "censored"], [200, 120, 50, 30]),
        (4, ["negative or censored", "positive"], [200, 150, 50]),
        (0, ["negative", "positive"], [200, 150, 50]),
    ],
)
def test_the_censored_are_not_without_an_event(censored, groups, rows):
    died = np.repeat([1, 1, 0], [50, 20, 130])  # Twenty die after the horizon.
    days = np.repeat([20, 150, 40, 200], [50, 20, censored, 130 - censored]) + np.arange(200) % 9
    card = card_of(toy_frame(200).assign(died=died, days=days), time="days", horizon=100)
    found = card["characteristics"]["development"]
    assert (found["groups"], found["rows"]) == (groups, rows)


@pytest.mark.parametrize(("events", "figures"), [(9, []), (19, [3, 0]), (20, [3, 1]), (40, [3, 3])])
def test_quartiles_leave_ten_patients_in_each_part(events, figures):
    card = card_of(toy_frame(200).assign(died=np.arange(200) < events))
    _, *groups = card["characteristics"]["development"]["columns"]["age"]["quartiles"]
    assert [len(cuts) for cuts in groups] == figures


def test_many_visits_are_not_many_patients():
    frame = toy_frame(600).assign(person=np.arange(600) // 6)
    frame["ward"] = np.select([frame.person < 5, frame.person < 30], ["rare", "east"], "west")
    assert (frame.ward == "rare").sum() == 30
    found = card_of(frame, group="person")["characteristics"]["development"]["columns"]["ward"]
    assert list(found["categories"]) == ["west"]


def worked_out(truth, sums):
    """The cells and whole categories of one to nine rows that these sums leave only one value."""
    known = np.array([cells.ravel() for cells in sums], float)
    whole = np.repeat(np.eye(len(truth)), truth.shape[1], axis=1)
    found = set()
    for position, asked in enumerate([*np.eye(truth.size), *whole[:-1]]):
        if 0 < asked @ truth.ravel() < 10:
            low, high = (s * linprog(s * asked, A_eq=known, b_eq=known @ truth.ravel()).fun for s in (1, -1))
            found |= {position} if high - low < 0.5 else set()
    return found


@pytest.mark.parametrize("is_timed", [False, True])
def test_no_small_count_follows_from_the_table_and_the_bars(is_timed):
    random, group = np.random.default_rng(0), np.repeat([0, 1, 2], [150, 60, 70 * is_timed])
    frame = pd.DataFrame({"died": group == 1, "days": np.where(group == 0, 200, 50) + group.cumsum() % 7})
    for n in range(20):
        shares = random.dirichlet([*[1.5] * (kinds := random.integers(2, 6)), 0.15])
        frame[f"c{n}"] = random.choice([*"abcde"[:kinds], None], len(group), p=shares)
    # The bars pool b and c, so b by outcome would leave the three events of c.
    frame["pooled"] = np.repeat(
        [*["a", "b", "c", None] * 3], [80, 40, 15, 15, 25, 20, 3, 12, 25, 15, 15, 15]
    )[: len(group)]
    keys = {"time": "days", "horizon": 100} if is_timed else {"drop": ["days"]}
    card = card_of(frame, **keys)
    shown = 0
    for column in (column for column in card["columns"] if column["role"] == "feature"):
        table = pd.crosstab(frame[column["name"]].fillna("~"), group)
        table = table.reindex(sorted({*table.index, "~"}), fill_value=0)
        truth, names, groups = table.to_numpy(), table.index.to_numpy(), table.columns.to_numpy()
        everybody = np.ones(len(groups), bool)
        sums = [np.outer(names == names, groups == each) for each in groups] + [
            np.outer(names == "~", everybody)
        ]
        bars = column["distribution"]["labels"] if column["distribution"] else []
        plain = [bar.removesuffix(" or blank") for bar in bars]
        for bar, level in zip(bars, plain, strict=True):
            members = ~np.isin(names, [*plain, "~"]) if level == "(others)" else names == level
            members |= (names == "~") & (bar != level)
            sums += [np.outer(members, groups == 1), np.outer(members, groups != 1)]
        from_the_card = worked_out(truth, sums)

        found = card["characteristics"]["development"]["columns"][column["name"]]
        for name, counts in (found["categories"] | {"~": found["blank"]}).items():
            for count, members in zip(counts, [everybody, *np.eye(len(groups), dtype=bool)], strict=True):
                if count is not None:
                    sums.append(np.outer(names == name, members))
                    assert count == truth[sums[-1]].sum()
                    shown += count > 0
        # All of a column's blanks may turn out to be in one group; their number is on the card.
        exempt = {truth.size - len(groups) + n for n in np.flatnonzero(truth[-1] == truth[-1].sum())}
        assert worked_out(truth, sums) <= from_the_card | exempt
    assert shown > 100
