"""Put a column's dates, or its names for periods, in order of time. A doubtful order is an error."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from hfsweep.data.reading.table import shown
from hfsweep.errors import InputError

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?<![a-z])({'|'.join(MONTHS)})(uary|ruary|ch|il|e|y|ust|t?(ember)?|ober)(?![a-z])\.?"
YEAR = r"(?:19|20)\d\d"
CLOCK = r"(?i),?[t :]\d{1,2}:[0-5]\d.*$"
WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
NUMBER = r"-?\d+(\.\d+)?(e[-+]?\d+)?"
REWRITE = "Write the dates as 2019-03-14."
# Where the year, the month and the day stand.
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = (2, 1, 0), (2, 0, 1), (0, 1, 2)
CENTURY_TURNS = 50  # a year of two digits is taken to lie between 1950 and 2049


def days(texts: Sequence[str]) -> list[date] | None:
    """None unless most of them are written as a day, a month and a year."""
    parts = [_parts(text) for text in texts]
    if 2 * sum(len(each) == 3 for each in parts) <= len(parts):
        return None
    readings = [[_day(each, order) for each in parts] for order in (DAY_FIRST, MONTH_FIRST, YEAR_FIRST)]
    whole = [dates for reading in readings if len(dates := [*filter(None, reading)]) == len(texts)]
    if not whole:
        odd = texts[min(readings, key=lambda reading: reading.count(None)).index(None)]
        raise InputError(f"{shown(odd)} is no date, or is not written like the others. {REWRITE}")
    # Days that are taken for years of two digits spread over decades.
    years = [len({day.year for day in dates}) for dates in whole]
    first, *others = (dates for dates, count in zip(whole, years, strict=True) if count <= 2 * min(years))
    for other in others:
        for text, one, another in zip(texts, first, other, strict=True):
            if one != another:
                raise InputError(f"{shown(text)} could be {one} or {another}. {REWRITE}")
    return first


def _parts(text: str) -> list[str]:
    """The numbers and the month's name; none if there is anything else."""
    text = re.sub(rf"{WEEKDAY}|(?<=\d)(st|nd|rd|th)\b", "", text.lower())
    if packed := re.fullmatch(rf"({YEAR})(0[1-9]|1[0-2])([0-3]\d)", text):
        return list(packed.groups())
    text = re.sub(MONTH, r" \1 ", text)
    parts = [part for part in re.split(r"[-/., ]+", text) if part]
    return parts if all(part in MONTHS or (part.isdecimal() and len(part) <= 4) for part in parts) else []


def _day(parts: list[str], order: tuple[int, int, int]) -> date | None:
    """A month's name, or a year that comes first in four digits, settles the order."""
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4:
        order = YEAR_FIRST
    elif parts[0] in MONTHS or parts[1] in MONTHS:
        order = MONTH_FIRST if parts[0] in MONTHS else DAY_FIRST
    year, month, day = (parts[place] for place in order)
    with suppress(ValueError):
        century = 0 if len(year) == 4 else 1900 if int(year) >= CENTURY_TURNS else 2000
        if len(year) in (2, 4):
            return date(
                century + int(year), MONTHS.index(month) + 1 if month in MONTHS else int(month), int(day)
            )
    return None


def order_of(labels: Sequence[str]) -> list[tuple[float, ...]]:
    """A key to sort by, for numbers and for labels such as 2019Q1, Mar 2019 and wave 3."""
    if all(re.fullmatch(rf"(\d{{1,2}}\.?|\d{{3,4}}){YEAR}", label) for label in labels) and not all(
        re.fullmatch(rf"{YEAR}\d*", label) for label in labels
    ):
        raise InputError(f"{shown(labels[0])} ends in a year, and would not sort as a number. {REWRITE}")
    months = [re.fullmatch(rf"{YEAR}\.([1-9]|1[0-2])", label) for label in labels]
    if (
        all(months)
        and {"11", "12"} & (seen := {found[0][5:] for found in months if found})
        and seen & {*"23456789"}
    ):
        raise InputError(f"as numbers, 2019.1 equals 2019.10 and 2019.2 would not sort before it. {REWRITE}")
    if all(re.fullmatch(NUMBER, label) for label in labels):
        return [(float(label),) for label in labels]
    shapes, keys = [], []
    for label in labels:
        named = re.search(MONTH, text := label.lower())
        text = re.sub(MONTH, "", text)
        numbers = re.findall(r"\d+", text)
        # A year decides first. Without one, it is not known which of several numbers does.
        years = [number for number in numbers if re.fullmatch(YEAR, number)]
        if not years and (len(numbers) != 1 or named):
            raise InputError(
                f"{shown(label)} has no evident place in time. Use dates, numbers, or labels such as 2019Q1."
            )
        month = [MONTHS.index(named[1]) + 1] if named else []
        keys.append((*map(float, years[:1]), *month, *(float(n) for n in numbers if n not in years[:1])))
        shapes.append((re.sub(r"[\d\W_]", "", text), len(keys[-1])))
        if shapes[-1] != shapes[0] or re.search(r"(^|[ (])-\d|[<>≤≥]", text):
            raise InputError(
                f"it is not evident where {shown(label)} stands among the others. "
                "Number the periods, or write them all alike."
            )
    return keys
