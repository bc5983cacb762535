"""A vote among learners that are named as in a sweep file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.utils import Tags, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hfsweep.learners.building import build_learner, score_kind
from hfsweep.selectors.parameters import Items, Seed, check_parameters
from hfsweep.spec.grid import read_entry


@dataclass(eq=False, repr=False)
class Voting(ClassifierMixin, BaseEstimator):
    """Averages the members' probabilities (`soft`), or counts their classes (`hard`).

    Each member is a learner's name, or `{name: {parameter: value}}`.
    """

    members: Items = ("logistic", "random_forest", "svm")
    voting: Literal["soft", "hard"] = "soft"
    random_state: Seed = None

    def fit(self, X: Any, y: Any) -> Self:
        check_parameters(self)
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        seeds = check_random_state(self.random_state).randint(2**31, size=len(self.members))
        members = self.built_members(seeds.tolist(), folds=int(np.clip(counts.min(), 2, 5)))
        self.members_ = [member.fit(X, codes) for member in members]
        return self

    def built_members(self, seeds: Sequence[int] = (0,), folds: int = 2) -> Iterator[Any]:
        for member, seed in zip(self.members, cycle(seeds)):
            learner = build_learner(read_entry(member).steps()[0], seed)
            is_usable = self.voting == "hard" or score_kind(learner) == "probability"
            yield learner if is_usable else CalibratedClassifierCV(learner, cv=folds, ensemble=False)

    def _mean(self, method: str, X: Any) -> Any:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        return np.mean([getattr(member, method)(X) for member in self.members_], axis=0, dtype=float)

    @available_if(lambda self: self.voting == "soft")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._mean("predict_proba", X)

    @available_if(lambda self: self.voting == "hard")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        """The share of the votes for the second class, less a half."""
        return self._mean("predict", X) - 0.5

    def predict(self, X: Any) -> Any:
        is_soft = self.voting == "soft"
        chosen = self.predict_proba(X).argmax(axis=1) if is_soft else 1 * (self.decision_function(X) > 0)
        return self.classes_[chosen]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
