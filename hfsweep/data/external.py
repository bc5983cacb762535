"""An external cohort: read like the development data, and checked against it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hfsweep.data.dataset import Dataset
from hfsweep.data.findings import Finding
from hfsweep.data.guards.copies import copies_across, find_copies
from hfsweep.data.guards.overlap import shared_identifiers
from hfsweep.data.guards.patients import same_patient
from hfsweep.data.guards.units import other_units, scales_of
from hfsweep.data.guards.unusable import names_a_person
from hfsweep.data.reading.columns import read_columns
from hfsweep.data.reading.files import read_file
from hfsweep.data.reading.new_rows import unfamiliar, with_columns
from hfsweep.data.reading.rows import Rows, labelled
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError, unknown
from hfsweep.spec.dataset import Cohort, DatasetSpec, Group
from hfsweep.spec.paths import located

# A few rows outside the development data are chance. This share is another kind of patient.
MANY_UNFAMILIAR = 0.25


def read_external(
    dataset: Dataset, known: TextTable, spec: DatasetSpec, cohort: Cohort, folder: Path
) -> tuple[Dataset, list[Finding]]:
    """The cohort as a data set of its own, with the development data's leak-free predictors."""
    features, target = dataset.features(), dataset.outcome.target
    for name in set(cohort.same_units) - set(dataset.values):
        raise InputError(unknown("predictor", name, features), "same_units")
    table = read_file(located(cohort.path, folder), cohort, dataset.columns, dataset.layout)
    table = with_columns(table, [*features.columns, target], dataset.unnamed, target)
    rows = labelled(table, dataset.outcome, spec)
    if len(np.unique(rows.y)) < 2:
        raise InputError(f"{table.source} has only one class of {target!r}, so it cannot be scored.")
    external = _as_dataset(rows, dataset, spec)

    by_name = {} if cohort.separate_ids else shared_identifiers(dataset, known, rows.table, spec)
    shared = [
        (name, f"have a {name!r} that the development data has", found) for name, found in by_name.items()
    ]
    if spec.duplicates != "ignore" and (found := copies_across(features, external.values)).any():
        shared.append(("", "repeat or nearly repeat a development row", found))
    findings = []
    if shared and cohort.drop_shared:
        # A patient's other visits go too.
        patient, marked = external.row_table()["group"], np.any([found for *_, found in shared], axis=0)
        rows = rows.only(~patient.isin(patient[marked]).to_numpy(), "being in the development data")
        external = _as_dataset(rows, dataset, spec)
    else:
        findings += [
            Finding("external_overlap", name or None, f"{found.sum():,} of its {len(found):,} rows {how}.")
            for name, how, found in shared
        ]
    units = other_units(external.values, scales_of(features), cohort.same_units)
    findings += [Finding("external_units", name, text) for name, text in units.items()]
    return external, findings + _mismatches(external.values.drop(columns=list(units)), features)


def _as_dataset(rows: Rows, dataset: Dataset, spec: DatasetSpec) -> Dataset:
    values = read_columns(rows.table, [dataset.columns[name] for name in dataset.features().columns])
    group = dataset.group or next((Group(column=n) for n in dataset.identifiers if names_a_person(n)), None)
    patients = same_patient(rows.table, group, spec) if group and group.column in rows.table.columns else None
    nothing = pd.DataFrame(index=values.index)
    return replace(
        dataset,
        y=rows.y,
        rows=rows.positions,
        values=values,
        outcome_columns=[],
        filled={},
        patients=patients,
        copies=find_copies(values, rows.y, spec.duplicates, patients)[0],
        extras=nothing,
        annotations=nothing,
        card={
            "source": rows.table.source,
            "rows": len(rows.y),
            "positives": int(rows.y.sum()),
            "left_out": rows.left_out,
        },
    )


def _mismatches(features: pd.DataFrame, known: pd.DataFrame) -> list[Finding]:
    return [
        Finding(
            "external_mismatch",
            None,
            f"In {rows.sum():,} of the external cohort's {len(rows):,} rows, {text}, "
            "so the model is tested on patients unlike those it was fitted on.",
        )
        for text, rows in unfamiliar(features, known)
        if rows.mean() >= MANY_UNFAMILIAR
    ]
