"""KNIME's correlation filter: of columns that go together, keep the one that stands for the most."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hfsweep.arrays import Mask
from hfsweep.selectors.association import check_pairable, pairwise_contingency, pairwise_correlation
from hfsweep.selectors.base import Filter
from hfsweep.selectors.columns import Numbers
from hfsweep.selectors.parameters import Share


@dataclass(eq=False, repr=False)
class CorrelationFilter(Filter):
    """Link columns whose association reaches `threshold`, then keep the best-linked and drop its neighbours.

    Numeric and yes/no columns are compared by Pearson's |r|, nominal ones by Cramér's V. A mixed pair has
    no link, and nor has a constant column. The outcome takes no part.
    """

    threshold: Share = 0.5

    def _choose(self, columns: Numbers, y: Any) -> Iterator[int]:
        links = self._links(columns)
        counts = links.sum(axis=1)
        undecided = np.ones(len(links), dtype=bool)
        while undecided.any():
            keeper = int(np.where(undecided, counts, -1).argmax())
            yield keeper
            decided = [keeper, *np.flatnonzero(links[keeper] & undecided)]
            undecided[decided] = False
            counts -= links[decided].sum(axis=0)

    def _links(self, columns: Numbers) -> Mask:
        check_pairable(columns)
        is_nominal = columns.categorical & ~columns.yes_no
        varying = columns.varying
        numeric, nominal = np.flatnonzero(varying & ~is_nominal), np.flatnonzero(varying & is_nominal)
        links = np.zeros((len(varying), len(varying)), dtype=bool)
        for first, r in pairwise_correlation(columns.values[:, numeric]):
            links[numeric[first], numeric[first + 1 :]] = r >= self.threshold
        for first, tests in pairwise_contingency(columns.values[:, nominal]):
            links[nominal[first], nominal[first + 1 :]] = tests.cramers_v.round(12) >= self.threshold
        return links | links.T
