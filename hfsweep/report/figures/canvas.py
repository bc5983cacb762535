"""What all charts share: colours, lettering, layout in pixels, and the same bytes for the same input."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, ParamSpec
from unicodedata import east_asian_width

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text

from hfsweep.report.document import Drawing
from hfsweep.report.wording import one_line

# Blue and orange are Okabe and Ito's, which colour-blind readers can tell apart.
BLUE, ORANGE, INK, GREY, PALE = "#0072b2", "#d55e00", "#1c2128", "#59626d", "#e6e9ec"
WIDE, SMALL, PHONE = 840, 400, 370
SMALL_LETTERS = 10
LETTER = 5.9  # mean width in pixels of a letter of a label

# Charts are laid out at 72 dots to the inch, so that a point is a pixel.
STYLE = {
    "figure.dpi": 72,
    "font.size": 12,
    "text.color": INK,
    "text.parse_math": False,  # a dollar sign in a column's name is a dollar sign
    "svg.fonttype": "none",  # text stays text: small, and the reader's fonts supply any script
    "svg.hashsalt": "hfsweep",
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": PALE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelsize": 11,
    "ytick.labelsize": 11,
    "legend.frameon": False,
    "legend.fontsize": 11,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.0,
    "legend.borderaxespad": 0.0,
}
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# Text is measured in the font that Matplotlib ships, so that installed fonts change no byte.
MEASURED_FONTS = re.compile(r"'DejaVu Sans',[^;\"<>]*sans-serif")
SHOWN_FONTS = "Helvetica, Arial, sans-serif"
NARROWER = 0.87  # Charts leave room for those fonts, and Matplotlib's is wider.
PRINT_DOTS, PRINT_DPI = 3, 300  # dots to a pixel, and to an inch of paper

P = ParamSpec("P")


def drawing(draw: Callable[P, Figure]) -> Callable[P, Drawing]:
    """Run `draw` in our style, whatever the user's own Matplotlib settings, and save what it returns."""

    @wraps(draw)
    def saved(*args: P.args, **kwargs: P.kwargs) -> Drawing:
        svg = io.StringIO()
        with _our_style():
            figure = draw(*args, **kwargs)
            figure.savefig(svg, format="svg", metadata=NO_METADATA)
        width, height = (round(side) for side in figure.bbox.size)
        text = re.sub(r'(width|height)="([\d.]+)pt"', r'\1="\2"', svg.getvalue(), count=2)
        text = MEASURED_FONTS.sub(SHOWN_FONTS, text[text.index("<svg") :])
        content = re.sub(r"\s*\n\s*", " ", text).encode() + b"\n"
        return Drawing(content, width, height, partial(_png, partial(draw, *args, **kwargs)))

    return saved


@contextmanager
def _our_style() -> Iterator[None]:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
        yield


def _png(draw: Callable[[], Figure]) -> bytes:
    with _our_style():
        figure = draw()
        texts = figure.findobj(Text)
        families = _families("".join(text.get_text() for text in texts))
        for text in texts:
            text.set(fontsize=NARROWER * float(text.get_fontsize()), fontfamily=families)
        figure.savefig(
            png := io.BytesIO(),
            format="png",
            dpi=72 * PRINT_DOTS,
            metadata={"Software": None},
            pil_kwargs={"dpi": (PRINT_DPI,) * 2},
        )
    return png.getvalue()


def _families(text: str) -> list[str]:
    """Matplotlib's own font, and installed ones for the letters that it lacks."""
    lacking, families = set(map(ord, one_line(text))), []
    upright = (font for font in fontManager.ttflist if (font.style, font.weight) == ("normal", 400))
    real = (font for font in upright if not font.name.startswith("Last Resort"))
    for font in sorted(real, key=lambda font: (font.name != "DejaVu Sans", font.name)):
        if lacking and (found := lacking & get_font(font.fname).get_charmap().keys()):
            lacking -= found
            families.append(font.name)
    return families


def canvas(
    width: float, height: float, left: float = 52, bottom: float = 42, right: float = 12, top: float = 10
) -> tuple[Figure, Axes]:
    """A figure with one axes and fixed margins. Matplotlib's layout engines would draw it all twice."""
    figure = Figure(figsize=(width / 72, height / 72))
    box = (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
    return figure, figure.add_axes(box)


def write(figure: Figure, x: float, y: float, text: str, va: str = "center_baseline", **style: Any) -> None:
    """Put text at a pixel position, counted from the top left."""
    width, height = figure.bbox.size
    figure.text(x / width, 1 - y / height, text, va=va, **style)


def text_width(texts: Iterable[str]) -> float:
    return LETTER * max((sum(map(_letters, text)) for text in texts), default=0)


def _letters(character: str) -> float:
    return 2 if east_asian_width(character) in "WF" else 1.3 if character.isupper() else 1


def wrapped(text: str, pixels: float, most: int = 2) -> list[str]:
    """`text` broken between words. What `most` lines cannot hold is cut from the last."""
    text = one_line(text)
    if (width := text_width([text])) <= pixels:
        return [text]
    lines = textwrap.wrap(text, max(1, int(len(text) * pixels / width)), break_on_hyphens=False) or [""]
    return [*lines[: most - 1], *([fit(rest, pixels)] if (rest := " ".join(lines[most - 1 :])) else [])]


def write_within(
    figure: Figure, x: float, y: float, text: str, pixels: float, small: bool = False, **style: Any
) -> None:
    """As `write`. What is too long gets smaller letters, and two lines if need be."""
    if text_width([text := one_line(text)]) <= pixels and not small:
        write(figure, x, y, text, **style)
        return
    lines = wrapped(text, pixels * 12 / SMALL_LETTERS)
    for position, line in enumerate(lines):
        write(
            figure,
            x,
            y + SMALL_LETTERS * (position - (len(lines) - 1) / 2),
            line,
            size=SMALL_LETTERS,
            **style,
        )


def fit(text: str, pixels: float) -> str:
    """`text` on one line, cut in the middle to fit: labels tend to differ at their ends."""
    text = one_line(text)
    if (width := text_width([text])) <= pixels:
        return text
    half = max(1, int(len(text) * pixels / width - 1) // 2)
    return f"{text[:half]}…{text[-half:]}"
