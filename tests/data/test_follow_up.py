"""`time`, `horizon`, `competing` and `scores`: what is read, what is refused, and what is asked."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from ruamel.yaml import YAML

from hfsweep.data import load
from hfsweep.data.describe import outline
from hfsweep.data.guards.censoring import uneven_censoring
from hfsweep.data.guards.questions import found, questions
from hfsweep.errors import InputError
from hfsweep.outcomes.observed import FollowUp
from hfsweep.plan.starter import write_starter
from hfsweep.spec.dataset import DatasetSpec
from hfsweep.spec.protocol import LEAKS
from hfsweep.spec.source import Source
from tests.support import needs_data

TIMED = {"target": "died", "time": "days", "horizon": 365, "duplicates": "ignore"}


@pytest.fixture(autouse=True)
def _without_the_search_for_made_up_rows(monkeypatch):
    """It has its own tests, and would take most of these tests' time."""
    monkeypatch.setattr("hfsweep.data.loading.oversampling", lambda *_: None)


def study(rows=300, seed=0):
    random = np.random.default_rng(seed)
    age, marker = random.normal(60, 10, rows).round(2), random.normal(size=rows).round(3)
    death = random.exponential(700 / np.exp((age - 60) / 20 + marker / 2))
    last_seen = random.uniform(30, 1500, rows).clip(max=1000)
    days = np.minimum(death, last_seen).round()
    return pd.DataFrame({"age": age, "marker": marker, "days": days, "died": (death < last_seen).astype(int)})


def read(frame=None, **keys):
    source = {} if "path" in keys else {"frame": study() if frame is None else frame}
    return load(Source(source | TIMED | keys).parse(DatasetSpec), Path())


def asked(dataset):
    return [finding["column"] for finding in found(dataset.card, "gives_label_away")]


def pasted(message, key):
    """The line of a question that sets this key."""
    return YAML(typ="safe").load(
        next(line for line in message.splitlines() if line.startswith(f"    {key}:"))
    )


def with_other_deaths(frame):
    return frame.assign(died=frame.died.mask((frame.died == 1) & (frame.index % 4 == 0), 2))


def test_the_follow_up_is_the_files_and_no_leak_makes_it_a_predictor():
    frame = with_other_deaths(study())
    frame.loc[[0, 1], ["days", "died"]] = [[0, 1], [365, 1]]
    other = with_other_deaths(study(seed=1))
    data = read(frame, competing=[2], outcome_columns=["days"], scores=["marker"], external=other)
    for dataset, file in ((data, frame), (data.external, other)):
        assert dataset.follow_up.time.tolist() == file.days.tolist()
        assert dataset.follow_up.event.tolist() == file.died.tolist()
        assert dataset.y.tolist() == ((file.died == 1) & (file.days <= 365)).tolist()
        assert list(dataset.features(LEAKS)) == ["age"]
        assert dataset.scores.equals(file[["marker"]])
        about = dataset.card["follow_up"]
        assert (about["column"], about["horizon"], about["competing"]) == ("days", 365, ["2"])
        assert about["censored"] == ((file.died == 0) & (file.days < 365)).sum()
        assert about["competing_events"] == ((file.died == 2) & (file.days <= 365)).sum()


def test_the_data_id_follows_the_times_the_horizon_and_the_scores():
    frame = study()
    variants = [
        read(frame, drop="marker"),
        read(frame, drop="marker", horizon=365.5),
        read(frame.assign(days=frame.days.replace(1000, 999)), drop="marker"),
        read(frame, scores="marker"),
        read(frame.assign(marker=-frame.marker), scores="marker"),
    ]
    assert len({data.data_id for data in variants}) == len(variants)


def test_a_score_is_not_asked_about():
    frame = study().assign(risk=lambda f: f.died + f.marker / 100)
    assert (asked(read(frame)), asked(read(frame, scores="risk"))) == (["risk"], [])


@needs_data("heart_failure")
def test_heart_failure_has_its_published_risk():
    card = load(DatasetSpec(name="heart_failure", time="time", horizon=180), Path()).card
    assert "106 had been censored" in (text := " ".join(outline(card)))
    assert "34.6%" in text
    assert not card["findings"]
    assert "ignores censoring" not in " ".join(card["traps"])


def test_the_card_gives_no_small_count_even_by_subtraction():
    frame = study().query("died == 1 or days >= 365").reset_index(drop=True)
    frame.loc[:2, ["days", "died"]] = [20, 0]
    about = read(frame).card["follow_up"]
    assert (about["censored"], about["event_free"]) == (None, None)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (-3, "cannot be negative"),
        ("", "needs a time"),
        ("inf", "needs a time"),
        ("3 months", "plain number"),
        (">365", "plain number"),
        (8.64e13, "Convert it to days"),
        ("2019-03-14", "like a date"),
    ],
)
def test_a_bad_time_is_refused_with_its_row(value, message):
    frame = study().astype({"days": object})
    frame.loc[6, "days"] = value
    with pytest.raises(InputError, match=f"row 7: column 'days' .*{message}"):
        read(frame)


def test_the_advice_for_blank_times_works():
    frame = study().assign(days=lambda f: f.days.mask(f.index < 4))
    assert len(read(frame, where={"days": "present"}).y) == 296


@pytest.mark.parametrize("form", ["xlsx", "sav", "dta", "packed", "serial", "stata days", "year"])
def test_dates_are_no_durations(form, tmp_path):
    frame = study(80)
    dates = pd.Timestamp("2015-01-01") + pd.to_timedelta(frame.days, "D")
    numbers = {"packed": dates.dt.strftime("%Y%m%d").astype(int), "year": dates.dt.year}
    numbers |= {"serial": frame.days + 42_005, "stata days": frame.days + 20_089}
    frame["days"] = numbers.get(form, dates)
    path = tmp_path / f"study.{'csv' if form in numbers else form}"
    writers = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta}
    writers["xlsx"] = lambda frame, path: frame.to_excel(path, index=False)
    writers.get(form, lambda frame, path: frame.to_csv(path, index=False))(frame, path)
    with pytest.raises(InputError, match="like a date"):
        read(path=str(path))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"horizon": None}, "`time` needs a `horizon`"),
        ({"time": None}, "`horizon` needs `time`"),
        ({"horizon": 0}, "than 0"),
        ({"horizon": 1001}, "nobody was followed as far.*would allow `horizon: 730`"),
        ({"horizon": 2}, "too few events"),
        ({"competing": 7}, "has no label 7"),
        ({"competing": 1, "positive": 1}, "under `positive` and also under `competing`"),
        ({"use": "days"}, "part of the outcome"),
        ({"predictors": ["age", "days"]}, "part of the outcome"),
        ({"time": "died"}, "names the target"),
        ({"scores": "age", "use": "age"}, "under `scores` and also"),
    ],
)
def test_settings_that_cannot_work_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        read(**keys)


def test_a_horizon_that_few_reach_is_refused():
    frame = study().assign(days=lambda f: f.days.mask(f.index >= 12, f.days.clip(upper=300)))
    with pytest.raises(InputError, match="too few patients are still at risk"):
        read(frame)


def test_a_third_label_is_asked_about_and_either_answer_settles_it():
    frame = with_other_deaths(study())
    with pytest.raises(InputError, match="what does '2' mean") as error:
        read(frame, positive=1)
    for key, kinds in (("competing", {0, 1, 2}), ("censored", {0, 1})):
        assert set(read(frame, positive=1, **pasted(str(error.value), key)).follow_up.event) == kinds
    frame.loc[:9, "died"] = 3
    with pytest.raises(InputError, match="what does '3' mean"):
        read(frame, positive=1, competing=2)


@pytest.mark.parametrize("name", ["censored", "CNSR", "is_alive", "status"])
def test_an_inverted_flag_is_asked_about(name):
    frame = study()
    inverted = frame.assign(died=1 - frame.died).rename(columns={"died": name})
    with pytest.raises(InputError, match="really the event") as error:
        read(inverted, target=name)
    assert read(inverted, target=name, **pasted(str(error.value), "positive")).y.tolist() == read().y.tolist()
    as_it_is = read(inverted, target=name, **pasted(str(error.value), "censored"))
    assert as_it_is.follow_up.event.tolist() == inverted[name].tolist()


def test_a_cohort_must_be_in_the_same_units_and_reach_the_horizon():
    other = study(seed=1)
    for cohort, column in (
        (other.assign(days=other.days / 365), "days"),
        (other.assign(died=1 - other.died), "died"),
    ):
        assert [finding["column"] for finding in found(read(external=cohort).card, "external_units")] == [
            column
        ]
    with pytest.raises(InputError, match="nobody was followed as far"):
        read(external=other.assign(days=other.days.clip(upper=360)))
    with pytest.raises(InputError, match="lacks 'days'"):
        read(external=other.drop(columns="days"))


@pytest.mark.parametrize("dropped", [[], ["tstart"], ["patient"]])
def test_start_and_stop_data_is_refused(dropped):
    whole = study().rename_axis("patient").reset_index().query("days > 9")
    first = whole.assign(tstart=0, days=whole.days // 3, died=0)
    pieces = pd.concat([first, whole.assign(tstart=first.days)], ignore_index=True)
    with pytest.raises(InputError, match="start and stop data"):
        read(pieces.drop(columns=dropped))


def test_visits_that_each_have_their_own_time_to_the_event_are_accepted():
    whole = study().rename_axis("patient").reset_index().query("days > 30")
    assert read(pd.concat([whole, whole.assign(days=whole.days - 30)])).card["patients"] == len(whole)


@pytest.mark.parametrize(
    "later",
    [
        lambda f: (f.days / 30.4).round(1),
        lambda f: f.days.where(f.index % 3 == 0, f.marker.abs() * 9),
        lambda f: f.age + f.days / 365,
        lambda f: f.died.map({0: "a", 1: "b"}),
        lambda f: f.died * (f.days <= 365),
    ],
    ids=["months", "stay", "age at the end", "status at the end", "status at the horizon"],
)
def test_a_column_that_restates_the_follow_up_is_asked_about(later):
    assert asked(read(study().assign(z=later))) == ["z"]


def test_the_date_of_entry_is_no_later_column_but_makes_censoring_uneven():
    frame = study(600)
    entry = np.random.default_rng(5).uniform(0, 1000, len(frame))
    frame = frame.assign(
        z=entry, days=frame.days.clip(upper=1000 - entry), died=frame.died * (frame.days < 1000 - entry)
    )
    findings = read(frame).card["findings"]
    assert [(each["name"], each["column"]) for each in findings] == [("uneven_censoring", "z")]
    assert "with a higher 'z'" in findings[0]["text"]


def test_censoring_at_random_is_rarely_called_uneven():
    frames = [study(seed=seed) for seed in range(60)]
    followed = [FollowUp(frame.days.to_numpy(), frame.died.to_numpy(), 365) for frame in frames]
    alarms = [
        uneven_censoring(f[["age", "marker"]], each, None) for f, each in zip(frames, followed, strict=True)
    ]
    assert sum(map(len, alarms)) <= 3


def test_the_question_about_a_follow_up_column_offers_lines_that_settle_it():
    spec = DatasetSpec(frame=study(), target="died")
    message = "\n".join(questions(load(spec, Path()).card, spec, ()))
    answer = pasted(message, "time") | pasted(message, "horizon")
    assert answer == {"time": "days", "horizon": 730}
    assert not list(questions(load(answered := spec.but(**answer), Path()).card, answered, ()))


def test_init_writes_the_follow_up_and_leaves_later_columns_out(tmp_path):
    frame = with_other_deaths(study()).assign(months=lambda f: f.days / 30)
    frame.to_csv(file := tmp_path / "study.csv", index=False)
    options = {"time": "days", "horizon": 365.0, "competing": ["2"], "scores": ["marker"]}
    sweep = YAML(typ="safe").load(write_starter(file, "died", tmp_path / "s.yaml", None, **options).path)
    spec = DatasetSpec.model_validate(sweep["datasets"][0])
    data = load(spec, tmp_path)
    assert sweep["learners"][0] == "cox"
    assert (list(data.features()), list(data.scores), data.follow_up.horizon) == (["age"], ["marker"], 365)
    assert not list(questions(data.card, spec, ()))
