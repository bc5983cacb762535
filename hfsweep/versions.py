"""The code and libraries that decide a result. They are part of every cell's identity."""

import hashlib
import platform
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from hfsweep.digest import digest

PACKAGE = Path(__file__).parent
COMPUTING_CODE = (
    *(
        "arrays.py",
        "proportions.py",
        "outcomes/*.py",
        "validation/*.py",
        "evaluation/*.py",
        "learners/*.py",
        "selectors/*.py",
    ),
    *("spec/step.py", "spec/protocol.py", "spec/grid.py", "spec/description.py", "spec/settings.py"),
    *("spec/dataset.py", "data/dataset.py", "data/copies.py", "plugins.py"),
    *("engine/worker.py", "engine/tally.py", "store/records.py"),
)
"""From a cell's settings and data to its stored rows. What planning decides is in those settings."""
LIBRARIES = (
    *("numpy", "scipy", "pandas", "scikit-learn", "imbalanced-learn", "optuna", "boruta"),
    *("xgboost", "xgboost-cpu", "lightgbm", "catboost", "jax", "jaxlib", "optax"),
)


def source_hash(*patterns: str) -> str:
    files = {file.relative_to(PACKAGE).as_posix(): file for glob in patterns for file in PACKAGE.glob(glob)}
    return digest({name: hashlib.sha256(file.read_bytes()).hexdigest() for name, file in files.items()})


@cache
def code_hash() -> str:
    return source_hash(*COMPUTING_CODE)


@cache
def installed(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def library_versions(also: Iterable[str] = ()) -> dict[str, str]:
    versions = {name: version for name in (*LIBRARIES, *also) if (version := installed(name))}
    return {"python": ".".join(platform.python_version_tuple()[:2]), **versions}


def fingerprint(also: Iterable[str] = ()) -> dict[str, str]:
    """What a node must share with the driver before its results count."""
    return {
        "hfsweep": installed("hfsweep") or "source",
        "hfsweep code": code_hash(),
        **library_versions(also),
    }
