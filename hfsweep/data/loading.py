"""From a data set's settings to a Dataset and its card."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from hfsweep.data import card, subgroups
from hfsweep.data.annotations import annotations, split_column
from hfsweep.data.catalogue import CATALOGUE, BuiltIn
from hfsweep.data.catalogue.filled import filled_cells
from hfsweep.data.characteristics import characteristics
from hfsweep.data.copies import join
from hfsweep.data.dataset import Dataset
from hfsweep.data.external import read_external
from hfsweep.data.findings import Finding
from hfsweep.data.guards import checks
from hfsweep.data.guards.censoring import uneven_censoring
from hfsweep.data.guards.copies import find_copies
from hfsweep.data.guards.horizon import check_horizon, sensible_horizon
from hfsweep.data.guards.known_file import known_file
from hfsweep.data.guards.later import follow_up_column, later_columns
from hfsweep.data.guards.oversampled import oversampling
from hfsweep.data.guards.patients import same_patient
from hfsweep.data.guards.roles import Roles, assign_roles, is_listed, with_group, with_only_the_listed
from hfsweep.data.guards.start_stop import refuse_intervals
from hfsweep.data.guards.status import refuse_inverted
from hfsweep.data.reading.columns import Column, check_categories, infer, read_columns
from hfsweep.data.reading.follow_up import Timing
from hfsweep.data.reading.labels import find_outcome, several_negatives
from hfsweep.data.reading.rows import Rows, filtered, first_of_equals, labelled
from hfsweep.data.reading.source import read_table, with_defaults, with_own_names
from hfsweep.data.reading.table import TextTable
from hfsweep.data.reading.value_labels import partly_labelled, with_labels
from hfsweep.errors import InputError, Problems, hinted
from hfsweep.outcomes import Binary
from hfsweep.outcomes.observed import FollowUp
from hfsweep.spec.dataset import DatasetSpec, Layout
from hfsweep.spec.grid import under


def load(spec: DatasetSpec, folder: Path, keep: Sequence[str] = ()) -> Dataset:
    """Read and check a data set. Paths are relative to `folder`; the `keep` columns come back as extras.

    Some findings are questions, which whoever evaluates the data must put to the user.
    """
    settings, spec = spec.settings(), with_defaults(spec)
    if spec.target is None:
        raise InputError(f"data set {spec.name!r} needs a `target`: the column that holds the outcome.")
    table = read_table(spec, spec.target, folder)
    spec, aside = with_own_names(spec, table, keep)
    table = with_labels(table, spec)
    outcome, timing, rows, roles, read, values = _read(table, spec, aside)
    if spec.distinct:
        ended = [(whole := timing.read(rows)).time, whole.event] if timing else [rows.y]
        first = first_of_equals(values[[name for name in read if is_listed(name, spec)]], *ended)
        rows = rows.only(first, "repeating an earlier row")
        values = read_columns(rows.table, read.values())
    constants = {
        name: found
        for name in read
        if name not in spec.use and (found := checks.constant(name, values[name]))
    }
    roles = replace(roles, of=roles.of | dict.fromkeys(constants, "constant"))
    roles = with_group(roles, rows.table, values, spec, aside)
    unlisted = {name: read[name] for name in roles.named("feature") if not is_listed(name, spec)}
    roles = with_only_the_listed(roles, spec)
    columns = {name: read[name] for name in roles.named("feature", "outcome")}
    entry, own_names = (CATALOGUE[spec.name], {}) if spec.built_in else known_file(table) or (None, {})
    if not roles.named("feature"):
        reasons = ", ".join(f"{name!r} ({role})" for name, role in list(roles.of.items())[:12])
        raise InputError(
            f"{table.source} has no column left to predict from: {reasons}. `use` keeps a column.",
            keys=["use"],
        )

    if spec.subgroups is None:
        spec = spec.but(subgroups=subgroups.sex_and_age(values))
    follow_up = timing.read(rows) if timing else None
    scores = {name: _column(rows.table, name, spec) for name in spec.scores}
    dataset = Dataset(
        name=spec.name,
        y=follow_up.y if follow_up else rows.y,
        follow_up=follow_up,
        scores=read_columns(rows.table, scores.values()),
        rows=rows.positions,
        values=values[list(columns)],
        outcome_columns=roles.named("outcome"),
        filled=filled_cells(rows.table) if entry and entry.filled_from_label else {},
        patients=same_patient(rows.table, roles.group, spec) if roles.group else None,
        copies=None,
        extras=pd.DataFrame(
            {name: split_column(rows.table, own, spec) for name, own in zip(keep, aside, strict=True)},
            values.index,
        ),
        annotations=annotations(rows.table, values, spec),
        columns=columns | scores,
        outcome=outcome,
        identifiers=roles.identifiers,
        group=roles.group,
        unnamed=list(table.columns) if isinstance(spec.header, list) or table.layout.header is False else [],
        layout=table.layout,
    )
    if timing and follow_up:
        refuse_intervals(rows.table, follow_up, dataset.patients, spec)
        if not spec.censored:
            refuse_inverted(outcome, timing.competing, follow_up, table.source)
        check_horizon(follow_up, timing.column.name, table.source)
    record = dataset.features().join(values[list(unlisted)])
    dataset = _with_copies(dataset, record, spec)
    findings = [*table.findings, *([] if timing else several_negatives(outcome)), *roles.findings]
    findings += [found for name, found in constants.items() if is_listed(name, spec)]
    if not spec.built_in:
        later = [own_names[name] for name in entry.settings.get("outcome_columns", ())] if entry else []
        findings += _check_predictors(dataset, record, rows, spec, later)
    asked = [str(found.column) for found in findings if found.name == "gives_label_away"]
    if follow_up:
        findings += uneven_censoring(dataset.features().drop(columns=asked), follow_up, dataset.groups())
    about = _card(dataset, rows, roles, spec, entry)
    about |= {"file_rows": len(table), "settings": settings}
    about |= {"follow_up": timing.describe(follow_up)} if timing and follow_up else _offer(dataset, asked)
    cohort = None
    if spec.cohort:
        hint = "For a cohort, write `external: {{path: ..., {}}}`."
        with under("external"), hinted(Layout.model_fields, hint, "{}: ..."):
            cohort, about_cohort = read_external(
                dataset, timing, table, list(unlisted.values()), spec, folder
            )
        findings += about_cohort
        about["external"] = cohort.card | {"data_id": cohort.data_id}
    about["characteristics"] = characteristics(dataset, cohort, about["columns"])
    return replace(
        dataset, external=cohort, card=about | {"findings": [found._asdict() for found in findings]}
    )


def _read(
    table: TextTable, spec: DatasetSpec, keep: Sequence[str]
) -> tuple[Binary, Timing | None, Rows, Roles, dict[str, Column], pd.DataFrame]:
    """Read the target and every column that may be a predictor, and stop with all that is wrong in them."""
    problems, rows, timing = Problems(table.problems), None, None
    with problems.noted():
        outcome, competing = find_outcome(table, spec)
        rows = filtered(labelled(table, outcome, spec), spec.where, spec)
        if spec.time and spec.horizon:
            timing = Timing(
                Column(spec.time, "numbers", spec.missing_codes(spec.time)), spec.horizon, competing
            )
    if rows is None and spec.where:  # It is not known which rows matter.
        problems.stop()
    used = rows.table if rows else table
    roles, columns, values = assign_roles(used, spec, keep), {}, {}
    for name in roles.named("feature", "outcome"):
        with problems.noted() if is_listed(name, spec) else suppress(InputError):
            column = _column(used, name, spec)
            values[name], columns[name] = column.read(used), column
    varying = [name for name in table.repeated if name in values and values[name].nunique() > 1]
    for name in {table.repeated[name]: name for name in varying if is_listed(name, spec)}.values():
        with problems.noted():
            table.refuse_repeated(name, ", or list the name under `drop`", "drop")
    problems.stop()
    assert rows
    unread = dict.fromkeys(set(roles.named("feature")) - columns.keys(), "dropped")
    frame = pd.DataFrame(values, pd.RangeIndex(len(used)))
    return outcome, timing, rows, replace(roles, of=roles.of | unread), columns, frame


def _with_copies(dataset: Dataset, record: pd.DataFrame, spec: DatasetSpec) -> Dataset:
    """A few `predictors` agree by chance, where the whole `record` shows which rows are copies."""
    features = dataset.features()
    copies, repeats = find_copies(features, dataset.y, spec.duplicates, dataset.patients)
    if record.shape != features.shape:
        more, account = find_copies(record, dataset.y, spec.duplicates, dataset.patients)
        copies, repeats = join([copies, more]), repeats if more is None else account
    return replace(dataset, copies=copies, card={"repeats": repeats})


def _column(table: TextTable, name: str, spec: DatasetSpec) -> Column:
    missing = spec.missing_codes(name)
    column = infer(table, name, missing, categorical=name in spec.categorical, as_written=name in spec.use)
    if column.kind == "words" and name in spec.scores:
        raise InputError(
            f"{table.source}: the score {name!r} holds words. Number them in their order.", "scores"
        )
    if column.kind == "words" and name in spec.numeric:
        raise InputError(f"{table.source}: column {name!r} holds words, and no codes for them.", "numeric")
    if column.kind == "codes":
        check_categories(table, name, int((~table[name].blank(missing)).sum()))
    return column


def _check_predictors(
    dataset: Dataset, record: pd.DataFrame, rows: Rows, spec: DatasetSpec, known_later: list[str]
) -> list[Finding]:
    features, findings, table = dataset.features(), list[Finding](), rows.table
    for name, column in dataset.columns.items():
        values = dataset.scores if name in dataset.scores else dataset.values
        findings += checks.check_values(column, table[name], values[name])
        findings += [] if name in spec.numeric else partly_labelled(name, table[name])
    copies = dataset.copies if dataset.patients is None else None
    if evidence := oversampling(record, rows.y, copies):
        findings.append(Finding("oversampled", None, evidence))
    asked = {
        name: f"This file is a public data set in which {name!r} is known only after the outcome."
        for name in known_later
        if name in features and name not in spec.use
    }
    # Made-up rows put patterns into the columns that say nothing of when these are known.
    asked |= (
        {} if evidence else later_columns(features, dataset.y, spec.use, dataset.groups(), dataset.follow_up)
    )
    return findings + [Finding("gives_label_away", name, text) for name, text in asked.items()]


def _offer(dataset: Dataset, asked: list[str]) -> dict[str, Any]:
    """The keys that would make a follow-up of a column that is asked about."""
    if asked and (name := follow_up_column(dataset.values[asked], dataset.y, dataset.groups())):
        time = dataset.values[name].to_numpy()
        if horizon := sensible_horizon(FollowUp(time[time >= 0], dataset.y[time >= 0], 0)):
            return {"offer": {"time": name, "horizon": horizon}}
    return {}


def _card(
    dataset: Dataset, rows: Rows, roles: Roles, spec: DatasetSpec, entry: BuiltIn | None
) -> dict[str, Any]:
    features, read = dataset.features(), dataset.features(["outcome_columns"])
    positives, groups = int(dataset.y.sum()), dataset.groups()
    columns = [
        card.describe_column(name, role, read[name], dataset.y)
        if name in read
        else card.describe_unread(name, role, rows.table[name], spec.missing_codes(name))
        for name, role in roles.of.items()
    ]

    def label(name: str) -> str | None:
        return spec.labels.get(name) or rows.table[name].codebook.title or None

    columns = [each | {"label": label(each["name"])} for each in columns]
    return dataset.card | {
        "name": spec.name,
        "source": rows.table.source,
        "credit": entry.credit if entry else "",
        "licence": entry.licence if entry else "",
        "traps": ((spec.time and entry.traps_with_time) or entry.traps) if entry else [],
        "target": spec.target,
        "target_label": label(dataset.outcome.target),
        "positive": list(dataset.outcome.positive.values()),
        "negative": list(dataset.outcome.negative.values()),
        "rows": len(dataset.y),
        "patients": len(dataset.y) if groups is None else int(groups.max()) + 1,
        "positives": positives,
        "left_out": rows.left_out,
        "predictors": features.shape[1],
        "events_per_predictor": round(
            min(positives, len(dataset.y) - positives) / card.parameters(columns), 1
        ),
        "columns": columns,
        "correlation": card.correlation(features),
    }
