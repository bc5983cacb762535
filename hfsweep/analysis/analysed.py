"""A stored run with the tables that are derived from it."""

import os
from functools import cached_property, partial
from typing import Any, NamedTuple

import pandas as pd

from hfsweep.evaluation.units import final_fit_id
from hfsweep.store.folder import Folder
from hfsweep.store.tables import StoredRun

# `fitted_as` is the cell whose seed the final fit uses. Its id changes with the code and the libraries.
FINAL_FIT = ["dataset", "data_id", "candidate_id", "external_id", "fitted_as"]
EXTERNAL = [*FINAL_FIT, "score_kind", "row", "group", "y_true", "y_pred", "score"]


class Summary(NamedTuple):
    table: pd.DataFrame
    draws: dict[tuple[str, str], Any]
    """The ranking metric's resamples, by data set and candidate. They spare a leaderboard the work."""


class AnalysedRun(StoredRun):
    """The analyses are imported on use, so that `status` does not wait for SciPy."""

    def __init__(
        self,
        location: str | os.PathLike[str] | Folder,
        ending: dict[str, Any] | None = None,
        summarised: Summary | None = None,
    ) -> None:
        super().__init__(location, ending)
        if summarised:
            self.summarised = summarised

    @cached_property
    def summarised(self) -> Summary:
        # A summary without this column was made under older rules for AUC, intervals and leaders.
        if self.is_published and "common_mean" in (stored := self.stored("summary")):
            return Summary(stored, {})
        from hfsweep.analysis.summary import summarize

        read = partial(self.read, "predictions")
        return Summary(*summarize(self.results, self.rows, read, self.manifest["metric"], self.cells))

    @property
    def summary(self) -> pd.DataFrame:
        return self.summarised.table

    @cached_property
    def claims(self) -> pd.DataFrame:
        if self.is_published:
            return self.stored("claims")
        from hfsweep.analysis.verdicts import judge

        predictions, folds = partial(self.read, "predictions"), partial(self.read, "folds")
        return judge(self.manifest["papers"], self.experiments, self.results, self.rows, predictions, folds)

    def first_cell(self, candidate_id: str) -> "pd.Series[Any]":
        """Its seed is that of the candidate's fit on all rows."""
        return self.cells[self.cells["candidate_id"] == candidate_id].sort_values("seed").iloc[0]

    @cached_property
    def final_fits(self) -> pd.DataFrame:
        """For each leader with an external cohort: FINAL_FIT, and the `cell_id` and `seed` of its work."""
        from hfsweep.analysis.ranking import leaders

        cohorts = {(e["name"], e["data_id"]): e["card"].get("external") for e in self.manifest["datasets"]}
        fits = []
        for best in (
            leaders(self.summary, self.manifest["metric"]).itertuples() if any(cohorts.values()) else ()
        ):
            if cohort := cohorts[best.dataset, best.data_id]:
                cell = self.first_cell(str(best.candidate_id))
                work = final_fit_id(cell.cell_id, cohort["data_id"]), cell.seed
                fits.append(
                    (best.dataset, best.data_id, best.candidate_id, cohort["data_id"], cell.cell_id, *work)
                )
        return pd.DataFrame(fits, columns=[*FINAL_FIT, "cell_id", "seed"])

    @cached_property
    def external(self) -> pd.DataFrame:
        """The leaders' predictions for their external cohorts."""
        if not any("external" in entry["card"] for entry in self.manifest["datasets"]):
            return pd.DataFrame(columns=EXTERNAL)
        has_file = self.folder.size("external.parquet") is not None
        if self.is_published:
            is_expected = has_file or "external.parquet" in self.manifest.get("files", ())
            return self.stored("external") if is_expected else pd.DataFrame(columns=EXTERNAL)
        fits, found = self.final_fits.merge(self.computed, on="cell_id"), []
        if len(fits):
            scored = fits[[*FINAL_FIT, "cell_id", "score_kind"]].merge(self.read("predictions", fits.cell_id))
            found.append(scored.astype({"row": "int64"}).merge(self.parts.plan_table("cohorts"))[EXTERNAL])
        # The file may be the only copy, as in format 1. Its rows stay until a new fit replaces them.
        waiting = self.final_fits[~self.final_fits.dataset.isin(fits.dataset)]
        if has_file and len(waiting):
            cohorts = waiting[["dataset", "data_id", "external_id"]].drop_duplicates()
            stored = self.stored("external").merge(cohorts)
            found.append(stored[stored.fitted_as.isin(self.cells.cell_id)])
        return pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=EXTERNAL)

    @cached_property
    def unscored(self) -> list[str]:
        """The data sets whose leader has no predictions for its cohort."""
        fits = self.final_fits
        return [*fits.dataset[~fits.fitted_as.isin(self.external.fitted_as)].unique()]

    @cached_property
    def external_errors(self) -> list[dict[str, Any]]:
        if self.is_published:
            return list(self.manifest.get("external_errors", ()))
        failed = self.final_fits.merge(self.computed.query("status != 'ok'"), on="cell_id")
        return [dict(fit) for _, fit in failed[[*FINAL_FIT, "error"]].iterrows()]
