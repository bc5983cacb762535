"""A run, as Python programs see it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from hfsweep.analysis.analysed import AnalysedRun, Summary
from hfsweep.store.folder import Folder
from hfsweep.store.tables import Replaced

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from hfsweep.plan import Plan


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

    def export(
        self,
        out: str | os.PathLike[str],
        candidate: str | None = None,
        dataset: str | None = None,
        data: pd.DataFrame | None = None,
        with_rows: bool = False,
    ) -> list[str]:
        """Write the model of `refit` to a folder, as `hfsweep export` does. Returns what that prints."""
        from hfsweep.predictor import export

        return export(self, Path(out), candidate, dataset, with_rows, data, self._plan)


def snapshot(
    location: str | os.PathLike[str] | Folder, plan: "Plan | None" = None, summarised: Summary | None = None
) -> Run:
    """A run with its small tables read, so that a later writer does not change them."""

    def read() -> Run:
        run = Run(location, plan, summarised)
        _ = run.cells, run.results
        return run

    with suppress(FileNotFoundError, Replaced):  # A writer has just started.
        return read()
    return read()
