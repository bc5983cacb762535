"""Cross-validation: every row is tested once."""

import warnings

import numpy as np

from hfsweep.arrays import Array
from hfsweep.errors import InputError
from hfsweep.validation.base import Records, Splitter


class Folds(Splitter):
    def describe(self) -> str:
        return f"{'' if self.stratify else 'unstratified '}{self.setting}-fold cross-validation"

    def count(self, levels: int) -> int:
        return int(self.setting)

    def test_sets(self, rows: Records, seed: int) -> list[Array]:
        from sklearn.model_selection import KFold, StratifiedKFold

        if rows.groups is not None:
            fold = self.places_in_line(rows.groups, rows.strata, seed) % self.setting
            return [np.flatnonzero(fold == number) for number in range(self.setting)]
        folds = (StratifiedKFold if self.stratify else KFold)(self.setting, shuffle=True, random_state=seed)
        # Folds without the rarer class are fine: they count in every metric that needs no ranking.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return [test for _, test in folds.split(rows.strata, rows.strata)]

    def check(self, rows: Records) -> None:
        most = max(rows.patients_by_stratum()) if self.stratify else len(np.unique(rows.patients))
        if self.setting > most:
            raise InputError(f"it has {rows.unit} for at most {most} folds", "folds")
