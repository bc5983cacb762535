"""`hfsweep predict`: a score, a class and any cautions for each row of a file."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hfsweep.arrays import Array, Mask
from hfsweep.data.guards.units import refuse_other_units
from hfsweep.data.guards.unusable import names_an_identifier
from hfsweep.data.reading.files import read_file
from hfsweep.data.reading.new_rows import read_features, unfamiliar
from hfsweep.data.reading.table import Codebook, TextTable
from hfsweep.data.reading.value_labels import conformed
from hfsweep.errors import InputError, hinted
from hfsweep.predictor import folder
from hfsweep.predictor.choice import choose
from hfsweep.predictor.fitted import NOTICE, Fitted, Reading, fitted_on
from hfsweep.predictor.output import check_output, default_output, write_predictions
from hfsweep.predictor.training import decide, folders_of, manifest_entry, training_data
from hfsweep.selectors.columns import claim_name
from hfsweep.spec.dataset import DatasetSpec, Layout
from hfsweep.spec.paths import located
from hfsweep.spec.source import Source

if TYPE_CHECKING:
    from hfsweep.analysis.analysed import AnalysedRun

APOSTROPHES = "A leading ' keeps some identifiers text in a spreadsheet; .xlsx and .parquet need none."
LISTED_FLAGS = 10


def predict_file(
    source: "AnalysedRun | Path",
    file: Path,
    out: Path | None,
    candidate: str | None,
    dataset: str | None,
    same_units: Collection[str] = (),
    **settings: Any,
) -> list[str]:
    """What to tell the user. `source` is a run or an exported model, and `settings` the file's `Layout`."""
    layout, out = Source(settings).parse(Layout), out or default_output(file)
    read = partial(_read, file, layout, same_units)
    if isinstance(source, Path):
        if candidate or dataset:
            raise InputError(f"{source} holds one model. --candidate and --dataset choose among a run's.")
        check_output(out, [file, *(source / name for name in folder.FILES)])
        model = folder.load(source)
        origin = f"The model in {source} was fitted as {model.about.origin}."
    else:
        chosen = choose(source.summary, source.manifest["metric"], candidate, dataset)
        data, _ = training_data(source, manifest_entry(source, chosen))
        check_output(out, [file, *_files_of(source)])
        if chosen["selector"] == "none":  # Its columns are known, so a faulty file need not wait for the fit.
            read(Reading.of(data, data.features(chosen["leaks"].split(","))))
        model = fitted_on(source, chosen, data)
        origin = f"Refitted {model.about.origin}."
    scored = _score(model, *read(model.about), out)
    return [origin, *model.about.cautions, model.about.meaning, *scored, f"Wrote {out}", NOTICE]


def _read(
    file: Path, layout: Layout, same_units: Collection[str], reading: Reading
) -> tuple[TextTable, pd.DataFrame]:
    with hinted(Layout.model_fields, "For `predict`, that is the option {}."):
        usual = Layout.model_construct(encoding=reading.encoding, delimiter=reading.delimiter)
        table = read_file(file, layout, reading.predictors, usual)
        columns = [each.column for each in reading.inputs]
        table, features = read_features(table, columns, reading.unnamed, reading.target, reading.names)
    if features.isna().all(axis=None):
        raise InputError(f"{table.source} has no value in any of the model's columns.")
    same = table.namesakes(same_units).values()
    refuse_other_units(features, reading.scales, same, table.source, "add --same-units COLUMN")
    return table, features


def _score(model: Fitted, table: TextTable, features: pd.DataFrame, out: Path) -> Iterator[str]:
    about = model.about
    predicted, score = decide(model.pipeline, features)
    flags = {text: rows for text, rows in _flags(features, about.known) if rows.any()}
    results = {about.gives: score, "predicted": predicted, "flags": _joined(flags, len(table))}
    identifiers = _identifiers(table, about, taken={"row", *results})
    marked = write_predictions(pd.DataFrame({"row": np.arange(len(table))} | identifiers | results), out)

    rule = cut_off(model, predicted, score)
    yield f"`predicted` is 1 for {predicted.sum():,} of the {len(table):,} rows: {rule}."
    yield from (finding.text for finding in table.findings)
    yield from _about_the_flags(flags)
    if marked:
        yield APOSTROPHES


def cut_off(model: Fitted, predicted: Array, score: Array) -> str:
    """Which rows are called positive. A plug-in may have a rule of its own."""
    last, those = model.pipeline[-1], f"those with a `{model.about.gives}`"
    if last.threshold is not None:
        return f"{those} of {last.threshold:.3g} or more"
    usual = 0.5 if last.score_kind == "probability" else 0
    is_usual = ((predicted == (score > usual)) | np.isclose(score, usual)).all()
    return f"{those} above {usual}" if is_usual else "those that the learner's own rule picks"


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


def _identifiers(table: TextTable, reading: Reading, taken: set[str]) -> dict[str, Any]:
    """Those of the training data, and any that only the new file has."""
    return {
        claim_name(name, taken): pd.Series(conformed(table, name, Codebook())[name].text(), dtype="str")
        for name in table.columns
        if name in reading.identifiers or (name not in reading.predictors and names_an_identifier(name))
    }
