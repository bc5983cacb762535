"""An external cohort: read like the development data, and checked against it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hfsweep.arrays import Mask
from hfsweep.data.annotations import subgroup_columns
from hfsweep.data.catalogue.filled import filled_cells
from hfsweep.data.dataset import Dataset
from hfsweep.data.findings import Finding
from hfsweep.data.guards.copies import copies_across, find_copies
from hfsweep.data.guards.horizon import check_horizon, in_other_units
from hfsweep.data.guards.overlap import shared_identifiers
from hfsweep.data.guards.patients import same_patient
from hfsweep.data.guards.start_stop import refuse_intervals
from hfsweep.data.guards.status import piled_at_the_end
from hfsweep.data.guards.units import other_units, scales_of
from hfsweep.data.guards.unusable import names_a_person
from hfsweep.data.reading import spelling
from hfsweep.data.reading.columns import Column, read_columns
from hfsweep.data.reading.files import read_file, read_frame
from hfsweep.data.reading.follow_up import Timing
from hfsweep.data.reading.new_rows import unfamiliar, with_columns
from hfsweep.data.reading.rows import Rows, filtered, labelled
from hfsweep.data.reading.table import TextColumn, TextTable
from hfsweep.data.reading.value_labels import conformed
from hfsweep.errors import InputError, unknown
from hfsweep.outcomes.observed import FEWEST_AT_HORIZON
from hfsweep.spec.dataset import Cohort, DatasetSpec, Group, Layout
from hfsweep.spec.paths import located

# A few rows outside the development data are chance. This share is another kind of patient.
MANY_UNFAMILIAR = 0.25


def read_external(
    dataset: Dataset,
    timing: Timing | None,
    source: TextTable,
    unlisted: Sequence[Column],
    spec: DatasetSpec,
    folder: Path,
) -> tuple[Dataset, list[Finding]]:
    """The cohort as a data set of its own, with the development data's leak-free predictors.

    `source` is the development data's whole file, and `unlisted` are its columns beyond `predictors`.
    """
    cohort, features = spec.cohort, dataset.features()
    assert cohort
    known = source.take(np.isin(np.arange(len(source)), dataset.rows))
    timed = (spec.time, spec.target) if timing else ()
    same_units = known.namesakes(cohort.same_units)
    for name in cohort.same_units:
        if name not in same_units or same_units[name] not in (*dataset.values, *dataset.scores, *timed):
            raise InputError(unknown("predictor", name, features), "same_units")
    rows = _rows(dataset, source, spec, cohort, folder)
    external = _as_dataset(rows, dataset, timing, spec)

    by_name = {} if cohort.separate_ids else shared_identifiers(dataset, known, rows.table, spec)
    shared = [
        (name, f"have a {name!r} that the development data has", found) for name, found in by_name.items()
    ]
    if spec.duplicates != "ignore" and (found := copies_across(features, external.values)).any():
        shared.append(("", "repeat or nearly repeat a development row", found))
    elif spec.duplicates != "ignore" and unlisted:
        found = _copies_of_records(features, external.values, known, rows.table, unlisted)
        shared += [("", "repeat or nearly repeat a development row", found)] * bool(found.any())
    findings = []
    if shared and cohort.drop_shared:
        # A patient's other visits go too.
        patient, marked = external.row_table()["group"], np.any([found for *_, found in shared], axis=0)
        rows = rows.only(~patient.isin(patient[marked]).to_numpy(), "being in the development data")
        external = _as_dataset(rows, dataset, timing, spec)
    elif shared:
        unshared = np.bincount(external.y[~np.any([found for *_, found in shared], axis=0)], minlength=2)
        external = replace(external, card=external.card | {"unshared": unshared.tolist()})
        findings += [
            Finding("external_overlap", name or None, f"{found.sum():,} of its {len(found):,} rows {how}.")
            for name, how, found in shared
        ]
    ours, theirs = features.join(dataset.scores), external.values.join(external.scores)
    units = other_units(theirs, scales_of(ours), same_units.values())
    if external.follow_up and dataset.follow_up and spec.time:
        refuse_intervals(rows.table, external.follow_up, external.patients, spec)
        doubt = in_other_units(external.follow_up, dataset.follow_up, spec.time)
        if doubt and spec.time not in same_units.values():
            units[spec.time] = doubt
        else:
            check_horizon(external.follow_up, spec.time, rows.table.source, FEWEST_AT_HORIZON)
        sign = piled_at_the_end(external.follow_up)
        if sign and not piled_at_the_end(dataset.follow_up) and spec.target not in same_units.values():
            units[dataset.outcome.target] = (
                f"{spec.target!r} may mark the censored, and not the events. {sign}"
            )
    findings += [Finding("external_units", name, text) for name, text in units.items()]
    return external, findings + _mismatches(
        external.values.drop(columns=list(units), errors="ignore"), features
    )


def _rows(dataset: Dataset, source: TextTable, spec: DatasetSpec, cohort: Cohort, folder: Path) -> Rows:
    target = dataset.outcome.target
    if cohort.frame is not None:
        table = read_frame(cohort.frame, cohort.decimal)
    elif cohort.path is not None:
        table = read_file(located(cohort.path, folder), cohort, dataset.columns, dataset.layout)
    elif cohort.model_fields_set & Layout.model_fields.keys() and spec.path:  # such as another sheet
        table = read_file(located(spec.path, folder), cohort, dataset.columns, dataset.layout)
    elif cohort.where:
        table = source
    else:
        raise InputError(
            "give the cohort's `path` or `frame`, or a `where` that picks it from the same file."
        )
    same_file = table is source or (cohort.frame is not None and cohort.frame is spec.frame)
    if (
        spec.path
        and cohort.frame is None
        and located(cohort.path or spec.path, folder).samefile(located(spec.path, folder))
    ):
        same_file = (table.layout.member, table.layout.sheet) == (source.layout.member, source.layout.sheet)
    is_taken = np.isin(table.lines, source.lines[dataset.rows]) & same_file
    needed = [*dataset.features(), *dataset.scores, target, *filter(None, [spec.time])]
    if spec.time and table.layout.header is not False and not table.namesakes([spec.time]):
        raise InputError(f"{table.source} lacks {spec.time!r}: how long each patient was followed.")
    table = with_columns(table, needed, dataset.unnamed, target, source.columns)
    for name in table.columns.keys() & set(dataset.identifiers):
        table = conformed(table, name, source[name].codebook)

    def understood(cells: TextColumn) -> int:
        classes = dataset.outcome.read(spelling.canonical(cells.levels.to_pylist()))
        return int(cells.counts[~np.isnan(classes)].sum())

    table = conformed(table, target, source[target].codebook, spec.missing_codes(target), understood)
    own = table.namesakes(cohort.where, by_title=True)
    for name in cohort.where:
        if name not in own:
            raise InputError(f"{table.source}: " + unknown("column", name, table.columns), "where", name)
        table.refuse_repeated(own[name])
        if own[name] in source.columns:
            table = conformed(table, own[name], source[own[name]].codebook)
    where = {own[name]: condition for name, condition in cohort.where.items()}
    rows = filtered(labelled(table, dataset.outcome, spec), where, spec)
    if len(np.unique(rows.y)) < 2 and not spec.time:
        raise InputError(f"{table.source} has only one class of {target!r}, so it cannot be scored.")
    if not (both := is_taken[rows.positions]).any():
        return rows
    if both.all() or not cohort.drop_shared:
        raise InputError(
            f"the cohort shares patients with the development data: {both.sum():,} of its {len(both):,} rows "
            f"are the same rows of {table.source}. Give the data set and the cohort each a `where`, so that "
            "no row passes both."
        )
    return rows.only(~both, "being in the development data")


def _copies_of_records(
    features: pd.DataFrame,
    values: pd.DataFrame,
    known: TextTable,
    table: TextTable,
    unlisted: Sequence[Column],
) -> Mask:
    """A few predictors agree by chance, where the other columns that both files have show the copies."""
    ours, theirs = {}, {}
    for column in unlisted:
        if column.name in table.columns:
            with suppress(InputError):
                theirs[column.name], ours[column.name] = column.read(table), column.read(known)
    return copies_across(features.assign(**ours), values.assign(**theirs))


def _as_dataset(rows: Rows, dataset: Dataset, timing: Timing | None, spec: DatasetSpec) -> Dataset:
    follow_up = timing.read(rows) if timing else None
    y = follow_up.y if follow_up else rows.y
    values = read_columns(rows.table, [dataset.columns[name] for name in dataset.features().columns])
    group = dataset.group or next((Group(column=n) for n in dataset.identifiers if names_a_person(n)), None)
    patients = same_patient(rows.table, group, spec) if group and group.column in rows.table.columns else None
    # Cells that were filled from the label are emptied in every part of the file that has them.
    is_part = spec.cohort and spec.cohort.frame is None and spec.cohort.path in (None, spec.path)
    filled = filled_cells(rows.table) if dataset.filled and is_part else {}
    return replace(
        dataset,
        y=y,
        follow_up=follow_up,
        scores=read_columns(rows.table, [dataset.columns[name] for name in dataset.scores.columns]),
        rows=rows.positions,
        values=values,
        outcome_columns=[],
        filled=filled,
        patients=patients,
        copies=find_copies(values, y, spec.duplicates, patients)[0],
        extras=pd.DataFrame(index=values.index),
        annotations=subgroup_columns(rows.table, values, spec),
        card={
            "source": rows.table.source,
            "rows": len(rows.y),
            "positives": int(y.sum()),
            "left_out": rows.left_out,
            **({"follow_up": timing.describe(follow_up)} if timing and follow_up else {}),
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
