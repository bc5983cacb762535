"""A candidate, and the hashes by which its cells are found again."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hfsweep.data import Dataset
from hfsweep.digest import digest
from hfsweep.errors import InputError
from hfsweep.plan.estimators import import_plugin
from hfsweep.plugins import Code
from hfsweep.spec.description import (
    as_json,
    is_importable,
    objects_in,
    pickled_hash,
    reference,
    written_params,
)
from hfsweep.spec.grid import read_entry
from hfsweep.spec.protocol import Protocol, Recipe
from hfsweep.spec.step import Step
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

    @property
    def fold_count(self) -> int:
        validation = self.recipe.protocol.validation
        return self.dataset.extras[validation.by].nunique() if validation.by else validation.folds or 1

    def cell_id(self, seed: int) -> str:
        return digest(self.identity, seed)

    def cell_key(self, seed: int) -> str:
        return digest(self.key, seed)


class Candidates:
    """The candidates of a run. One that is asked for twice, say by two papers, is computed once."""

    def __init__(self) -> None:
        self.by_id: dict[str, Candidate] = {}
        self.code = Code()
        self.plugins: dict[str, str] = {}
        self._environment = digest(code_hash(), library_versions())
        self._steps: dict[Step, tuple[str, str]] = {}

    def add(
        self, dataset: Dataset, data_settings: Mapping[str, Any], recipe: Recipe, folder: Path
    ) -> Candidate:
        described = [self.describe(step, folder) for step in (*recipe.selectors, recipe.learner)]
        *selector_params, learner_params = (params for params, _ in described)
        protocol = recipe.protocol.written()
        settings = {
            "selector": "+".join(step.name for step in recipe.selectors) or "none",
            "selector_params": f"[{', '.join(selector_params)}]"
            if selector_params[1:]
            else "".join(selector_params) or "{}",
            "learner": recipe.learner.name,
            "learner_params": learner_params,
            "protocol": as_json(protocol),
            "leaks": ",".join(recipe.leaks),
        }
        code = [code for _, code in described]
        made_up = protocol["resample"] if "resample_before_split" in recipe.leaks else None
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
                self.plugins[step.name] = code
            self._steps[step] = as_json(params), code
        return self._steps[step]

    def _hash_modules(self, modules: Iterable[str], folder: Path) -> str:
        code = Code()
        for module in modules:
            code.add(module, folder)
        self.code.own |= code.own
        self.code.installed_modules |= code.installed_modules
        return code.hash()


def recipe_from(columns: Mapping[str, Any], folder: Path) -> Recipe:
    """The way back, from a candidate's columns."""
    names = [] if columns["selector"] == "none" else columns["selector"].split("+")
    params = _loads(columns["selector_params"])
    chain = zip(names, params if isinstance(params, list) else [params], strict=False)
    return Recipe(
        tuple(_step(name, given, folder) for name, given in chain),
        _step(columns["learner"], _loads(columns["learner_params"]), folder),
        Protocol.model_validate_json(columns["protocol"]),
        tuple(filter(None, columns["leaks"].split(","))),
    )


def _loads(text: str) -> Any:
    def classes_as_numbers(
        mapping: dict[str, Any],
    ) -> dict[Any, Any]:  # JSON spells class_weight's keys as text.
        return {int(key): value for key, value in mapping.items()} if set(mapping) <= {"0", "1"} else mapping

    return json.loads(text, object_hook=classes_as_numbers)


def _step(name: str, params: dict[str, Any], folder: Path) -> Step:
    if name.startswith("__main__:") or "<" in name or '"<object>"' in as_json(params):
        raise InputError(
            f"{name} was given as a Python object, which a run does not store. Call hfsweep.run again with "
            "the same sweep (it computes nothing) and use the Run that it returns."
        )
    if ":" in name:
        import_plugin(name, folder)
    return read_entry({name: params}).steps()[0]
