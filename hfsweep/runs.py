"""A run's tables as data frames."""

import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hfsweep.errors import InputError
from hfsweep.store.folder import Folder
from hfsweep.store.parts import Parts, check_format
from hfsweep.store.records import COUNTS, SCHEMAS

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from hfsweep.analysis.bootstrap import Draws
    from hfsweep.data import Dataset
    from hfsweep.spec.protocol import Recipe

MANIFEST = "manifest.json"
MERGE_SECONDS = 20
LONG_TABLES = ("predictions", "folds", "trials")
SHORT_TABLES = ("cells", "rows", "experiments", "results", "summary", "claims", "external")


class Run:
    """The folder that a sweep wrote.

    A table comes from its file at the top of the folder. While a run is going, or after it was stopped, those
    files lag behind, and the table is derived from the parts.
    """

    def __init__(
        self,
        location: str | os.PathLike[str] | Folder,
        *,
        from_parts: bool = False,
        recipes: Mapping[str, "Recipe"] | None = None,
        datasets: Mapping[str, "Dataset"] | None = None,
    ) -> None:
        self.folder = location if isinstance(location, Folder) else Folder(location)
        self.location = self.folder.location
        self.parts = Parts(self.folder)
        self.recipes = recipes or {}
        """By candidate; known only to the process that ran the sweep, and needed only for Python objects."""
        self.datasets = datasets or {}
        """By data_id; likewise, and needed only for data frames."""
        self.written: set[str] = set()
        """The tables whose files are up to date."""
        self.draws: dict[tuple[str, str], Draws] = {}
        """Of the ranking metric, by data set and candidate; left by computing `summary`, for the report."""
        self._groups: dict[tuple[str, int | None], list[list[str]]] = {}
        published = self.folder.size(MANIFEST) is not None
        if not (published or self.parts.has_plan):
            raise InputError(f"{self.location} is not a run: it has no {MANIFEST}")
        if published and not from_parts:
            self.manifest: dict[str, Any] = self.folder.read_json(MANIFEST)
            check_format(self.manifest, self.folder)
            # A copy that was handed on without its parts has only these files to go by.
            if not self.parts.has_plan or self.manifest["state"] == self.parts.state:
                self.written = {*LONG_TABLES, *SHORT_TABLES}
                return
        self.manifest = dict(self.parts.plan)

    def __repr__(self) -> str:
        return f"Run({self.location!r})"

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every cell of the sweep, computed or not."""
        return self._planned("cells")

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self._planned("rows")

    @cached_property
    def experiments(self) -> pd.DataFrame:
        return self._planned("experiments")

    @cached_property
    def results(self) -> pd.DataFrame:
        if "results" in self.written:
            return self._stored("results")
        results = self.cells.merge(self._latest.drop(columns="part"), on="cell_id")
        # A failure makes them floats, even one that is no longer in the sweep.
        return results.astype(dict.fromkeys(COUNTS, "int64")) if results.tp.notna().all() else results

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.read("predictions")

    @cached_property
    def folds(self) -> pd.DataFrame:
        return self.read("folds")

    @cached_property
    def trials(self) -> pd.DataFrame:
        return self.read("trials")

    @cached_property
    def summary(self) -> pd.DataFrame:
        # A summary without this column was made under older rules for AUC, intervals and leaders.
        if "summary" in self.written and "common_mean" in (stored := self._stored("summary")):
            return stored
        from hfsweep.analysis.summary import summarize

        return summarize(self.results, self.rows, self._predictions_of, self._keep_draws, self.cells)

    @cached_property
    def claims(self) -> pd.DataFrame:
        if "claims" in self.written:
            return self._stored("claims")
        from hfsweep.analysis.verdicts import judge

        papers = self.manifest["papers"]
        return judge(papers, self.experiments, self.results, self.rows, self._predictions_of, self._folds_of)

    @cached_property
    def external(self) -> pd.DataFrame:
        """The winners' predictions for external cohorts. They take the data to make, so are only read."""
        if self.folder.size("external.parquet") is None:
            return pd.DataFrame(columns=["dataset", "data_id", "candidate_id"])
        stored = self._stored("external")
        return stored[stored.candidate_id.isin(self.cells.candidate_id)]

    def read(
        self, table: str, cell_ids: Collection[str] | None = None, columns: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Part of `predictions`, `folds` or `trials`, for runs whose tables do not fit in memory."""
        schema = SCHEMAS[table]
        wanted = list(columns or schema.names)
        with_id = list(dict.fromkeys(["cell_id", *wanted]))
        batches = [batch.select(wanted) for batch in self.scan(table, cell_ids, with_id)]
        frame: pd.DataFrame = pa.concat_tables([schema.empty_table().select(wanted), *batches]).to_pandas()
        return frame.astype({"row": "Int64"}) if "row" in frame else frame

    def scan(
        self, table: str, cell_ids: Collection[str] | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """The same as Arrow tables of bounded size. `columns` include `cell_id`."""
        if table not in self.written:
            latest = self._latest if cell_ids is None else self._latest[self._latest.cell_id.isin(cell_ids)]
            yield from self.parts.gather(table, latest, columns)
            return
        file = self._file(table)
        if cell_ids is None:
            yield from self.folder.read_batches(file, columns)
            return
        wanted, as_array = set(cell_ids), pa.array(list(cell_ids), pa.string())
        skip = {group for group, held in enumerate(self._cells_by_group(file)) if wanted.isdisjoint(held)}
        for batch in self.folder.read_batches(file, columns, skip):
            yield batch.filter(pc.is_in(batch["cell_id"], as_array))

    def refit(
        self, candidate: str | None = None, dataset: str | None = None, data: pd.DataFrame | None = None
    ) -> "Pipeline":
        """The best leak-free candidate, or a named one, fitted on all rows. It takes the user's data frame.

        `data` is the training frame, for a run that was made from one.
        """
        from hfsweep.predictor import refit

        return refit(self, candidate, dataset, data)

    @cached_property
    def _latest(self) -> pd.DataFrame:
        latest = self.parts.latest
        if self.manifest["fresh"]:
            latest = latest[latest.computed_by == self.manifest["invocation"]]
        return latest[latest.cell_id.isin(self.cells.cell_id)]

    def _cells_by_group(self, file: str) -> list[list[str]]:
        """So that reading a large table piece by piece does not go through all of it for every piece."""
        version = file, self.folder.size(file)  # Another process may have published since.
        if version not in self._groups:
            groups = self.folder.read_batches(file, ["cell_id"])
            self._groups[version] = [group["cell_id"].unique().to_pylist() for group in groups]
        return self._groups[version]

    def _keep_draws(self, dataset: str, candidate: str, draws: Mapping[str, "Draws"]) -> None:
        if (metric := self.manifest["metric"]) in draws:
            self.draws[dataset, candidate] = draws[metric]

    def _predictions_of(self, cell_ids: Collection[str]) -> pd.DataFrame:
        return self.read("predictions", cell_ids)

    def _folds_of(self, cell_ids: Collection[str]) -> pd.DataFrame:
        return self.read("folds", cell_ids)

    def _planned(self, table: str) -> pd.DataFrame:
        return self._stored(table) if table in self.written else self.parts.plan_table(table)

    def _stored(self, table: str) -> pd.DataFrame:
        frame: pd.DataFrame = self.folder.read_table(self._file(table)).to_pandas()
        return frame

    def _file(self, table: str) -> str:
        if self.folder.size(name := f"{table}.parquet") is None:
            remedy = f" `hfsweep report {self.location}` rebuilds it." if self.parts.has_plan else ""
            raise InputError(f"{self.folder.shown(name)} is missing.{remedy}")
        return name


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
