"""The sites or periods that a run held out in turn, found again from its `rows`."""

import pandas as pd

from hfsweep.data.dataset import SPLIT
from hfsweep.validation import Splitter
from hfsweep.validation.base import Records


def stored_records(rows: pd.DataFrame, splitter: Splitter) -> Records | None:
    """Of one data set. None unless a column decides the splits, and in runs that did not store it."""
    stored = f"{SPLIT}{splitter.column}"
    if stored not in rows or rows[stored].isna().any():
        return None
    extras = pd.DataFrame({splitter.column: rows[stored]})
    return splitter.records(rows["y"].to_numpy(), rows["group"].to_numpy(), extras)
