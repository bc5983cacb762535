"""A workbook stores 0.46 for the 46% that it shows and exports. The two must never meet in one model."""

import numpy as np
import pandas as pd
import pytest
from data_files import load_file, load_frame, ward

from hfsweep.data.reading.files import read_frame
from hfsweep.errors import InputError

WARD = ward()
PERCENT = np.random.default_rng(0).integers(15, 120, len(WARD))
SPELLINGS = {"bare": PERCENT, "signed": [f"{value}%" for value in PERCENT], "stored": PERCENT / 100}


def read_new(development, new):
    column = load_frame(WARD.assign(ef=development)).columns["ef"]
    return column.read(read_frame(pd.DataFrame({"ef": new}))).tolist()


@pytest.mark.parametrize("development", ["bare", "signed"])
@pytest.mark.parametrize("new", ["bare", "signed"])
def test_the_sign_may_be_left_off(development, new):
    assert read_new(SPELLINGS[development], SPELLINGS[new]) == list(PERCENT)


@pytest.mark.parametrize(("development", "new"), [("stored", "signed"), ("signed", "stored")])
@pytest.mark.parametrize("rows", [1, 20])
def test_new_rows_on_the_other_scale_are_refused(development, new, rows):
    with pytest.raises(InputError, match=r"row 1: column 'ef' has .*, but the development data has"):
        read_new(SPELLINGS[development], SPELLINGS[new][:rows])


def test_a_cohort_on_the_other_scale_is_refused(tmp_path):
    WARD.assign(ef=SPELLINGS["stored"]).to_excel(tmp_path / "ward.xlsx", index=False)
    WARD.assign(ef=SPELLINGS["signed"]).to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(InputError, match=r"other\.csv, line 2: .* look like fractions"):
        load_file(tmp_path / "ward.xlsx", external="other.csv")


def test_a_percentage_typed_as_text_among_stored_ones_is_refused(tmp_path):
    WARD.assign(ef=[*SPELLINGS["stored"][:-1], "46%"]).to_excel(tmp_path / "ward.xlsx", index=False)
    with pytest.raises(InputError, match="other cells have percentages"):
        load_file(tmp_path / "ward.xlsx")


def test_small_percentages_zeros_and_missing_codes_are_no_fractions():
    cells = np.resize(["0.4%", "0.7", "1.2%", "0", "-0.01"], len(WARD))
    dataset = load_frame(WARD.assign(ef=cells), missing=[-0.01])
    np.testing.assert_array_equal(dataset.features().ef[:5], [0.4, 0.7, 1.2, 0, np.nan])
    assert read_new(SPELLINGS["signed"], [0]) == [0]
