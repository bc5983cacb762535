"""Rows that are not independent, on simulated files whose true patients are known."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import related_rows as simulated
from data_files import findings, load_frame
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.over_sampling import ADASYN, SMOTE, SMOTENC, RandomOverSampler
from sklearn.metrics import adjusted_rand_score

from hfsweep.data.guards.oversampled import oversampling
from hfsweep.errors import InputError

quick = settings(derandomize=True, database=None, deadline=None, max_examples=4)


def patients(rows, seed=0, **options):
    return simulated.patients(np.random.default_rng(seed), rows, 8, **options)


def visits(size=0.8, count=60, each=5):
    """The index is the patient. At this much noise the rows alone do not show it."""
    repeated = patients(count).iloc[np.repeat(range(count), each)]
    return simulated.shaken(np.random.default_rng(1), repeated, 1, size)


def agreement(frame, **keys):
    groups = load_frame(frame, **keys).groups()
    return adjusted_rand_score(frame.index, np.arange(len(frame)) if groups is None else groups)


@pytest.mark.parametrize(
    "change",
    [
        lambda random, frame: simulated.shaken(random, frame, 1, 0.02),
        lambda random, frame: frame.round(1),
        lambda random, frame: simulated.one_cell(random, frame, blank=False),
        lambda random, frame: simulated.one_cell(random, frame, blank=True),
        lambda random, frame: frame.assign(chart=frame.chart + 50_000),
    ],
    ids=["noise", "rounding", "edit", "blank", "record number"],
)
@quick
@given(seed=st.integers(0, 1000), share=st.sampled_from([0.2, 1]))
def test_near_copies_are_held_together(change, seed, share):
    random = np.random.default_rng(seed)
    first = patients(150, seed).assign(chart=random.integers(50_000, size=150))
    frame = pd.concat([first, change(random, first.sample(frac=share, random_state=random))])
    groups = pd.Series(load_frame(frame).groups(), frame.index)
    assert (groups.groupby(level=0).nunique() > 1).sum() <= 3
    assert groups.nunique() >= 140


def test_similar_visits_are_held_together_whatever_the_label_unless_that_is_turned_off():
    frame = visits(size=0.15)
    dataset = load_frame(frame)
    assert adjusted_rand_score(frame.index, dataset.groups()) > 0.9
    assert dataset.card["patients"] == len(set(dataset.groups()))
    relabelled = frame.assign(died=np.random.default_rng(0).integers(2, size=len(frame)))
    assert (load_frame(relabelled).groups() == dataset.groups()).all()
    assert dataset.groups(["duplicates"]) is None
    assert load_frame(frame, duplicates="ignore").groups() is None


@settings(quick, max_examples=15)
@given(st.integers(0, 1000), st.integers(30, 600))
def test_unrelated_patients_raise_no_alarm(seed, rows):
    dataset = load_frame(patients(rows, seed))
    assert dataset.card["patients"] >= rows - 2
    assert not {name for name, _ in findings(dataset)} & {"oversampled", "repeated_identifier"}


def test_copies_in_a_long_file():
    first = patients(8_000)
    assert agreement(pd.concat([first, first[:1_000].assign(x0=first.x0 + 1)])) > 0.95


NUMBER = np.random.default_rng(0).choice(np.arange(100, 9000), 60, replace=False)


@pytest.mark.parametrize(
    "key",
    [
        lambda patient, visit: NUMBER[patient],
        lambda patient, visit: patient + 1,
        lambda patient, visit: patient + 51,
        lambda patient, visit: patient + (1001 if patient < 50 else 2001),
        lambda patient, visit: patient + 1 if patient else 9999,
        lambda patient, visit: 120 + 3 * patient + NUMBER[patient] % 3,
        lambda patient, visit: patient + 1 + visit / 10,
        lambda patient, visit: 100 * NUMBER[patient] + visit,
        "S{0:03}_{1}".format,
        "P{0}v{1}".format,
        "V{1}-K{0}".format,
        "rec_H1_S{0:02}_{1}".format,
        "{0}/2024-0{1}-15".format,
    ],
)
def test_the_patient_is_found_in_a_number_or_a_key_under_any_name(key):
    frame = visits()
    frame["ref"] = [key(patient, row % 5 + 1) for row, patient in enumerate(frame.index)]
    frame = frame.sample(frac=1, random_state=0)
    dataset = load_frame(frame)
    assert adjusted_rand_score(frame.index, dataset.groups()) == 1
    assert "ref" not in dataset.features()
    assert findings(dataset) == {("repeated_identifier", "ref")}
    assert load_frame(frame, group=dataset.group.model_dump()).data_id == dataset.data_id


def test_what_stays_the_same_between_visits_is_still_a_predictor():
    random, frame = np.random.default_rng(0), visits(size=0.15)
    steady = {"years": random.integers(35, 85, 60), "kinase": random.lognormal(6, 1, 60).round()}
    frame = frame.assign(**{name: values[frame.index] for name, values in steady.items()})
    dataset = load_frame(frame.assign(entry=np.arange(len(frame)) + 1000))
    assert set(steady) <= set(dataset.features())
    assert dataset.group is None


def test_a_stated_part_of_a_key():
    frame = patients(40).assign(key=[f"{row % 2}:{row // 4}" for row in range(40)])
    groups = load_frame(frame, group={"column": "key", "pattern": ":(.+)"}).groups()
    assert groups.tolist() == [row // 4 for row in range(40)]
    with pytest.raises(InputError, match="matches no value"):
        load_frame(frame, group={"column": "key", "pattern": "_(.+)"})
    with pytest.raises(InputError, match="cannot be used"):
        load_frame(frame, group={"column": "key", "pattern": "(?<=:)(.+)"})


@pytest.mark.parametrize("levels", [3, 5, 12])
def test_rows_that_agree_by_chance_do_not_chain_patients(levels):
    values = np.random.default_rng(0).integers(levels, size=(1200, 4))
    frame = pd.DataFrame(values).assign(patient_id=np.arange(1200) // 4, died=np.arange(1200) % 3 == 0)
    assert load_frame(frame).card["patients"] == 300


def test_a_coarse_file_counts_its_rows_as_patients_unless_it_is_doubled():
    frame = pd.DataFrame(np.random.default_rng(0).integers(5, size=(1500, 5))).assign(died=[0, 0, 1] * 500)
    assert load_frame(frame).card["patients"] == 1500
    assert load_frame(pd.concat([frame, frame])).card["patients"] <= 1500


def test_a_patient_under_two_numbers_is_one():
    frame = visits(count=40).assign(patient_id=lambda frame: frame.index)
    again = frame.loc[[7]].assign(patient_id=99, x0=lambda frame: frame.x0 + 1)
    assert agreement(pd.concat([frame, again])) == 1


def test_id_does_not_change_the_grouping():
    frame = patients(200).assign(treatment_id=np.arange(200) % 6)
    assert load_frame(frame, id="treatment_id").groups() is None


@pytest.mark.parametrize("sampler", [SMOTE, ADASYN, RandomOverSampler])
@pytest.mark.parametrize("rounded", [False, True])
@settings(quick, max_examples=2)
@given(seed=st.integers(0, 1000))
def test_an_oversampled_file_is_recognised(sampler, rounded, seed):
    frame = simulated.oversampled(sampler, rounded)(np.random.default_rng(seed), 300)
    assert ("oversampled", None) in findings(load_frame(frame))


def test_oversampling_that_kept_the_categories_is_recognised():
    frame = patients(300, events=0.2).assign(pain=list("abc") * 100)
    X, y = SMOTENC(["pain"], random_state=0).fit_resample(frame.drop(columns="died"), frame.died)
    assert ("oversampled", None) in findings(load_frame(X.round(2).assign(died=y)))


def test_visits_that_drift_and_even_classes_are_not_oversampled():
    frame = visits(size=0.1).assign(days=np.arange(300) % 5 * 90.0, died=lambda frame: frame.index % 2)
    assert ("oversampled", None) not in findings(load_frame(frame.assign(x0=frame.x0 + frame.days / 30)))


def is_oversampled(frame):
    return ("oversampled", None) in findings(load_frame(frame))


@pytest.mark.parametrize(
    "make",
    [
        simulated.cut_off(simulated.patients, 0.4),
        simulated.cut_off(simulated.graded, 1.0),
        simulated.oversampled(partial(RandomOverSampler, sampling_strategy=0.7), False),
    ],
    ids=["whole numbers", "questionnaire", "uneven copies"],
)
@settings(quick, max_examples=2)
@given(seed=st.integers(0, 1000))
def test_oversampling_of_whole_numbers_or_to_uneven_classes_is_recognised(make, seed):
    assert is_oversampled(make(np.random.default_rng(seed), 500))


@pytest.mark.parametrize("seed", range(6))
def test_a_column_that_is_computed_from_two_others_is_not_oversampling(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal([140, 80], [18, 10], (300, 2)).round(1), columns=["high", "low"])
    assert not oversampling(frame.assign(pulse=frame.high - frame.low), random.integers(2, size=300), None)


def test_visits_of_the_cases_alone_are_not_oversampled():
    frame = (
        patients(400).assign(died=lambda frame: frame.index < 100).iloc[[*range(400), *list(range(100)) * 2]]
    )
    frame = simulated.shaken(np.random.default_rng(0), frame, 0.2, 0.3)
    assert not is_oversampled(frame)
    assert agreement(frame) > 0.9


def test_a_flag_that_was_imputed_in_the_cases_is_not_oversampled():
    frame, guess = patients(600), np.random.default_rng(0).random(600).round(2)
    assert not is_oversampled(
        frame.assign(flag8=frame.flag8.mask((frame.died == 1) & (frame.index % 4 == 0), guess))
    )


@pytest.mark.parametrize("make", [simulated.fresh_tests, simulated.with_blanks, simulated.yes_no_twice])
@settings(quick, max_examples=2)
@given(seed=st.integers(0, 1000))
def test_rows_that_share_little_are_held_together(make, seed):
    frame = make(np.random.default_rng(seed), 600)
    groups = pd.Series(load_frame(frame).groups(), frame.index)
    assert (groups.groupby(level=0).nunique() > 1).mean() < 0.25
    assert groups.nunique() > 80


def test_patients_who_answer_no_to_everything_are_different_patients():
    dataset = load_frame(simulated.graded(np.random.default_rng(0), 2000, floor=True))
    assert dataset.card["repeats"]["rows"] > 200
    assert dataset.card["patients"] > 1950
    assert not findings(dataset)


def test_derived_columns_do_not_make_patients_alike():
    random = np.random.default_rng(0)
    weight, height = random.normal([[78], [170]], [[15], [9]], (2, 2000)).round()
    derived = {"bmi": (1e4 * weight / height**2).round(1), "surface": (weight * height) ** 0.5 / 60}
    assert load_frame(patients(2000).assign(weight=weight, height=height, **derived)).card["patients"] > 1950


def test_the_figures_of_an_area_do_not_make_its_people_one_patient():
    random = np.random.default_rng(0)
    areas = pd.DataFrame(random.integers(3000, size=(30, 4)), columns=["rank", "smog", "beds", "income"])
    frame = patients(1500).join(areas.iloc[random.integers(30, size=1500)].reset_index(drop=True))
    dataset = load_frame(frame.assign(sex=random.integers(2, size=1500)))
    assert dataset.card["patients"] > 1450
    assert "rank" in dataset.features()
    assert load_frame(frame).group is None


@pytest.mark.parametrize("key", [lambda rows: NUMBER[rows // 5], lambda rows: rows // 5 + rows % 5 / 10])
def test_a_number_whose_rows_share_only_the_label_is_asked_about_and_links_nothing(key):
    rows = np.random.default_rng(0).permutation(300)
    dataset = load_frame(patients(300).assign(ref=key(rows), died=patients(60).died.to_numpy()[rows // 5]))
    assert findings(dataset) == {("gives_label_away", "ref")}
    assert dataset.groups() is None
