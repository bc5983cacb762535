"""The ways in which files spell a number, a yes or no, a date, and nothing at all."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    Text = pd.Series[Any]
else:
    Text = pd.Series

# "None" is absent on purpose: it is a class of pain or of medication.
BLANKS = ["", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", "(null)", "(blank)"]
BLANKS += ["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"]
# Among words these may mean something: a test result is + or -.
BLANKS_AMONG_NUMBERS = [".", "..", "-", "--", "---", "–", "—"]
TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
INITIALS = [{"y": 1.0, "n": 0.0}, {"t": 1.0, "f": 0.0}]

_SPACERS = " \u00a0\u202f\u2009'’"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?(\d\d)?)?"
_DAYS = [
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    r"\d{1,2}[-/.]\d{1,2}[-/.](\d\d|\d{4})",
    rf"\d{{1,2}}(st|nd|rd|th|\.)?[- /]?{_MONTH},?[- /]?\d{{2,4}}",
    rf"{_MONTH}[- ](\d{{1,2}}(st|nd|rd|th)?,? )?\d{{2,4}}",
    r"(19|20)\d\d-(0\d|1[0-2])",
]
DATE = rf"(([a-z]{{3,9}},? )?({'|'.join(_DAYS)})(,?[t ]{_TIME})?|{_TIME})"


def _number_pattern(decimal: str) -> str:
    point, thousands = re.escape(decimal), f"[{_SPACERS}{',' if decimal == '.' else '.'}]"
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({thousands}[0-9]{{2,3}})*{thousands}[0-9]{{3}})"
    digits = rf"({whole}({point}[0-9]*)?|{point}[0-9]+)([eE][-+]?[0-9]+)?"
    return rf"[-+−]?[$€£]?({digits}|[iI]nf(inity)?|INF|∞)([ \x{{a0}}]?[%€])?"


NUMBER = {decimal: _number_pattern(decimal) for decimal in ".,"}


def numbers(text: Text, decimal: str) -> Text:
    """The cells as float64; NaN where one is no number under this decimal mark."""
    bare = text.where(text.str.fullmatch(NUMBER[decimal]))
    if bare.str.contains(r"[^-0-9.]" if decimal == "." else r"[^-0-9]").any():
        bare = bare.str.replace(f"[{_SPACERS}{',' if decimal == '.' else '.'}%$€£+]", "", regex=True)
        bare = bare.str.replace(",", ".").str.replace("−", "-").str.replace("∞", "inf")
    values = bare.astype("float64[pyarrow]").to_numpy(dtype=np.float64, na_value=np.nan)
    return pd.Series(values + 0.0, index=text.index)  # adding zero turns -0.0 into 0.0


def truths(text: Text) -> Text:
    """1 for yes or true, 0 for no or false, else NaN. Initials count only where nothing else is written."""
    lower = text.str.lower()
    words = TRUTHS
    for initials in INITIALS:
        written = lower[lower.isin(list(initials))]
        if len(written) and (lower.isna() | lower.isin([*initials, *TRUTHS, "0", "1"])).all():
            # A column of nothing but F is as likely to be women.
            words = words | (initials if set(written) != {"f"} or lower.isin(list(TRUTHS)).any() else {})
    values = pd.Series(np.nan, index=text.index)
    for truth in (0.0, 1.0):
        values[lower.isin([word for word in words if words[word] == truth])] = truth
    return values


def written(number: float) -> str:
    return f"{number:.0f}" if number.is_integer() else repr(float(number))


def canonical(text: Text, decimal: str = ".") -> Text:
    """One spelling for each value, so that 1, 1.0, TRUE and yes are equal, and so are Male and male."""
    codes, levels = pd.factorize(text)
    distinct = pd.Series(levels, dtype="str")
    lower = distinct.str.lower()
    values = numbers(distinct, decimal).fillna(lower.map(TRUTHS).astype("float64")).dropna()
    lower[values.index] = [written(value) for value in values]
    return pd.Series(lower.array.take(codes, allow_fill=True), index=text.index)


def canonical_values(values: Iterable[object]) -> list[str]:
    """The same for values from a sweep file."""
    return canonical(pd.Series([str(value).strip() for value in values], dtype="str")).tolist()


def without_blanks(text: Text, codes: Iterable[object] = (), decimal: str = ".") -> Text:
    """NaN in place of the usual marks for a missing value, and of the user's own codes."""
    blank = text.str.lower().isin(BLANKS)
    if codes := canonical_values(codes):
        blank |= canonical(text, decimal).isin(codes)
    return text.mask(blank)
