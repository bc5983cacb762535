"""The largest inputs that are read. Each is checked before the memory that it guards is spent."""

from hfsweep.errors import InputError

LIMITS = {
    "bytes": 1_000_000_000,  # a workbook counts as unpacked
    "rows": 5_000_000,
    "columns": 10_000,
    "cells": 100_000_000,
    "characters in a line": 1_000_000,
    "categories": 1_000,
}


def check(what: str, count: int, source: str, fix: str = "Use a part of it.", *keys: str) -> None:
    if count > LIMITS[what]:
        problem = f"{source} has more than {LIMITS[what]:,} {what}, which is the limit."
        raise InputError(f"{problem} {fix}", keys=keys)


def check_shape(rows: int, columns: int, source: str) -> None:
    check("rows", rows, source)
    check("columns", columns, source)
    check("cells", rows * columns, source)
