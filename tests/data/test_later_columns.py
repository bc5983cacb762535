import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from later_columns import LATER, ORDINARY, later_file, ordinary_file, signal, table, ward
from scipy.stats import binom
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

from hfsweep.data.catalogue import CATALOGUE
from hfsweep.data.guards.later import later_columns
from hfsweep.data.guards.later.evidence import beyond
from hfsweep.data.loading import load
from hfsweep.spec.dataset import DatasetSpec

SEEDS = st.integers(0, 2**32)
seeded = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def with_columns(make, rows=600, prevalence=0.3):
    random = np.random.default_rng(0)
    columns, y = ward(random, rows, prevalence)
    return table(columns | make(random, y)), y


@pytest.mark.parametrize("kind", LATER)
@pytest.mark.parametrize("rows", [1_000, 10_000])
def test_each_kind_is_found_despite_slips_whichever_outcome_is_the_event(kind, rows):
    values, y, later = later_file(np.random.default_rng(0), rows, kind, slips=rows // 300)
    assert set(later_columns(values, y)) == set(later_columns(values, 1 - y)) == later


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_files_seldom_get_a_question(kind):
    random = np.random.default_rng(0)
    files = (ordinary_file(random, rows, kind) for rows in [300, 1_000] * 8 + [20_000])
    assert sum(bool(later_columns(values, y, patients=patients)) for values, y, patients in files) <= 2


def test_the_pure_tail_of_a_good_predictor_is_no_pattern():
    values, y = with_columns(lambda random, y: {"x": signal(random, y, 0.93, 0.93)}, 100_000)
    assert min(y[values.x.nsmallest(5_000).index].sum(), y[values.x.nlargest(5_000).index].sum()) < 25
    assert not later_columns(values, y)


def test_excellent_tests_are_asked_about_with_scikit_learns_auc():
    values, y = load_breast_cancer(return_X_y=True, as_frame=True)
    aucs = {name: 1 - roc_auc_score(y, values[name]) for name in values}
    questions = later_columns(values, y.to_numpy())
    assert set(questions) == {name for name, auc in aucs.items() if auc >= 0.95}
    assert all(f"(AUC {aucs[name]:.2f})" in text for name, text in questions.items())


def test_the_evidence_counts_patients():
    values, y = with_columns(lambda random, y: {"death": (y == 1) | (random.random(len(y)) < 0.4)})
    text = f"None of the {(values.death == 0).sum()} patients with 'death' = 0 is an event."
    patients = np.tile(np.arange(len(y)), 3)
    assert later_columns(values.iloc[patients], y[patients], patients=patients) == {"death": text}


def test_repeated_rows_are_no_evidence():
    y = np.repeat([1, 0], [20, 20])
    values, patients = table({"sign": np.arange(40) < 6}), np.repeat(np.arange(40), 30)
    assert later_columns(values.iloc[patients], y[patients])
    assert not later_columns(values.iloc[patients], y[patients], patients=patients)


def test_a_group_of_hospitals_does_not_blind_the_search():
    values, y, later = later_file(np.random.default_rng(0), 600, "Two flags share the events")
    assert set(later_columns(values, y, patients=np.arange(600) % 4)) == later


def test_a_file_sorted_by_outcome_has_no_counter():
    values, y = with_columns(lambda random, y: {"cost": random.integers(1_500, size=len(y))})
    assert not later_columns(values.iloc[np.argsort(y)], np.sort(y))


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        *((name, True) for name in ("time", "d.time", "years", "futime", "Follow-up (days)", "OS.time")),
        *((name, False) for name in ("age", "years_smoking", "diabetes_duration", "surv2m", "day_1")),
        *((name, False) for name in ("prothrombin time", "survival_score", "bp_followup", "age (years)")),
    ],
)
def test_follow_up_needs_both_its_name_and_its_behaviour(name, asked):
    assert bool(later_columns(*with_columns(lambda r, y: {name: r.gamma(3, 2 - y)}))) == asked
    assert not later_columns(*with_columns(lambda r, y: {name: r.gamma(3, size=len(y))}))


def test_years_that_are_higher_for_events_are_an_age():
    assert not later_columns(*with_columns(lambda random, y: {"years": random.normal(60 + 10 * y, 10)}))


def test_a_time_that_is_longer_for_events_and_never_near_zero_is_no_follow_up():
    assert not later_columns(*with_columns(lambda r, y: {"weeks": r.normal(33 + 3 * y, 3).round()}))
    assert not later_columns(*with_columns(lambda r, y: {"time": r.lognormal(1, 0.6, len(y)) + y}))


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        *((name, True) for name in ("Total charges", "cost", "LOS", "length_of_stay", "creatinine_postop")),
        *((name, False) for name in ("prior_year_cost", "glucose after meal", "nipple_discharge", "costal")),
        *((name, False) for name in ("weight_loss", "father died", "postcode", "postmenopausal")),
    ],
)
def test_a_name_that_says_later_is_asked_about_if_the_column_goes_with_the_outcome(name, asked):
    assert bool(later_columns(*with_columns(lambda r, y: {name: signal(r, y, 0.7, 0.7)}))) == asked
    assert not later_columns(*with_columns(lambda r, y: {name: r.normal(size=len(y))}))


def test_a_level_that_says_later():
    def order(level):
        return with_columns(lambda r, y: {"order": np.where(r.random(len(y)) < 0.2 + 0.4 * y, level, "none")})

    assert "'after admission'" in later_columns(*order("after admission"))["order"]
    assert not later_columns(*order("before admission"))


def test_follow_up_that_ends_within_a_few_weeks_for_most():
    random = np.random.default_rng(0)
    event = random.exponential(900, 5_000)
    leaving = np.minimum(random.uniform(330, 400, 5_000), random.exponential(1_200, 5_000))
    questions = later_columns(table({"v7": np.minimum(event, leaving)}), (event < leaving).astype(int))
    assert "pile up" in questions["v7"]


def test_a_pair_is_found_far_apart_in_a_wide_table():
    random = np.random.default_rng(0)
    values, y, _ = later_file(random, 200, "The order of two numbers")
    noise = pd.DataFrame(random.normal(size=(200, 400))).add_prefix("x")
    assert list(later_columns(pd.concat([values.a, noise, values.b], axis=1), y)) == ["a", "b"]


def test_healthy_controls_excuse_signs_but_not_blanks():
    def signs(random, y):
        raised = {f"lab{n}": random.random(len(y)) + y * (random.random(len(y)) < 0.5) for n in range(6)}
        return raised | {"cause": np.where(y * (random.random(len(y)) < 0.5), "renal", None)}

    values, y = with_columns(signs)
    assert list(later_columns(values, y)) == ["cause"]
    assert list(later_columns(values[["lab0", "lab1"]], y)) == ["lab0", "lab1"]


def test_the_evidence_quotes_no_rare_level_and_no_exact_value():
    def later(random, y):
        marked = y * (random.random(len(y)) < 0.6)
        cause = np.where(marked, np.where(np.cumsum(marked) < 4, "kuru", "heart"), "unknown")
        return {"cause": cause, "cost": random.random(len(y)) + 5 * marked}

    questions = later_columns(*with_columns(later))
    assert set(questions) == {"cause", "cost"}
    assert not re.search(r"kuru|\.\d{4}", " ".join(questions.values()))


@seeded
@given(SEEDS, st.integers(80, 250))
def test_no_answer_brings_a_new_question(seed, rows):
    random = np.random.default_rng(seed)
    columns, y = ward(random, rows)
    for index, kind in enumerate(random.choice(list(LATER), 6)):
        columns |= {f"{name}{'_' * index}": column for name, column in LATER[kind](random, y).items()}
    values = table(columns)
    asked = list(later_columns(values, y))
    sound, later, still_open = np.split(
        random.permutation(asked), np.sort(random.integers(len(asked) + 1, size=2))
    )
    assert set(later_columns(values.drop(columns=later), y, list(sound))) <= set(still_open)
    assert not later_columns(values.drop(columns=[*later, *still_open]), y, list(sound))


@seeded
@given(SEEDS, st.integers(2, 40))
def test_tiny_empty_and_constant_columns_are_harmless(seed, rows):
    random = np.random.default_rng(seed)
    y, blank = random.integers(2, size=rows), np.full(rows, np.nan)
    odd = {"time": blank, "one": np.ones(rows), "word": ["a"] * rows, "none": [None] * rows}
    assert not later_columns(table(odd | {"huge": random.permutation(rows) * 1e37}), y)
    assert not later_columns(pd.DataFrame(index=range(rows)), y)


@seeded
@given(st.sampled_from([5, 25]), st.integers(10, 60), st.integers(10, 60), st.floats(0.05, 0.7))
def test_a_valid_predictor_reaches_a_strength_no_more_often_than_it_says(ratio, inside, outside, rate):
    higher = ratio * rate / (1 - rate + ratio * rate)
    a, c = np.arange(inside + 1)[:, None], np.arange(outside + 1)
    chances = binom.pmf(a, inside, higher) * binom.pmf(c, outside, rate)
    strengths = np.vectorize(beyond, otypes=[float])(ratio, a, inside - a, c, outside - c)
    assert all(chances[strengths > bar].sum() <= np.exp(-bar) for bar in (3, 5, 8, 12))


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if not entry.download])
def test_no_question_on_a_bundled_set(name):
    dataset = load(DatasetSpec(name=name), Path())
    assert not later_columns(dataset.features(), dataset.y, patients=dataset.groups())


@pytest.mark.parametrize(
    ("file", "target", "later"),
    [
        ("framingham.csv", "TenYearCHD", set()),
        ("heart_failure_clinical_records_dataset.csv", "DEATH_EVENT", {"time"}),
        ("field/Thyroid_Diff.csv", "Recurred", {"Response"}),
        (
            "field/support2.csv",
            "hospdead",
            {"death", "slos", "d.time", "dnr", "dnrday", "sfdm2", "charges", "totcst", "totmcst"},
        ),
        ("time-to-event/gbsg_5y.csv", "event", {"years"}),
    ],
)
def test_real_files(file, target, later):
    path = Path(os.environ.get("HFSWEEP_DATA", ""), file)
    if not path.exists():
        pytest.skip("HFSWEEP_DATA does not hold the file")
    read = pd.read_csv(path, sep=None, engine="python")
    y = pd.factorize(read.pop(target), sort=True)[0]
    assert set(later_columns(table(read.drop(columns=["pid", "Unnamed: 0"], errors="ignore")), y)) == later
