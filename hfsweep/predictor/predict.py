"""`hfsweep predict`: a score, a class and any cautions for each row of a file."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Mask
from hfsweep.data import Dataset
from hfsweep.data.guards.questions import found
from hfsweep.data.guards.units import refuse_other_units, scales_of
from hfsweep.data.guards.unusable import names_an_identifier
from hfsweep.data.reading.files import read_file
from hfsweep.data.reading.new_rows import read_features, unfamiliar
from hfsweep.data.reading.table import Codebook, TextTable
from hfsweep.data.reading.value_labels import conformed
from hfsweep.errors import InputError, hinted
from hfsweep.learners.parts import rebalances
from hfsweep.predictor.choice import choose
from hfsweep.predictor.output import check_output, default_output, write_predictions
from hfsweep.predictor.training import (
    decide,
    features_of,
    fit,
    folders_of,
    manifest_entry,
    software_caution,
    training_data,
)
from hfsweep.selectors.columns import claim_name
from hfsweep.spec.dataset import DatasetSpec, Layout
from hfsweep.spec.paths import located
from hfsweep.spec.source import Source

if TYPE_CHECKING:
    from hfsweep.analysis.analysed import AnalysedRun

NOTICE = "For research only. This is not a medical device; do not base a patient's care on it."
APOSTROPHES = "A leading ' keeps some identifiers text in a spreadsheet; .xlsx and .parquet need none."
LISTED_FLAGS = 10


def predict_file(
    run: "AnalysedRun",
    file: Path,
    out: Path | None,
    candidate: str | None,
    dataset: str | None,
    same_units: Collection[str] = (),
    **settings: Any,
) -> list[str]:
    """What to tell the user. `settings` are the file's `Layout`."""
    layout = Source(settings).parse(Layout)
    chosen = choose(run.summary, run.manifest["metric"], candidate, dataset)
    data, _ = training_data(run, manifest_entry(run, chosen))
    out = out or default_output(file)
    check_output(out, [file, *_files_of(run)])
    known = features_of(chosen, data)
    columns = [data.columns[name] for name in known.columns]
    names = [column["name"] for column in data.card["columns"]]
    with hinted(Layout.model_fields, "For `predict`, that is the option {}."):
        table = read_file(file, layout, data.columns, data.layout)
        table, features = read_features(table, columns, data.unnamed, data.outcome.target, names)
    if features.isna().all(axis=None):
        raise InputError(f"{table.source} has no value in any of the model's columns.")
    same = table.namesakes(same_units).values()
    refuse_other_units(features, scales_of(known), same, table.source, "add --same-units COLUMN")

    pipeline = fit(run, chosen, data)
    predicted, score = decide(pipeline, features)
    why_no_risk = _why_no_risk(pipeline[-1], chosen["leaks"])
    flags = {text: rows for text, rows in _flags(features, known) if rows.any()}
    kind = "score" if why_no_risk else "risk"
    results = {kind: score, "predicted": predicted, "flags": _joined(flags, len(table))}
    identifiers = _identifiers(table, data, taken={"row", *results})
    marked = write_predictions(pd.DataFrame({"row": np.arange(len(table))} | identifiers | results), out)

    threshold = pipeline[-1].threshold
    rule = "" if threshold is None else f": those with a `{kind}` of {threshold:.3g} or more"
    lines = [
        *_about_the_model(run, chosen, data, why_no_risk),
        f"`predicted` is 1 for {predicted.sum():,} of the {len(table):,} rows{rule}.",
        *(finding.text for finding in table.findings),
        *_about_the_flags(flags),
    ]
    if marked:
        lines.append(APOSTROPHES)
    return [*lines, f"Wrote {out}", NOTICE]


def _about_the_model(
    run: "AnalysedRun", chosen: "pd.Series[Any]", data: Dataset, why_no_risk: str | None
) -> Iterator[str]:
    selector = "" if chosen["selector"] == "none" else f" after {chosen['selector']}"
    yield (
        f"Refitted {chosen['learner']}{selector} (candidate {chosen['candidate_id']}) "
        f"on all {len(data.y):,} rows of {data.name}."
    )
    if chosen["leaks"]:
        yield f"It was evaluated with leaks, so its figures flatter it: {chosen['leaks']}."
    for finding in found(data.card, "gives_label_away"):  # Only an earlier release's run has any.
        yield f"Beware: the model uses a column that may come after the outcome. {finding['text']}"
    if caution := software_caution(run):
        yield caution
    event = f"{data.outcome.target} = {', '.join(data.card['positive'])}"
    if why_no_risk:
        yield (
            f"`score` is higher where {event} is likelier. "
            f"It is not a risk, as {why_no_risk}; see `calibrate`."
        )
    else:
        yield f"`risk` is the estimated probability of {event}."


def _about_the_flags(flags: dict[str, Mask]) -> Iterator[str]:
    for text, rows in list(flags.items())[:LISTED_FLAGS]:
        yield f"Flagged in {rows.sum():,} of the rows: {text}."
    if len(flags) > LISTED_FLAGS:
        yield "The column `flags` has the other flags."


def _files_of(run: "AnalysedRun") -> Iterator[Path]:
    for entry in run.manifest["datasets"]:
        spec = DatasetSpec.model_validate(entry["spec"])
        for file in (spec, spec.cohort):
            if file and file.path:
                yield from (located(file.path, folder) for folder in folders_of(run, entry))
    yield from (Path(run.folder.shown(name)) for name in run.manifest.get("files", ()))


def _why_no_risk(model: Any, leaks: str) -> str | None:
    if model.score_kind != "probability":
        return "the learner gives a margin"
    if "resample_before_split" in leaks:
        return "the rows were resampled"
    if model.calibrator is not None:
        return None
    return "the classes were rebalanced" if model.resample != "none" or rebalances(model.learner_) else None


def _flags(features: pd.DataFrame, known: pd.DataFrame) -> Iterator[tuple[str, Mask]]:
    """Where the model has to extrapolate, and then where it has to impute."""
    yield from unfamiliar(features, known)
    for name in features:
        yield f"{name} is missing", features[name].isna().to_numpy()


def _joined(flags: dict[str, Mask], size: int) -> "pd.Series[Any]":
    joined = np.full(size, "", dtype=object)
    for text, rows in flags.items():
        joined[rows] += f"; {text}"
    return pd.Series(joined, dtype="str").str.removeprefix("; ")


def _identifiers(table: TextTable, data: Dataset, taken: set[str]) -> dict[str, Any]:
    """Those of the training data, and any that only the new file has."""
    return {
        claim_name(name, taken): pd.Series(conformed(table, name, Codebook())[name].text(), dtype="str")
        for name in table.columns
        if name in data.identifiers or (name not in data.columns and names_an_identifier(name))
    }
