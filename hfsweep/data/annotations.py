"""The columns that sort the rows and predict nothing: `id`, the subgroups, and the one that splits them."""

from dataclasses import replace

import pandas as pd

from hfsweep.data import subgroups
from hfsweep.data.guards.unusable import DATE
from hfsweep.data.reading import spelling
from hfsweep.data.reading.columns import infer
from hfsweep.data.reading.table import TextTable
from hfsweep.spec.dataset import DatasetSpec


def _read_aside(table: TextTable, name: str, spec: DatasetSpec) -> subgroups.Series:
    """A mix of words and numbers does no harm in such a column."""
    column = infer(table, name, spec.missing_codes(name), categorical=True, as_written=name in spec.use)
    if column.kind == "codes" and name not in spec.categorical:
        column = replace(column, kind="numbers")
    return column.read(table)


def split_column(table: TextTable, name: str, spec: DatasetSpec) -> subgroups.Series:
    """As text. Dates may be more than a column has room for as categories, and 3.2020 is not 3.202."""
    cells = table[name]
    blank = cells.blank(spec.missing_codes(name))
    dated = spelling.matches(cells.levels, rf"{DATE}|\d\d?\.(19|20)\d\d")
    if cells.counts[dated].sum() > cells.counts[~blank].sum() / 2:
        return pd.Series(cells.text(), dtype="str").mask(blank[cells.codes])
    return subgroups.as_text(_read_aside(table, name, spec))


def subgroup_columns(table: TextTable, values: pd.DataFrame, spec: DatasetSpec) -> pd.DataFrame:
    """An external cohort gets those that its file has."""
    levels = pd.DataFrame(
        {
            name: subgroups.subgroup(name, values[name] if name in values else _read_aside(table, name, spec))
            for name in spec.subgroups or ()
            if name in table.columns
        },
        values.index,
    )
    return (subgroups.with_sexes_named(levels) if spec.built_in else levels).add_prefix("subgroup:")


def annotations(table: TextTable, values: pd.DataFrame, spec: DatasetSpec) -> pd.DataFrame:
    columns = subgroup_columns(table, values, spec)
    ids = pd.Series(table[spec.id].text() if spec.id else None, values.index, dtype="str")
    columns.insert(0, "id", ids.mask(ids == ""))
    return columns
