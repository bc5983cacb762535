"""Where settings come from, so that a mistake can be reported with its file and line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from hfsweep.errors import InputError, unknown

MAX_BYTES = 1_000_000
MAX_DEPTH = 30
MAX_VALUES = 200_000
MAX_WHOLE_NUMBER = 10**30

Keys = Sequence[str | int]
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Source:
    content: Mapping[str, Any]
    file: Path | None = None
    tree: Node | None = None

    @property
    def folder(self) -> Path:
        """Where paths and plug-in modules are looked for."""
        return (self.file.parent if self.file else Path()).resolve()

    def parse(self, model: type[M], **defaults: Any) -> M:
        try:
            return model.model_validate({**defaults, **self.content})
        except ValidationError as error:
            problems = [_explain(details) for details in error.errors()]
            # A union reports once for each of its members. The deepest report says most.
            keys, message = max(problems, key=lambda problem: len(self._trace(problem[0])))
            raise InputError(f"{self._name(keys)}: {message}") from None

    @contextmanager
    def at(self, *keys: str | int) -> Iterator[None]:
        """Blame the setting at `keys` for an input error."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self._name((*keys, *error.at))}: {error}") from error.__cause__

    def _trace(self, keys: Keys) -> Keys:
        """Those of the keys that lead somewhere; pydantic adds the names of types in between."""
        value: Any = self.content
        found = []
        for key in keys:
            in_list = isinstance(value, list) and isinstance(key, int) and key < len(value)
            if in_list or (isinstance(value, Mapping) and key in value):
                value = value[key]
                found.append(key)
        return found

    def _name(self, keys: Keys) -> str:
        keys = self._trace(keys)
        setting = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")
        if self.tree is None:
            return setting or "the sweep"
        node = marked = self.tree
        for key in keys:
            if isinstance(node, SequenceNode):
                node = marked = node.value[key]
            elif isinstance(node, MappingNode):
                marked, node = next(
                    (pair for pair in node.value if pair[0].value == str(key)), (marked, node)
                )
        return f"{self.file}:{marked.start_mark.line + 1}" + (f": {setting}" if setting else "")


class _PlainValues(SafeConstructor):
    """Builds only what JSON can hold, and blames the line for a value that cannot be built."""

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        kind = str(node.tag).rpartition(":")[2]
        if kind in ("binary", "set", "omap", "pairs"):
            raise ConstructorError(problem=f"no setting takes !!{kind}", problem_mark=node.start_mark)
        for key, _ in node.value if isinstance(node, MappingNode) else ():
            if not isinstance(key, ScalarNode):
                raise ConstructorError(problem="a key must be a name", problem_mark=key.start_mark)
        if not isinstance(node, ScalarNode):
            return super().construct_object(node, deep)
        with suppress(ValueError, LookupError):
            # No setting is a date, but a name or a label may look like one.
            value = node.value if kind == "timestamp" else super().construct_object(node, deep)
            if isinstance(value, str) and "\0" not in value:
                # JSON writes a rare character as two halves, and one half alone is no text.
                return value.encode("utf-16", "surrogatepass").decode("utf-16")
            if not isinstance(value, str | int) or (isinstance(value, int) and abs(value) < MAX_WHOLE_NUMBER):
                return value
        problem = f"{node.value!r:.40} cannot be read as {'text' if kind == 'str' else kind}"
        raise ConstructorError(problem=problem, problem_mark=node.start_mark)


def read_source(file: Path) -> Source:
    with file.open("rb") as stream:
        text = stream.read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES:
        raise InputError(f"{file} is over {MAX_BYTES:,} bytes, the limit for a sweep or paper file")
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _PlainValues
    yaml.max_depth = MAX_DEPTH
    try:
        try:
            tree = yaml.compose(text)
        except (AssertionError, KeyError, OverflowError, ValueError):  # The library gives no line for these.
            raise InputError(
                f"{file} is not valid YAML: it has a %YAML version above 1.2, or a \\U that is no character"
            ) from None
        if not isinstance(tree, MappingNode):
            raise InputError(f"{file} is not a sweep: expected keys such as `datasets:` and `learners:`")
        _refuse_blow_up(tree, file)
        return Source(yaml.constructor.construct_document(tree), file, tree)
    except MaxDepthExceededError:
        raise InputError(f"{file} is nested more than {MAX_DEPTH} deep") from None
    except MarkedYAMLError as error:
        mark = error.problem_mark
        problem = "indent with spaces, not tabs" if mark.buffer[mark.pointer] == "\t" else error.problem
        raise InputError(f"{file}:{mark.line + 1}: not valid YAML: {problem}") from None
    except YAMLError as error:
        raise InputError(
            f"{file} is not YAML text; save it as UTF-8 ({str(error).splitlines()[0]})"
        ) from None


def _refuse_blow_up(tree: Node, file: Path) -> None:
    """Aliases let a small file stand for a huge or endless one."""
    level, values = [tree], 0
    for _ in range(MAX_DEPTH + 1):
        level = [node for node in level if isinstance(node, MappingNode | SequenceNode)]
        if (values := values + sum(len(node.value) for node in level)) > MAX_VALUES:
            raise InputError(f"{file} holds over {MAX_VALUES:,} values, with its aliases written out")
        items = (item for node in level for item in node.value)
        level = [child for item in items for child in (item if isinstance(item, tuple) else [item])]
    if level:
        raise InputError(f"{file} is nested more than {MAX_DEPTH} deep, with its aliases written out")


def _explain(details: ErrorDetails) -> tuple[Keys, str]:
    keys, context, given = details["loc"], details.get("ctx", {}), details["input"]
    if isinstance(cause := context.get("error"), InputError):
        return (*keys, *cause.at), str(cause)
    if details["type"] == "missing":
        return keys, f"`{keys[-1]}` is missing"
    if details["type"] == "literal_error":
        return keys, unknown("value", given, re.findall(r"\w+", context["expected"].replace(" or ", " ")))
    if details["type"] == "model_type":
        return keys, f"expected keys with values, like {{key: value}}, and not {given!r:.80}"
    return keys, f"{details['msg'].removeprefix('Input ')}, not {given!r:.80}"
