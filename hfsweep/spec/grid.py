"""Reads the entries of `selectors` and `learners`, and spells out their `grid` values."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from hfsweep.errors import InputError, unknown
from hfsweep.spec.description import reference
from hfsweep.spec.step import Choices, Range, Step

RANGE_KEYS = ("low", "high", "log")


@dataclass(frozen=True)
class Entry:
    """One item of `selectors` or `learners`. A fixed parameter is a grid of one value."""

    name: str
    grid: dict[str, list[Any]]
    ranges: dict[str, Range | Choices]
    prototype: Any = None

    @property
    def size(self) -> int:
        return math.prod(map(len, self.grid.values()))

    def step(self, fixed: Mapping[str, Any]) -> Step:
        return Step(self.name, fixed, self.ranges, self.prototype)

    def steps(self) -> list[Step]:
        return [
            self.step(dict(zip(self.grid, values, strict=True))) for values in product(*self.grid.values())
        ]


@contextmanager
def under(*keys: str | int) -> Iterator[None]:
    """Add keys to the front of the place that an input error points at."""
    try:
        yield
    except InputError as error:
        error.at = (*keys, *error.at)
        raise


def read_entry(given: Any) -> Entry:
    """A name or an estimator, alone or as `{name: {parameter: value}}`."""
    params: Any = None
    if isinstance(given, Mapping):
        if len(given) != 1:
            raise InputError("write one name with its parameters under it, like `- svm: {C: 1.0}`")
        ((given, params),) = given.items()
    if isinstance(given, str):
        entry = Entry(given, {}, {})
    elif hasattr(given, "get_params") and not isinstance(given, type):
        entry = Entry(reference(type(given)), {}, {}, given)
    else:
        raise InputError(f"expected a name, `module:Class` or an estimator object, not {given!r:.80}")
    with under(entry.name):
        if not isinstance(params, Mapping | None):
            raise InputError(
                f"expected parameters with their values, like {{name: value}}, not {params!r:.80}"
            )
        for name, value in (params or {}).items():
            with under(name):
                _read_value(entry, str(name), _plain(value))
    return entry


def read_chain(given: Any) -> list[Entry]:
    """A selector, or a list of them. `none` is the empty chain."""
    chain = []
    for position, link in enumerate(given if isinstance(given, list | tuple) else [given]):
        with under(*([position] if link is not given else [])):
            chain.append(read_entry("none" if link is None else link))
    return chain


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's, as in `{"grid": numpy.logspace(-2, 2, 5)}`."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _read_value(entry: Entry, name: str, value: Any) -> None:
    keys = list(value) if isinstance(value, Mapping) else []
    if "grid" in keys or "choices" in keys:
        if len(keys) > 1:
            raise InputError(f"{' and '.join(map(str, keys))} cannot be given together")
        if not isinstance(values := value[keys[0]], list | tuple | range) or not values:
            raise InputError(f"`{keys[0]}` takes a list of one or more values")
        if keys == ["grid"]:
            entry.grid[name] = list(values)
        else:
            entry.ranges[name] = Choices(tuple(values))
    elif "low" in keys or "high" in keys:
        entry.ranges[name] = _read_range(value)
    else:
        entry.grid[name] = [value]


def _read_range(given: Mapping[str, Any]) -> Range:
    for key in given:
        if key not in RANGE_KEYS:
            raise InputError(unknown("key", key, RANGE_KEYS), key)
    for key in ("low", "high"):
        if type(given.get(key)) not in (int, float) or not math.isfinite(given[key]):
            raise InputError(f"a range needs a number for `{key}`", key)
    if given["low"] > given["high"]:
        raise InputError(f"`low` ({given['low']}) is above `high` ({given['high']})")
    if type(given.get("log", False)) is not bool:
        raise InputError("`log` is true or false", "log")
    if given.get("log") and given["low"] <= 0:
        raise InputError("with `log: true`, `low` must be above 0", "low")
    return Range(**given)
