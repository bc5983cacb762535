"""Each value of a column, such as a hospital, is held out in turn."""

import numpy as np

from hfsweep.arrays import Array
from hfsweep.errors import InputError
from hfsweep.spec.protocol import MAX_FOLDS
from hfsweep.validation.base import Records, Splitter


class Sites(Splitter):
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
        if blank := int((rows.levels < 0).sum()):
            raise InputError(f"{self.column!r} is blank in {blank} rows; keep the others with `where`", "by")
        if not 2 <= rows.levels.max() + 1 <= MAX_FOLDS:
            raise InputError(f"{self.column!r} needs 2 to {MAX_FOLDS:,} values, one for each fold", "by")
