"""Settings as JSON, for the tables and for a cell's identity, also where they hold Python objects."""

import hashlib
import inspect
import io
import json
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from hfsweep.spec.step import Step


def reference(code: Any) -> str:
    """`module:name` of a class or function, without the private modules that libraries define them in."""
    module, name = code.__module__, code.__qualname__
    while (
        "._" in module and getattr(sys.modules.get(parent := module.rpartition(".")[0]), name, None) is code
    ):
        module = parent
    return f"{module}:{name}"


def _is_code(value: Any) -> bool:
    return inspect.isclass(value) or inspect.isfunction(value)


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not inspect.isclass(value)


def is_importable(value: Any) -> bool:
    return _is_code(value) and value.__module__ not in ("__main__", None) and "<" not in value.__qualname__


def pickled_hash(value: Any) -> tuple[str, set[str]]:
    """For what has no source file of its own: a notebook's class, a lambda, any other object.

    Also gives the modules that the pickle names, since it does not hold their code.
    """
    import cloudpickle

    modules: set[str] = set()

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, obj: Any) -> Any:
            if inspect.ismodule(obj) or is_importable(obj):
                modules.add(obj.__name__ if inspect.ismodule(obj) else obj.__module__)
            return super().reducer_override(obj)

    Pickler(pickled := io.BytesIO()).dump(value)
    # A class that is pickled with its code gets a random tag, which says nothing about that code.
    return hashlib.sha256(re.sub(rb"\x8c [0-9a-f]{32}", b"", pickled.getvalue())).hexdigest()[:16], modules


def _describe(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if _is_estimator(value):
        return {"<object>": reference(type(value)), **value.get_params(deep=False)}
    return {"<object>": reference(value if _is_code(value) else type(value))}


def as_json(value: Any) -> str:
    # By way of text, since keys such as `age` and 2020 cannot be sorted as they are.
    return json.dumps(json.loads(json.dumps(value, default=_describe)), sort_keys=True, ensure_ascii=False)


def written_params(step: Step) -> dict[str, Any]:
    """A step's parameters as a sweep file would give them. Of an object, those that are not defaults."""
    given = {}
    if step.prototype is not None:
        defaults = inspect.signature(type(step.prototype)).parameters
        for name, value in step.prototype.get_params(deep=False).items():
            default = defaults[name].default if name in defaults else None
            if value is not default and as_json(value) != as_json(default):
                given[name] = value
    return given | dict(step.fixed) | {name: values.written() for name, values in step.ranges.items()}


def objects_in(value: Any) -> Iterator[Any]:
    """Whatever in a setting JSON cannot hold: classes, functions and other objects."""
    if _is_estimator(value):
        yield type(value)
        value = value.get_params(deep=False)
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from objects_in(item)
    elif not isinstance(value, str | int | float | np.ndarray | np.generic | None):
        yield value
