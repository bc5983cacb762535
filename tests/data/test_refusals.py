"""What is ambiguous or broken stops with its line, its value and the setting that settles it."""

import contextlib

import numpy as np
import pytest
from data_files import WRITERS, load_file, load_frame, load_text, save, ward
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from hfsweep.data.reading import limits
from hfsweep.errors import InputError

TEXT = ward().to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,died\n", "no rows below"),
        ("a,a,died\n1,2,0\n2,3,1\n", "line 1: two columns are called 'a'"),
        ("a,died,died\n1,0,0\n2,1,1\n", "line 1: two columns are called 'died'"),
        ("a,died\n250.83,0\n428,1\nV57,1\n", "line 4: column 'a' has 'V57'.*codes.*`categorical`"),
        ("a,died\n1,0\n2,1\n3,0\nhigh,1\nlow,1\n", "They are 'high', 'low'"),
        ("a,Died,DIED\n1,0,0\n2,1,1\n", "unknown column 'died'"),
        ("a,b,died\n1,2,0\n\n1,2,5,1\n3,4,1\n", "line 4 has 4 fields where the table has 3"),
        ("a,b,died\n1,2,0\n3,4,1\n5,6\n", "line 4 has 2 fields"),
        ('a,b,died\n1,x,0\n2,"y,1\n3,z,1\n', "line 3: unexpected end of data"),
        ('a,died\n"1,234",0\n"2,345",1\n', "line 2: column 'a' has '1,234'.*`decimal"),
        ("a;died\n1.234;0\n12;1\n", "line 2: column 'a' has '1.234'.*`decimal"),
        ("a;died\n1,5;0\n2,5;1\n3.5;1\n", "line 4: column 'a' has '3.5'.*one decimal mark"),
        ("a,died\n1,0\n2,1\nhigh,1\n", "line 4: column 'a' has 'high'.*`missing`.*`categorical`"),
        ("a,died\n0.5,0\n2,1\nno,1\n", "line 4: column 'a' has 'no'"),
        ("a,died\n0.5,0\n2,1\n<0.1,1\n", "line 4: column 'a' has '<0.1'"),
        ("a,died\n" + "not done,0\n" * 40 + "".join(f"{n}.5,1\n" for n in range(15)), "has 'not done'"),
        ("a,died\n" + "".join(f"{n % 15} mg,{n % 2}\n" for n in range(60)), "has '0 mg'"),
        ("a,died\n1,1\n2,1\n3,\n", "only the label '1'"),
        ("a,died\n1,1\n2,2\n", "2 labels.*`positive: 2`"),
        ("a,died\n" + "".join(f"{n},{n}\n" for n in range(5)), r"5 labels.*`positive: \[1, 2, 3, 4\]`"),
        ("a,dies\n1,0\n2,1\n", "Did you mean 'dies'"),
        ("a,died\n1,0\n1,1\n", "no column left to predict from: 'a' .constant."),
        ("a:died\n1:0\n2:1\n", "single column.*`delimiter`"),
    ],
)
def test_message(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_text(tmp_path, text)


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        ("1,234|2,345|3", {"decimal": "."}, [1234, 2345, 3]),
        ("1,234|2,345|3", {"decimal": ","}, [1.234, 2.345, 3]),
        ("1|2|high", {"missing": "HIGH"}, [1, 2]),
        ("1|2|-9,0", {"missing": {"a": -9}}, [1, 2]),
        ("1|2|high", {"categorical": "a"}, ["1", "2", "high"]),
        ("1|2|3", {"categorical": "a"}, [1, 2, 3]),
    ],
)
def test_the_setting_settles_it(tmp_path, cells, keys, expected):
    text = "a;died\n{};0\n{};1\n{};1\n".format(*cells.split("|"))
    assert load_text(tmp_path, text, **keys).features().a.dropna().tolist() == expected


def test_overruling_a_finding_does_not_let_a_stray_word_through(tmp_path):
    with pytest.raises(InputError, match="'high'"):
        load_text(tmp_path, "a,died\n1,0\n2,1\nhigh,1\n", use="a")


@pytest.mark.parametrize(
    "key",
    ["predictors", "drop", "use", "id", "group", "categorical", "numeric", "outcome_columns", "subgroups"],
)
def test_a_misspelled_column_is_never_ignored(key):
    with pytest.raises(InputError, match="Did you mean 'smoker'") as error:
        load_frame(ward(), **{key: "smokr"})
    assert error.value.at == (key,)


@pytest.mark.parametrize("start", [b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"\x89PNG"])
def test_a_damaged_file(tmp_path, start):
    (tmp_path / "ward.dat").write_bytes(start + bytes(range(256)) * 4)
    with pytest.raises(InputError, match=r"ward\.dat"):
        load_file(tmp_path / "ward.dat")


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(
    ("what", "limit"), [("bytes", 999), ("rows", 59), ("columns", 6), ("cells", 400), ("categories", 2)]
)
def test_limits(tmp_path, monkeypatch, suffix, what, limit):
    path = tmp_path / f"ward.{suffix}"
    save(ward(), path)
    monkeypatch.setitem(limits.LIMITS, what, limit)
    with pytest.raises(InputError, match=f"more than {limit} {what}"):
        load_file(path)


def test_a_workbook_with_one_distant_cell_is_refused_before_it_is_laid_out(tmp_path):
    workbook = Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "died", 1
    workbook.save(tmp_path / "ward.xlsx")
    with pytest.raises(InputError, match="limit"):
        load_file(tmp_path / "ward.xlsx")


def test_all_problems_are_listed_at_once(tmp_path):
    rows = "".join(f"{n},{n},{n},{'ab'[n % 2]}\n" for n in (3, 1, 2, 5))
    with pytest.raises(InputError, match="4 problems") as error:
        load_text(tmp_path, f"x,y,z,died\n{rows}1,2\nhigh,1,1,a\n1,<3,1,b\n")
    for part in ("line 6 has 2 fields", "`positive", "'x' has 'high'", "'y' has '<3'"):
        assert part in str(error.value)
    assert {"positive", "missing", "delimiter"} <= set(error.value.keys)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_with_changed_bytes_gives_data_or_a_message(tmp_path, suffix):
    path, random = tmp_path / f"ward.{suffix}", np.random.default_rng(0)
    whole, refused = save(ward(12), path).read_bytes(), 0
    for attempt in range(25):
        content = np.frombuffer(whole, np.uint8).copy()
        content[random.integers(len(content), size=3)] = random.integers(256, size=3)
        path.write_bytes(content[: random.integers(len(content)) if attempt % 4 == 0 else None].tobytes())
        try:
            load_file(path)
        except InputError:
            refused += 1
    assert refused


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.integers(0, len(TEXT)), st.integers(0, 400), st.text(',;"\n\r\t \x00.-e19aé\ufeff', max_size=8))
def test_damage_gives_data_or_a_message(tmp_path_factory, start, length, inserted):
    with contextlib.suppress(InputError):
        dataset = load_text(tmp_path_factory.mktemp("csv"), TEXT[:start] + inserted + TEXT[start + length :])
        assert len(dataset.features()) == len(dataset.y) == len(dataset.row_table())
