"""Keep the columns that the user chose, to see what the others add."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from hfsweep.selectors.base import Filter
from hfsweep.selectors.columns import Numbers


@dataclass(eq=False, repr=False)
class Chosen(Filter):
    """Keep only the columns in `keep`, or all but those in `drop`. The outcome takes no part."""

    keep: list[str | int] | tuple[str | int, ...] | str | None = None
    drop: list[str | int] | tuple[str | int, ...] | str | None = None

    def columns_named(self) -> list[str]:
        given = self.drop if self.keep is None else self.keep
        return [given] if isinstance(given, str) else [str(name) for name in given or ()]

    def among(self, names: Iterable[str]) -> list[str]:
        named = set(self.columns_named())
        return [name for name in names if (name in named) == (self.keep is not None)]

    def _choose(self, columns: Numbers, y: Any) -> Iterable[int]:
        return map(columns.names.index, self.among(columns.names))
