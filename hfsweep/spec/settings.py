"""The base of every model that is read from a sweep or paper file."""

from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from hfsweep.errors import InputError, unknown


def _as_list(given: Any) -> Any:
    return [] if given is None else given if isinstance(given, list | tuple) else [given]


Listed = BeforeValidator(_as_list)
"""One item may stand for a list of one, and a key with no value for an empty list."""


class Settings(BaseModel):
    """Frozen, and refuses a key that it does not know by naming the nearest one."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    raise InputError(unknown("key", key, cls.model_fields), key)
        return given
