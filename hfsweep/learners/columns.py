"""Parameters that refer to columns. A sweep names the user's; a library wants positions in what it is given.

Those differ from fold to fold: numbers come first, categories are one-hot coded and selectors drop columns.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hfsweep.learners import learner_name, learner_record
from hfsweep.learners.parts import inner_estimators
from hfsweep.learners.record import Change

MONOTONE = ("monotone_constraints", "monotonic_cst")
PER_COLUMN = {
    **dict.fromkeys(MONOTONE, 0),
    **dict.fromkeys(("feature_weights", "feature_contri", "w"), 1.0),
    **dict.fromkeys(("cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"), 0.0),
    **dict.fromkeys(("first_feature_use_penalties", "per_object_feature_penalties"), 0.0),
    "max_bin_by_feature": 255,
}
"""Written `{column: value}`. Here is the value for a column that is not named."""
GROUPS = ("interaction_constraints", "interaction_cst")
CATEGORICAL = ("categorical_features", "categorical_feature", "cat_features")
LISTS = ("ignored_features", *CATEGORICAL)
ONLY_POSITIONS = (
    *("feature_types", "text_features", "embedding_features", "per_float_feature_quantization", "V", "VI"),
    *("per_feature_ctr", "fixed_binary_splits", "input_borders", "forcedsplits_filename"),
    *("forcedbins_filename", "ignore_column", "transformers"),
)
OF_A_DISTANCE = ("w", "V", "VI")
"""These refer to columns only inside `metric_params`."""
ABOUT_COLUMNS = {*PER_COLUMN, *GROUPS, *LISTS, *ONLY_POSITIONS}
KEYWORDS = ("", "auto", "from_dtype", "pairwise", "no_interactions")


def changed_params(params: Mapping[str, Any], learner: str, change: Change) -> dict[str, Any]:
    """Those that refer to columns, with their new values."""
    record, changed = learner_record(learner), dict[str, Any]()
    for name, value in params.items():
        usual = record.usual_name(name)
        if usual in ABOUT_COLUMNS and usual not in OF_A_DISTANCE and _refers(value):
            changed[name] = change(usual, value, learner)
        elif usual in record.notation and isinstance(value, list):
            changed[name] = record.notation[usual](value)  # It is empty.
        elif name == "metric_params" and isinstance(value, Mapping):
            inner = {
                key: change(key, value[key], learner) for key in OF_A_DISTANCE if _refers(value.get(key))
            }
            changed[name] = {**value, **inner}
        elif name == record.members and isinstance(value, list | tuple):
            changed[name] = [_changed_member(member, change) for member in value]
    return changed


def _changed_member(member: Any, change: Change) -> Any:
    if not isinstance(member, Mapping):
        return member
    return {
        name: {**params, **changed_params(params, name, change)} if isinstance(params, Mapping) else params
        for name, params in member.items()
    }


def _refers(value: Any) -> bool:
    if isinstance(value, str):
        return value not in KEYWORDS
    return isinstance(value, Mapping | list | tuple | np.ndarray) and len(value) > 0


def change_estimator(estimator: Any, change: Change) -> Any:
    """Changes an estimator that is not fitted yet, and those inside it."""
    for part in inner_estimators(estimator):
        change_estimator(part, change)
    if changed := changed_params(estimator.get_params(deep=False), learner_name(estimator), change):
        estimator.set_params(**changed)
    return estimator


def mentioned(parameter: str, value: Any) -> list[Any]:
    """The names or positions in a value. A row of values, one for each column, has none."""

    def leaves(item: Any) -> Iterator[Any]:
        if isinstance(item, list | tuple | set | np.ndarray):
            for each in item:
                yield from leaves(each)
        else:
            yield item

    if parameter in PER_COLUMN:
        return list(value) if isinstance(value, Mapping) else []
    return [] if parameter in ONLY_POSITIONS else list(leaves(value))


def has_names(parameter: str, value: Any) -> bool:
    """In a library's own notation, such as "[[0, 1]]", there are none."""
    if isinstance(value, str) and re.fullmatch(r"[\d\s,:()\[\]-]+", value):
        return False
    return any(isinstance(name, str) for name in mentioned(parameter, value))


def column_of(name: Any, columns: Any) -> str | None:
    """The column that is meant by `age`, or by `sex=male`."""
    if not isinstance(name, str) or name in columns:
        return name if isinstance(name, str) else None
    return next((column for column in columns if name.startswith(f"{column}=")), None)


@dataclass(frozen=True)
class Inputs:
    """What a learner is given in one fold."""

    columns: list[str]
    """The user's, whether they reach the learner or not."""
    labels: list[str]
    """For each input: `age`, `pain=severe`, `pc1`."""
    sources: list[set[str]]
    """For each input, the user's columns behind it."""

    def place(self, parameter: str, value: Any, learner: str) -> Any:
        """The value as the library takes it. Positions were vetted when the sweep was planned, and stay."""
        if isinstance(value, Mapping) and all(str(name) in self.columns for name in value):
            value = {str(name): each for name, each in value.items()}  # A column may be called 1.
        names = mentioned(parameter, value)
        if has_names(parameter, value) and any(
            name in self.columns or not str(name).isdigit() for name in names
        ):
            if parameter in PER_COLUMN:
                value = self._row(parameter, value)
            elif parameter in GROUPS:
                value = [found for group in value if (found := self._positions(*group))]
            else:  # Categories are one-hot coded by now, so a library has none left to treat.
                value = [] if parameter in CATEGORICAL else self._positions(*names)
        written = learner_record(learner).notation.get(parameter)
        return written(value) if written and not isinstance(value, str) else value

    def _row(self, parameter: str, values: Mapping[str, Any]) -> list[Any]:
        row = [PER_COLUMN[parameter]] * len(self.labels)
        for name, value in values.items():
            for position in self._positions(name):
                # Two categories have one input, which may stand for the other of them.
                is_other = parameter in MONOTONE and name not in (self.labels[position], *self.columns)
                row[position] = -value if is_other else value
        return row

    def _positions(self, *names: str) -> list[int]:
        wanted = {column_of(name, self.columns) for name in names}
        positions = [position for position, sources in enumerate(self.sources) if sources & wanted]
        for position in positions:
            label, sources = self.labels[position], self.sources[position]
            if {column_of(label, self.columns)} != sources:
                raise ValueError(
                    f"a parameter names {min(sources & wanted)!r}, but a selector has built {label!r} from it"
                )
        return positions
