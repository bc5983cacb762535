"""Recognise, before they are typed, the columns that are no predictors: identifiers, dates and free text."""

import re
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from hfsweep.arrays import Floats
from hfsweep.data.reading import spelling
from hfsweep.data.reading.layout import UNNAMED
from hfsweep.data.reading.table import TextColumn
from hfsweep.spec.dataset import Value

MANY_VALUES = 20  # fewer than this say nothing by their pattern
ROWS_PER_PATIENT = 20  # a code that more rows share, on average, is more likely a place or a diagnosis

_PERSON = "patient|subject|participant|person|individual"
_NUMBER = "id|no|nr|nbr|num|number|code|key"
PERSON_NAME = re.compile(
    rf"({_PERSON})( ?name)?|(.* )?(({_PERSON}|pat|pt|subj|member|nhs) ?({_NUMBER})|mrn|ssn)"
    r"|pid|eid|seqn|randid|usubjid"
)
IDENTIFIER_NAME = re.compile(
    rf"(.* )?(id|uid|uuid|guid|identifier)|id .*|(record|case|study|sample|serial|row|s|sl|sr) ?({_NUMBER})"
    r"|((first|last|full|sur) ?)?name|no|nr"
)
CODE = r"[\pL_#-]*[0-9]{3}[\pL0-9_-]*|\pL+[ _#-]?[0-9]+([_-][0-9]+)*|[0-9]+(-[0-9]+){2,}|[0-9a-fA-F-]{16,}"

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:[0-5]\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?(\d\d)?)?"
_DAYS = [
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    r"\d{1,2}[-/.]\d{1,2}[-/.](\d\d|\d{4})",
    rf"\d{{1,2}}(st|nd|rd|th|\.)?[- /]?{_MONTH},?[- /]?\d{{2,4}}",
    rf"{_MONTH}[- ](\d{{1,2}}(st|nd|rd|th)?,? )?\d{{2,4}}",
    r"(19|20)\d\d-(0\d|1[0-2])",
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])",
]
DATE = rf"(?i)([a-z]{{3,9}},? )?({'|'.join(_DAYS)})(,?[t :]{_TIME})?|{_TIME}"
DATE_NAME = re.compile(r"(.* )?(date|dob|datetime|timestamp)( .*)?")
SERIAL_DAYS = (32_874, 51_136)  # 1990 to 2040, as a spreadsheet counts


def words_of(name: str) -> str:
    """`PatientID` and `patient_id` are both `patient id`."""
    return " ".join(
        re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name.replace("#", " no")))
    ).lower()


def names_a_person(name: str) -> bool:
    return bool(PERSON_NAME.fullmatch(words_of(name)))


def names_an_identifier(name: str) -> bool:
    return names_a_person(name) or bool(IDENTIFIER_NAME.fullmatch(words_of(name))) or name.startswith(UNNAMED)


def recognise(
    name: str, cells: TextColumn, missing: list[Value]
) -> Literal["identifier", "date", "free_text"] | None:
    filled = ~cells.blank(missing)
    distinct, counts = int(filled.sum()), cells.counts[filled]
    if distinct <= 2:
        return None
    numbers = cells.numbers(cells.evident_decimal or ".")
    values = numbers[filled]
    is_number = ~np.isnan(values)
    whole = bool((values == np.floor(values)).all())
    if is_number.all() and not whole:
        return "date" if _is_serial_date(name, values) else None
    if names_an_identifier(name):
        return "identifier"
    levels = cells.levels.filter(filled)
    mostly_dates = counts[spelling.matches(levels, DATE)].sum() > 0.8 * counts.sum()
    if mostly_dates or (whole and _is_serial_date(name, values)):
        return "date"
    varied = distinct >= max(MANY_VALUES, counts.sum() / ROWS_PER_PATIENT)
    if whole:
        in_order = numbers[cells.codes[filled[cells.codes]]]
        return "identifier" if varied and (_counts_up(in_order) or _is_long_number(levels, values)) else None
    if not varied or is_number.mean() > 0.5:
        return None
    if spelling.matches(levels, CODE).mean() > 0.9 and not spelling.matches(levels, r"[0-9]{1,4}\pL+").all():
        return "identifier"
    lengths = np.asarray(pc.utf8_length(levels))
    return "free_text" if distinct > counts.sum() / 2 or lengths.mean() > 30 else None


def _is_serial_date(name: str, values: Floats) -> bool:
    if DATE_NAME.fullmatch(words_of(name)):
        return bool(np.median(values) > 10_000)
    return bool(
        len(values) >= MANY_VALUES and SERIAL_DAYS[0] <= values.min() and values.max() <= SERIAL_DAYS[1]
    )


def _counts_up(values: Floats) -> bool:
    """A row number, perhaps shuffled or with gaps; or a patient number that counts from the start."""
    if not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    consecutive = (np.diff(np.sort(values)) == 1).all()
    return bool(consecutive or (steps > 0).all() or (values[0] in (0, 1) and np.isin(steps, (0, 1)).all()))


def _is_long_number(levels: spelling.Text, values: Floats) -> bool:
    """Hospital numbers have one length, and are long or start with zeros. Long measurements are round."""
    if len(pc.unique(pc.utf8_length(levels))) > 1 or not spelling.matches(levels, "[0-9]{4,}").all():
        return False
    return bool(
        spelling.matches(levels, "0.*").any() or (values.min() >= 1e6 and (values % 10 > 0).mean() > 0.5)
    )
