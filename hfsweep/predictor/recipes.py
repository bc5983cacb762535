"""A candidate's recipe, read back from its columns in a run's tables."""

import json
from typing import Any

import pandas as pd

from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.errors import InputError
from hfsweep.plan.candidates import Candidates
from hfsweep.plan.estimators import import_plugin
from hfsweep.spec.description import as_json
from hfsweep.spec.grid import read_entry
from hfsweep.spec.protocol import Protocol, Recipe
from hfsweep.spec.step import Step
from hfsweep.store.manifest import places


def recipe_of(run: AnalysedRun, cell: "pd.Series[Any]") -> Recipe:
    names = [] if cell["selector"] == "none" else cell["selector"].split("+")
    params = json.loads(cell["selector_params"], object_hook=_classes_as_numbers)
    chain = zip(names, params if isinstance(params, list) else [params], strict=False)
    learner_params = json.loads(cell["learner_params"], object_hook=_classes_as_numbers)
    return Recipe(
        tuple(_step(name, given, run) for name, given in chain),
        _step(cell["learner"], learner_params, run),
        Protocol.model_validate_json(cell["protocol"]),
        tuple(filter(None, cell["leaks"].split(","))),
    )


def _classes_as_numbers(mapping: dict[str, Any]) -> dict[Any, Any]:
    """JSON spells the keys of `class_weight` as text."""
    return {int(key): value for key, value in mapping.items()} if set(mapping) <= {"0", "1"} else mapping


def _step(name: str, params: dict[str, Any], run: AnalysedRun) -> Step:
    if name.startswith("__main__:") or "<" in name or '"<object>"' in as_json(params):
        raise InputError(
            f"{name} was given as a Python object, which a run does not store. Call hfsweep.run again with "
            "the same sweep (it computes nothing) and use the Run that it returns."
        )
    (step,) = read_entry({name: params}).steps()
    if step.is_plugin:
        manifest, module = run.manifest, name.partition(":")[0].partition(".")[0]
        found = list(
            places(manifest.get("plugin_folders", {}).get(name) or manifest["folder"], manifest, run.folder)
        )
        folder = next(
            (at for at in found if (at / module).is_dir() or (at / f"{module}.py").exists()), found[0]
        )
        import_plugin(name, folder)
        _, code = Candidates().describe(step, folder)
        if code != manifest["plugins"][name]:
            raise InputError(f"{name} has changed since it was evaluated. Run the sweep again first.")
    return step
