"""What stops a sweep, and that each line offered as an answer settles it."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import related_rows as simulated
from imblearn.over_sampling import SMOTE
from ruamel.yaml import YAML
from support import DOWNLOADED, needs_data, run_inline

from hfsweep.data.catalogue import CATALOGUE
from hfsweep.data.guards.units import other_units, scales_of
from hfsweep.errors import InputError
from hfsweep.plan import make_plan

RANDOM = np.random.default_rng(0)
EVERYONE = simulated.patients(RANDOM, 300, 7)
WARD, OTHERS = EVERYONE[:200], EVERYONE[200:]


def sweep(frame=WARD, **keys):
    dataset = {"name": "ward", "frame": frame, "target": "died"} | keys
    return {"datasets": [dataset], "learners": ["logistic"], "seeds": 1, "tuning": "none"}


def asked(given):
    """The message, and the keys of each line that it offers."""
    with pytest.raises(InputError) as caught:
        make_plan(given)
    lines = re.findall(r"^    (\w+: [\[{].*)$", str(caught.value), re.MULTILINE)
    return " ".join(str(caught.value).split()), [YAML(typ="safe").load(line) for line in lines]


def test_later_columns_of_all_data_sets_are_asked_about_at_once():
    frame = WARD.assign(
        **{"cause: #1": np.where(WARD.died, "heart", "-none-"), "stay": WARD.died * 9 + WARD.flag7}
    )
    both = sweep(frame, use=["x0"])
    both["datasets"].append({"name": "second", "frame": OTHERS.assign(exit=OTHERS.died), "target": "died"})
    message, (later, sound, *_) = asked(both)
    assert "'exit'" in message
    assert not {"cause: #1", "stay"} & set(make_plan(sweep(frame, **later)).datasets[0].features())
    assert sound["use"][0] == "x0"
    assert {"cause: #1", "stay"} <= set(make_plan(sweep(frame, **sound)).datasets[0].features())


def test_an_oversampled_file_runs_only_as_a_leak(tmp_path):
    frame = simulated.oversampled(SMOTE, rounded=True)(np.random.default_rng(1), 300)
    message, (leak,) = asked(sweep(frame))
    assert "original file" in message
    run = run_inline(sweep(frame) | leak, tmp_path / "run")
    assert set(run.summary.leaks) == {"resample_before_split"}
    assert len(run.predictions) == len(frame)
    assert "needs `resample" in asked(sweep() | leak)[0]


def with_cohort(folder, development, cohort):
    cohort.to_csv(folder / "other.csv", index=False)
    return lambda **keys: sweep(development, **{"external": str(folder / "other.csv")} | keys)


def test_a_cohort_with_near_copies_of_development_rows(tmp_path):
    given = with_cohort(tmp_path, WARD, pd.concat([OTHERS, WARD[:40].assign(x0=WARD.x0 + 2)]))
    message, (leave_out,) = asked(given())
    assert re.search(r"4\d of its 140 rows .* replace the data set's `external:`", message)
    kept = set(run_inline(given(**leave_out), tmp_path / "run").external.row)
    assert kept <= set(range(100))
    assert len(kept) > 90


@pytest.mark.parametrize("seed", range(3))
def test_no_edited_copy_of_a_questionnaire_is_left_in_a_cohort(tmp_path, seed):
    random = np.random.default_rng(seed)
    frame = simulated.graded(random, 150)
    cohort = pd.concat([simulated.one_cell(random, frame[:50], blank=False), frame[100:]])
    given = with_cohort(tmp_path, frame[:100], cohort)
    kept = make_plan(given(**asked(given())[1][0])).datasets[0].external.rows
    assert np.sum(kept < 50) <= 1
    assert len(kept) >= 35


def test_a_cohort_of_four_predictors_that_is_all_copies_cannot_be_mended(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(100, 15, (100, 3)).round(), columns=list("abc"))
    frame = frame.assign(sex=random.integers(2, size=100), died=[0, 1] * 50)
    assert (
        "shares patients"
        in asked(with_cohort(tmp_path, frame, simulated.one_cell(random, frame, False))())[0]
    )
    message, answers = asked(with_cohort(tmp_path, frame, frame[:50])())
    assert "Too few" in message
    assert not answers


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("name", "S{:03}_1".format), ("name", "S{:03}_2".format)),
        (("name", "V1-K{:03}".format), ("name", "V2-K{:03}".format)),
        (("mrn", lambda row: row + 500), ("MRN", lambda row: row + 500)),
        (("patient_id", lambda row: row + 500), ("PatientNo", lambda row: row + 500)),
        (("chart", lambda row: row**2 % 9973), ("chart", lambda row: row**2 % 9973)),
    ],
)
def test_a_cohort_of_later_visits_is_known_by_its_keys(tmp_path, ours, theirs):
    later = pd.concat([simulated.shaken(np.random.default_rng(0), WARD[:80], 1, 0.7), OTHERS])
    files = (
        frame.assign(**{name: frame.index.map(key)}) for frame, (name, key) in ((WARD, ours), (later, theirs))
    )
    assert "80 of its 180 rows have a" in asked(with_cohort(tmp_path, *files)())[0]


def test_two_hospitals_that_count_from_one_share_no_patient(tmp_path):
    files = (
        WARD.assign(name=WARD.index.map("A-{:03}".format)),
        OTHERS.assign(name=[f"B-{n:03}" for n in range(100)]),
    )
    assert make_plan(with_cohort(tmp_path, *files)()).datasets[0].card["external"]["rows"] == 100


def test_one_line_settles_overlap_and_units(tmp_path):
    cohort = OTHERS.assign(patient_id=np.arange(170, 270), x0=OTHERS.x0 / 100)
    given = with_cohort(tmp_path, WARD.assign(patient_id=np.arange(200)), cohort)
    sizes = [make_plan(given(**line)).datasets[0].card["external"]["rows"] for line in asked(given())[1][2:]]
    assert sizes == [70, 100]


def test_a_skewed_column_at_a_tenth_and_mixed_units_are_noticed():
    random = np.random.default_rng(0)
    known, new = (
        pd.DataFrame({"crp": random.lognormal(2, 1, rows), "cm": random.normal(170, 9, rows)})
        for rows in (300, 120)
    )
    assert not other_units(new.assign(crp=new.crp * 3), scales_of(known), [])
    found = other_units(
        new.assign(crp=new.crp / 8, cm=new.cm.mask(new.index < 45, new.cm / 100)), scales_of(known), []
    )
    assert set(found) == {"crp", "cm"}
    assert "45 of 120" in found["cm"]


def test_a_cohort_with_the_same_patient_numbers(tmp_path):
    numbered = WARD.assign(patient_id=np.arange(200)), OTHERS.assign(patient_id=np.arange(170, 270))
    given = with_cohort(tmp_path, *numbered)
    message, (leave_out, separate) = asked(given())
    assert "30 of its 100 rows have a 'patient_id'" in message
    assert make_plan(given(**leave_out)).datasets[0].card["external"]["rows"] == 70
    assert make_plan(given(**separate)).datasets[0].card["external"]["rows"] == 100


def test_a_coarse_cohort_agrees_by_chance(tmp_path):
    coarse = pd.DataFrame(RANDOM.integers(3, size=(600, 6)), columns=list("abcdef")).assign(
        died=[0, 1, 0] * 200
    )
    assert make_plan(with_cohort(tmp_path, coarse[:400], coarse[400:])()).datasets[0].card["external"]


@pytest.mark.parametrize(
    ("column", "factor", "shift"), [("x0", 0.01, 0), ("x1", 2.54, 0), ("x2", 88, 0), ("flag7", 1, 1)]
)
def test_a_cohort_in_other_units_or_codes(tmp_path, column, factor, shift):
    given = with_cohort(tmp_path, WARD, OTHERS.assign(**{column: OTHERS[column] * factor + shift}))
    message, (same,) = asked(given())
    assert repr(column) in message
    assert make_plan(given(**same)).datasets[0].card["external"]["rows"] == 100


@needs_data("heart_failure")
def test_a_built_in_sets_file_gets_its_cautions_however_it_is_saved(tmp_path):
    frame = pd.read_csv(Path(os.environ["HFSWEEP_DATA"], DOWNLOADED["heart_failure"]))
    frame = frame.rename(columns={"time": "t2", "DEATH_EVENT": "died"}).sample(frac=1, random_state=0)
    frame.iloc[:, ::-1].to_csv(tmp_path / "mine.csv", sep=";", decimal=",", index=False)
    mine = {"frame": None, "path": str(tmp_path / "mine.csv")}
    _, (later, _) = asked(sweep(**mine))
    assert later == {"outcome_columns": ["t2"]}
    assert make_plan(sweep(**mine, **later)).datasets[0].card["traps"] == CATALOGUE["heart_failure"].traps


@pytest.mark.parametrize("name", [name for name, entry in CATALOGUE.items() if not entry.download])
def test_each_bundled_set_is_known_by_its_content(name):
    entry = CATALOGUE[name]
    frame = entry.repair(pd.read_csv(entry.path(), dtype="str", na_filter=False))
    mine, built_in = (
        make_plan(sweep() | {"datasets": [given]}).datasets[0]
        for given in ({"frame": frame} | entry.settings, name)
    )
    assert mine.card["traps"] == entry.traps
    assert mine.data_id == built_in.data_id
