"""A stored run with the tables that are derived from it."""

import json
import os
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import pandas as pd

from hfsweep.evaluation.units import final_fit_id
from hfsweep.store.folder import Damaged, Folder
from hfsweep.store.tables import StoredRun

# `fitted_as` is the cell whose seed the final fit uses. Its id changes with the code and the libraries.
FINAL_FIT = ["dataset", "data_id", "candidate_id", "external_id", "fitted_as"]
FOLLOW_UP = ["time", "event", "horizon", "weight"]
EXTERNAL = [*FINAL_FIT, "score_kind", "row", "group", "y_true", "y_pred", "score", *FOLLOW_UP]
INSPECTION = ["dataset", "candidate_id", "task", "fitted_as", "status", "error", "answer"]
ESTIMATE = {"mean": "float64", "low": "float64", "high": "float64"}
EXPLAINED = {
    "importance": {"feature": "str", **ESTIMATE},
    "shapes": {"feature": "str", "value": "float64", "level": "str", "score": "float64"},
    "learning_curve": {"rows": "int64", **ESTIMATE},
    "coefficients": {"term": "str", "estimate": "float64", "low": "float64", "high": "float64"},
}
"""The tables that are lists in the inspections' answers, with their columns after the candidate's."""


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

    @cached_property
    def explanations(self) -> pd.DataFrame:
        """The usual mistakes, tried on the headline figures that reruns do not typically reach."""
        from hfsweep.analysis.mistakes import explanations

        return explanations(self, self.claims)

    def first_cell(self, candidate_id: str) -> "pd.Series[Any]":
        """Its seed is that of the candidate's fit on all rows."""
        return self.cells[self.cells["candidate_id"] == candidate_id].sort_values("seed").iloc[0]

    @cached_property
    def later_work(self) -> pd.DataFrame:
        """What follows the cells: FINAL_FIT, the `task`, and the `cell_id` and `seed` of its work."""
        from hfsweep.analysis.explained import to_explain, to_validate

        metric, asked = self.manifest["metric"], self.manifest["sweep"].get("explain", ())
        cohorts = {(e["name"], e["data_id"]): e["card"].get("external") for e in self.manifest["datasets"]}
        tasks = [
            (str(best.candidate_id), "external", cohort["data_id"])
            for best in (to_validate(self.summary, metric).itertuples() if any(cohorts.values()) else ())
            if (cohort := cohorts[best.dataset, best.data_id])
        ]
        tasks += [(*each, None) for each in to_explain(self.summary, metric, asked)]
        work = []
        for candidate_id, task, external_id in tasks:
            cell = self.first_cell(candidate_id)
            fit = cell.dataset, cell.data_id, candidate_id, external_id, cell.cell_id
            work.append((*fit, task, final_fit_id(cell.cell_id, external_id or task), cell.seed))
        return pd.DataFrame(work, columns=[*FINAL_FIT, "task", "cell_id", "seed"])

    @property
    def final_fits(self) -> pd.DataFrame:
        """The work that scores external cohorts."""
        return self.later_work[self.later_work.task == "external"]

    @cached_property
    def inspections(self) -> pd.DataFrame:
        """All other work that follows the cells, with its `status` and, as JSON, its `answer`."""
        has_file = self.folder.size(file := "inspections.parquet") is not None
        if self.is_published:
            is_expected = has_file or file in self.manifest.get("files", ())
            return self.stored("inspections") if is_expected else pd.DataFrame(columns=INSPECTION)
        wanted = self.later_work[self.later_work.task != "external"].astype({"cell_id": "str"})
        ended = wanted.merge(self.computed[["cell_id", "status", "error"]], how="left")
        found = ended.merge(self.read("answers", wanted.cell_id), how="left")[INSPECTION].astype("str")
        if has_file and found.status.isna().any() and not self.manifest["fresh"]:
            # The file may be the only copy.
            with suppress(Damaged):
                kept = found[found.status.isna()][INSPECTION[:4]].merge(self.stored("inspections"), "left")
                found = pd.concat([found.dropna(subset="status"), kept], ignore_index=True)
        return found.fillna({"status": "missing"})

    def explained(self, table: str) -> pd.DataFrame:
        columns = {"dataset": "str", "candidate_id": "str", **EXPLAINED[table]}
        rows = [
            {"dataset": each.dataset, "candidate_id": each.candidate_id, **row}
            for each in self.inspections.dropna(subset="answer").itertuples()
            for row in json.loads(str(each.answer)).get(table, ())
        ]
        return pd.DataFrame(rows, columns=list(columns)).astype(columns)

    @property
    def importance(self) -> pd.DataFrame:
        return self.explained("importance")

    @property
    def shapes(self) -> pd.DataFrame:
        return self.explained("shapes")

    @property
    def learning_curve(self) -> pd.DataFrame:
        return self.explained("learning_curve")

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.explained("coefficients")

    @cached_property
    def external(self) -> pd.DataFrame:
        """The predictions for the external cohorts: the leaders', and those that they are compared with."""
        if not any("external" in entry["card"] for entry in self.manifest["datasets"]):
            return pd.DataFrame(columns=EXTERNAL)
        has_file = self.folder.size("external.parquet") is not None
        if self.is_published:
            is_expected = has_file or "external.parquet" in self.manifest.get("files", ())
            return self._stored_external() if is_expected else pd.DataFrame(columns=EXTERNAL)
        fits, found = self.final_fits.merge(self.computed, on="cell_id"), []
        if len(fits):
            scored = fits[[*FINAL_FIT, "cell_id", "score_kind"]].merge(self.read("predictions", fits.cell_id))
            cohorts = self.parts.plan_table("cohorts")
            scored = scored.astype({"row": "int64"}).merge(cohorts, on=["external_id", "row"])
            found.append(scored[[*EXTERNAL, *scored.filter(regex="^subgroup:")]])
        # The file may be the only copy, as in format 1. Its rows stay until a new fit replaces them.
        waiting = self.final_fits[~self.final_fits.dataset.isin(fits.dataset)]
        if has_file and len(waiting):
            cohorts = waiting[["dataset", "data_id", "external_id"]].drop_duplicates()
            stored = self._stored_external().merge(cohorts)
            found.append(stored[stored.fitted_as.isin(self.cells.cell_id)])
        return pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=EXTERNAL)

    @cached_property
    def external_summary(self) -> pd.DataFrame:
        """Each cohort's metrics and calibration, with intervals."""
        from hfsweep.analysis.external import external_summary

        return external_summary(self.external)

    def _stored_external(self) -> pd.DataFrame:
        stored = self.stored("external")
        return stored.reindex(columns=stored.columns.union(EXTERNAL, sort=False))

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
