"""The same records, saved in many ways, are the same data set."""

import csv
import gzip
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
from data_files import WRITERS, findings, load_file, load_frame, load_text, save, ward
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from hfsweep.data.reading import limits, workbook
from hfsweep.errors import InputError

WARD = ward()
CLEAN = load_frame(WARD)


def as_csv(frame=WARD, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def thousands(mark):
    return WARD.assign(platelets=[f"{count:,}".replace(",", mark) for count in WARD.platelets])


def labelled(no, yes):
    return as_csv(WARD.assign(died=np.where(WARD.died, yes, no), smoker=np.where(WARD.smoker, yes, no)))


def in_quotes(text, holding=""):
    quoted = {line: '"' + line.replace('"', '""') + '"' for line in text.splitlines() if holding in line}
    return "".join(f"{quoted.get(line, line)}\n" for line in text.splitlines())


SPELLINGS = {
    "plain": as_csv(),
    "tabs": as_csv(sep="\t"),
    "pipes": as_csv(sep="|"),
    "spaces": as_csv(sep=" ", na_rep="NA"),
    "aligned": WARD.assign(pain='"' + WARD.pain + '"').to_string(index=False),
    "decimal commas": as_csv(sep=";", decimal=","),
    "quoted decimal commas": as_csv(decimal=","),
    "thousands commas": as_csv(thousands(",")),
    "thousands points": as_csv(thousands("."), sep=";", decimal=","),
    "thousands spaces": as_csv(thousands("\u202f"), sep=";", decimal=","),
    "exponents": as_csv(float_format="%.3e"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "whole lines quoted": in_quotes(as_csv()),
    "whole lines quoted, with quotes inside": in_quotes(as_csv(sep=";", quoting=csv.QUOTE_NONNUMERIC)),
    "some lines quoted": in_quotes(as_csv(), "mild"),
    "the target in capitals": as_csv().replace("died", "DIED"),
    "repeated empty columns": as_csv().replace("\n", ",,\n").replace("died,,", "died,note,note"),
    "byte-order mark": "\ufeff" + as_csv(),
    "CRLF": as_csv().replace("\n", "\r\n"),
    "CR": as_csv().replace("\n", "\r"),
    "padded": as_csv().replace(",", " , "),
    "trailing tabs": as_csv().replace("\n", "\t\n"),
    "trailing NUL": as_csv().replace("mild", "mild\0"),
    "blank rows": as_csv().replace("\n", "\n\n,,,,,,\n", 3) + " \n",
    "empty last column": as_csv().replace("\n", ",\n"),
    "title": "Ward 7, 2024\nOutcome,died\nRows,60\n\n" + as_csv(),
    "separator line": "sep=;\n" + as_csv(sep=";"),
    "totals and note": as_csv() + "Total,,,,31,,29\nSource: the ward's book\n",
    "separate accents": unicodedata.normalize("NFD", as_csv()),
    "another case": as_csv().replace("Female", "female", 1),
    **{f"missing as {mark}": as_csv(na_rep=mark) for mark in ("?", "NA", "N/A", "nan", ".", "-", "#DIV/0!")},
    **{
        f"{no}/{yes}": labelled(no, yes)
        for no, yes in [("0.0", "1.0"), ("FALSE", "true"), ("no", "Yes"), "NY"]
    },
}


def test_the_reference_holds_the_values():
    expected = WARD.drop(columns="died").astype(dict.fromkeys(["age", "platelets", "smoker"], float))
    pd.testing.assert_frame_equal(CLEAN.features(), expected.astype({"sex": "category", "pain": "category"}))
    assert "None" in CLEAN.features().pain.cat.categories
    assert (CLEAN.y == WARD.died).all()
    assert not findings(CLEAN)


@pytest.mark.parametrize("form", SPELLINGS)
def test_text_forms(tmp_path, form):
    dataset = load_text(tmp_path, SPELLINGS[form])
    pd.testing.assert_frame_equal(dataset.features(), CLEAN.features())
    assert dataset.data_id == CLEAN.data_id


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_serves_for_development_and_as_a_cohort(tmp_path, suffix):
    other = ward(seed=1)
    cohort = save(other.rename(columns=str.upper), tmp_path / f"other.{suffix}")
    dataset = load_file(save(WARD, tmp_path / f"ward.{suffix}"), external=cohort.name)
    assert (dataset.name, dataset.data_id) == ("ward", CLEAN.data_id)
    pd.testing.assert_frame_equal(dataset.external.features(), load_frame(other).features())


def test_statas_short_floats(tmp_path):
    WARD.astype({"bmi": "float32"}).to_stata(tmp_path / "ward.dta", write_index=False, version=118)
    assert load_file(tmp_path / "ward.dta").data_id == CLEAN.data_id


def test_arff_as_weka_reads_it(tmp_path):
    header = '@relation r\n@attribute "a b" real\n@attribute c{x,y}\n@attribute died {no,yes}\n@data\n'
    (path := tmp_path / "ward.arff").write_text(
        header + "1.5,\t'it\\'s, 5%',no,\n% note\n?,,y , yes\n2 y no % 3"
    )
    features = load_file(path).features()
    assert (features["a b"].fillna(0).tolist(), features.c.tolist()) == ([1.5, 0, 2], ["it's, 5%", "y", "y"])
    path.write_text(header + "{0 1, 2 yes}")
    with pytest.raises(InputError, match="line 6: sparse"):
        load_file(path)


def test_a_zip_file_with_several_tables(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "study.zip", "w") as archive:
        for name in ("study/", "README.txt", "__MACOSX/study/._ward.sav", "protocol.pdf"):
            archive.writestr(name, "")
        archive.write(save(WARD, tmp_path / "ward.sav"), "study/ward.sav")
    assert load_file(path).data_id == CLEAN.data_id
    with zipfile.ZipFile(path, "a") as archive:
        archive.write(save(ward(seed=1), tmp_path / "other.xlsx"), "../other.xlsx")
    with pytest.raises(InputError, match=r"'study/ward.sav', '../other.xlsx'. Name one as `member`"):
        load_file(path)
    dataset = load_file(path, member="ward.sav", external={"member": "other.xlsx"})
    assert (dataset.data_id, dataset.external.y.tolist()) == (CLEAN.data_id, ward(seed=1).died.tolist())


def test_the_unpacked_size_counts(tmp_path, monkeypatch):
    (path := tmp_path / "ward.csv.gz").write_bytes(gzip.compress(as_csv().encode() + b" " * 100_000))
    monkeypatch.setitem(limits.LIMITS, "bytes", 50_000)
    with pytest.raises(InputError, match="unpacked, has more than 50,000 bytes"):
        load_file(path)


def test_a_very_long_field(tmp_path):
    notes = WARD.assign(notes=["word, " * 30_000, *["short"] * 59])
    assert load_text(tmp_path, as_csv(notes), drop="notes").data_id == CLEAN.data_id


def test_repeated_names_that_are_not_used():
    twice = pd.concat([WARD, WARD.age.rename("x"), WARD.bmi.rename("x")], axis=1)
    assert load_frame(twice, drop="x").data_id == CLEAN.data_id
    assert load_frame(twice, predictors=list(CLEAN.features())).data_id == CLEAN.data_id
    with pytest.raises(InputError, match="two columns are called 'age'"):
        load_frame(WARD, external=pd.concat([ward(seed=1), WARD.age], axis=1))


def test_a_stray_cell_far_from_the_table_is_not_laid_out(tmp_path, monkeypatch):
    with pd.ExcelWriter(path := tmp_path / "ward.xlsx") as writer:
        WARD.to_excel(writer, index=False, startrow=1)
        writer.sheets["Sheet1"]["CQ100000"] = "x"
    monkeypatch.delattr(workbook, "CalamineWorkbook")
    assert load_file(path).data_id == CLEAN.data_id


def test_encodings(tmp_path):
    assert load_text(tmp_path, as_csv(sep="\t"), "utf-16").data_id == CLEAN.data_id
    assert load_text(tmp_path, as_csv(), "cp1252", encoding="cp1252").data_id == CLEAN.data_id
    guessed = load_text(tmp_path, as_csv(), "cp1252")
    assert (guessed.data_id, findings(guessed)) == (CLEAN.data_id, {("layout", None)})
    with pytest.raises(InputError, match="Set `encoding`"):
        load_text(tmp_path, as_csv(), "cp1252", encoding="utf-8")


@pytest.mark.parametrize("word", ["Deë Fâlö-Tuçgérä", "辈掉恍警", "Fago ✅", "\x1b[31mred\x1b[0m"])
def test_utf_8_is_never_taken_for_something_else(tmp_path, word):
    dataset = load_text(tmp_path, as_csv(WARD.replace("Male", word)))
    assert word in dataset.features().sex.cat.categories


def test_no_header(tmp_path):
    text = as_csv(header=False)
    assert load_text(tmp_path, text, header=list(WARD)).data_id == CLEAN.data_id
    assert load_text(tmp_path, text, target="column7").features().column1.tolist() == WARD.age.tolist()
    with pytest.raises(InputError, match="No header was found, so the columns are column1 to column7"):
        load_text(tmp_path, text)


def test_typed_frames_and_parquet(tmp_path):
    typed = WARD.astype({"sex": "category", "bmi": "float32", "age": "Int8", "smoker": bool, "pain": object})
    typed.to_parquet(tmp_path / "ward.parquet")
    assert load_file(tmp_path / "ward.parquet").data_id == CLEAN.data_id
    assert load_frame(typed.set_axis(WARD.index[::-1])).data_id == CLEAN.data_id
    assert load_frame(WARD.assign(bmi=WARD.bmi.astype(object).fillna("?"))).data_id == CLEAN.data_id


def test_workbook_with_a_title_and_a_code_book(tmp_path):
    path = tmp_path / "ward.xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"column": list(WARD), "means": "x"}).to_excel(writer, sheet_name="codes", index=False)
        WARD.to_excel(writer, sheet_name="data", index=False, startrow=3, startcol=1)
        writer.sheets["data"]["B2"] = "Ward 7"
    assert load_file(path).data_id == CLEAN.data_id
    assert load_file(path, sheet="data", header=4).data_id == CLEAN.data_id
    with pytest.raises(InputError, match="Did you mean 'data'"):
        load_file(path, sheet="Date")


@pytest.mark.parametrize("title", [[], ["Ward 7"], ["Exported", "today"]])
def test_the_sheet_is_found_when_the_target_is_its_first_column(tmp_path, title):
    path, frame = tmp_path / "ward.xlsx", WARD[["died", *WARD.columns[:-1]]]
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"column": list(frame), "means": "x"}).to_excel(writer, sheet_name="codes", index=False)
        frame.to_excel(writer, sheet_name="data", index=False, startrow=2)
        for column, text in enumerate(title, 1):
            writer.sheets["data"].cell(1, column, text)
    assert load_file(path).data_id == CLEAN.data_id
    assert load_file(path, target="Died").data_id == CLEAN.data_id
    with pytest.raises(InputError, match=r"no sheet has a column 'dies'\. Did you mean 'died'\?"):
        load_file(path, target="dies")


def test_workbook_messages_name_the_row_and_the_sheets(tmp_path):
    path = tmp_path / "ward.xlsx"
    with pd.ExcelWriter(path) as writer:
        WARD.to_excel(writer, sheet_name="2023", index=False)
        WARD.to_excel(writer, sheet_name="2024", index=False, startrow=2)
        writer.sheets["2024"]["A9"] = "old"
    with pytest.raises(InputError, match=r"'2023', '2024'\. Name one as `sheet`"):
        load_file(path)
    with pytest.raises(InputError, match="row 9: column 'age' has 'old'"):
        load_file(path, sheet=2024)


def test_a_workbooks_stored_number_is_not_taken_for_thousands(tmp_path):
    book = Workbook()
    for row in [("stored", "typed", "died"), (1.234, "1,5", 0), (2.345, "2,5", 1)]:
        book.active.append(row)
    book.save(tmp_path / "ward.xlsx")
    features = load_file(tmp_path / "ward.xlsx").features()
    assert features.to_dict("list") == {"stored": [1.234, 2.345], "typed": [1.5, 2.5]}


def test_odd_headers_are_kept(tmp_path):
    names = ["dose, mg", "a[0]", "x y", "x_y", "2024", "µ", "died"]
    assert list(load_text(tmp_path, as_csv(WARD.set_axis(names, axis=1))).features()) == names[:-1]


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(
    st.lists(st.floats(-1e12, 1e12), min_size=6, max_size=6, unique=True),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", "."), (",", ",")]),
)
def test_numbers_come_back_exactly(tmp_path_factory, values, dialect):
    frame = pd.DataFrame({"x": values, "z": np.arange(6) + 0.5, "died": [0, 1] * 3})
    dataset = load_text(
        tmp_path_factory.mktemp("csv"), as_csv(frame, sep=dialect[0], decimal=dialect[1]), use="x"
    )
    assert dataset.features().x.tolist() == values
