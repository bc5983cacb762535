"""A vote among learners that are named as in a sweep file."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hfsweep.evaluation.metrics import Array
from hfsweep.learners.building import build_learner, score_kind
from hfsweep.spec.grid import read_entry


class Voting(ClassifierMixin, BaseEstimator):
    """Averages the members' probabilities (`soft`), or counts their classes (`hard`).

    Each member is a learner's name, or `{name: {parameter: value}}`.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "members": [list, tuple],
        "voting": [StrOptions({"soft", "hard"})],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        members: Sequence[Any] = ("logistic", "random_forest", "svm"),
        voting: str = "soft",
        random_state: int | None = None,
    ) -> None:
        self.members = members
        self.voting = voting
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        if len(np.unique(y)) > 2:
            raise ValueError("Only binary classification is supported.")
        seeds = check_random_state(self.random_state).randint(2**31, size=len(self.members))
        members = [(str(i), self._build(member, int(seeds[i]), y)) for i, member in enumerate(self.members)]
        self.ensemble_ = VotingClassifier(members, voting=self.voting).fit(X, y)
        self.classes_ = self.ensemble_.classes_
        return self

    def _build(self, member: Any, seed: int, y: Array) -> Any:
        learner = build_learner(read_entry(member).steps()[0], seed)
        if self.voting == "hard" or score_kind(learner) == "probability":
            return learner
        rarest = np.unique(y, return_counts=True)[1].min()
        return CalibratedClassifierCV(learner, cv=int(np.clip(rarest, 2, 5)), ensemble=False)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False)

    @available_if(lambda self: self.voting == "soft")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        X = self._checked(X)
        return self.ensemble_.predict_proba(X)

    @available_if(lambda self: self.voting == "hard")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        """The share of the votes for the second class, less a half."""
        X = self._checked(X)
        return self.ensemble_.transform(X).mean(axis=1) - 0.5

    def predict(self, X: Any) -> Any:
        X = self._checked(X)
        return self.ensemble_.predict(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
