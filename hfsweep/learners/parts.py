"""The estimators inside a learner, and whether any of them shifts its scores away from risks."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from hfsweep.learners import learner_name, learner_record

REBALANCING = {
    *("class_weight", "class_weights", "auto_class_weights", "is_unbalance", "scale_pos_weight"),
    *("pos_bagging_fraction", "neg_bagging_fraction", "priors", "class_prior", "sampling_strategy"),
}
NO_REBALANCING = {"None", "False", "false", "1", "1.0", "empirical"}


def estimators_in(value: Any) -> Iterator[Any]:
    if hasattr(value, "get_params") and not isinstance(value, type):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from estimators_in(item)


def inner_estimators(estimator: Any) -> Iterator[Any]:
    """Those that it was given, and those that it has built as it was fitted."""
    return estimators_in(getattr(estimator, "__dict__", {}))


def rebalances(estimator: Any, outer: Collection[int] = ()) -> bool:
    """Whether it weighs or resamples the classes itself, with no calibration of its own afterwards."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.ensemble import StackingClassifier

    if id(estimator) in outer or isinstance(estimator, CalibratedClassifierCV):
        return False
    record = learner_record(learner_name(estimator))
    params = {record.usual_name(name): value for name, value in estimator.get_params(deep=False).items()}
    if params.get("fit_prior") is False or any(
        _is_uneven(params[name]) for name in REBALANCING & set(params)
    ):
        return True
    if isinstance(estimator, StackingClassifier):
        inner = [] if estimator.final_estimator is None else [estimator.final_estimator]
    else:
        inner = [*inner_estimators(estimator), *getattr(estimator, "built_members", list)()]
    return any(rebalances(part, {*outer, id(estimator)}) for part in inner)


def _is_uneven(setting: Any) -> bool:
    weights = setting.values() if isinstance(setting, Mapping) else setting
    is_many = isinstance(weights, Collection) and not isinstance(weights, str)
    return any(str(each) not in NO_REBALANCING for each in (weights if is_many else [weights]))
