"""Checks the parameters that refer to columns against a data set, before any work starts."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import pandas as pd
from sklearn.base import OneToOneFeatureMixin
from sklearn.pipeline import Pipeline

from hfsweep.data import Dataset
from hfsweep.errors import InputError, unknown
from hfsweep.learners.building import build_selector, variants
from hfsweep.learners.columns import (
    CATEGORICAL,
    GROUPS,
    MONOTONE,
    ONLY_POSITIONS,
    PER_COLUMN,
    change_estimator,
    column_of,
    has_names,
    mentioned,
)
from hfsweep.learners.parts import inner_estimators
from hfsweep.selectors import selector_class
from hfsweep.selectors.base import Filter
from hfsweep.spec.grid import under
from hfsweep.spec.step import Step

Chain = Sequence[Step]


def check_learner_columns(
    dataset: Dataset, leaks: Sequence[str], chains: Sequence[Chain], step: Step
) -> None:
    for learner in variants(step) if step.fixed or step.ranges or step.is_plugin else ():
        for parameter, value in _references(learner):
            with under(step.name, parameter):
                if not has_names(parameter, value):
                    _check_positions(parameter, value, dataset, leaks, selected=any(chains))
                    continue
                _check_names(parameter, value, dataset)
                builders = [link.name for chain in chains for link in chain if _builds_columns(link)]
                if builders or _moves_columns(learner):
                    raise InputError(
                        f"{parameter} names your columns, but {[*builders, step.name][0]} makes other "
                        "columns of them, which it would not hold for. Use it in a sweep without that step."
                    )


def check_selector_columns(dataset: Dataset, leaks: Sequence[str], chain: Chain) -> None:
    """A plug-in is given a data frame, so it finds names by itself."""
    for index, step in enumerate(chain):
        for parameter, value in _references(build_selector(step, 0)) if step.is_plugin else ():
            named = [columns for *_, columns in value] if parameter == "transformers" else value
            if not has_names(parameter, value) and any(map(_is_position, mentioned("", named))):
                with under(step.name, parameter):
                    _check_positions(parameter, value, dataset, leaks, selected=index > 0)


def _references(estimator: Any) -> list[tuple[str, Any]]:
    found: list[tuple[str, Any]] = []

    def note(parameter: str, value: Any, learner: str) -> Any:
        found.append((parameter, value))
        return value

    change_estimator(estimator, note)
    return found


def _is_position(item: Any) -> bool:
    return isinstance(item, Integral | slice)


def _builds_columns(selector: Step) -> bool:
    return not selector.is_plugin and not issubclass(selector_class(selector.name), Filter)


def _moves_columns(estimator: Any) -> bool:
    """Whether the estimators inside it may get other columns than it does."""
    steps = [step for _, step in estimator.steps[:-1]] if isinstance(estimator, Pipeline) else []
    return (
        any(hasattr(step, "transform") and not isinstance(step, OneToOneFeatureMixin) for step in steps)
        or hasattr(estimator, "bootstrap_features")
        or any(map(_moves_columns, inner_estimators(estimator)))
    )


def _check_names(parameter: str, value: Any, dataset: Dataset) -> None:
    columns = dataset.values
    if parameter in GROUPS and not all(isinstance(group, list | tuple | set) for group in value):
        raise InputError(f"write groups of columns, like {_example(parameter, columns)}")
    for name in mentioned(parameter, value):
        column = column_of(name, columns)
        if column is None or (column != name and parameter not in MONOTONE):
            raise InputError(unknown(f"column of {dataset.name}:", str(name), columns))
        is_categorical = isinstance(columns[column].dtype, pd.CategoricalDtype)
        if parameter in CATEGORICAL and not is_categorical:
            raise InputError(
                f"{column!r} is read as numbers. Add `categorical: [{_written(column)}]` to the data set."
            )
        if parameter in MONOTONE:
            if value[name] not in (-1, 0, 1) or not isinstance(value[name], Integral):
                raise InputError(f"give {name!r} 1 for a rising risk, -1 for a falling one, or 0")
            if is_categorical or column != name:
                _check_direction(name, column, list(columns[column].dropna().unique()) * is_categorical)
        elif parameter in PER_COLUMN and not (isinstance(value[name], Real) and value[name] >= 0):
            raise InputError(f"give {name!r} a number from 0 up")


def _check_direction(name: str, column: str, categories: list[Any]) -> None:
    options = sorted(f"{column}={category}" for category in categories)
    if not options:
        raise InputError(f"{column!r} is read as numbers, so name it alone")
    if len(options) > 2:
        raise InputError(f"{column!r} is read as categories, which have no order for a risk to rise along")
    if name not in options:
        raise InputError(f"say which category is meant: {' or '.join(map(_written, options))}")


def _check_positions(
    parameter: str, value: Any, dataset: Dataset, leaks: Sequence[str], selected: bool
) -> None:
    """They stand only where every fold gives the learner just the predictors, in the file's order."""
    features = dataset.features(leaks)
    if isinstance(value, str) and parameter not in ONLY_POSITIONS:
        with suppress(ValueError):
            value = json.loads(value.replace("(", "[").replace(")", "]"))
    is_row = parameter in PER_COLUMN and not isinstance(value, Mapping | str | Real)
    positions = mentioned(parameter, value)
    fits = len(value) == features.shape[1] if is_row else bool(positions) or parameter in ONLY_POSITIONS
    fits &= all(isinstance(at, Integral) and 0 <= int(at) < features.shape[1] for at in positions)
    fits &= not is_row or all(isinstance(each, Real) for each in value)
    fits &= parameter not in GROUPS or all(isinstance(group, list | tuple | set) for group in value)
    if selected:
        reason = "selectors drop columns"
    elif len(features.select_dtypes("category").columns):
        reason = "numeric columns are moved first and categories are one-hot coded"
    elif features.isna().any(axis=None):
        reason = "a fold leaves out a column that is blank in its training rows"
    elif not is_row and (dataset.identifiers or dataset.outcome_columns):
        reason = "some of the file's columns are not predictors"
    elif not fits or isinstance(value, Mapping) or parameter in CATEGORICAL:
        reason = f"the learner gets {features.shape[1]} prepared columns"
    else:
        return
    if parameter in ONLY_POSITIONS:
        remedy = "It cannot be given by name; leave it out."
    elif fits:
        named = _by_name(parameter, value, list(features))
        remedy = f"Name the columns. If you counted the predictors in the file's order: {named}"
    else:
        remedy = f"Name the columns, like {_example(parameter, features)}"
    raise InputError(f"{parameter} goes by position, and could land on other columns: {reason}. {remedy}")


def _by_name(parameter: str, value: Any, columns: list[Any]) -> str:
    """The line to write."""
    names = list(map(_written, columns))

    def listed(item: Any) -> str:
        return names[int(item)] if isinstance(item, Integral) else f"[{', '.join(map(listed, item))}]"

    if parameter in PER_COLUMN:
        pairs = value.items() if isinstance(value, Mapping) else enumerate(value)
        given = [f"{names[at]}: {each}" for at, each in pairs if each != PER_COLUMN[parameter]]
        return f"`{parameter}: {{{', '.join(given)}}}`"
    if all(isinstance(item, bool) for item in mentioned(parameter, value)):
        value = [at for at, is_meant in enumerate(value) if is_meant]
    return f"`{parameter}: {listed(value)}`"


def _example(parameter: str, features: pd.DataFrame) -> str:
    per_column = {0: 1 if parameter in MONOTONE else 2}
    value = per_column if parameter in PER_COLUMN else [[0]] if parameter in GROUPS else [0]
    return _by_name(parameter, value, list(features))


def _written(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][\w=]*", name) else json.dumps(name, ensure_ascii=False)
