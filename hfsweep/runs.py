"""A run, as Python programs see it."""

import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import pandas as pd

from hfsweep.analysis.analysed import AnalysedRun, Summary
from hfsweep.store.folder import Folder

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from hfsweep.plan import Plan

MERGE_SECONDS = 20


class Run(AnalysedRun):
    """The folder that a sweep wrote. Each of its tables is an attribute."""

    def __init__(
        self,
        location: str | os.PathLike[str] | Folder,
        plan: "Plan | None" = None,
        summarised: Summary | None = None,
    ) -> None:
        super().__init__(location, summarised=summarised)
        self._plan = plan  # It has the data frames and Python objects that a folder does not store.

    def __repr__(self) -> str:
        return f"Run({self.location!r})"

    def refit(
        self, candidate: str | None = None, dataset: str | None = None, data: pd.DataFrame | None = None
    ) -> "Pipeline":
        """The best leak-free candidate, or a named one, fitted on all rows. It takes the user's data frame.

        `data` is the training frame, for a run that was made from one.
        """
        from hfsweep.predictor import refit

        return refit(self, candidate, dataset, data, self._plan)


def snapshot(location: str | os.PathLike[str]) -> Run:
    """A run with its cells and results read. A writer may be merging the parts, hence the further tries."""

    def read() -> Run:
        run = Run(location)
        _ = run.cells, run.results
        return run

    for _ in range(MERGE_SECONDS):
        with suppress(FileNotFoundError):
            return read()
        time.sleep(1)
    return read()
