"""One entry of a sweep's `datasets`: a built-in set, a file or a data frame, and how to read it."""

import codecs
import re
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, StrictBool, field_validator, model_validator

from hfsweep.errors import InputError
from hfsweep.spec.settings import Listed, Settings


def _as_name(given: Any) -> Any:
    """YAML reads a column called 2020 as a number."""
    return str(given) if isinstance(given, int | float | PurePath) and not isinstance(given, bool) else given


def stem(file: Path) -> str:
    """`ward` for ward.csv, and for ward.csv.gz too."""
    inner = Path(file.stem)
    return inner.stem if file.suffix.lower() in (".gz", ".zip") and inner.suffix[1:].isalpha() else file.stem


def _as_python(given: Any) -> Any:
    return given.item() if isinstance(given, np.generic) else given


Value = Annotated[StrictBool | int | float | str, BeforeValidator(_as_python)]
Values = Annotated[list[Value], Listed]
Name = Annotated[str, BeforeValidator(_as_name)]
Names = Annotated[list[Name], Listed]
Mark = Literal[".", ","]


class Bounds(Settings):
    """Both ends are included."""

    low: float | None = None
    high: float | None = None


Condition = Literal["whole", "present"] | Bounds | list[Value]


class Layout(Settings):
    """How a file is written. What is not given is found from the file."""

    header: StrictBool | Annotated[int, Field(ge=1)] | list[Name] | None = None
    member: Name | None = None
    sheet: Name | None = None
    delimiter: str | None = None
    decimal: Mark | None = None
    encoding: str | None = None

    def but(self, **keys: Any) -> Self:
        return self.model_copy(update=keys)

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        delimiter = {"tab": "\t", "\\t": "\t", "whitespace": " "}.get(given or "", given)
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii()):
            raise InputError(f"{given!r} is no delimiter. Give one character, `tab` or `whitespace`.")
        return delimiter

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, given: str | None) -> str | None:
        try:
            if given is not None:
                "".encode(codecs.lookup(given).name)
        except LookupError:
            raise InputError(f"unknown encoding {given!r}. Usual ones: utf-8, cp1252, utf-16.") from None
        return given


class Origin(Layout):
    """Where rows come from, and which of them count."""

    path: Name | None = None
    frame: pd.DataFrame | None = Field(default=None, exclude=True, repr=False)
    where: dict[Name, Condition] = Field(default={})

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.path is not None and self.frame is not None:
            raise InputError("give `path` or `frame`, not both.", "path")
        return self


class Cohort(Origin):
    """Without `path` or `frame`, its `where` picks it from the development data's own file."""

    drop_shared: StrictBool = False
    separate_ids: StrictBool = False
    same_units: Names = Field(default=[])


class Group(Settings):
    """The patient is a column's value, or the part of it that the pattern's brackets mark."""

    column: Name
    pattern: str | None = None

    @field_validator("pattern")
    @classmethod
    def _marks_one_part(cls, given: str | None) -> str | None:
        try:
            if given is not None and re.compile(given).groups != 1:
                raise InputError("mark the patient with one pair of round brackets, as in '^(.+)_[0-9]+$'")
        except re.error as error:
            raise InputError(f"{given!r} is no regular expression: {error}") from None
        return given


class DatasetSpec(Origin):
    name: Name = Field(min_length=1)
    external: Cohort | Name | None = None

    target: Name | None = None
    positive: Values | None = None
    time: Name | None = None
    horizon: Annotated[float, Field(gt=0, strict=True)] | None = None
    competing: Values = Field([])
    censored: Values = Field([])
    scores: Names = Field([])
    predictors: Names | None = None
    drop: Names = Field([])
    use: Names = Field([])
    id: Name | None = None
    group: Group | Name | Literal[False] | None = None
    categorical: Names = Field([])
    numeric: Names = Field([])
    missing: dict[Name, Values] | Values = Field([])
    outcome_columns: Names = Field([])
    subgroups: Names | None = None
    labels: dict[Name, Annotated[Name, Field(min_length=1)]] = Field(default={})
    duplicates: Literal["auto", "group", "ignore"] = "auto"
    distinct: bool = False

    @model_validator(mode="before")
    @classmethod
    def _find_a_name(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"name": given}
        if isinstance(given, dict) and "name" not in given:
            if given.get("path"):
                return given | {"name": stem(Path(str(given["path"])))}
            if given.get("frame") is not None:
                return given | {"name": "data"}
        return given

    @model_validator(mode="after")
    def _whole_follow_up(self) -> Self:
        if self.time is not None and self.horizon is None:
            raise InputError(
                f"`time` needs a `horizon`: by when the risk is predicted, in the units of {self.time!r}.",
                "time",
            )
        for key in ("horizon", "competing", "censored"):
            if self.time is None and getattr(self, key):
                raise InputError(
                    f"`{key}` needs `time`: the column that says how long each patient was followed.", key
                )
        return self

    @field_validator("external", mode="before")
    @classmethod
    def _bare_frame(cls, given: Any) -> Any:
        return {"frame": given} if isinstance(given, pd.DataFrame) else given

    @property
    def built_in(self) -> bool:
        return self.path is None and self.frame is None

    @property
    def cohort(self) -> Cohort | None:
        """`external`, where a bare path stands for `{path: ...}`."""
        return Cohort(path=self.external) if isinstance(self.external, str) else self.external

    @property
    def stated_group(self) -> Group | None:
        """`group`, where a bare name stands for `{column: ...}`."""
        return Group(column=self.group) if self.group and isinstance(self.group, str) else self.group or None

    def written(self) -> dict[str, Any]:
        """The keys that the user set."""
        return self.model_dump(mode="json", exclude_unset=True)

    def settings(self) -> dict[str, Any]:
        """The same, apart from those that say where the data is."""
        return self.model_dump(mode="json", exclude_unset=True, exclude={"name", "path", "external"})

    def missing_codes(self, column: str) -> list[Value]:
        return self.missing.get(column, []) if isinstance(self.missing, dict) else self.missing
