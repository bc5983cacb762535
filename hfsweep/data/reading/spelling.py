"""The ways in which files spell a number, a yes or no, and nothing at all.

These functions take Arrow arrays of text, usually a column's distinct values.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsweep.arrays import Floats, Mask

Text: TypeAlias = Any  # a pyarrow array; pyarrow ships no types

PADDING = " \t\r\n\x00\x1a\u00a0\u200b\u202f\u3000\ufeff"
# "None" is absent on purpose: it is a class of pain or of medication.
BLANKS = ["", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", "(null)", "(blank)"]
BLANKS += ["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"]
# Among words these may mean something: a test result is + or -.
DASHES = [".", "..", "-", "--", "---", "–", "—"]
TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
INITIALS = {"y": 1.0, "t": 1.0, "n": 0.0, "f": 0.0}

_THOUSANDS = {".": ", \u00a0\u202f\u2009'’", ",": ". \u00a0\u202f\u2009'’"}


def _number_pattern(decimal: str) -> str:
    point, gap = re.escape(decimal), f"[{_THOUSANDS[decimal]}]"
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}({gap}[0-9]{{2,3}})*{gap}[0-9]{{3}})"
    digits = f"({whole}({point}[0-9]*)?|{point}[0-9]+)([eE][-+]?[0-9]+)?"
    return f"[-+−]?[$€£]?({digits}|[iI]nf(inity)?|INF|∞)([ \u00a0]?[%€])?"


NUMBER = {decimal: _number_pattern(decimal) for decimal in ".,"}
# What most numbers look like. These patterns are many times quicker to set up than the full ones.
PLAIN = r"-?[0-9]+(\.[0-9]+)?"
PLAIN_WITH_POINTS = r"-?([0-9]+|[1-9][0-9]{0,2}\.[0-9]{3})"


def matches(text: Text, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def among(text: Text, words: Iterable[str]) -> Mask:
    """Which values are one of these lower-case words, in any case."""
    return np.asarray(pc.is_in(pc.utf8_lower(text), pa.array(list(words), text.type)))


def numbers(text: Text, decimal: str = ".") -> Floats:
    """NaN where a value is no number under this decimal mark."""
    valid = matches(text, PLAIN)
    if not valid.all() and matches(text.filter(~valid), "(?is).*([0-9∞]|inf).*").any():
        valid = matches(text, NUMBER[decimal])
        text = pc.replace_substring_regex(text.filter(valid), f"[{_THOUSANDS[decimal]}%$€£+]", "")
        for old, new in ((",", "."), ("−", "-"), ("∞", "inf")):
            text = pc.replace_substring(text, old, new)
    elif decimal == ",":
        valid = matches(text, PLAIN_WITH_POINTS)
        text = pc.replace_substring(text.filter(valid), ".", "")
    else:
        text = text.filter(valid)
    values = np.full(len(valid), np.nan)
    values[valid] = np.asarray(text.cast(pa.float64())) + 0.0  # adding zero turns -0.0 into 0.0
    return values


def truths(text: Text) -> Floats:
    """1 for yes, true and their initials; 0 for no, false and theirs; else NaN."""
    words = TRUTHS | INITIALS
    found = pc.index_in(pc.utf8_lower(text), pa.array(list(words), text.type)).fill_null(len(words))
    return np.array([*words.values(), np.nan]).take(np.asarray(found))


def written(number: float) -> str:
    return f"{number:.0f}" if number.is_integer() and abs(number) < 1e16 else repr(float(number))


def tidy(word: str) -> str:
    """One form for accents and for the spaces inside a word."""
    return " ".join(unicodedata.normalize("NFC", word).strip(PADDING).split())


def folded(word: str) -> str:
    """Equal for words that differ only in case, width or a closing full stop."""
    return tidy(unicodedata.normalize("NFKC", word)).casefold().removesuffix(".") or word


def canonical(values: Iterable[object]) -> list[str]:
    """One spelling for each label, so that 1, 1.0, TRUE and yes are equal, and so are Dead and dead."""
    words = [folded(str(value)) for value in values]
    text = pa.array(words, pa.string())
    point = numbers(text)
    found = np.where(np.isnan(point), numbers(text, ","), point).tolist()
    meant = [TRUTHS.get(word, number) for word, number in zip(words, found, strict=True)]
    return [word if np.isnan(number) else written(number) for word, number in zip(words, meant, strict=True)]
