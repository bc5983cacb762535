"""What a report is made of. It holds plain text only; each format escapes that text in its own way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Style = Literal["plain", "strong", "code", "quiet", "below", "indented", "leak", "yes", "no", "unchecked"]


@dataclass(frozen=True)
class Span:
    text: str
    style: Style = "plain"
    link: str = ""  # the anchor of a section or a folded part, or of a fact
    also: str = ""  # further words by which a table's filter finds it


Text = str | Span | Sequence[str | Span]


@dataclass(frozen=True)
class Paragraph:
    text: Text
    role: Literal["body", "note", "warning"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Command:
    line: str


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, Text]]
    anchors: Mapping[str, str] = field(default_factory=dict)  # by name


@dataclass(frozen=True)
class Number:
    """A table cell that sorts by `value`, whatever it shows. NaN sorts last."""

    text: Text
    value: float


Cell = Text | Number


@dataclass(frozen=True)
class Table:
    """Each row maps the column headings to its cells; the first row decides the columns."""

    caption: Text
    rows: Sequence[Mapping[str, Cell]]
    is_fixed: bool = False  # Some rows belong to the one above, so that none may be sorted or filtered away.

    @property
    def columns(self) -> dict[str, bool]:
        """Each heading, and whether its column holds numbers."""
        return {name: any(isinstance(row[name], Number) for row in self.rows) for name in self.rows[0]}


@dataclass(frozen=True)
class Drawing:
    svg: bytes
    width: int  # CSS pixels
    height: int
    png: Callable[[], bytes]  # draws it again, for print
    for_phone: "Drawing | None" = None


@dataclass(frozen=True)
class Figure:
    name: str  # the stem of its file, unique in the report
    title: str
    caption: Text
    drawing: Drawing

    @property
    def path(self) -> str:
        return f"figures/{self.name}.svg"


@dataclass(frozen=True)
class Gallery:
    """Small figures that stand side by side where there is room."""

    blocks: Sequence[Figure]


@dataclass(frozen=True)
class Folded:
    title: str
    blocks: Sequence["Block"]
    anchor: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    anchor: str = ""  # with one, a section of the first two levels is listed in the contents


Block = Paragraph | Bullets | Command | Facts | Table | Figure | Gallery | Folded | Section


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in walk(self.sections) if isinstance(block, Figure)]


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Section | Folded | Gallery):
            yield from walk(block.blocks)


def spans(text: Cell) -> list[Span]:
    if isinstance(text, Number):
        return spans(text.text)
    parts = [text] if isinstance(text, str | Span) else text
    return [Span(part) if isinstance(part, str) else part for part in parts if part]


def plain(text: Cell) -> str:
    return "".join(span.text for span in spans(text))
