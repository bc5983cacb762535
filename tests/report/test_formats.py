"""Whatever a user names a thing, it is shown as that text and nothing else."""

import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hfsweep.report.document import Bullets, Command, Document, Facts, Folded, Paragraph, Section, Span, Table
from hfsweep.report.figures.canvas import text_width, wrapped
from hfsweep.report.figures.curves import Curve, curve_chart
from hfsweep.report.figures.grids import distributions, heat_map
from hfsweep.report.figures.intervals import Line, interval_chart
from hfsweep.report.formats import escape_markdown, to_files
from hfsweep.report.wording import one_line

PIECES = [*"<>&|$`*_[]()!#-+=~\\\"':. \n\t1a", "<script>", "</b>", "&lt;", "http://a.example", "心", "    "]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


def pages(name):
    styled = [Span(name, style) for style in ("strong", "code", "below", "no")]
    blocks = [
        Paragraph(name),
        Paragraph([Span(name, link="top"), " and ", *styled], "warning"),
        Bullets([name, name]),
        Facts([("Fact", name)]),
        Command(name),
        Folded(name, [Table(name, [{name: name, "Other": styled}])]),
    ]
    files = to_files(Document(name, name, [Section(name, blocks, "top")]))
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return Page(files["report.html"].decode()), Page(markdown.render(files["report.md"].decode()))


@pytest.fixture(scope="module")
def harmless_pages():
    return pages("ZZ")


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(awkward)
@example("<script>alert(1)</script>")
@example("a|b\\|c")
@example("1. one\n\n# two")
@example("    indented")
@example("---")
def test_text_changes_no_structure_and_loses_no_letter(harmless_pages, name):
    for page, harmless in zip(pages(name), harmless_pages, strict=True):
        assert page.tags == harmless.tags
        assert "".join(page.text.split()) == "".join(harmless.text.replace("ZZ", name).split())


def test_markdown_escapes_what_only_github_would_read():
    assert escape_markdown("$x$ @name :smile: www.a.example") == r"\$x\$ \@name \:smile: www\.a.example"
    assert escape_markdown("serum_sodium") == "serum_sodium"


@pytest.mark.parametrize("name", ["$x^$ & <b>", "心拍数 नाड़ी نبض", "_two\nlines\x07"])
def test_charts_hold_names_as_text(name):
    bands = {"labels": [name], "negative": [10], "positive": [20]}
    drawings = [
        interval_chart([Line(name, {"leak_free": (0.5, 0.4, 0.6)})], "axis", {"leak_free": "key"}),
        heat_map(pd.DataFrame(0.5, [name], [name]), pd.DataFrame("0.5", [name], [name]), "Blues", (0, 1)),
        curve_chart([Curve(name, [0, 1], [0, 1])], [], "x", "y"),
        distributions([{"name": name, "distribution": bands}], "no", "yes"),
    ]
    for drawing in drawings:
        texts = [element.text for element in ElementTree.fromstring(drawing.svg).findall(".//{*}text")]
        assert one_line(name) in texts


def test_a_far_value_is_written_at_the_edge_and_does_not_squeeze_the_scale():
    lines = [
        Line("accuracy", {"claimed": (0.98,), "leak_free": (0.84, 0.8, 0.88)}),
        Line("recall", {"claimed": (0.99,), "leak_free": (0.12, 0.07, 0.19)}, sets_scale=False),
    ]
    texts = list(ElementTree.fromstring(interval_chart(lines, "axis", {}, percent=True).svg).itertext())
    assert "← 12%" in texts
    assert min(float(text[:-1]) for text in texts if re.fullmatch(r"[\d.]+%", text)) == 80


def test_the_users_matplotlib_settings_change_no_byte():
    def draw():
        return curve_chart([Curve("model", [0, 1], [0, 1])], [], "x", "y").svg

    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black", "savefig.bbox": "tight"}):
        customised = draw()
    assert customised == draw()


def test_a_long_name_is_broken_between_words_and_loses_none():
    name = "support vector machine with correlation filter at 0.15"
    lines = wrapped(name, 200)
    assert " ".join(lines) == name
    assert text_width(lines) <= 200 < text_width([name])
