"""From a data set's settings to its table, with every column that they name checked."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from hfsweep.data.catalogue import CATALOGUE
from hfsweep.data.reading.files import read_file, read_frame
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError, Problems, unknown
from hfsweep.spec.dataset import DatasetSpec, Group
from hfsweep.spec.grid import under
from hfsweep.spec.paths import located

LISTS = ("predictors", "drop", "use", "categorical", "numeric", "outcome_columns", "subgroups", "scores")
MAY_NAME_THE_TARGET = ("target", "missing", "where", "categorical", "numeric", "labels")


def with_defaults(spec: DatasetSpec) -> DatasetSpec:
    """A built-in set's settings, under those that the user gave."""
    if not spec.built_in:
        return spec
    if spec.name not in CATALOGUE:
        own = f" For a file of your own, write {{path: {json.dumps(spec.name)}, target: COLUMN}}."
        raise InputError(unknown("data set", spec.name, CATALOGUE) + (own if "." in spec.name else ""))
    given = {key: getattr(spec, key) for key in spec.model_fields_set}
    return DatasetSpec.model_validate(CATALOGUE[spec.name].settings | given)


def read_table(spec: DatasetSpec, target: str, folder: Path) -> TextTable:
    if spec.frame is not None:
        table = read_frame(spec.frame, spec.decimal)
    elif spec.path is not None:
        table = read_file(located(spec.path, folder), spec, [target])
    else:
        entry = CATALOGUE[spec.name]
        cells = entry.repair(pd.read_csv(entry.path(), dtype="str", na_filter=False))
        table = read_frame(cells, ".", entry.file)
    if len(table.columns) == 1:
        problem = f"{table.source} was read as a single column."
        raise InputError(f"{problem} If it has more, set `delimiter`.", keys=["delimiter"])
    return table


def with_own_names(spec: DatasetSpec, table: TextTable, keep: Sequence[str]) -> tuple[DatasetSpec, list[str]]:
    """The settings and `keep` with each column named as the table has it, whatever case or label they use."""
    named = [*_named_columns(spec), *(("validation", name) for name in keep)]
    own = table.namesakes((name for _, name in named), by_title=True)
    problems = Problems()
    for key, name in named:
        at = [] if key == "validation" else [key]
        with problems.noted(), under(*at):
            if name not in own:
                raise _no_column(table, key, name, spec)
            if own[name] == own.get(spec.target or "") and key not in MAY_NAME_THE_TARGET:
                raise InputError(f"`{key}` names the target, {name!r}. Name another column.")
            if key not in ("drop", "missing", "labels"):
                table.refuse_repeated(own[name])
    if problems:
        Problems([*table.problems, *problems]).stop()

    group = spec.stated_group
    lists = {key: [own[name] for name in names] for key in LISTS if (names := getattr(spec, key))}
    lists["drop"] = [
        name for name in table.columns if table.repeated.get(name, name) in lists.get("drop", ())
    ]
    if isinstance(spec.missing, dict):
        spec = spec.but(missing={own[name]: codes for name, codes in spec.missing.items()})
    spec = spec.but(
        **lists,
        target=own[spec.target or ""],
        time=spec.time and own[spec.time],
        id=spec.id and own[spec.id],
        group=Group(column=own[group.column], pattern=group.pattern) if group else spec.group,
        where={own[name]: condition for name, condition in spec.where.items()},
        labels={own[name]: label for name, label in spec.labels.items()},
    )
    aside = [own[name] for name in keep]
    _refuse_contradictions(spec, aside)
    # Their value labels do not stand in for the numbers.
    return spec.but(numeric=[*spec.numeric, *spec.scores, *filter(None, [spec.time])]), aside


def _named_columns(spec: DatasetSpec) -> Iterator[tuple[str, str]]:
    yield "target", spec.target or ""
    yield from ((key, name) for key in ("time", "id") if (name := getattr(spec, key)) is not None)
    if spec.stated_group:
        yield "group", spec.stated_group.column
    for key in (*LISTS, "where", "labels"):
        yield from ((key, name) for name in getattr(spec, key) or ())
    if isinstance(spec.missing, dict):
        yield from (("missing", name) for name in spec.missing)


def _no_column(table: TextTable, key: str, name: str, spec: DatasetSpec) -> InputError:
    problem = f"{table.source}: `{key}` names an " + unknown("column", name, table.columns)
    if table.layout.header is not False or spec.header is not None:
        return InputError(problem)
    return InputError(
        f"{problem} No header was found, so the columns are column1 to column{len(table.columns)}; "
        "if there is one, give its line as `header`.",
        keys=["header"],
    )


def _refuse_contradictions(spec: DatasetSpec, keep: Sequence[str]) -> None:
    identifiers = {spec.id, spec.stated_group and spec.stated_group.column}
    for key in ("use", "predictors", "scores", "categorical", "subgroups"):
        if spec.time in (getattr(spec, key) or ()):
            raise InputError(
                f"{spec.time!r} is the `time`, and so part of the outcome. Take it out of `{key}`.", key
            )
    if spec.time and spec.time in {*identifiers, *keep}:
        raise InputError(
            f"{spec.time!r} is the `time`, so it cannot be the `id` or `group`, or split the rows.", "time"
        )
    no_predictors = {*spec.drop, *identifiers}
    no_scores = {
        *spec.use,
        *(spec.predictors or ()),
        *spec.outcome_columns,
        *spec.categorical,
        *identifiers,
        *keep,
    }
    for key, others, titles in (
        ("use", no_predictors, "`drop`, `id` or `group`"),
        ("predictors", no_predictors, "`drop`, `id` or `group`"),
        (
            "scores",
            no_scores,
            "`use`, `predictors`, `outcome_columns`, `categorical`, `id`, `group` or `validation`",
        ),
        ("numeric", set(spec.categorical), "`categorical`"),
    ):
        if both := [name for name in getattr(spec, key) or () if name in others]:
            raise InputError(f"{both[0]!r} is under `{key}` and also under {titles}. Choose one.", key)
