"""One split for each seed."""

import numpy as np

from hfsweep.arrays import Array
from hfsweep.outcomes.observed import UNKNOWN
from hfsweep.validation.base import Records, Splitter


class SingleSplit(Splitter):
    is_single = True

    def describe(self) -> str:
        return f"{'' if self.stratify else 'unstratified '}splits with {100 * self.setting:.3g}% held out"

    def count(self, levels: int) -> int:
        return 1

    def training_share(self, levels: int) -> float:
        return float(1 - self.setting)

    def test_sets(self, rows: Records, seed: int) -> list[Array]:
        from sklearn.model_selection import train_test_split

        share, strata = self.setting, rows.strata if self.stratify else None
        if strata is not None and np.count_nonzero(strata == UNKNOWN) == 1:  # One row cannot be shared out.
            strata = np.where(strata == UNKNOWN, 0, strata)
        if rows.groups is None:
            positions = np.arange(len(rows.strata))
            return [
                np.sort(train_test_split(positions, test_size=share, stratify=strata, random_state=seed)[1])
            ]
        # Every (1 / share)-th group in line, from a random start.
        place = self.places_in_line(rows.groups, rows.strata, seed)
        place = place + np.random.default_rng([seed, 1]).random() / share
        return [np.flatnonzero(np.floor((place + 1) * share) > np.floor(place * share))]
