"""Keep the columns that a forest finds more useful than shuffled copies of them."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hfsweep.arrays import Floats
from hfsweep.selectors.base import Filter, Supervised, class_codes
from hfsweep.selectors.columns import Integers, Numbers
from hfsweep.selectors.parameters import Count, Seed, Share

BAG_SHARE = 0.632  # the share of the rows that a bootstrap sample holds
MAX_BAG_ROWS = 5_000
LEAF_ROWS = 5


@dataclass(eq=False, repr=False)
class Boruta(Supervised, Filter):
    """Kursa and Rudnicki's all-relevant selection, by the Boruta package, whose parameter names these are.

    A column that is still undecided after `max_iter` rounds is kept, with `tentative`, if its median
    importance beats that of the best shuffled copy. `feature_scores_` holds the first round's importances.
    """

    n_estimators: Count = 50
    max_depth: Annotated[int, Field(ge=1, le=16)] = 5
    max_iter: Annotated[int, Field(ge=2)] = 30
    perc: Annotated[float, Field(gt=0, le=100)] = 100
    alpha: Share = 0.05
    tentative: bool = True
    random_state: Seed = None

    def _choose(self, columns: Numbers, y: Any) -> Integers:
        outcome, varying = class_codes(y, columns), np.flatnonzero(columns.varying)
        scores, kept = np.zeros(len(columns.names)), varying[:0]
        self.n_iter_ = 0
        if len(varying) and outcome.any():
            weights = columns.weights
            known = slice(None) if weights is None else weights > 0
            search = self._search(
                columns.values[known][:, varying], outcome[known], None if weights is None else weights[known]
            )
            # Row 0 is padding. In the first round every column still competes.
            self.n_iter_ = len(search.importance_history_) - 1
            scores[varying] = search.importance_history_[1]
            # When it rejects nothing, the package lists the undecided columns as confirmed too.
            undecided = search.support_weak_
            kept = varying[search.support_ | undecided if self.tentative else search.support_ & ~undecided]
        self.feature_scores_ = dict(zip(columns.names, scores.tolist(), strict=True))
        return kept

    def _search(self, values: Floats, outcome: Integers, weights: Floats | None) -> Any:
        from boruta import BorutaPy
        from lightgbm import LGBMClassifier

        # LightGBM's random forest, because Boruta grows dozens and scikit-learn's is several times slower.
        forest = LGBMClassifier(
            boosting_type="rf",
            importance_type="gain",
            subsample=min(BAG_SHARE, MAX_BAG_ROWS / len(values)),
            subsample_freq=1,
            feature_fraction_bynode=1 / 3,
            max_depth=self.max_depth,
            num_leaves=2**self.max_depth,
            min_child_samples=LEAF_ROWS,
            max_bin=31,
            n_jobs=1,
            deterministic=True,
            force_row_wise=True,
            verbose=-1,
        )
        forest.fit = partial(forest.fit, sample_weight=weights)  # type: ignore[method-assign]  # Boruta passes none.
        settings = self.get_params()
        del settings["max_depth"], settings["tentative"]
        return BorutaPy(forest, **settings).fit(values, outcome)
