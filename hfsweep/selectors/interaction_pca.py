"""Add the products of related columns, then reduce everything to its principal components."""

from dataclasses import dataclass
from heapq import nsmallest
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.decomposition import PCA

from hfsweep.arrays import Floats
from hfsweep.selectors.association import check_pairable, pairwise_contingency, pairwise_correlation
from hfsweep.selectors.base import Selector
from hfsweep.selectors.columns import MAX_GENERATED_COLUMNS, Integers, Numbers, check_size, claim_name
from hfsweep.selectors.parameters import Share

Pair = tuple[int, int]

NEGLIGIBLE = 1e-12  # a share of variance, or of a mean, that is rounding error


@dataclass(eq=False, repr=False)
class InteractionPCA(Selector):
    """Add products, standardise, and keep the components that hold `variance` of the total.

    The products are those of the `numeric_pairs` pairs with the highest |r|, and of the categorical or yes/no
    pairs whose contingency test gives p < `alpha`: at most `categorical_pairs`, the lowest p first.
    Categories enter by their codes. The outcome takes no part. `pairs_` names the pairs.
    """

    variance: Share = 0.95
    numeric_pairs: Annotated[int, Field(ge=0, le=MAX_GENERATED_COLUMNS)] = 5
    categorical_pairs: Annotated[int, Field(ge=0, le=MAX_GENERATED_COLUMNS)] = 50
    alpha: Share = 0.05

    def _fit(self, columns: Numbers, y: Any) -> None:
        check_pairable(columns)
        varying, discrete = columns.varying, columns.categorical | columns.yes_no
        pairs = [
            *self._correlated(columns.values, np.flatnonzero(varying & ~discrete)),
            *self._dependent(columns.values, np.flatnonzero(varying & discrete)),
        ]
        check_size(len(columns.values), len(varying) + len(pairs), "numeric_pairs or categorical_pairs")
        self.pairs_ = [(columns.names[first], columns.names[second]) for first, second in pairs]
        self.factors_ = np.array(pairs, dtype=np.intp).reshape(-1, 2).T

        widened = self._widen(columns.values)
        self.mean_, spread = widened.mean(axis=0), widened.std(axis=0)
        # An infinite scale turns a constant column into zeros, in new rows too.
        self.scale_ = np.where(spread > NEGLIGIBLE * np.abs(self.mean_), spread, np.inf)
        self.components_ = self._components((widened - self.mean_) / self.scale_)

        used = [columns.names[position] for position in np.flatnonzero(varying)]
        taken = set(columns.names)
        self.sources_ = {claim_name(f"pc{n + 1}", taken): used for n in range(len(self.components_))}

    def _transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        standard = (self._widen(Numbers.of(frame, self.categories_).values) - self.mean_) / self.scale_
        standard[np.isnan(standard)] = 0  # a category unseen in training counts as the average one
        return pd.DataFrame(standard @ self.components_.T, index=frame.index, columns=list(self.sources_))

    def _correlated(self, values: Floats, among: Integers) -> list[Pair]:
        candidates = (
            (-r[later], among[first], among[first + 1 + later])
            for first, r in pairwise_correlation(values[:, among])
            for later in np.argsort(-r, kind="stable")[: self.numeric_pairs]
        )
        return [(first, second) for _, first, second in nsmallest(self.numeric_pairs, candidates)]

    def _dependent(self, values: Floats, among: Integers) -> list[Pair]:
        # One more than is wanted, to tell whether any were left out.
        enough = self.categorical_pairs + 1
        candidates = (
            (tests.p_value[later], -tests.statistic[later], among[first], among[first + 1 + later])
            for first, tests in pairwise_contingency(values[:, among])
            for later in tests.strongest_first()[:enough]
            if tests.p_value[later] < self.alpha
        )
        pairs = [(first, second) for _, _, first, second in nsmallest(enough, candidates)]
        if len(pairs) == enough:
            self._note(f"only the {self.categorical_pairs} strongest categorical pairs were multiplied")
        return pairs[: self.categorical_pairs]

    def _widen(self, values: Floats) -> Floats:
        first, second = self.factors_
        return np.hstack([values, values[:, first] * values[:, second]])

    def _components(self, standard: Floats) -> Floats:
        if not standard.any():
            return np.empty((0, standard.shape[1]))
        rows, width = standard.shape
        # Both solvers are exact; left to choose, scikit-learn would draw random numbers on large tables.
        pca = PCA(svd_solver="covariance_eigh" if rows > width else "full").fit(standard)
        shares = pca.explained_variance_ratio_
        needed = (shares.cumsum() - shares < self.variance) & (shares > NEGLIGIBLE)
        return np.asarray(pca.components_[needed])
