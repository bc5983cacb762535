"""From a data set's settings to its table, with every column that they name checked."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from hfsweep.data.catalogue import CATALOGUE
from hfsweep.data.reading.files import read_file, read_frame
from hfsweep.data.reading.table import TextTable
from hfsweep.errors import InputError, unknown
from hfsweep.spec.dataset import DatasetSpec
from hfsweep.spec.paths import located


def with_defaults(spec: DatasetSpec) -> DatasetSpec:
    """A built-in set's settings, under those that the user gave."""
    if not spec.built_in:
        return spec
    if spec.name not in CATALOGUE:
        own = f" For a file of your own, write {{path: {json.dumps(spec.name)}, target: COLUMN}}."
        raise InputError(unknown("data set", spec.name, CATALOGUE) + (own if "." in spec.name else ""))
    given = {key: getattr(spec, key) for key in spec.model_fields_set}
    return DatasetSpec.model_validate(CATALOGUE[spec.name].settings | given)


def read_table(spec: DatasetSpec, target: str, folder: Path, keep: Sequence[str]) -> TextTable:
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
    for key, name in [*_named_columns(spec, target), *(("validation", name) for name in keep)]:
        at = [] if key == "validation" else [key]
        if name not in table.columns:
            headerless = (
                f" No header was found, so the columns are column1 to column{len(table.columns)}; "
                "if there is one, give its line as `header`."
            )
            hint = headerless if table.layout.header is False and spec.header is None else ""
            problem = f"{table.source}: `{key}` names an " + unknown("column", name, table.columns)
            raise InputError(problem + hint, *at, keys=["header"] if hint else [])
        if name == target and key not in ("target", "missing", "where", "categorical"):
            raise InputError(f"`{key}` names the target, {name!r}. Name another column.", *at)
    if both := set(spec.use) & {*spec.drop, spec.id, spec.stated_group and spec.stated_group.column}:
        raise InputError(
            f"{both.pop()!r} is under `use` and also under `drop`, `id` or `group`. Choose one.", "use"
        )
    return table


def _named_columns(spec: DatasetSpec, target: str) -> Iterator[tuple[str, str]]:
    yield "target", target
    if spec.id:
        yield "id", spec.id
    if spec.stated_group:
        yield "group", spec.stated_group.column
    for key in ("drop", "use", "categorical", "outcome_columns", "subgroups", "where"):
        yield from ((key, name) for name in getattr(spec, key) or ())
    if isinstance(spec.missing, dict):
        yield from (("missing", name) for name in spec.missing)
