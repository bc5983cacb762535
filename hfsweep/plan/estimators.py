"""Checks a sweep's selectors and learners against the estimators themselves, before any work starts."""

import inspect
import io
from collections.abc import Collection, Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_regressor

from hfsweep.errors import InputError, unknown
from hfsweep.evaluation.fitting import one_quiet_thread
from hfsweep.learners import LEARNERS, learner_class, learner_name, learner_record
from hfsweep.learners.at_horizon import OBJECTIVES
from hfsweep.learners.building import build_learner, build_selector
from hfsweep.learners.columns import ABOUT_COLUMNS, change_estimator
from hfsweep.outcomes.observed import FollowUp
from hfsweep.plugins import Code, make_importable
from hfsweep.selectors import SELECTORS, selector_class
from hfsweep.selectors.parameters import check_parameters
from hfsweep.spec.grid import Entry, read_entry, under
from hfsweep.spec.step import Range, Step

USE_GRID = "To try several values, write {grid: [...]}: one cell for each"
TRIAL_ROWS = 40
TRIED_COMBINATIONS = 50
# Whether these are valid depends on the real columns.
SHAPE_BOUND = {*ABOUT_COLUMNS, "max_features", "metric_params"}


def check_selector(entry: Entry, folder: Path) -> Entry:
    with under(entry.name):
        _check_name(entry, "selector", ["none", *SELECTORS], folder, "transform")
        for name in entry.ranges:
            raise InputError(f"a selector is not tuned. {USE_GRID}", name)
        if entry.name == "none":
            _check_parameter_names(entry, [])
        elif entry.grid or ":" in entry.name:
            _check_parameter_names(entry, _parameters(entry, selector_class))
            _check_values(entry, lambda step: _validate(build_selector(step, 0), "transform"))
    return entry


def check_learner(entry: Entry, folder: Path, tuned: bool) -> Entry:
    """The entry with each parameter under its usual name, and each range of the right type."""
    with under(entry.name):
        entry = _by_objective(entry)
        _check_name(entry, "learner", LEARNERS, folder, "predict")
        if not tuned:
            for name in entry.ranges:
                raise InputError(f"nothing is tuned under `tuning: none`. {USE_GRID}", name)
        if entry.grid or entry.ranges or ":" in entry.name:
            entry = _with_usual_names(entry)
            entry = replace(entry, ranges={name: _typed(entry, name) for name in entry.ranges})
            _check_values(entry, lambda step: _try_learner(step, folder))
    return entry


def _by_objective(entry: Entry) -> Entry:
    """`xgboost: {objective: survival:cox}` is how the library's own users ask for `xgboost_survival`."""
    parameter, *objectives = OBJECTIVES.get(entry.name, ("",))
    asks = any(str(value).startswith(tuple(objectives)) for value in entry.grid.get(parameter, ()))
    return replace(entry, name=f"{entry.name}_survival") if asks else entry


def import_plugin(name: str, folder: Path) -> Any:
    module = name.partition(":")[0]
    if module.endswith(".py") or not all(map(str.isidentifier, name.replace(":", ".", 1).split("."))):
        raise InputError(f"write {name!r} as package.module:Class, with no slash and no .py")
    try:
        code = Code()
        code.add(module, folder)
        make_importable(code.own)
        loaded = vars(resolve_name(f"{module}:"))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"cannot import {module!r} (looked in {folder} first): {type(error).__name__}: {error}"
        ) from error
    try:
        return resolve_name(name)
    except AttributeError:
        classes = [key for key, value in loaded.items() if inspect.isclass(value)]
        raise InputError(unknown(f"class in {module}:", name.partition(":")[2], classes)) from None


def _check_name(entry: Entry, kind: str, built_in: Collection[str], folder: Path, method: str) -> None:
    if ":" not in entry.name:
        if entry.name not in built_in:
            raise InputError(unknown(kind, entry.name, built_in))
    elif entry.prototype is None and not inspect.isclass(import_plugin(entry.name, folder)):
        raise InputError(f"{entry.name} is not a class with `fit` and `{method}`")


def _parameters(entry: Entry, find_class: Any) -> Collection[str]:
    if entry.prototype is not None:
        params = entry.prototype.get_params(deep=True)
        # A booster, also one inside a pipeline, takes more parameters than it lists.
        parts = {"": entry.prototype} | {f"{name}__": value for name, value in params.items()}
        synonyms = {prefix: learner_record(learner_name(part)).synonyms for prefix, part in parts.items()}
        return [*params, *(prefix + name for prefix, names in synonyms.items() if names for name in names())]
    parameters = inspect.signature(find_class(entry.name)).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return [*entry.grid, *entry.ranges]
    return list(parameters)


def _check_parameter_names(entry: Entry, valid: Collection[str]) -> None:
    for name in (*entry.grid, *entry.ranges):
        if name not in valid:
            raise InputError(unknown(f"parameter of {entry.name}:", name, valid), name)


def _with_usual_names(entry: Entry) -> Entry:
    """Else a value fixed under one name would be tuned under another."""
    synonyms = learner_record(entry.name).synonyms
    usual = synonyms() if synonyms else {name: name for name in _parameters(entry, learner_class)}
    _check_parameter_names(entry, usual)
    seen: dict[str, str] = {}
    for name in (*entry.grid, *entry.ranges):
        if seen.setdefault(usual[name], name) != name:
            raise InputError(f"{name} and {seen[usual[name]]} are the same parameter", name)
    grid, ranges = entry.grid.items(), entry.ranges.items()
    return replace(entry, grid={usual[k]: v for k, v in grid}, ranges={usual[k]: v for k, v in ranges})


def _typed(entry: Entry, name: str) -> Any:
    """`C: {low: 1, high: 10}` means all the numbers between, since C is not a count."""
    given, own = entry.ranges[name], learner_record(entry.name).space.get(name)
    if not isinstance(given, Range):
        return given
    kind = learner_class(entry.name) if entry.prototype is None else type(entry.prototype)
    default = getattr(inspect.signature(kind).parameters.get(name), "default", None)
    # A whole max_features counts columns, where the built-in range gives a share of them.
    is_real = isinstance(default, float) or (
        isinstance(own, Range) and not own.whole and name != "max_features"
    )
    return Range(float(given.low), float(given.high), given.log) if is_real or not given.whole else given


def _variations(entry: Entry, first: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each other value beside the first ones, then a small grid's combinations; with the name to blame."""
    options = entry.grid | {name: list(searched.extremes) for name, searched in entry.ranges.items()}
    for name, values in options.items():
        yield from ((name, first | {name: value}) for value in values[1:])
    varied = [name for name, values in entry.grid.items() if len(values) > 1]
    if len(varied) > 1 and entry.size <= TRIED_COMBINATIONS:
        yield from ((varied[-1], first | dict(step.fixed)) for step in entry.steps())


def _check_values(entry: Entry, attempt: Any) -> None:
    def problem(params: Mapping[str, Any]) -> str | None:
        try:
            attempt(Step(entry.name, params, prototype=entry.prototype))
        except InputError:
            raise
        except Exception as error:
            return str(error).strip().partition("\n")[0] or type(error).__name__  # A stack trace may follow.
        return None

    first = {name: values[0] for name, values in entry.grid.items()}
    first |= {name: searched.extremes[0] for name, searched in entry.ranges.items()}
    if found := problem(first):
        alone = [name for name in first if problem({name: first[name]})] if not problem({}) else []
        listed = any(isinstance(first[name], list | Mapping) for name in alone)
        raise InputError(f"{found} {USE_GRID}." if listed else found, *alone[:1])
    for name, params in _variations(entry, first):
        if found := problem(params):
            raise InputError(found, name)


def _validate(estimator: Any, method: str) -> None:
    for needed in ("fit", method):
        if not hasattr(estimator, needed):
            raise InputError(f"{type(estimator).__name__} has no `{needed}` method")
    for part in (estimator, *estimator.get_params(deep=True).values()):
        if isinstance(part, BaseEstimator):
            check_parameters(part)


def _try_learner(step: Step, folder: Path) -> None:
    learner, record = build_learner(step, 0), learner_record(step.name)
    size = record.size
    change_estimator(learner, lambda *_: [])  # What refers to columns is checked once the data is known.
    _validate(learner, "predict")
    if isinstance(learner, BaseEstimator) and is_regressor(learner):
        raise InputError(f"{step.name} is a regressor; a classifier is needed")
    if record.members:
        with under(record.members):
            _check_members(getattr(build_learner(step, 0), record.members), folder)
    if size and (type(count := step.fixed.get(size[0], 1)) is not int or count < 1):
        raise ValueError(f"{size[0]} must be a whole number from 1 up, not {count!r}.")
    # The libraries find some wrong values, and values that do not go together, only as they fit.
    if not step.is_plugin and not record.estimator.startswith("hfsweep."):
        fixed = {name: value for name, value in step.fixed.items() if name not in SHAPE_BOUND}
        small = build_learner(Step(step.name, fixed), 0, {size[0]: 2} if size else {})
        X = np.random.default_rng(0).random((TRIAL_ROWS, 3))
        with one_quiet_thread(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            y = np.arange(TRIAL_ROWS) % 2
            small.fit(X, FollowUp(X[:, 0], y, 0.5) if record.needs_follow_up else y)


def _check_members(members: Any, folder: Path) -> None:
    if not members:
        raise InputError("give at least one member")
    for position, member in enumerate(members):
        with under(position):
            entry = read_entry(member)
            if entry.size > 1 or entry.ranges or ":" in entry.name:
                raise InputError("a member is a built-in learner with fixed parameters")
            if learner_record(_by_objective(entry).name).needs_follow_up:
                raise InputError(f"{entry.name} learns from follow-up, which a vote's members are not given")
            check_learner(entry, folder, tuned=False)
