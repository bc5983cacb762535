"""Turns the grid of a sweep or of a paper's experiment into checked candidates."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from hfsweep.data import Dataset, load
from hfsweep.data.guards.questions import questions
from hfsweep.errors import InputError
from hfsweep.evaluation.tuning import with_tuning_metric
from hfsweep.plan import feasibility
from hfsweep.plan.candidates import Candidate, Candidates
from hfsweep.plan.columns import check_learner_columns, check_selector_columns
from hfsweep.plan.estimators import check_learner, check_selector
from hfsweep.spec.dataset import DatasetSpec
from hfsweep.spec.description import as_json
from hfsweep.spec.grid import Entry, read_chain, read_entry, under
from hfsweep.spec.protocol import PICKS, Protocol, Recipe
from hfsweep.spec.step import Step
from hfsweep.spec.sweep import MAX_CELLS, Grid
from hfsweep.validation import splitter_for

MAX_CANDIDATES = 100_000
CHECKED_SEEDS = 100
SCORE = Step("score")


@dataclass(frozen=True)
class Loaded:
    dataset: Dataset
    spec: DatasetSpec
    folder: Path  # which the spec's paths start from
    keep: list[str]

    @property
    def requests(self) -> dict[str, Any]:
        """What is asked of the data beyond its cells, and so is not in its `data_id`."""
        cohort = self.dataset.card.get("external", {}).get("data_id")
        asked = {"external": cohort, "subgroups": self.spec.subgroups, "id": self.spec.id}
        labels = {"labels": self.spec.labels} if self.spec.labels else {}
        return {key: value for key, value in asked.items() if value is not None} | labels


class Planner:
    def __init__(self) -> None:
        self.candidates = Candidates()
        self.datasets: dict[tuple[str, str], Loaded] = {}
        self.questions: list[str] = []
        self._loaded: dict[Any, Loaded] = {}
        self._checked_splits: set[Any] = set()
        self._cells = 0

    def add_grid(self, grid: Grid, folder: Path, seeds: list[int], timeout: float) -> list[Candidate]:
        chains, learners = self._read_entries(grid, folder, len(seeds))
        protocol, leaks = grid.alone(), tuple(grid.leaks)
        if picks := [leak for leak in leaks if leak in PICKS]:
            raise InputError(
                f"{picks[0]} chooses what is reported, so only a paper file can have it", "leaks"
            )
        if "tune_on_test" in leaks and not (protocol.tuning or protocol.learns_decision):
            raise InputError("tune_on_test needs something to tune, and there is `tuning: none`", "leaks")
        for position, steps in enumerate(learners):
            with under("learners", position):
                for step in steps:
                    feasibility.check_score_kind(step, protocol)
        listed = [step for steps in learners for step in steps]
        protocols = {step: with_tuning_metric(protocol, step) for step in listed if step.name != SCORE.name}
        every_chain = [chain for options in chains for chain in options]
        recipes = [Recipe(chain, *learner, leaks) for chain in every_chain for learner in protocols.items()]
        added, column = [], splitter_for(grid.validation).column
        for position, spec in enumerate(grid.datasets):
            with under("datasets", position):
                dataset = self._load(spec, folder, [column] if column else [])
            self.questions += questions(dataset.card, spec, leaks)
            with under("tuning"):
                feasibility.check_metric(dataset, protocol.tuning.metric if protocol.tuning else None)
            feasibility.check_leaks(dataset, protocol, leaks)
            self._check_splits(dataset, protocol, leaks, seeds)
            feasibility.check_columns(dataset, protocol, leaks)
            for index, options in enumerate(chains):
                with under("selectors", index):
                    for chain in filter(None, options):
                        feasibility.check_named_columns(dataset, chain[0])
                        feasibility.check_chosen(dataset, chain, leaks)
                        check_selector_columns(dataset, leaks, chain)
            for index, steps in enumerate(learners):
                with under("learners", index):
                    for step in steps:
                        feasibility.check_outcome(dataset, step)
                        check_learner_columns(dataset, leaks, every_chain, step)
            scores = [_score_recipe(name, protocol, leaks) for name in dataset.scores.columns]
            added += [self._add(dataset, recipe, folder, seeds, timeout) for recipe in (*recipes, *scores)]
        return list(dict.fromkeys(added))

    def with_leaks(
        self, candidate: Candidate, leaks: Iterable[str], folder: Path, seeds: list[int]
    ) -> Candidate:
        recipe = replace(candidate.recipe, leaks=tuple(leaks))
        try:
            self._check_splits(candidate.dataset, recipe.protocol, recipe.leaks, seeds)
        except InputError as error:
            closed = ", ".join(leak for leak in candidate.recipe.leaks if leak not in recipe.leaks)
            raise InputError(f"in the rerun with {closed} closed, {error}", *error.at) from None
        return self._add(candidate.dataset, recipe, folder, seeds, candidate.timeout)

    def _check_splits(
        self, dataset: Dataset, protocol: Protocol, leaks: tuple[str, ...], seeds: list[int]
    ) -> None:
        # Stratified splits are alike for every seed.
        seeds = seeds[: 1 if protocol.validation.stratify else CHECKED_SEEDS]
        key = dataset.data_id, as_json(protocol.written()), leaks, tuple(seeds)
        if key not in self._checked_splits:
            for seed in seeds:
                feasibility.check_splits(dataset, protocol, leaks, seed)
            self._checked_splits.add(key)

    def _add(
        self, dataset: Dataset, recipe: Recipe, folder: Path, seeds: list[int], timeout: float
    ) -> Candidate:
        settings = self.datasets[dataset.name, dataset.data_id].spec.settings()
        candidate = self.candidates.add(dataset, settings, recipe, folder)
        # Further seeds would test the same patients with the same training rows.
        candidate.seeds.update(seeds[:1] if candidate.splitter.has_fixed_splits else seeds)
        candidate.timeout = max(candidate.timeout, timeout)
        return candidate

    def _read_entries(
        self, grid: Grid, folder: Path, seeds: int
    ) -> tuple[list[list[tuple[Step, ...]]], list[list[Step]]]:
        """The options that each item of `selectors` and of `learners` stands for."""
        chains: list[list[Entry]] = []
        learners: list[Entry] = []
        for position, given in enumerate(grid.selectors):
            with under("selectors", position):
                chains.append(read_chain(given))
        for position, given in enumerate(grid.learners):
            with under("learners", position):
                learners.append(read_entry(given))
        selections = sum(math.prod(link.size for link in chain) for chain in chains)
        self._count(len(grid.datasets) * selections * sum(entry.size for entry in learners), seeds)

        for position, chain in enumerate(chains):
            for index, link in enumerate(chain):
                with under("selectors", position, *([index] if len(chain) > 1 else [])):
                    check_selector(link, folder)
        for position, entry in enumerate(learners):
            with under("learners", position):
                learners[position] = check_learner(entry, folder, tuned=grid.tuning is not None)
        options = [
            list(product(*(link.steps() for link in chain if link.name != "none"))) for chain in chains
        ]
        return options, [entry.steps() for entry in learners]

    def _count(self, candidates: int, seeds: int) -> None:
        self._cells += candidates * seeds
        if self._cells > MAX_CELLS or candidates > MAX_CANDIDATES:
            raise InputError(
                f"the grid has {candidates:,} candidates and the run {self._cells:,} cells. "
                f"The limits are {MAX_CANDIDATES:,} and {MAX_CELLS:,}; split the sweep."
            )

    def _load(self, spec: DatasetSpec, folder: Path, keep: list[str]) -> Dataset:
        key = as_json(spec.written()), id(spec.frame), folder, tuple(keep)
        if key not in self._loaded:
            self._loaded[key] = Loaded(load(spec, folder, keep), spec, folder, keep)
        loaded = self._loaded[key]
        identity = loaded.dataset.name, loaded.dataset.data_id
        self.datasets[identity] = _fuller(self.datasets.get(identity, loaded), loaded)
        return self.datasets[identity].dataset


def _score_recipe(column: str, protocol: Protocol, leaks: tuple[str, ...]) -> Recipe:
    """On the same splits, and with its values as they are."""
    resample = protocol.resample if "resample_before_split" in leaks else "none"
    own = protocol.alone(prepare={"scale": "none"}, tuning=None, resample=resample)
    return Recipe((Step("columns", {"keep": [column]}),), SCORE, own, leaks)


def _fuller(earlier: Loaded, later: Loaded) -> Loaded:
    """Uses with equal name and content are one data set in the run, so one must ask for all that both do."""
    if later.requests.items() <= earlier.requests.items():
        return earlier
    if earlier.requests.items() <= later.requests.items():
        return later
    asked = earlier.requests | later.requests
    differing = [key for key in asked if earlier.requests.get(key) != later.requests.get(key)]
    raise InputError(
        f"{later.dataset.name} is used earlier in this run with the same content, but differs in "
        f"{' and '.join(f'`{key}`' for key in differing)}. Give these in one place only, or alike in both."
    )
