"""What every format is read into: named columns of text, and where each row stood."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SHOWN_CHARACTERS = 40


@dataclass(frozen=True)
class Table:
    cells: pd.DataFrame  # trimmed text, "" where empty; the index is the row's line in the file
    source: str  # the file's name, for messages
    unit: str = "line"  # what the index counts
    decimal: str | None = "."  # the decimal mark that the format makes likely, if any
    notes: list[str] = field(default_factory=list)  # what was assumed about the layout

    def take(self, rows: NDArray[np.bool_]) -> Self:
        return self if rows.all() else replace(self, cells=self.cells[rows])

    def cite(self, name: str, offending: "pd.Series[Any]") -> str:
        """The start of a message about the first offending cell of a column."""
        line = offending.idxmax()
        return f"{self.source}, {self.unit} {line}: column {name!r} has {shown(self.cells[name][line])}"


def shown(value: str) -> str:
    return repr(value if len(value) <= SHOWN_CHARACTERS else value[:SHOWN_CHARACTERS] + "...")
