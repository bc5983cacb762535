"""report.docx, read back with python-docx."""

from io import BytesIO
from typing import get_args
from zipfile import ZipFile

import docx
import pytest
from docx.enum.section import WD_ORIENT
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from support import run_inline, toy_frame
from typer.testing import CliRunner

from hfsweep.cli import app
from hfsweep.report import document as parts
from hfsweep.report.document import Document, Section, Span, Table
from hfsweep.report.figures.curves import Curve, curve_chart
from hfsweep.report.formats import to_files
from hfsweep.report.word import to_docx
from hfsweep.report.word_file import is_untouched, replace_word_file
from hfsweep.report.wording import estimate, one_line
from hfsweep.store.folder import Folder


def in_word(*blocks, title="Study"):
    return to_docx(Document(title, "Scope", [Section("Top", blocks, "top")]))


def opened(content):
    return docx.Document(BytesIO(content))


def text_of(element):
    return "".join(element.xpath(".//*[local-name()='t']/text()"))


@pytest.fixture(scope="module")
def blocks():
    figure = parts.Figure(
        "roc", "Curve", "Its caption.", curve_chart([Curve("a", [0, 1], [0, 1])], [], "x", "y")
    )
    table = Table("First.", [{"Name": "age", "AUC": estimate(0.8, 0.7, 0.9)}])
    return [
        parts.Paragraph([Span(style, style) for style in get_args(parts.Style)]),
        parts.Bullets([["See ", Span("below", link="data-1-more")]]),
        parts.Command("hfsweep run"),
        parts.Facts([("Rows", "12")]),
        Table("Empty.", []),
        table,
        figure,
        parts.Gallery([figure]),
        parts.Folded("More", [Section("Deep", [table])], "data-1-more"),
    ]


@pytest.fixture(scope="module")
def content(blocks):
    return in_word(*blocks)


def test_every_kind_of_block_is_rendered(blocks, content):
    assert {type(block) for block in parts.walk(blocks)} == set(get_args(parts.Block))
    assert [(p.style.name, text) for p in opened(content).paragraphs if (text := text_of(p._p))][3:] == [
        ("Heading 1", "Top"),
        ("Normal", "".join(get_args(parts.Style))),
        ("List Bullet", "See below"),
        ("Command", "hfsweep run"),
        ("Fact", "Rows: 12"),
        ("Caption", "Table 1. First."),
        ("Caption", "Figure 1. Curve. Its caption."),
        ("Caption", "Figure 2. Curve. Its caption."),
        ("Heading 2", "More"),
        ("Heading 3", "Deep"),
        ("Caption", "Table 2. First."),
    ]


def test_tables_repeat_their_headings_and_links_reach_theirs(content):
    file = opened(content)
    heading, row = file.tables[0].rows
    assert heading._tr.xpath("w:trPr/w:tblHeader")
    assert [cell.text.split() for cell in row.cells] == [["age"], ["0.800", "(0.700", "to", "0.900)"]]
    body = file.element.body
    targets = [
        text_of(*body.xpath(f"w:p[w:bookmarkStart/@w:name='{name}']"))
        for name in body.xpath(".//w:hyperlink/@w:anchor")
    ]
    assert targets == ["Top", "More"]


def test_figures_have_print_resolution(content):
    file = opened(content)
    assert len(file.inline_shapes) == 2
    for shape in file.inline_shapes:
        image = file.part.related_parts[shape._inline.graphic.graphicData.pic.blipFill.blip.embed]
        assert Image.open(BytesIO(image.blob)).width / shape.width.inches >= 300


def test_the_file_names_no_author_and_no_time(blocks, content):
    properties = opened(content).core_properties
    assert (properties.author, properties.last_modified_by, properties.comments) == ("", "", "")
    assert (properties.title, properties.created) == ("Study", None)
    assert {entry.date_time[0] for entry in ZipFile(BytesIO(content)).infolist()} == {1980}
    assert in_word(*blocks) == content


def test_other_formats_draw_nothing_for_print():
    figure = parts.Figure("a", "A", "", parts.Drawing(b"<svg/>", 1, 1, png=pytest.fail))
    assert to_files(Document("", "", [Section("", [figure])]))["figures/a.svg"] == b"<svg/>"


@pytest.mark.parametrize(("columns", "tables", "is_sideways"), [(5, 1, False), (11, 1, True), (30, 3, True)])
def test_a_wide_table_turns_the_page_and_is_then_cut(columns, tables, is_sideways):
    row = {"Name": "age", **{f"Model {n}": estimate(0.8, 0.7, 0.9) for n in range(columns)}}
    file = opened(in_word(Table("Wide.", [row]), parts.Paragraph("After.")))
    page = file.sections[is_sideways]
    assert (page.orientation == WD_ORIENT.LANDSCAPE) == is_sideways
    assert file.sections[-1].orientation == WD_ORIENT.PORTRAIT
    headings = [[cell.text for cell in table.rows[0].cells] for table in file.tables]
    assert [names[0] for names in headings] == ["Name"] * tables
    assert [name for names in headings for name in names[1:]] == list(row)[1:]
    for table in file.tables:
        room = page.page_width - page.left_margin - page.right_margin
        assert sum(column.width for column in table.columns) <= room


@settings(max_examples=10, derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(), min_size=1, max_size=12))
@example("</w:t><w:br/>&amp;\x00\x0b\ud800\uffff 心拍")
@example("<dc:identifier>seal:" * 20)
def test_text_stays_text(name):
    content = in_word(parts.Folded(name, [parts.Paragraph(name), Table(name, [{name: name}])]), title=name)
    file = opened(content)
    assert [cell.text for cell in file.tables[0].columns[0].cells] == [one_line(name)] * 2
    assert [paragraph.text for paragraph in file.paragraphs].count(one_line(name)) >= 3
    assert is_untouched(content)


def edited(content):
    file = opened(content)
    file.add_paragraph("My discussion.")
    file.save(saved := BytesIO())
    return saved.getvalue()


def test_only_an_untouched_file_is_replaced(content, tmp_path):
    files, told = [content, edited(content), b"locked with a password"], []
    for old in files:
        (tmp_path / "report.docx").write_bytes(old)
        replace_word_file(Folder(tmp_path), b"new", told.append)
    found = {file.name: file.read_bytes() for file in tmp_path.glob("*.docx")}
    assert found == {
        "report.docx": b"new",
        "report-edited-1.docx": files[1],
        "report-edited-2.docx": files[2],
    }
    assert len(told) == 2


def test_a_later_run_leaves_no_stale_file(tmp_path):
    data = {"name": "ward", "frame": toy_frame()[["age", "died"]], "target": "died"}
    sweep = {"name": "ward", "datasets": [data], "learners": ["naive_bayes"], "tuning": "none"}
    file = tmp_path / "report.docx"
    run_inline(sweep, tmp_path, seeds=1)
    assert str(file) in CliRunner().invoke(app, ["report", str(tmp_path), "--format", "docx"]).output
    assert " 1 seed;" in "".join(each.text for each in opened(file.read_bytes()).paragraphs)
    assert tmp_path.name not in text_of(opened(file.read_bytes()).element)

    file.write_bytes(mine := edited(file.read_bytes()))
    run_inline(sweep, tmp_path, seeds=2, report=True)
    assert " 2 seeds;" in "".join(each.text for each in opened(file.read_bytes()).paragraphs)
    run_inline(sweep, tmp_path, seeds=3, report=False)
    assert [each.read_bytes() for each in tmp_path.glob("*.docx")] == [mine]
