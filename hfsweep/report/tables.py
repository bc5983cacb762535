"""Picking rows from a run's tables, for the report and the terminal alike."""

from collections import namedtuple
from functools import cache
from typing import Any

import pandas as pd

Row = Any  # with the table's columns as attributes


def rows_of(table: pd.DataFrame) -> list[Row]:
    """As `itertuples`, which is slow on text columns and makes a new class at each call."""
    return list(map(_row_class(tuple(table.columns))._make, table.to_numpy(object).tolist()))


@cache
def _row_class(columns: tuple[str, ...]) -> Any:
    return namedtuple("Row", columns, rename=True)


def external_error(errors: list[dict[str, Any]], winner: pd.Series) -> str:
    """Why the winner has no result for its external cohort; empty if nothing went wrong."""
    for failure in errors:
        if all(failure[key] == winner[key] for key in ("dataset", "candidate_id")):
            return str(failure["error"])
    return ""
