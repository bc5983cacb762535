"""Band the numeric columns, and add a column for the combinations of each pair."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from hfsweep.arrays import Floats
from hfsweep.errors import InputError
from hfsweep.selectors.association import against_outcome
from hfsweep.selectors.base import Selector, Supervised, class_codes
from hfsweep.selectors.columns import MAX_GENERATED_COLUMNS, Numbers, check_size, claim_name, numbered
from hfsweep.selectors.parameters import Items

FEW_VALUES = 10  # a numeric column with no more than these is crossed as it is
BANDS = 5  # about as many bands span the middle 90% of any other


class Side(NamedTuple):
    """One column as the first or second half of the text `a_b`."""

    position: int
    ending: str  # "_" after the first half: it decides whether 1 sorts before 10


@dataclass(eq=False, repr=False)
class Crosses(Supervised, Selector):
    """Keep every column, and add bands (`age2` is `age // width`) and crosses (`sex_age2`).

    Each column in `left` is crossed with each in `right`; a side that is not given has all the columns.
    A column with a width, or with many values, takes part through its band. A cross is coded by the rank of
    the text `a_b` among those of the training rows. Of more than `max_crosses` pairs, those among the columns
    most closely tied to the outcome are kept.
    """

    widths: dict[Any, Any] | None = None
    left: Items | None = None
    right: Items | None = None
    max_crosses: Annotated[int, Field(ge=1, le=MAX_GENERATED_COLUMNS)] = 100

    def columns_named(self) -> list[str]:
        """The input columns that the parameters name."""
        named = [*self._given_widths(), *(self.left or ()), *(self.right or ())]
        return list(dict.fromkeys(map(str, named)))

    def _fit(self, columns: Numbers, y: Any) -> None:
        names = columns.names
        # An earlier selector, or closing a leak, may have removed a column that the parameters name.
        if absent := sorted(set(self.columns_named()) - set(names)):
            self._note(f"not among the columns, so not crossed: {', '.join(absent)}")
        ranked = against_outcome(columns, class_codes(y, columns), BANDS).strongest_first()
        pairs = list(
            islice(self._pairs(names, ranked[columns.varying[ranked]].tolist()), self.max_crosses + 1)
        )
        if len(pairs) > self.max_crosses:
            self._note(f"only the {self.max_crosses} crosses of the strongest columns were made")
        self.pairs_ = sorted(pairs[: self.max_crosses])
        self.widths_ = self._widths(columns)
        check_size(len(columns.values), len(names) + len(self.widths_) + len(self.pairs_), "max_crosses")

        banded = self._band(columns.values)
        sides = {side for pair in self.pairs_ for side in _sides(pair)}
        self.texts_ = {side: np.unique(self._texts(side, np.unique(banded[side.position]))) for side in sides}
        self.combinations_ = [np.unique(keys) for keys in self._keys(banded)]

        taken = set(names)
        bands = {position: claim_name(f"{names[position]}2", taken) for position in self.widths_}
        self.sources_ = {name: [name] for name in names} | {band: [names[at]] for at, band in bands.items()}
        for pair in self.pairs_:
            cross = claim_name("_".join(bands.get(at, names[at]) for at in pair), taken)
            self.sources_[cross] = [names[at] for at in pair]

    def _transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        banded = self._band(Numbers.of(frame, self.categories_).values)
        added = [banded[position] for position in self.widths_]
        for seen, keys in zip(self.combinations_, self._keys(banded), strict=True):
            added.append(_rank(keys, seen).clip(0, len(seen) - 1))
        values = np.array(added).reshape(len(added), len(frame)).T
        names = list(self.sources_)[frame.shape[1] :]
        return pd.concat([frame, pd.DataFrame(values, index=frame.index, columns=names)], axis=1)

    def _pairs(self, names: list[str], ranked: list[int]) -> Iterator[tuple[int, int]]:
        """Pair each column with the stronger ones in turn, so that wide data never lists all its pairs."""
        left, right = (set(names if side is None else map(str, side)) for side in (self.left, self.right))
        lefts: set[int] = set()
        rights: set[int] = set()
        for column in ranked:
            as_second = lefts if names[column] in right else set()
            as_first = rights if names[column] in left else set()
            for other in sorted(as_first | as_second):
                leads = column < other if other in as_first and other in as_second else other in as_first
                yield (column, other) if leads else (other, column)
            if names[column] in left:
                lefts.add(column)
            if names[column] in right:
                rights.add(column)

    def _given_widths(self) -> dict[str, float]:
        for name, width in (self.widths or {}).items():
            if isinstance(width, bool) or not isinstance(width, int | float) or not 0 < width < np.inf:
                raise InputError(f"the width of {name!r} must be a number above 0, not {width!r}.", "widths")
        return {str(name): width for name, width in (self.widths or {}).items()}

    def _widths(self, columns: Numbers) -> dict[int, float]:
        given, crossed = self._given_widths(), {position for pair in self.pairs_ for position in pair}
        widths = {}
        for position, (name, values) in enumerate(zip(columns.names, columns.values.T, strict=True)):
            numeric = columns.categories[position] is None
            if name in given and not numeric:
                self._note(f"{name} is categorical, so its width was not used")
            elif name in given:
                widths[position] = given[name]
            elif numeric and position in crossed and len(np.unique(values)) > FEW_VALUES:
                widths[position] = _round_width(values)
        return widths

    def _band(self, values: Floats) -> list[Floats]:
        return [
            column // self.widths_[at] if at in self.widths_ else column for at, column in enumerate(values.T)
        ]

    def _texts(self, side: Side, values: Floats) -> NDArray[np.str_]:
        known = self.categories_[side.position]
        if known is not None and not numbered(known):
            labels = known.tolist()
            texts = ["" if np.isnan(code) else str(labels[int(code)]) for code in values]
        else:
            # As Python prints them: a band of fractional width is a float, any other whole number an integer.
            unprinted = "" if self.widths_.get(side.position, 1) % 1 else ".0"
            # Adding 0 turns -0.0 into 0.0.
            texts = [str(value + 0).removesuffix(unprinted) for value in values.tolist()]
        return np.array([text + side.ending for text in texts], dtype=str)

    def _keys(self, banded: list[Floats]) -> Iterator[Floats]:
        """For each pair, numbers that sort as the texts `a_b` do, without a text being made for each row."""
        ranks = {}
        for side, seen in self.texts_.items():
            distinct, codes = np.unique(banded[side.position], return_inverse=True)
            ranks[side] = _rank(self._texts(side, distinct), seen)[codes]
        for first, second in map(_sides, self.pairs_):
            yield ranks[first] * 2 * (len(self.texts_[second]) + 1) + ranks[second]


def _sides(pair: tuple[int, int]) -> tuple[Side, Side]:
    return Side(pair[0], "_"), Side(pair[1], "")


def _rank(values: NDArray[Any], seen: NDArray[Any]) -> Floats:
    """Each value's position in the sorted `seen`; one that is not there falls between its neighbours."""
    position = seen.searchsorted(values)
    return np.asarray(position - (seen.take(position, mode="clip") != values) / 2)


def _round_width(values: Floats) -> float:
    """A width of one significant digit."""
    low, high = np.quantile(values, [0.05, 0.95])
    return float(f"{(high - low or np.ptp(values)) / BANDS:.0e}")
