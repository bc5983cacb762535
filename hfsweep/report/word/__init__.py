"""One document as a Word file, for a manuscript."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from io import BytesIO
from typing import Any, assert_never

from docx.enum.section import WD_ORIENT
from docx.shared import Pt

from hfsweep.report.document import (
    Block,
    Bullets,
    Cell,
    Command,
    Document,
    Facts,
    Figure,
    Folded,
    Gallery,
    Number,
    Paragraph,
    Section,
    Span,
    Style,
    Table,
    Text,
    spans,
    walk,
)
from hfsweep.report.word import styles
from hfsweep.report.word.styles import TWIPS, add
from hfsweep.report.word.widths import Piece, pieces
from hfsweep.report.word_file import BLANK_SEAL, sealed
from hfsweep.report.wording import one_line

ROLES = {"body": "Normal", "note": "Note", "warning": "Warning"}
POINTS = 0.66  # to a chart's pixel, at most; its lettering then has the size of a table's
TALLEST_FIGURE = 640  # points, which leaves room for a caption
KEPT_ROWS = 14  # A table up to this long stays on one page.
LONGEST_PROPERTY = 255


def to_docx(document: Document) -> bytes:
    writer = _Writer(document)
    writer.paragraph(document.title, "Title")
    writer.paragraph(document.subtitle, "Subtitle")
    contents = [Span(section.title, link=section.anchor) for section in document.sections]
    writer.paragraph([part for entry in contents for part in (" · ", entry)][1:], "Note")
    writer.show(document.sections, 1)
    return writer.finished(one_line(document.title))


class _Writer:
    """It appends XML itself where it can: python-docx searches the whole body at each call."""

    def __init__(self, document: Document) -> None:
        self.file = styles.empty_document()
        self.style_ids = {style.name: style.style_id for style in self.file.styles}
        self.numbers = Counter[str]()
        blocks = list(walk(document.sections))
        anchors = [block.anchor for block in blocks if isinstance(block, Section | Folded)]
        anchors += [
            anchor for block in blocks if isinstance(block, Facts) for anchor in block.anchors.values()
        ]
        # Word takes only letters, digits and underscores in a bookmark's name.
        self.bookmarks = {anchor: f"section_{n}" for n, anchor in enumerate(filter(None, anchors), 1)}
        self.body, self.page = self.file.element.body, self.file.sections[0]
        self.page.left_margin = self.page.right_margin = Pt(styles.MARGIN)
        self.page.top_margin = self.page.bottom_margin = Pt(styles.MARGIN)
        self.page.footer_distance = Pt(styles.MARGIN / 2)
        self._field(self.page.footer.paragraphs[0]._p, "PAGE", "1")
        self.is_sideways = False
        self._lay_paper()

    def finished(self, title: str) -> bytes:
        self.body.append(self.page._sectPr)  # It has to come last.
        properties = self.file.core_properties
        properties.title, properties.identifier = title[:LONGEST_PROPERTY], BLANK_SEAL
        self.file.save(saved := BytesIO())
        return sealed(saved.getvalue())

    def show(self, blocks: Sequence[Block], level: int) -> None:
        for block in blocks:
            if not isinstance(block, Table | Section | Folded):
                self._turn(sideways=False)
            match block:
                case Section() | Folded():  # Paper cannot be unfolded.
                    self._turn(sideways=_begins_sideways(block))
                    self._marked(block.title, f"Heading {min(level, len(styles.HEADINGS))}", block.anchor)
                    self.show(block.blocks, level + 1)
                case Gallery():
                    self.show(block.blocks, level)
                case Paragraph():
                    self.paragraph(block.text, ROLES[block.role])
                case Bullets():
                    for item in block.items:
                        self.paragraph(item, "List Bullet")
                case Facts():
                    for name, text in block.pairs:
                        term = Span(name + ":" * (not name.endswith("?")), "strong")
                        self._marked([term, " ", *spans(text)], "Fact", block.anchors.get(name, ""))
                case Command():
                    self.paragraph(block.line, "Command")
                case Table():
                    self._table(block)
                case Figure():
                    self._figure(block)
                case _:
                    assert_never(block)

    def paragraph(self, text: Text, style: str, keep: bool = False, within: Any = None) -> Any:
        """`keep` holds it on one page with the next."""
        paragraph = add(self.body if within is None else within, "p")
        add(properties := add(paragraph, "pPr"), "pStyle", val=self.style_ids[style])
        if keep:
            add(properties, "keepNext")
        if any(span.style == "indented" for span in spans(text)):
            add(properties, "ind", left=styles.INDENT * TWIPS)
        self._write(paragraph, text)
        return paragraph

    def _write(self, paragraph: Any, text: Text) -> None:
        for span in spans(text):
            if not span.text:
                continue
            bookmark = self.bookmarks.get(span.link)
            run = add(add(paragraph, "hyperlink", anchor=bookmark) if bookmark else paragraph, "r")
            if style := "Hyperlink" if bookmark else styles.SPANS[span.style]:
                add(add(run, "rPr"), "rStyle", val=self.style_ids[style])
            if span.style == "below":
                add(run, "br")
            letters = add(run, "t")
            letters.text = one_line(span.text.lstrip() if span.style == "below" else span.text)
            letters.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")

    def _field(self, paragraph: Any, instruction: str, shown: str, style: Style = "plain") -> None:
        self._write(add(paragraph, "fldSimple", instr=instruction), Span(shown, style))

    def _marked(self, text: Text, style: str, anchor: str) -> None:
        """A paragraph to which links may lead."""
        paragraph = self.paragraph("", style)
        if anchor:
            self.numbers["bookmark"] += 1
            add(paragraph, "bookmarkStart", id=self.numbers["bookmark"], name=self.bookmarks[anchor])
        self._write(paragraph, text)
        if anchor:
            add(paragraph, "bookmarkEnd", id=self.numbers["bookmark"])

    def _caption(self, label: str, text: Text, keep: bool) -> None:
        """Its number is Word's own, so that it follows when an author moves or deletes things."""
        self.numbers[label] += 1
        caption = self.paragraph(Span(f"{label} ", "strong"), "Caption", keep)
        add(caption.pPr, "keepLines")
        self._field(caption, rf"SEQ {label} \* ARABIC", str(self.numbers[label]), "strong")
        self._write(caption, [Span(". ", "strong"), *spans(text)])

    def _figure(self, figure: Figure) -> None:
        drawing = figure.drawing
        scale = min(POINTS, styles.TEXT_WIDTH / drawing.width, TALLEST_FIGURE / drawing.height)
        picture = self.file.part.new_pic_inline(BytesIO(drawing.png()), Pt(scale * drawing.width))
        picture.docPr.set("descr", one_line(figure.title))
        add(add(self.paragraph("", "Figure", keep=True), "r"), "drawing").append(picture)
        self._caption("Figure", [Span(f"{figure.title}. ", "strong"), *spans(figure.caption)], keep=False)

    def _table(self, table: Table) -> None:
        for position, piece in enumerate(pieces(table) if table.rows else ()):
            self._turn(piece.is_sideways)
            if position:
                self.paragraph(f"Table {self.numbers['Table']}, further columns.", "Caption", keep=True)
            else:
                self._caption("Table", table.caption, keep=True)
            self._grid(table, piece)
            self.paragraph("", "After Table")

    def _grid(self, table: Table, piece: Piece) -> None:
        widths, numeric = {name: int(TWIPS * width) for name, width in piece.widths.items()}, table.columns
        properties = add(grid := add(self.body, "tbl"), "tblPr")
        add(properties, "tblStyle", val=self.style_ids["Report Table"])
        add(properties, "tblW", w=sum(widths.values()), type="dxa")
        add(properties, "tblLayout", type="fixed")
        add(properties, "tblLook", val="0620", firstRow=1, noHBand=1, noVBand=1)
        columns = add(grid, "tblGrid")
        for width in widths.values():
            add(columns, "gridCol", w=width)
        rows = [{name: Span(name, "strong") for name in widths}, *table.rows]
        kept = len(table.rows) if len(table.rows) <= KEPT_ROWS else 2
        for position, cells in enumerate(rows):
            add(layout := add(row := add(grid, "tr"), "trPr"), "cantSplit")
            if not position:
                add(layout, "tblHeader")
            for name, width in widths.items():
                add(add(cell := add(row, "tc"), "tcPr"), "tcW", w=width, type="dxa")
                style = f"{piece.style} {'Number' if numeric[name] else 'Text'}"
                self.paragraph(_unbroken(cells[name]), style, position < kept, cell)

    def _turn(self, sideways: bool) -> None:
        """Pages lie one way up to a paragraph that holds their settings."""
        if sideways != self.is_sideways:
            self.paragraph("", "After Table").pPr.append(deepcopy(self.page._sectPr))
            self.is_sideways = sideways
            self._lay_paper()

    def _lay_paper(self) -> None:
        sides = Pt(styles.SHORT_SIDE), Pt(styles.LONG_SIDE)
        self.page.page_width, self.page.page_height = reversed(sides) if self.is_sideways else sides
        self.page.orientation = WD_ORIENT.LANDSCAPE if self.is_sideways else WD_ORIENT.PORTRAIT


def _begins_sideways(section: Section | Folded) -> bool:
    """Its heading then goes with its table."""
    first = next((block for block in walk(section.blocks) if not isinstance(block, Section | Folded)), None)
    return isinstance(first, Table) and bool(first.rows) and pieces(first)[0].is_sideways


def _unbroken(cell: Cell) -> list[Span]:
    """A number's interval goes to the next line as a whole."""
    return [
        replace(span, text=span.text[:1] + span.text[1:].replace(" ", "\N{NO-BREAK SPACE}"))
        if isinstance(cell, Number) and span.style == "quiet"
        else span
        for span in spans(cell)
    ]
