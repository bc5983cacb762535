"""What valid estimators need before scikit-learn's own tools can handle them."""

import sys
from typing import Any

from hfsweep.learners.parts import estimators_in


def let_catboost_be_cloned() -> None:
    """Its `get_params` returns copies, so `clone` refuses a list or a mapping, also inside an ensemble."""
    if catboost := sys.modules.get("catboost"):
        for kind in (catboost.CatBoostClassifier, catboost.CatBoostRegressor):
            kind.__sklearn_clone__ = lambda model: type(model)(**model.get_params())


def write_out_defaults(estimator: Any) -> None:
    """Until it is fitted, a stack that is left its default final estimator denies having `predict`."""
    from sklearn.ensemble import StackingClassifier
    from sklearn.linear_model import LogisticRegression

    if isinstance(estimator, StackingClassifier) and estimator.final_estimator is None:
        estimator.final_estimator = LogisticRegression()
    for part in estimators_in(estimator.get_params(deep=False)):
        write_out_defaults(part)
