"""An event that happens or does not: 1 or 0."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hfsweep.arrays import Floats

# Pairs whose positive class is plain, in canonical spelling: 1 stands for true and yes too.
PLAIN = [("1", "0"), ("1", "-1"), ("y", "n"), ("t", "f"), ("positive", "negative"), ("pos", "neg")]


@dataclass(frozen=True)
class Binary:
    target: str
    positive: dict[str, str]  # canonical spelling -> the file's
    negative: dict[str, str]

    @staticmethod
    def plainly_positive(labels: Collection[str]) -> list[str]:
        return [yes for yes, no in PLAIN if set(labels) == {yes, no}]

    def read(self, labels: Sequence[str]) -> Floats:
        """The target's value for each label, in canonical spelling. NaN for a blank or an unknown one."""
        classes = dict.fromkeys(self.positive, 1.0) | dict.fromkeys(self.negative, 0.0)
        return np.array([classes.get(label, np.nan) for label in labels])
