"""Checks an estimator's parameters. Ours are data classes, whose annotations say which values are valid."""

from dataclasses import fields, is_dataclass
from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field, InstanceOf, TypeAdapter, ValidationError

Count = Annotated[int, Field(ge=1)]
Items = list[Any] | tuple[Any, ...]
Share = Annotated[float, Field(gt=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)] | InstanceOf[np.random.RandomState] | None

_adapter: Any = cache(TypeAdapter)


def check_parameters(estimator: Any) -> None:
    if hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()  # scikit-learn has no public way to check its own short of fitting.
    elif is_dataclass(estimator) and type(estimator).__module__.startswith("hfsweep."):
        for field in fields(estimator):
            value = getattr(estimator, field.name)
            try:
                plain = value.item() if isinstance(value, np.generic) else value
                _adapter(field.type).validate_python(plain, strict=True)
            except ValidationError as error:
                wanted = " or ".join(each["msg"].removeprefix("Input should be ") for each in error.errors())
                raise ValueError(f"{field.name!r} should be {wanted}, not {value!r:.80}.") from None
