"""The subgroups in which the report looks at the winner: sex and age band, or the user's own."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hfsweep.data.reading import spelling

Series: TypeAlias = "pd.Series[Any]"
SEX = ("sex", "gender", "male", "female")
AGE = ("age", "age_years", "age (years)")
AGE_EDGES = [50.0, 60.0, 70.0]
MOST_LEVELS = 12


def sex_and_age(values: pd.DataFrame) -> list[str]:
    def qualifies(name: str) -> bool:
        if name.lower() in SEX:
            return values[name].nunique() <= MOST_LEVELS
        return name.lower() in AGE and values[name].dtype == "float64"

    return [name for name in values.columns if qualifies(name)]


def with_sexes_named(subgroups: pd.DataFrame) -> pd.DataFrame:
    """In every built-in set, 1 stands for a man."""
    subgroups = subgroups.rename(columns={"male": "sex"})
    return subgroups.replace({"sex": {"1": "Male", "0": "Female"}})


def subgroup(name: str, values: Series) -> Series:
    """A level for each row, as text. A measurement is cut into bands."""
    if values.dtype == "float64" and values.nunique() > MOST_LEVELS:
        in_years = name.lower() in AGE and values.min() < AGE_EDGES[0] <= values.max() < 130
        quartiles = sorted({float(f"{edge:.2g}") for edge in values.quantile([0.25, 0.5, 0.75])})
        values = bands(values, AGE_EDGES if in_years else quartiles)
    return as_text(values)


def bands(values: Series, edges: list[float]) -> Series:
    codes = np.where(values.isna(), -1, np.searchsorted(edges, values, side="right"))
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(band_labels(edges))), index=values.index)


def band_labels(edges: list[float]) -> list[str]:
    """Open at both ends, so that they show nobody's value."""
    ends = [spelling.written(edge) for edge in edges]
    return [f"<{ends[0]}", *(f"{low} to <{high}" for low, high in pairwise(ends)), f"≥{ends[-1]}"]


def levels(values: Series) -> Series:
    """The values as categories whose names are text."""
    coded = values.astype("category")
    names = [
        level if isinstance(level, str) else spelling.written(float(level)) for level in coded.cat.categories
    ]
    return coded.cat.rename_categories(names)


def as_text(values: Series) -> Series:
    return levels(values).astype("str")
