"""Fitted objects to JSON's values and back. Each JSON object says under `is` what it stands for."""

import inspect
import math
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from hfsweep.predictor.portable.boosters import FORMATS
from hfsweep.predictor.portable.parts import PARTS
from hfsweep.predictor.portable.stand_ins import STAND_INS, Kept
from hfsweep.selectors.base import Filter

ARRAY_TYPES = {name: np.dtype(name) for name in ("bool", "int64", "float32", "float64", "str", "object")}
BY_KIND = {"b": "bool", "i": "int64", "u": "int64", "U": "str", "O": "object"}
NAMES = {f"{part.kind.partition('.')[0]}:{part.kind.partition(':')[2]}": name for name, part in PARTS.items()}
NAMES |= {kind: name for name, each in FORMATS.items() for kind in each.classes}


class NotData(Exception):
    """An object that only its own code could restore."""


def pack(value: Any, used: set[str]) -> Any:
    """The names of the parts are added to `used`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"is": "float", "value": str(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    if type(value) is list:
        return [pack(each, used) for each in value]
    if type(value) is tuple:
        return {"is": "tuple", "items": pack(list(value), used)}
    if type(value) is dict:
        return {"is": "dict", "items": pack([list(item) for item in value.items()], used)}
    if isinstance(value, np.ndarray):
        kind, values = BY_KIND.get(value.dtype.kind, value.dtype.name), value.ravel().tolist()
        is_plain = value.dtype.kind in "biuf" and np.isfinite(value).all()
        return {
            "is": "array",
            "of": kind,
            "shape": value.shape,
            "values": values if is_plain else pack(values, used),
        }
    if isinstance(value, pd.Index):
        return {"is": "index", "items": pack(value.tolist(), used)}
    if isinstance(value, pd.CategoricalDtype):
        return {"is": "levels", "items": pack(value.categories.tolist(), used)}
    return _pack_part(value, used)


def _pack_part(value: Any, used: set[str]) -> Any:
    kind = f"{type(value).__module__.partition('.')[0]}:{type(value).__name__}"
    if kind in STAND_INS:
        return pack(STAND_INS[kind](value), used)
    if isinstance(value, Filter):
        return pack(Kept(list(value.sources_)), used)
    if kind not in NAMES:
        raise NotData(type(getattr(value, "transformer", value)).__name__)
    used.add(name := NAMES[kind])
    if name in FORMATS:
        return {"is": name, "model": FORMATS[name].write(value)}
    return {"is": name} | {
        each: pack(getattr(value, each, None), used) for each in PARTS[name].attributes.split()
    }


def unpack(data: Any) -> Any:
    """No name in the data is imported or called: `is` only picks from fixed lists."""
    match data:
        case list():
            return [unpack(each) if isinstance(each, list | dict) else each for each in data]
        case {"is": "float", "value": value}:
            return float(value)
        case {"is": "tuple", "items": items}:
            return tuple(unpack(items))
        case {"is": "dict", "items": items}:
            return dict(unpack(items))
        case {"is": "array", "of": kind, "shape": shape, "values": values}:
            return np.array(unpack(values), ARRAY_TYPES[kind]).reshape(shape)
        case {"is": "index", "items": items}:
            return pd.Index(unpack(items))
        case {"is": "levels", "items": items}:
            return pd.CategoricalDtype(unpack(items))
        case {"is": str(name), "model": model} if name in FORMATS:
            return FORMATS[name].read(model)
        case {"is": str(name)} if name in PARTS:
            attributes = PARTS[name].attributes.split()
            if data.keys() != {"is", *attributes}:
                raise ValueError(f"the part {name!r} does not have the expected attributes")
            return _restored(
                resolve_name(PARTS[name].kind), {each: unpack(data[each]) for each in attributes}
            )
        case dict():
            raise ValueError(f"{str(data.get('is'))[:40]!r} is no part of a model")
    return data


def _restored(kind: Any, state: dict[str, Any]) -> Any:
    if issubclass(kind, tuple):
        return kind(**state)
    part = object.__new__(kind)
    if issubclass(
        kind, BaseEstimator
    ):  # scikit-learn expects every parameter, also those that only fitting uses.
        for name, parameter in inspect.signature(kind).parameters.items():
            setattr(part, name, None if parameter.default is parameter.empty else parameter.default)
    vars(part).update(state)
    return part
