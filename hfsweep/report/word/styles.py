"""An empty Word document with our page and styles. Each look is a style, which an author can change."""

from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

from hfsweep.report.document import Style

# In points. The paper is A4, and its text also fits on US Letter.
SHORT_SIDE, LONG_SIDE, MARGIN = 595, 842, 56
TEXT_WIDTH, SIDEWAYS_WIDTH = SHORT_SIDE - 2 * MARGIN, LONG_SIDE - 2 * MARGIN
TABLE_SIZES, CELL_PADDING = {"Table": 8, "Small Table": 7}, 3
INDENT = 8
TWIPS = 20  # to a point
INK, GREY, BLUE, ORANGE = "1C2128", "59626D", "005A8F", "A34500"
FONT, CODE_FONT = "Arial", "Courier New"
HEADINGS = (15, 12.5, 11, 10, 10, 10)

PARAGRAPHS: dict[str, dict[str, Any]] = {
    "Normal": {"size": 10, "after": 6, "font": FONT},
    "Title": {"size": 20, "bold": True, "after": 4, "font": FONT, "colour": INK},
    "Subtitle": {"size": 9, "after": 8, "font": FONT, "colour": GREY},
    **{
        f"Heading {level}": {
            "size": size,
            "bold": True,
            "before": size + 2,
            "after": 4,
            "font": FONT,
            "colour": INK,
        }
        for level, size in enumerate(HEADINGS, 1)
    },
    "Caption": {"size": 8.5, "bold": False, "before": 6, "after": 6, "colour": INK},
    "Note": {"size": 9, "colour": GREY},
    "Warning": {"colour": ORANGE},
    "Command": {"size": 9, "font": CODE_FONT},
    "Fact": {"after": 3},
    "Figure": {"before": 6, "after": 0, "align": WD_ALIGN_PARAGRAPH.CENTER},
    "After Table": {"size": 4, "after": 2},
    **{
        f"{table} {kind}": {"size": size, "before": 1.5, "after": 1.5, "align": align}
        for table, size in TABLE_SIZES.items()
        for kind, align in (("Text", None), ("Number", WD_ALIGN_PARAGRAPH.RIGHT))
    },
    "Footer": {"size": 8, "colour": GREY, "align": WD_ALIGN_PARAGRAPH.CENTER},
}
CHARACTERS: dict[str, dict[str, Any]] = {
    "Strong": {"bold": True},
    "Code": {"font": CODE_FONT},
    "Quiet": {"colour": GREY},
    "Holds": {"bold": True, "colour": BLUE},
    "Alarm": {"bold": True, "colour": ORANGE},
    "Hyperlink": {"colour": BLUE},
}
SPANS: dict[Style, str] = {
    "plain": "",
    "strong": "Strong",
    "code": "Code",
    "quiet": "Quiet",
    "below": "Quiet",
    "indented": "",
    "unchecked": "Quiet",
    "yes": "Holds",
    "no": "Alarm",
    "leak": "Alarm",
}


def is_bold(style: str) -> bool:
    return "bold" in CHARACTERS.get(style, {})


def add(parent: Any, tag: str, **attributes: object) -> Any:
    """A new last child. python-docx has no call for fields, bookmarks, links or repeated rows."""
    child = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(child)
    return child


def empty_document() -> Document:
    document = docx.Document()
    # The library's template has a preview of another document, and its maker's statistics.
    package = document.part.package
    for key, relation in list(package.rels.items()):
        if relation.reltype.endswith(("/thumbnail", "/extended-properties")):
            del package.rels[key]
    document.core_properties._element.clear()
    for setting in document.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    for kind, styles in ((WD_STYLE_TYPE.PARAGRAPH, PARAGRAPHS), (WD_STYLE_TYPE.CHARACTER, CHARACTERS)):
        for name, look in styles.items():
            _define(document, name, kind, look)
    _define_table(document)
    return document


def _define(document: Document, name: str, kind: WD_STYLE_TYPE, look: dict[str, Any]) -> None:
    if name in document.styles:
        style = document.styles[name]
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            inherited.getparent().remove(inherited)
    else:
        style = document.styles.add_style(name, kind, builtin=name == "Hyperlink")
        style.base_style = document.styles["Normal"] if kind == WD_STYLE_TYPE.PARAGRAPH else None
    font = style.font
    font.name, font.bold = look.get("font"), look.get("bold")
    font.size = Pt(look["size"]) if "size" in look else None
    font.color.rgb = RGBColor.from_string(look["colour"]) if "colour" in look else None
    if kind == WD_STYLE_TYPE.PARAGRAPH:
        layout = style.paragraph_format
        layout.alignment, layout.line_spacing = look.get("align"), 1.0
        layout.space_before, layout.space_after = Pt(look.get("before", 0)), Pt(look.get("after", 6))


def _define_table(document: Document) -> None:
    style = document.styles.add_style("Report Table", WD_STYLE_TYPE.TABLE).element
    properties = add(style, "tblPr")
    borders, margins = add(properties, "tblBorders"), add(properties, "tblCellMar")
    for side, eighths, colour in (("top", 8, INK), ("bottom", 8, INK), ("insideH", 2, "D5D9DE")):
        add(borders, side, val="single", sz=eighths, color=colour)
    for side in ("left", "right"):
        add(margins, side, w=CELL_PADDING * TWIPS, type="dxa")
    heading = add(add(style, "tblStylePr", type="firstRow"), "tcPr")
    add(add(heading, "tcBorders"), "bottom", val="single", sz=4, color=INK)
