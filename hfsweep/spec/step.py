"""A selector or a learner with its parameters: some fixed, some left to tuning."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Range:
    """Whole numbers if both ends are `int`."""

    low: float
    high: float
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def extremes(self) -> tuple[Any, ...]:
        return self.low, self.high

    def written(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high} | ({"log": True} if self.log else {})


@dataclass(frozen=True)
class Choices:
    extremes: tuple[Any, ...]

    def written(self) -> dict[str, Any]:
        return {"choices": list(self.extremes)}


Space = Mapping[str, Range | Choices]


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    """A built-in name, or `module:Class`."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    ranges: Space = field(default_factory=dict)
    prototype: Any = None
    """The estimator itself, if it was given as an object."""

    @property
    def is_plugin(self) -> bool:
        return ":" in self.name
