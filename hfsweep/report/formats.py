"""One document as a self-contained HTML page, and as Markdown with its figure files."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Collection
from hashlib import sha256
from importlib.resources import files
from itertools import count
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from hfsweep.outcomes import METRICS
from hfsweep.report.document import Cell, Document, Span, spans
from hfsweep.report.wording import capital, one_line

# Shorter tables are taken in at a glance, and get no filter box.
FILTER_FROM_ROWS = 9
# Papers print such numbers. They may wrap, or they would push other columns out of sight.
LONG_NUMBER = re.compile(r"[\d.]{8}")
# Whatever can begin markup in GitHub's Markdown, mathematics, emoji and bare links included.
# An underscore inside a word cannot, and column names are full of those.
MARKUP = re.compile(r"[\\`*\[\]|$~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|!$|(?<=www)\.", re.IGNORECASE)
LIST_MARKER = re.compile(r"^(\s*(?:\d+(?=[.)])|(?=[-+=])))(.)(?=[-=\s]|$)")
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def to_files(document: Document) -> dict[str, bytes]:
    style, script = (_template_text(name) for name in ("report.css", "report.js"))
    html = _fill("report.html", document, style=style, script=script, filter_from_rows=FILTER_FROM_ROWS)
    markdown = re.sub(r"\n{3,}", "\n\n", _fill("report.md", document)).strip() + "\n"
    figures = {figure.path: figure.drawing.svg for figure in document.figures}
    return figures | {"report.md": markdown.encode(), "report.html": html.encode()}


def escape_markdown(text: str) -> str:
    """`text` as Markdown that shows just that text, on one line, also inside a table."""
    return LIST_MARKER.sub(r"\1\\\2", MARKUP.sub(r"\\\g<0>", one_line(text)).translate(ENTITIES))


def _markdown_span(span: Span) -> str:
    text = escape_markdown(span.text)
    if span.style in ("strong", "leak", "no"):
        # Asterisks fail beside punctuation and spaces, with which a user's name may end.
        text = f"<b>{text}</b>"
    elif span.style == "code":
        text = f"<code>{text}</code>"
    elif span.style == "indented":
        text = f"&emsp;{text}"
    elif span.style == "below" and text:
        text = f"<br><small>{text}</small>"
    return f"[{text}](#{span.link})" if span.link else text


def _markdown(text: Cell) -> str:
    return "".join(map(_markdown_span, spans(text))).strip()


def _low_is_good(headings: Collection[str]) -> set[str]:
    """The columns that sort upwards first."""
    losses = {capital(metric.title) for metric in METRICS.values() if metric.direction < 0} & {*headings}
    return {"Rank", *losses, *(["Minus the leader"] if losses else [])}


def _template_text(name: str) -> str:
    return (files("hfsweep.report") / "templates" / name).read_text(encoding="utf-8")


def _fill(template: str, document: Document, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("hfsweep.report"),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    counters: dict[str, count[int]] = defaultdict(lambda: count(1))
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        spans=spans,
        also=lambda row: " ".join(span.also for cell in row.values() for span in spans(cell) if span.also),
        low_is_good=_low_is_good,
        is_long=lambda cell: any(map(LONG_NUMBER.search, (span.text for span in spans(cell)))),
        one_line=one_line,
        md=_markdown,
        base64=lambda content: b64encode(content).decode(),
        sha256=lambda text: sha256(text.encode()).digest(),
    )
    environment.globals["numbered"] = lambda label: f"{label} {next(counters[label])}."
    return environment.get_template(f"{template}.j2").render(document=document, **values)
