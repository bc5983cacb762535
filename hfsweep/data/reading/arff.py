"""Weka's ARFF. SciPy's reader refuses text columns, accents and the stray blanks that Weka allows."""

import re
from collections.abc import Iterator

from hfsweep.data.reading import limits
from hfsweep.data.reading.layout import Row
from hfsweep.errors import InputError

# A comment, a quoted value or a bare one. As in Weka, any run of commas and blanks sets values apart.
TOKEN = re.compile(r"""%.*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^,\s]+""")


def arff_rows(lines: Iterator[str], source: str) -> Iterator[Row]:
    """The attributes' names, as a header on the line of `@data`, and then the rows."""
    numbered = ((number, tokens) for number, line in enumerate(lines, 1) if (tokens := _tokens(line)))
    names = []
    for number, (keyword, *rest) in numbered:
        if keyword.lower() == "@attribute" and rest:
            names.append(rest[0] if len(rest) > 1 and "{" in rest[1] else rest[0].partition("{")[0])
            limits.check("columns", len(names), source)
        elif keyword.lower() == "@data" and names:
            yield number, names
            break
    else:
        raise InputError(f"{source} is not ARFF: it lacks the `@attribute` lines or the `@data` line.")
    for number, tokens in numbered:
        if tokens[0].startswith("{") and tokens[-1].endswith("}"):
            raise InputError(f"{source}, line {number}: sparse ARFF is not read. Save it in full, or as CSV.")
        yield number, tokens


def _tokens(line: str) -> list[str]:
    return [_unquoted(token) for token in TOKEN.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escaped: " " if escaped[1] in "nrt" else escaped[1], token[1:-1])
