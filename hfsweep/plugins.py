"""The user's own modules: their source is hashed into a cell's identity and sent to the workers."""

import ast
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from hfsweep.digest import digest
from hfsweep.errors import InputError
from hfsweep.versions import installed


@dataclass(frozen=True)
class ModuleSource:
    path: str
    text: bytes
    is_package: bool


@dataclass
class Code:
    """What some plug-ins consist of: modules of the user's own, and installed distributions."""

    own: dict[str, ModuleSource] = field(default_factory=dict)
    installed_modules: dict[str, ModuleSource] = field(default_factory=dict)

    def add(self, module: str, folder: Path) -> None:
        """Add a module, and those of the user's that it imports. `folder` is looked in first."""
        top = module.partition(".")[0]
        if top in ("hfsweep", "__main__") or top in sys.stdlib_module_names:
            return
        for root in (folder, *map(Path, sys.path), *_package_root(top)):
            if source := _read(module, root):
                if {"site-packages", "dist-packages"} & set(root.parts):
                    self.installed_modules[module] = source
                else:
                    self._add_own(module, source, root)
                return

    def _add_own(self, module: str, source: ModuleSource, root: Path) -> None:
        if module in self.own:
            return
        self.own[module] = source
        if parent := module.rpartition(".")[0]:
            namespace = ModuleSource(str(root.joinpath(*parent.split("."), "__init__.py")), b"", True)
            self._add_own(parent, _read(parent, root) or namespace, root)
        for imported in _imports(source, module if source.is_package else parent):
            self.add(imported, root)

    def include(self, other: "Code") -> None:
        """A worker has one module of each name, so a namesake would be computed with the wrong code."""
        for module, source in other.own.items():
            if (known := self.own.setdefault(module, source)).text != source.text:
                raise InputError(
                    f"two different modules are called {module!r}. Rename {known.path} or {source.path}."
                )
        self.installed_modules |= other.installed_modules

    @property
    def distributions(self) -> list[str]:
        tops = {module.partition(".")[0] for module in self.installed_modules}
        return sorted({name for top in tops for name in _distributions_by_package().get(top, ())})

    def hash(self) -> str:
        sources = self.own | self.installed_modules
        return digest(
            {module: hashlib.sha256(source.text).hexdigest() for module, source in sources.items()},
            {name: installed(name) for name in self.distributions},
        )


_distributions_by_package = cache(metadata.packages_distributions)


def _package_root(top: str) -> list[Path]:
    """Editable installs are found by import hooks, and not on `sys.path`."""
    spec = importlib.util.find_spec(top) if top not in sys.modules else sys.modules[top].__spec__
    if spec is None or spec.origin is None:
        return []
    return [Path(spec.origin).parents[1 if spec.submodule_search_locations is not None else 0]]


def _read(module: str, root: Path) -> ModuleSource | None:
    stem = root.joinpath(*module.split("."))
    for file in (stem / "__init__.py", stem.with_suffix(".py")):
        if file.is_file():
            return ModuleSource(str(file.resolve()), file.read_bytes(), file.name == "__init__.py")
    return None


def _imports(source: ModuleSource, package: str) -> Iterator[str]:
    """Every module that the source may import, also from inside a function."""
    for node in ast.walk(ast.parse(source.text, source.path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


class _Importer(MetaPathFinder, Loader):
    """Imports from the source that was hashed, so a later edit or a missing disk cannot change a result."""

    def __init__(self) -> None:
        self.sources: dict[str, ModuleSource] = {}

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if source := self.sources.get(fullname):
            folders = [str(Path(source.path).parent)] if source.is_package else None
            return importlib.util.spec_from_file_location(
                fullname, source.path, loader=self, submodule_search_locations=folders
            )
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = self.sources[module.__name__]
        exec(compile(source.text, source.path, "exec"), module.__dict__)


_importer = _Importer()


def make_importable(sources: Mapping[str, ModuleSource]) -> None:
    """From now on these modules import from these sources. If one was edited, all are imported anew."""
    if _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)
    if any(_importer.sources.get(module, source) != source for module, source in sources.items()):
        for module in sources:
            sys.modules.pop(module, None)
    _importer.sources.update(sources)
