"""A file with value labels, and its exports with the codes or with the labels, are read alike."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from data_files import findings, load_file, load_frame, ward

from hfsweep.errors import InputError

LABELS = {
    "sex": {1: "Male", 2: "Female"},
    "smoker": {1: "yes", 2: "no"},
    "pain": {1: "None", 2: "mild", 3: "très fort", 9: "refused"},
    "died": {1: "alive", 2: "dead"},
    "age": {89: "89 or older"},
}
TITLES = {"died": "Died in hospital", "age": "Age in years"}


def coded(seed=0):
    """With the codes 9 and -1 for unknown."""
    frame = ward(seed=seed)
    frame.loc[0, ["age", "pain"]] = 89, "refused"
    codes = {name: frame[name].map({v: k for k, v in LABELS[name].items()}) for name in ("sex", "pain")}
    return frame.assign(**codes, smoker=2 - frame.smoker, died=frame.died + 1, bmi=frame.bmi.fillna(-1))


def labelled(seed=0):
    return coded(seed).astype(object).replace(LABELS)


def clean(seed=0):
    frame = ward(seed=seed)
    frame.loc[0, ["age", "pain"]] = 89, None
    return frame


def spss(path, frame, labels=LABELS):
    unknown = {"pain": [9], "bmi": [{"lo": -9, "hi": -1}]}
    pyreadstat.write_sav(
        frame, path, column_labels=TITLES, variable_value_labels=labels, missing_ranges=unknown
    )
    return path


@pytest.fixture
def sav(tmp_path):
    return spss(tmp_path / "ward.sav", coded())


def assert_holds(dataset, frame):
    pd.testing.assert_frame_equal(dataset.features(), load_frame(frame).features())
    assert dataset.y.tolist() == frame.died.tolist()


@pytest.mark.parametrize(("target", "positive"), [("died", 2), ("DIED", "Dead"), ("Died in hospital", "2")])
def test_spss_gives_the_clean_data(sav, target, positive):
    dataset = load_file(sav, target=target, positive=positive)
    assert dataset.data_id == load_frame(clean()).data_id
    assert (dataset.card["positive"], dataset.card["target_label"]) == (["dead"], "Died in hospital")
    assert [column["label"] for column in dataset.card["columns"][:2]] == ["Age in years", None]
    assert findings(dataset) == {("partly_labelled", "age")}


def test_statas_labelled_blanks(tmp_path):
    frame = coded().assign(bmi=clean().bmi, pain=coded().pain.astype(object).replace({9: "a"}))
    labels = LABELS | {"pain": {1: "None", 2: "mild", 3: "très fort", "a": "refused"}}
    path = tmp_path / "ward.dta"
    pyreadstat.write_dta(frame, path, variable_value_labels=labels, missing_user_values={"pain": ["a"]})
    dataset = load_file(path, positive="dead", external=labelled(1).assign(bmi=clean(1).bmi))
    assert_holds(dataset, clean())
    assert_holds(dataset.external, clean(1))


def test_a_code_is_not_taken_for_yes_or_no(tmp_path):
    frame = coded().assign(died=np.where(np.arange(60) < 3, 0, coded().died))
    path = spss(tmp_path / "ward.sav", frame, LABELS | {"died": {0: "lost", 1: "no", 2: "yes"}})
    assert load_file(path, missing={"died": 0}).y.tolist() == ward().died[3:].tolist()
    assert load_file(path, missing={"died": "lost"}, positive=1).card["positive"] == ["no"]


def test_settings_take_codes_or_labels(sav):
    for men in ([1], ["male"]):
        assert len(load_file(sav, positive=2, where={"sex": men}).y) == (ward().sex == "Male").sum()
    for oldest in (89, "89 or older"):
        assert load_file(sav, positive=2, missing={"age": oldest}).features().age.max() < 89
    features = load_file(sav, positive=2, numeric="pain", categorical="age").features()
    assert features.pain.fillna(9).tolist() == coded().pain.tolist()
    assert features.age[0] == "89 or older"
    with pytest.raises(InputError, match="'sex' holds words"):
        load_frame(ward(), numeric="sex")


@pytest.mark.parametrize("numeric", [[], ["pain"]])
@pytest.mark.parametrize("export", [coded, labelled])
def test_new_rows_may_have_the_codes_or_the_labels(sav, export, numeric):
    cohort = load_file(sav, positive=2, numeric=numeric, external=export(1)).external
    assert_holds(cohort, clean(1).assign(**{name: coded(1)[name].replace(9, np.nan) for name in numeric}))


def test_new_rows_go_by_their_own_labels(sav, tmp_path):
    swapped = coded(1).assign(sex=3 - coded(1).sex, died=3 - coded(1).died)
    spss(
        tmp_path / "new.sav",
        swapped,
        LABELS | {"sex": {2: "Male", 1: "Female"}, "died": {2: "alive", 1: "dead"}},
    )
    assert_holds(load_file(sav, positive=2, external="new.sav").external, clean(1))


def test_codes_for_unknown_hold_where_a_conversion_has_lost_them(sav, tmp_path):
    pyreadstat.write_dta(coded(1), tmp_path / "new.dta", variable_value_labels=LABELS | {"bmi": {99: "high"}})
    assert_holds(load_file(sav, positive=2, external="new.dta").external, clean(1))


def test_labelled_new_rows_for_development_data_without_labels(tmp_path):
    new = str(spss(tmp_path / "new.sav", coded(1)))
    words = clean().assign(died=labelled().died, smoker=labelled().smoker)
    words.to_csv(tmp_path / "words.csv", index=False)
    assert_holds(load_file(tmp_path / "words.csv", positive="dead", external=new).external, clean(1))
    coded().to_csv(tmp_path / "codes.csv", index=False)
    cohort = load_file(tmp_path / "codes.csv", positive=2, external=new).external
    assert cohort.features().smoker.tolist() == coded(1).smoker.tolist()
    assert cohort.y.tolist() == clean(1).died.tolist()


def test_new_values_that_could_be_codes_or_labels_are_refused(sav, tmp_path):
    with pytest.raises(InputError, match=r"'smoker' has '0'.*1 for 'yes', 2 for 'no'"):
        load_file(sav, positive=2, external=coded(1).assign(smoker=clean(1).smoker))
    path = spss(tmp_path / "factor.sav", coded(), LABELS | {"pain": {1: "0", 2: "1", 3: "2"}})
    cohort = load_file(path, positive=2, external=coded(1)).external
    assert (cohort.features().pain[1:] == coded(1).pain[1:] - 1).all()
    with pytest.raises(InputError, match="'pain' has '2'"):
        load_file(path, positive=2, external=coded(1).assign(pain=2))
