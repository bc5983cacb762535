"""Validation forward in time: no model, even in tuning, sees a row as late as those it is tested on."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hfsweep.errors import InputError
from hfsweep.plan import make_plan
from hfsweep.validation.base import Records
from hfsweep.validation.forward import Forward
from hfsweep.validation.periods import periods
from tests.support import run_inline, toy_frame


def cut(values):
    return periods(pd.Series(values, dtype="str"))


def sweep(frame, **validation):
    dataset = {"frame": frame, "target": "died"}
    return {"datasets": [dataset], "learners": ["logistic"], "validation": validation, "tuning": "none"}


@pytest.mark.parametrize(
    "labels",
    [
        ["-1", "2.5", "9", "10"],
        ["2018Q4", "2019Q1", "2019Q2"],
        ["Q4 2018", "Q1 2019"],
        ["Nov 2018", "February 2019", "Sept 2019"],
        ["12/2018", "2/2019", "10/2019"],
        ["2018-12", "2019-01"],
        ["201812", "201901"],
        ["2009/10", "2010/11"],
        ["wave 9", "Wave 10"],
        ["2019-W9", "2019-W10", "2020-W1"],
    ],
)
def test_labels_are_put_in_order_of_time(labels):
    assert cut(labels[::-1])[0].categories.tolist() == labels


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y/%m/%d", "%d-%b-%y", "%B %d, %Y"),
        *("%d%b%Y", "%Y-%m-%dT09:30:00Z", "%a, %d %b %Y 9:30 PM"),
    ],
)
def test_dates_in_any_usual_spelling_are_cut_into_calendar_years(form):
    days = [date(1998, 1, 1) + timedelta(int(n)) for n in np.random.default_rng(0).permutation(1461)[:300]]
    period, moments = cut([day.strftime(form) for day in days])
    assert list(period) == [str(day.year) for day in days]
    assert np.argsort(moments).tolist() == np.argsort(days).tolist()


@pytest.mark.parametrize(("span", "count"), [(20, 5), (150, 5), (730, 8), (1110, 3), (7300, 5)])
def test_dates_make_a_few_periods_of_some_size(span, count):
    sizes = cut([date(2001, 1, 1) + timedelta(n * span // 1000) for n in range(1000)])[0].value_counts()
    assert len(sizes) == count
    assert sizes.min() >= 100


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["01/02/2019", "03/01/2019"], "could be 2019-02-01 or 2019-01-02"),
        (["13/02/2019", "02/13/2019"], "not written like the others"),
        (["2019-02-30", "2019-03-01"], "no date"),
        (["early", "late"], "no evident place"),
        (["Jan", "Feb"], "no evident place"),
        (["Q4-18", "Q1-19"], "no evident place"),
        (["spring 2019", "autumn 2019"], "not evident"),
        (["before 2019", "2019"], "not evident"),
        (["2019.2", "2019.10", "2019.11"], "would not sort"),
        (["12.2018", "1.2019"], "would not sort"),
        (["31122018", "1012019"], "would not sort"),
    ],
)
def test_a_doubtful_order_is_an_error(labels, message):
    with pytest.raises(InputError, match=f"cannot be put in order: .*{message}"):
        make_plan(sweep(toy_frame().assign(when=np.resize(labels, 120)), forward="when"))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 40), st.booleans())
def test_no_split_trains_on_the_future_or_on_a_tested_patient(seed, times, has_visits):
    random = np.random.default_rng(seed)
    time, y = random.integers(times, size=400), (random.random(400) < 0.2).astype(int)
    patient = random.integers(1000, size=400) if has_visits else np.arange(400)
    splitter = Forward("t")
    rows = splitter.records(y, patient if has_visits else None, pd.DataFrame({"t": time.astype(str)}))
    for train, test in splitter.split(rows, 0):
        assert train.tolist() == np.flatnonzero(rows.levels < rows.levels[test].min()).tolist()
        inner = [(train[a], train[b]) for a, b in splitter.inner(3).split(rows.take(train), 0)]
        assert inner
        for earlier, later in [(train, test), *inner]:
            assert not set(patient[earlier]) & set(patient[later])
            assert set(y[earlier]) == {0, 1} or y[train].sum() < 3
            # Only training rows that cannot be cut in order are shuffled.
            has_no_order = later is not test and (np.ptp(time[train]) == 0 or y[train].sum() < 20)
            assert time[earlier].max() < time[later].min() or has_no_order


def test_tuning_keeps_the_order_of_dates_within_the_first_period():
    rows = Records(np.arange(120) % 2, None, np.zeros(120, int), np.arange(120))
    pairs = list(Forward("t").inner(3).split(rows, 0))
    assert [(train.max() + 1, test.min()) for train, test in pairs] == [(90, 90), (60, 60), (30, 30)]


def test_each_period_gets_the_risks_of_a_plain_model_of_the_earlier_ones(tmp_path):
    frame = toy_frame(240)[["age", "noise", "died"]].assign(wave=np.resize([10, 8, 11, 9], 240))
    run = run_inline(sweep(frame, forward="wave") | {"seeds": 3}, tmp_path)
    assert len(run.results) == 1
    scores = run.predictions.set_index("row").score
    assert sorted(scores.index) == frame.index[frame.wave > 8].tolist()
    for wave in (9, 10, 11):
        past, now = frame[frame.wave < wave], frame[frame.wave == wave]
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(past[["age", "noise"]], past.died)
        assert scores[now.index].to_numpy() == pytest.approx(
            model.predict_proba(now[["age", "noise"]])[:, 1], abs=1e-3
        )


def test_more_dates_than_a_column_may_have_categories_are_read():
    frame = toy_frame(1200).assign(admitted=pd.date_range("2015-01-01", periods=1200))
    assert make_plan(sweep(frame, forward="admitted")).candidates[0].fold_count == 2


@pytest.mark.parametrize(
    ("name", "values", "asks"),
    [
        ("surgery_year", [1, 2, 3], True),
        ("cohort", [2017, 2018, 2019], True),
        ("x", ["2019Q1", "2019Q2"], True),
        ("x", ["14/03/2019", "15/03/2019"], True),
        ("centre", [2001, 2002, 2003], False),
        ("x", [1, 2, 3], False),
    ],
)
def test_holding_out_a_time_in_any_order_must_be_meant(name, values, asks):
    frame = toy_frame().assign(**{name: np.resize(values, 120)})
    if asks:
        with pytest.raises(InputError, match="train on the future"):
            make_plan(sweep(frame, by=name))
    plan = make_plan(sweep(frame, by=name, any_order=asks))
    assert plan.candidates[0].fold_count == len(values)
