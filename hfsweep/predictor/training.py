"""The data that a run was evaluated on, read again and checked against its hash."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.data import Dataset, load
from hfsweep.data.copies import patterns
from hfsweep.data.reading.files import FRAME
from hfsweep.data.reading.source import with_defaults
from hfsweep.errors import InputError
from hfsweep.evaluation import fitting
from hfsweep.plan import Plan
from hfsweep.predictor.recipes import recipe_of
from hfsweep.spec.dataset import DatasetSpec
from hfsweep.spec.paths import located
from hfsweep.store.manifest import places
from hfsweep.versions import code_hash, library_versions


def manifest_entry(run: AnalysedRun, candidate: "pd.Series[Any]") -> dict[str, Any]:
    key = candidate["dataset"], candidate["data_id"]
    entries: list[dict[str, Any]] = run.manifest["datasets"]
    return next(entry for entry in entries if (entry["name"], entry["data_id"]) == key)


def folders_of(run: AnalysedRun, entry: dict[str, Any]) -> list[Path]:
    """Where a data set's paths may start from, the likeliest first."""
    found = [*dict.fromkeys(places(entry.get("folder") or run.manifest["folder"], run.manifest, run.folder))]
    return [each for each in found if located(entry["spec"].get("path") or "", each).exists()] or found[:1]


def training_data(
    run: AnalysedRun, entry: dict[str, Any], data: pd.DataFrame | None = None, plan: Plan | None = None
) -> tuple[Dataset, DatasetSpec]:
    spec = DatasetSpec.model_validate(entry["spec"])
    if data is not None:
        spec = spec.model_copy(update={"frame": data, "path": None})
    elif entry["card"]["source"] != FRAME:
        spec = with_defaults(spec)
    elif plan:
        return next(dataset for dataset in plan.datasets if dataset.data_id == entry["data_id"]), spec
    else:
        raise InputError(
            f"{entry['name']} was a data frame, which a run does not store. In Python: run.refit(data=frame)."
        )
    spec, problems = spec.model_copy(update={"external": None}), []
    read = load if "patients" in entry["card"] else partial(_as_first_released, entry["card"])
    for folder in folders_of(run, entry):
        try:
            dataset = read(spec, folder, entry["keep"])
        except InputError as error:
            problems.append(f"the training data is needed to refit, and cannot be read as it was: {error}")
            continue
        if dataset.data_id == entry["data_id"]:
            return dataset, spec
        problems.append(
            f"the training data ({dataset.card['source']}) has changed since the run, so a model fitted "
            "on it would not be the one that was evaluated. Restore it, or run the sweep again."
        )
    raise InputError(problems[0])


def _as_first_released(card: dict[str, Any], spec: DatasetSpec, folder: Path, keep: list[str]) -> Dataset:
    """Release 0.1 held fewer rows together, and its card says which."""
    group = next((column["name"] for column in card["columns"] if column["role"] == "group"), False)
    dataset = load(spec.model_copy(update={"group": group, "duplicates": "ignore"}), folder, keep)
    dataset = dataset if spec.built_in else replace(dataset, filled={})
    copies = patterns(dataset.features()) if card["repeats"]["action"] == "grouped" else None
    return replace(dataset, copies=copies)


def software_caution(run: AnalysedRun) -> str | None:
    """Only a caution: a run is meant to outlive the versions that computed it."""
    before = run.manifest["versions"]
    changes = ["hfsweep's computing code"] if run.manifest["code"] != code_hash() else []
    changes += [
        f"{name} ({before[name]}, now {now})"
        for name, now in library_versions().items()
        if before.get(name, now) != now
    ]
    if not changes:
        return None
    return (
        f"Changed since the run: {', '.join(changes)}. The refitted model may differ from the one that was "
        "evaluated; run the sweep again to be sure."
    )


def fit(
    run: AnalysedRun, candidate: "pd.Series[Any]", dataset: Dataset, plan: Plan | None = None
) -> Pipeline:
    cell = run.first_cell(candidate["candidate_id"])
    planned = (each.recipe for each in (plan.candidates if plan else ()) if each.id == cell["candidate_id"])
    recipe = next(planned, None) or recipe_of(run, cell)
    with _blamed_on_the_model(f"{candidate['learner']} could not be fitted on all rows of {dataset.name}"):
        return fitting.fit_all_rows(dataset, recipe, int(cell["seed"]))


@contextmanager
def _blamed_on_the_model(problem: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as failure:  # A learner may raise anything.
        raise InputError(f"{problem}: {type(failure).__name__}: {failure}") from failure


def features_of(candidate: "pd.Series[Any]", dataset: Dataset) -> pd.DataFrame:
    """All that a candidate may read. Its first step names those that it does."""
    return dataset.features(candidate["leaks"].split(",")).join(dataset.scores)


def decide(pipeline: Pipeline, features: pd.DataFrame) -> tuple[Any, Any]:
    with _blamed_on_the_model("the refitted model could not score these rows"):
        return fitting.decide(pipeline, features)
