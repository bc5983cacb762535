"""Read other rows (an external cohort, or new patients) with the types and labels of the development data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from hfsweep.arrays import Mask
from hfsweep.data.reading.columns import Column, read_columns
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError, Problems, nearest

LISTED = 8


def read_features(
    table: TextTable,
    columns: Sequence[Column],
    unnamed: Sequence[str],
    target: str,
    others: Iterable[str] = (),
) -> tuple[TextTable, pd.DataFrame]:
    """The table under the development data's names, and its predictors."""
    table = with_columns(table, [column.name for column in columns], unnamed, target, others)
    return table, read_columns(table, columns)


def with_columns(
    table: TextTable, needed: Sequence[str], unnamed: Sequence[str], target: str, others: Iterable[str]
) -> TextTable:
    """The table under the development data's column names, or a message that lists those it lacks."""
    table = _renamed(table, {*needed, *others, target})
    problems = Problems(table.problems)
    for name in needed:
        with problems.noted():
            table.refuse_repeated(name)
    problems.stop()
    if table.layout.header is False or (unnamed and not table.columns.keys() & set(needed)):
        # Without a header only the order tells the columns apart, and new rows may lack the target.
        for names in (unnamed, [name for name in unnamed if name != target]):
            if len(names) == len(table.columns):
                return replace(table, columns=dict(zip(names, table.columns.values(), strict=True)))
        expected = f"the development data has {len(unnamed)}" if unnamed else f"none is called {needed[0]!r}"
        raise InputError(f"{table.source} has {len(table.columns)} columns without a header, and {expected}.")
    if absent := [name for name in needed if name not in table.columns]:
        listed = ", ".join(map(repr, absent[:LISTED])) + (", ..." if len(absent) > LISTED else "")
        spare = [name for name in table.columns if name not in needed]
        near = (nearest(absent[0], spare) or "").lower()
        hint = "".join(f" Is {name!r} meant to be {absent[0]!r}?" for name in spare if name.lower() == near)
        if absent == [target]:
            raise InputError(
                f"{table.source} lacks the outcome {target!r}, which an external cohort needs.{hint} "
                "For rows whose outcome is unknown, use `hfsweep predict`."
            )
        raise InputError(
            f"{table.source} lacks columns that the model needs: {listed}.{hint} "
            "Add them, with empty cells where a value is unknown."
        )
    return table


def _renamed(table: TextTable, names: set[str]) -> TextTable:
    """A column in another letter case counts if it can stand for only one of the names."""
    found = table.namesakes(names - table.columns.keys())
    claims = Counter(found.values())
    new = {column: name for name, column in found.items() if claims[column] == 1 and column not in names}
    columns = {new.get(name, name): cells for name, cells in table.columns.items()}
    repeated = {new.get(name, name): shared for name, shared in table.repeated.items()}
    return replace(table, columns=columns, repeated=repeated)


def unfamiliar(features: pd.DataFrame, known: pd.DataFrame) -> Iterator[tuple[str, Mask]]:
    """Each way in which a model fitted on `known` has to extrapolate, with its rows."""
    for name in features:
        new, old = features[name], known[name]
        if new.dtype == "float64":
            yield f"{name} is below the training range", (new < old.min()).to_numpy()
            yield f"{name} is above the training range", (new > old.max()).to_numpy()
        else:
            unseen = new.notna() & ~new.isin(old.unique())
            yield f"{name} has a category not seen in training", unseen.to_numpy()
