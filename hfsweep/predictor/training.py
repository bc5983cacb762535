"""The data that a run was evaluated on, read again and checked against its hash."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from sklearn.pipeline import Pipeline

from hfsweep.data import Dataset, load
from hfsweep.data.files import FRAME
from hfsweep.data.source import with_defaults
from hfsweep.errors import InputError
from hfsweep.evaluation.fitting import fit_all_rows, one_quiet_thread
from hfsweep.plan import revive
from hfsweep.spec.dataset import DatasetSpec
from hfsweep.spec.paths import located

if TYPE_CHECKING:
    from hfsweep.runs import Run


@dataclass(frozen=True)
class Training:
    dataset: Dataset
    spec: DatasetSpec
    folder: Path  # which the spec's paths start from

    def file(self, path: str) -> Path:
        return located(path, self.folder)


def manifest_entry(run: "Run", candidate: "pd.Series[Any]") -> dict[str, Any]:
    key = candidate["dataset"], candidate["data_id"]
    entries: list[dict[str, Any]] = run.manifest["datasets"]
    return next(entry for entry in entries if (entry["name"], entry["data_id"]) == key)


def training_data(run: "Run", entry: dict[str, Any], data: pd.DataFrame | None = None) -> Training:
    folder, spec = Path(run.manifest["folder"] or "."), DatasetSpec.model_validate(entry["spec"])
    from_frame = entry["card"]["source"] == FRAME
    if data is not None:
        spec = spec.model_copy(update={"frame": data, "path": None})
    elif not from_frame:
        spec = with_defaults(spec)
    elif entry["data_id"] in run.datasets:
        return Training(run.datasets[entry["data_id"]], spec, folder)
    else:
        raise InputError(
            f"{entry['name']} was a data frame, which a run does not store. In Python: run.refit(data=frame)."
        )
    try:
        dataset = load(spec.model_copy(update={"external": None}), folder, entry["keep"])
    except InputError as error:
        raise InputError(
            f"the training data is needed to refit, and cannot be read as it was: {error}"
        ) from None
    if dataset.data_id != entry["data_id"]:
        raise InputError(
            f"the training data ({dataset.card['source']}) has changed since the run, so a model fitted "
            "on it would not be the one that was evaluated. Restore it, or run the sweep again."
        )
    return Training(dataset, spec, folder)


def first_cell(run: "Run", candidate: "pd.Series[Any]") -> "pd.Series[Any]":
    """Its seed is the refit's."""
    cells: pd.DataFrame = run.cells[run.cells["candidate_id"] == candidate["candidate_id"]]
    return cells.sort_values("seed").iloc[0]


def fit(run: "Run", candidate: "pd.Series[Any]", dataset: Dataset) -> Pipeline:
    recipe = revive(run, candidate["candidate_id"])
    return fit_all_rows(dataset, recipe, int(first_cell(run, candidate)["seed"]))


def features_of(candidate: "pd.Series[Any]", dataset: Dataset) -> pd.DataFrame:
    return dataset.features(candidate["leaks"].split(","))


def decide(pipeline: Pipeline, features: pd.DataFrame) -> tuple[Any, Any]:
    """A class and a score for each row."""
    with one_quiet_thread():
        predicted, score = pipeline[-1].decide(pipeline[:-1].transform(features))
    return predicted, score
