"""A candidate, and the hashes by which its cells are found again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hfsweep.data import Dataset
from hfsweep.digest import digest
from hfsweep.plugins import Code
from hfsweep.spec.description import (
    as_json,
    is_importable,
    objects_in,
    pickled_hash,
    reference,
    written_params,
)
from hfsweep.spec.protocol import Recipe
from hfsweep.spec.step import Step
from hfsweep.validation import Splitter, splitter_for
from hfsweep.versions import code_hash, library_versions


@dataclass(eq=False)
class Candidate:
    dataset: Dataset
    recipe: Recipe
    columns: dict[str, Any]
    """As in the run's tables."""
    key: str
    """The settings, with the data set by name. It survives an upgrade."""
    identity: str
    """All that decides the results, and no name."""
    seeds: set[int] = field(default_factory=set)
    timeout: float = 0

    @property
    def id(self) -> str:
        return str(self.columns["candidate_id"])

    @cached_property
    def splitter(self) -> Splitter:
        return splitter_for(self.recipe.protocol.validation)

    @cached_property
    def levels(self) -> int:
        """Of the column that decides the splits."""
        column = self.splitter.column
        return len(self.splitter.levels(self.dataset.extras[column]).categories) if column else 0

    @property
    def fold_count(self) -> int:
        return self.splitter.count(self.levels)

    def cell_id(self, seed: int) -> str:
        return digest(self.identity, seed)

    def cell_key(self, seed: int) -> str:
        return digest(self.key, seed)


class Candidates:
    """The candidates of a run. One that is asked for twice, say by two papers, is computed once."""

    def __init__(self) -> None:
        self.by_id: dict[str, Candidate] = {}
        self.code = Code()
        self.plugin_hashes: dict[str, str] = {}
        self.plugin_folders: dict[str, Path] = {}
        self._environment = digest(code_hash(), library_versions())
        self._steps: dict[Step, tuple[str, str]] = {}

    def add(
        self, dataset: Dataset, data_settings: Mapping[str, Any], recipe: Recipe, folder: Path
    ) -> Candidate:
        described = [self.describe(step, folder) for step in (*recipe.selectors, recipe.learner)]
        *selector_params, learner_params = (params for params, _ in described)
        protocol = recipe.protocol.written()
        # One selector's parameters stand alone, and a chain's in a list.
        chain = f"[{', '.join(selector_params)}]" if len(selector_params) > 1 else "".join(selector_params)
        settings = {
            "selector": "+".join(step.name for step in recipe.selectors) or "none",
            "selector_params": chain or "{}",
            "learner": recipe.learner.name,
            "learner_params": learner_params,
            "protocol": as_json(protocol),
            "leaks": ",".join(recipe.leaks),
        }
        code = [code for _, code in described]
        made_up = protocol["resample"] if "resample_before_split" in recipe.leaks else None
        made_up = [made_up, "repeated"] if "repeated_rows" in recipe.leaks else made_up
        columns = {
            "candidate_id": digest(dataset.name, dataset.data_id, settings, code),
            "dataset": dataset.name,
            "data_id": dataset.data_id,
            **settings,
            "splits_id": digest(
                dataset.data_id, protocol["validation"], "duplicates" in recipe.leaks, made_up
            ),
            "in_sweep": False,
        }
        key = digest(dataset.name, data_settings, settings)
        candidate = Candidate(
            dataset, recipe, columns, key, digest(dataset.data_id, settings, code, self._environment)
        )
        return self.by_id.setdefault(candidate.id, candidate)

    def describe(self, step: Step, folder: Path) -> tuple[str, str]:
        """A step's parameters as JSON, and a hash of the user's code behind it."""
        if step not in self._steps:
            params = written_params(step)
            objects = list(objects_in([step.prototype, params]))
            modules = {reference(value).partition(":")[0] for value in objects if is_importable(value)}
            if step.is_plugin and step.prototype is None:
                modules.add(step.name.partition(":")[0])
            pickled = [pickled_hash(value) for value in objects if not is_importable(value)]
            modules = modules.union(*(named for _, named in pickled))
            hashes = [each for each, _ in pickled]
            code = digest(self._hash_modules(modules, folder), hashes) if modules or pickled else ""
            if code:
                self.plugin_hashes[step.name], self.plugin_folders[step.name] = code, folder
            self._steps[step] = as_json(params), code
        return self._steps[step]

    def _hash_modules(self, modules: Iterable[str], folder: Path) -> str:
        code = Code()
        for module in modules:
            code.add(module, folder)
        self.code.include(code)
        return code.hash()
