"""Recognise a built-in data set in a user's file, however it was saved, sorted or renamed."""

import numpy as np

from hfsweep.data.catalogue import CATALOGUE, BuiltIn
from hfsweep.data.reading.table import TextTable


def known_file(table: TextTable) -> tuple[BuiltIn, dict[str, str]] | None:
    """The built-in set, and the file's names for the columns by which it is known."""
    for entry in CATALOGUE.values():
        rows, totals = entry.signature
        if len(table) == rows:
            found = {
                round(float(np.nansum(cells.numbers(cells.evident_decimal or ".") * cells.counts)), 3): name
                for name, cells in table.columns.items()
            }
            if found.keys() >= set(totals.values()):
                return entry, {name: found[total] for name, total in totals.items()}
    return None
