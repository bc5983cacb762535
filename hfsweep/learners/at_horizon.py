"""Other libraries' survival models, as learners of the risk by the horizon."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import gen_batches

from hfsweep.arrays import Array, Floats
from hfsweep.learners.cox import Cox
from hfsweep.learners.hazards import RiskSets, SurvivalLearner, risk_of
from hfsweep.learners.record import Problem
from hfsweep.outcomes.observed import EVENT, FollowUp

CURVES_AT_ONCE = 500
OBJECTIVES = {
    "xgboost": ("objective", "survival:cox", "survival:aft"),
    "catboost": ("loss_function", "Cox", "SurvivalAft"),
}
"""Each library's parameter, its proportional hazards, and its accelerated failure time."""


class Baseline:
    """Turns a score that rises with the hazard into a risk, from the training rows' scores and follow-up."""

    def __init__(self, score: Floats, follow_up: FollowUp, is_log_hazard: bool) -> None:
        self.slope = 1.0 if is_log_hazard else float(Cox().fit(score[:, None], follow_up).coef_[0])
        self.log_baseline = RiskSets(follow_up).log_baseline(self.slope * score)

    def risk(self, score: Floats) -> Floats:
        return risk_of(self.log_baseline + self.slope * score)


@dataclass(eq=False, repr=False)
class SurvivalBooster(SurvivalLearner):
    """XGBoost's or CatBoost's regressor, with one of its survival objectives."""

    estimator: Any

    def _fit(self, X: Array, follow_up: FollowUp) -> None:
        follow_up = follow_up.without_competing()
        self.is_cox_ = is_cox(self.estimator)
        if hasattr(self.estimator, "get_xgb_params"):
            import xgboost

            data = _xgboost_data(X, follow_up, self.estimator.feature_weights)
            self.booster_ = xgboost.train(self.estimator.get_xgb_params(), data, self.estimator.n_estimators)
        else:
            ranks, low, high = _targets(follow_up)
            target = ranks if self.is_cox_ else np.column_stack([low, np.where(np.isinf(high), -1, high)])
            self.booster_ = clone(self.estimator).fit(X, target)
        self.baseline_ = Baseline(self._score(X), follow_up, self.is_cox_)

    def _score(self, X: Array) -> Floats:
        if hasattr(self.booster_, "inplace_predict"):
            margin = self.booster_.inplace_predict(X, predict_type="margin")
        else:
            margin = self.booster_.predict(X, prediction_type="RawFormulaVal", thread_count=1)
        return _rising(margin, self.is_cox_)

    def _risk(self, X: Array) -> Floats:
        return self.baseline_.risk(self._score(X))


def is_cox(booster: Any) -> bool:
    name, cox, aft = OBJECTIVES["xgboost" if hasattr(booster, "get_xgb_params") else "catboost"]
    objective = str(booster.get_params().get(name))
    if objective != cox and not objective.startswith(aft):
        raise ValueError(f"{name} is {cox} or {aft} here, not {objective}.")
    return objective == cox


def _rising(margin: Array, is_log_hazard: bool) -> Floats:
    """The other kind of margin is the log of a time."""
    return np.asarray(margin if is_log_hazard else -margin, float)


def _targets(follow_up: FollowUp) -> tuple[Floats, Floats, Floats]:
    """For hazards, the times' ranks, negative if censored. Else their bounds, in horizons and above 0."""
    has_event, time = follow_up.event == EVENT, follow_up.time / follow_up.horizon
    ranks = np.unique(time, return_inverse=True)[1] + 1.0
    low = time.clip(time[time > 0].min(initial=1) / 2)
    return np.where(has_event, ranks, -ranks), low, np.where(has_event, low, np.inf)


def _xgboost_data(X: Array, follow_up: FollowUp, feature_weights: Any) -> Any:
    import xgboost

    ranks, low, high = _targets(follow_up)
    bounds: dict[str, Any] = {"label_lower_bound": low, "label_upper_bound": high}
    return xgboost.DMatrix(X, ranks, feature_weights=feature_weights, nthread=1, **bounds)


def xgboost_rounds(
    params: Mapping[str, Any], problem: Problem, sizes: Sequence[int], metric: str
) -> Iterator[Array]:
    """Every round count from one fit."""
    import xgboost

    assert problem.follow_up
    settings = {name: value for name, value in params.items() if value is not None}
    feature_weights, hazards = settings.pop("feature_weights", None), settings["objective"] == "survival:cox"
    follow_up = problem.once("without competing", problem.follow_up.without_competing)
    training, held_out = problem.once(
        ("xgboost survival", params.get("max_bin"), params.get("tree_method"), repr(feature_weights)),
        lambda: (
            _xgboost_data(problem.X, follow_up, feature_weights),
            xgboost.DMatrix(problem.X_held_out, nthread=1),
        ),
    )
    booster = xgboost.Booster({"verbosity": 0, **settings}, [training, held_out])
    for done, size in pairwise([0, *sizes]):
        for iteration in range(done, size):
            booster.update(training, iteration)
        fitted, score = (
            _rising(booster.predict(rows, output_margin=True, validate_features=False), hazards)
            for rows in (training, held_out)
        )
        yield Baseline(fitted, follow_up, hazards).risk(score)


@dataclass(eq=False, repr=False)
class SurvivalPlugin(SurvivalLearner):
    """An estimator in scikit-survival's style. Its own curves give the risk, or else its score does."""

    estimator: Any

    @staticmethod
    def suits(estimator: Any) -> bool:
        last = estimator[-1] if isinstance(estimator, Pipeline) else getattr(estimator, "estimator", None)
        kinds = {kind.__name__ for kind in type(estimator).__mro__}
        if "SurvivalAnalysisMixin" in kinds or (
            last is None and hasattr(estimator, "predict_survival_function")
        ):
            return True
        return last is not None and SurvivalPlugin.suits(last)

    def _fit(self, X: Array, follow_up: FollowUp) -> None:
        follow_up, self.horizon_ = follow_up.without_competing(), follow_up.horizon
        y = np.empty(len(X), [("event", bool), ("time", float)])
        y["event"], y["time"] = follow_up.event == EVENT, follow_up.time
        self.estimator_, self.baseline_ = clone(self.estimator).fit(X, y), None
        try:
            self._risk(X[:1])
        except (AttributeError, ValueError):  # It has no curves, or none with these settings.
            self.baseline_ = Baseline(np.asarray(self.estimator_.predict(X), float), follow_up, False)

    def _risk(self, X: Array) -> Floats:
        if self.baseline_:
            return self.baseline_.risk(np.asarray(self.estimator_.predict(X), float))
        batches = (
            self.estimator_.predict_survival_function(X[rows]) for rows in gen_batches(len(X), CURVES_AT_ONCE)
        )
        last_step = (curve.y[curve.x <= self.horizon_][-1:] for curves in batches for curve in curves)
        return np.array([1 - step[0] if len(step) else 0.0 for step in last_step])
