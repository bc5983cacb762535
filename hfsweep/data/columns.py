"""Decide what a column holds, and read it, or its namesake in another file, as that."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from hfsweep.data import spelling
from hfsweep.data.spelling import Text
from hfsweep.data.table import Table
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Value


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["numbers", "codes", "words"]  # codes are categories that are written as numbers
    missing: list[Value] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)  # lower case -> the usual spelling

    def read(self, table: Table) -> Text:
        text = spelling.without_blanks(table.cells[self.name], self.missing)
        if self.kind == "words":
            return text.astype("category")
        values = spelling.numbers(text, ".").fillna(spelling.truths(text))
        if (stray := values.isna() & text.notna()).any():
            raise InputError(f"{table.cite(self.name, stray)}, which is not a number.")
        values = values.mask(np.isinf(values))
        if self.kind == "numbers":
            return values
        levels = np.unique(values.dropna())
        coded = values.astype(pd.CategoricalDtype(levels))
        return coded.cat.rename_categories(levels.astype(int)) if (levels % 1 == 0).all() else coded


def infer(table: Table, name: str, missing: list[Value], categorical: bool) -> Column:
    text = spelling.without_blanks(table.cells[name], missing).dropna()
    if spelling.numbers(text, ".").fillna(spelling.truths(text)).notna().all():
        return Column(name, "codes" if categorical else "numbers", missing)
    return Column(name, "words", missing)
