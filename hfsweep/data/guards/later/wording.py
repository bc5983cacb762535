"""A column whose name, or one of whose levels, says that it comes later, and that goes with the outcome."""

import re
from collections.abc import Iterator
from math import log

from hfsweep.data.guards.later.evidence import FEWEST_SHOWN, Evidence, beyond
from hfsweep.data.guards.later.sample import Sample
from hfsweep.data.guards.unusable import MANY_VALUES, words_of

_AFTERWARDS = (
    r"(after|post) ?(s?adm(ission)?|discharge|op|operative|surgery|treatment|event|baseline|enrol+ment)"
    r"|discharged|(at|on) discharge|died|deceased|autopsy"
)
NAME = re.compile(
    rf"\b({_AFTERWARDS}|(tot(al)?m?)?(costs?|cst|charges)|discharge \w+|(icu|hosp)?los"
    r"|(length|days) of \w* ?stay|(cause|place|day|mode) of death|death (cause|place))\b"
)
LEVEL = re.compile(rf"\b({_AFTERWARDS})\b")
EARLIER = re.compile(
    r"\b(prev(ious)?|prior|pre|past|last|before|history|hx|expected|family|father|mother|parents?|spouse)\b"
)
GRANTED = 1.2  # the odds ratio below which such a column does little harm


def wording(sample: Sample) -> Iterator[Evidence]:
    for column in sample.columns:
        if EARLIER.search(words := words_of(column.name)):
            continue
        named, counts = bool(NAME.search(words)), column.counts
        if column.is_number:
            parts = [(part, "") for part in (counts[-1], *counts[:-1].cumsum(axis=0)) if named]
        else:
            levels = column.source.cat.categories[column.distinct.astype(int)]
            few = len(levels) <= MANY_VALUES
            parts = [
                (part, str(level))
                for part, level in zip(counts, [*levels, ""], strict=True)
                if named or (few and LEVEL.search(words_of(str(level))))
            ]
        for inside, level in parts:
            (a, b), (c, d) = inside, column.sizes - inside
            if min(a + b, c + d) >= FEWEST_SHOWN:
                strength = max(beyond(GRANTED, a, b, c, d), beyond(GRANTED, b, a, d, c)) - log(2 * len(parts))
                what = repr(column.name) if named else f"The level {level!r} of {column.name!r}"
                text = f"{what} reads as if it came later, and goes with the outcome."
                yield Evidence(column.name, strength, text, searched=0)
