"""Finds a sweep or a paper: a file, or one of those that come with hfsweep."""

import glob
import os
from pathlib import Path

from hfsweep.errors import InputError, unknown
from hfsweep.spec.paths import located
from hfsweep.versions import PACKAGE

# The wheel carries the folder inside the package; a checkout has it beside.
BUILT_IN = PACKAGE / "sweeps" if (PACKAGE / "sweeps").is_dir() else PACKAGE.parent / "sweeps"


def built_in_sweeps() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUILT_IN.glob("*.yaml"))}


def built_in_papers() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUILT_IN.glob("papers/*.yaml"))}


def find(kind: str, name: str, folder: Path, built_in: dict[str, Path]) -> Path:
    file = located(name, folder)
    if os.path.isfile(file):  # noqa: PTH113  Path.is_file raises for a name that is too long.
        return file
    if name in built_in:
        return built_in[name]
    beside = glob.glob("*.y*ml", root_dir=file.parent)  # noqa: PTH207
    nearby = [str(Path(name).parent / other) for other in beside]
    raise InputError(unknown(kind, name, [*built_in, *nearby]))
