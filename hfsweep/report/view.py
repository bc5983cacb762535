"""A run as the sections see it: its tables, with each analysis done once."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from hfsweep.analysis.added_value import Gain, added_value
from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.analysis.diagnostics import Diagnostics, diagnose
from hfsweep.analysis.effort import tuning_history
from hfsweep.analysis.external import Cohort, cohorts
from hfsweep.analysis.intervals import Interval
from hfsweep.analysis.ladder import ladder
from hfsweep.analysis.leaderboard import leaderboards
from hfsweep.analysis.predictions import matching
from hfsweep.analysis.ranking import CHANCE, SAME_SPLITS, contenders
from hfsweep.analysis.stability import Stability, selection_stability
from hfsweep.report.claims import worded_claims
from hfsweep.report.names import Words, dataset_names, named
from hfsweep.report.tables import rows_of


@dataclass(frozen=True, eq=False)
class Board:
    """The candidates of one data set that were tested on the same splits."""

    entries: pd.DataFrame  # the leaderboard, named, best first
    figures: dict[tuple[str, str], tuple[float, float, float]]  # by (candidate_id, metric): mean, low, high
    winner: pd.Series | None  # there is none if every candidate has a leak or a failure
    selectors: pd.DataFrame

    @property
    def first(self) -> pd.Series:
        return self.entries.iloc[0]

    @property
    def metric(self) -> str:
        """The sweep's, unless these splits cannot give it."""
        return str(self.first["metric"])

    @property
    def baseline(self) -> pd.Series:
        return self.entries[self.entries["learner"] == "baseline"].sort_values("leaks", kind="stable").iloc[0]

    @property
    def models(self) -> pd.DataFrame:
        return self.entries[self.entries["learner"] != "baseline"]

    def figure(self, candidate_id: str, metric: str) -> tuple[float, float, float]:
        return self.figures.get((candidate_id, metric), (float("nan"),) * 3)


@dataclass(frozen=True)
class DataSet:
    name: str
    data_id: str
    label: str
    anchor: str
    card: dict[str, Any]
    words: Words
    in_sweep: bool
    papers: list[str]
    boards: list[Board]  # the one with most candidates first

    def part_of(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[(table["dataset"] == self.name) & (table["data_id"] == self.data_id)]


class RunView:
    def __init__(self, run: AnalysedRun) -> None:
        self.run = run
        self.manifest = run.manifest
        self.metric: str = run.manifest["metric"]
        self.read_predictions = partial(run.read, "predictions")
        self.words = {(entry["name"], entry["data_id"]): Words(entry) for entry in run.manifest["datasets"]}
        self._looks: dict[tuple[str, str], Diagnostics] = {}
        self._gains: dict[Board, list[Gain]] = {}

    @cached_property
    def datasets(self) -> list[DataSet]:
        """Those of the sweep first, then those that only papers use."""
        labels, cells = dataset_names(self.manifest), self.run.cells
        swept = set(cells.loc[cells["in_sweep"], ["dataset", "data_id"]].itertuples(index=False, name=None))
        cards = {(entry["name"], entry["data_id"]): entry["card"] for entry in self.manifest["datasets"]}
        uses = self.run.experiments.merge(
            cells.drop_duplicates(["dataset", "candidate_id"]), on="candidate_id"
        )
        papers = {key: list(part["paper"].unique()) for key, part in uses.groupby(["dataset", "data_id"])}
        boards = sorted(self._boards(), key=lambda board: -len(board.entries))
        return [
            DataSet(
                *key,
                labels[key],
                f"data-{position}",
                cards[key],
                self.words[key],
                key in swept,
                papers.get(key, []),
                [board for board in boards if (board.first["dataset"], board.first["data_id"]) == key],
            )
            for position, key in enumerate(sorted(cards, key=lambda key: key not in swept), 1)
        ]

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """The planned cells with their status, which is "missing" where there is no result, and error."""
        key = ["dataset", "cell_id"]
        cells = self.run.cells.merge(self.run.results[[*key, "status", "error"]], on=key, how="left")
        return cells.fillna({"status": "missing", "error": ""})

    @cached_property
    def claims(self) -> pd.DataFrame:
        return worded_claims(self.run)

    @cached_property
    def ladder(self) -> pd.DataFrame:
        run = self.run
        return ladder(run.claims, run.experiments, run.results, run.rows, self.read_predictions)

    @cached_property
    def stability(self) -> Stability:
        read = partial(self.run.read, "folds", columns=["cell_id", "features"])
        return selection_stability(self.run.results, read)

    @cached_property
    def _cohorts(self) -> dict[tuple[str, ...], Cohort]:
        return cohorts(self.run.external)

    def cohort(self, dataset: DataSet, candidate_id: str) -> Cohort | None:
        """The candidate's predictions for the external cohort, if it led and there is one."""
        return self._cohorts.get((dataset.name, dataset.data_id, candidate_id))

    def look(self, dataset: DataSet, candidate_id: str) -> Diagnostics:
        """Its held-out predictions."""
        if (key := (dataset.name, candidate_id)) not in self._looks:
            results, rows = dataset.part_of(self.run.results), dataset.part_of(self.run.rows)
            own = results[results["candidate_id"] == candidate_id]
            self._looks[key] = diagnose(own, self.read_predictions, rows)[candidate_id]
        return self._looks[key]

    def figures(self, dataset: DataSet, board: Board, candidate_id: str) -> dict[str, Interval]:
        """Every metric that a candidate has, and its calibration unless it is the baseline."""
        found = {metric: figure for (owner, metric), figure in board.figures.items() if owner == candidate_id}
        is_model = candidate_id in set(board.models["candidate_id"])
        if is_model and (look := self.look(dataset, candidate_id)).has_risks:
            found |= look.calibration.figures
        return found

    def gains(self, dataset: DataSet, board: Board) -> list[Gain]:
        """What further columns add, and how the models compare with existing scores."""
        if board not in self._gains:
            entries = board.entries[board.entries["standing"].isin(["leader", "tied", "worse"])]
            predictors = [column["name"] for column in dataset.card["columns"] if column["role"] == "feature"]
            results, rows = dataset.part_of(self.run.results), dataset.part_of(self.run.rows)
            self._gains[board] = added_value(entries, results, rows, self.read_predictions, predictors)
        return self._gains[board]

    def tuning(self, board: Board) -> pd.DataFrame:
        """Of the board's leak-free cells; of its leaky ones only if it has no others."""
        results = matching(self.run.results, board.first, *SAME_SPLITS)
        honest = board.models[board.models["leaks"] == ""]
        entries = honest if len(honest) else board.entries
        read = partial(self.run.read, "trials", columns=["cell_id", "fold", "trial", "value", "state"])
        return tuning_history(results[results["candidate_id"].isin(entries["candidate_id"])], read)

    def _boards(self) -> list[Board]:
        run, summary = self.run, contenders(self.run.summary)
        found = leaderboards(
            summary, run.results, run.rows, self.read_predictions, self.metric, run.summarised.draws
        )
        boards = []
        for _, entries in found.board.groupby(SAME_SPLITS):
            entries = named(
                _exact_baseline(entries),
                self.words[entries["dataset"].iloc[0], entries["data_id"].iloc[0]].column,
            )
            summaries, baselines, winners, selectors = (
                matching(table, entries.iloc[0], *SAME_SPLITS)
                for table in (summary, found.baselines, found.winners, found.selectors)
            )
            winners = winners.merge(entries[["candidate_id", "name"]], on="candidate_id")
            figures = {
                (row.candidate_id, row.metric): (row.mean, row.low, row.high)
                for table in (summaries, baselines)
                for row in rows_of(_exact_baseline(table))
            }
            boards.append(Board(entries, figures, winners.iloc[0] if len(winners) else None, selectors))
        return boards


def _exact_baseline(summary: pd.DataFrame) -> pd.DataFrame:
    exact = (summary["learner"] == "baseline") & summary["metric"].isin(CHANCE)
    return summary.assign(low=summary["low"].mask(exact), high=summary["high"].mask(exact))
