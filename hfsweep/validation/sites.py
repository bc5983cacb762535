"""Each value of a column, such as a hospital, is held out in turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hfsweep.arrays import Array
from hfsweep.data.guards.questions import as_yaml
from hfsweep.data.guards.unusable import DATE, words_of
from hfsweep.data.reading.calendar import YEAR
from hfsweep.errors import InputError
from hfsweep.spec.protocol import MAX_FOLDS
from hfsweep.validation.base import Records, Splitter

TIME_NAME = re.compile(
    r"\b(date(time)?|timestamp|(year|yr|month|quarter|qtr|week|period|era|epoch|wave)s?)\d*\b"
)
SITE_NAME = re.compile(r"\b(site|cent(er|re)|hospital|clinic|practice|institution|ward|region|trial|study)")
WITH_A_YEAR = rf"(?i)(fy ?|[qh][1-4]\W?|\d\d?\W)?{YEAR}(\W?[qhwm]\d\d?|\W\d\d?|\W{YEAR}|0[1-9]|1[0-2])?"


@dataclass(frozen=True)
class Sites(Splitter):
    any_order: bool = False

    has_fixed_splits = True

    @property
    def column(self) -> str:
        return str(self.setting)

    def describe(self) -> str:
        return f"each {self.column} held out in turn"

    def count(self, levels: int) -> int:
        return levels

    def test_sets(self, rows: Records, seed: int) -> list[Array]:
        assert rows.levels is not None
        return [np.flatnonzero(rows.levels == site) for site in range(rows.levels.max() + 1)]

    def check(self, rows: Records) -> None:
        assert rows.levels is not None
        if not self.any_order and _tells_the_time(self.column, rows.names):
            name = as_yaml(self.column)
            raise InputError(
                f"is {self.column!r} a date or a period? Then `by` would train on the future, which hides "
                "how a model ages. Write one of these lines:\n"
                f"    validation: {{forward: {name}}}  # test each period with a model of the earlier ones\n"
                f"    validation: {{by: {name}, any_order: true}}  # its order does not matter",
                "by",
            )
        self.refuse_blanks(rows, "by")
        if not 2 <= rows.levels.max() + 1 <= MAX_FOLDS:
            raise InputError(f"{self.column!r} needs 2 to {MAX_FOLDS:,} values, one for each fold", "by")


def _tells_the_time(name: str, values: Sequence[str]) -> bool:
    """Centres are often numbered like years, so their name excuses them."""
    words, distinct = words_of(name), pd.Series(values, dtype="str")
    if TIME_NAME.search(words):
        return True
    looks_so = distinct.str.fullmatch(DATE) | distinct.str.fullmatch(WITH_A_YEAR)
    return not SITE_NAME.search(words) and bool(looks_so.mean() > 0.8)
