"""An exported model's folder. `predict` reads model.json alone; the other files are for people."""

import hashlib
import json
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from hfsweep.digest import digest
from hfsweep.errors import InputError
from hfsweep.evaluation.fitting import decide
from hfsweep.predictor.fitted import About, Fitted, Input, Stored
from hfsweep.predictor.portable.packing import unpack
from hfsweep.store.manifest import MANIFEST
from hfsweep.versions import LIBRARIES, installed

FORMAT_KEY, FORMAT = "hfsweep_model", 1
MODEL, CARD, EQUATION, CALCULATOR = FILES = "model.json", "model-card.txt", "equation.csv", "calculator.html"
AGAIN = "Get a new copy, or export the model again."
PROBES = 200
TOLERANCE = 1e-5
"""Networks and XGBoost compute in 32 bits, whose last digits differ between processors."""
ALWAYS_USED = ("hfsweep", "numpy", "scipy", "pandas", "scikit-learn")
KNOWN = (*ALWAYS_USED, *LIBRARIES)
USED_BY = {"xgboost": ("xgboost", "xgboost-cpu"), "lightgbm": ("lightgbm",), "catboost": ("catboost",)}
USED_BY |= {"cnn1d": ("jax", "jaxlib", "optax")}


class Contents(Stored):
    about: About
    pipeline: Any
    probes: dict[str, list[int | float | str | None]]
    """Made-up rows, whose scores show whether other libraries compute the same model."""
    expected: list[float]


def versions_for(parts: Collection[str]) -> dict[str, str]:
    names = [*ALWAYS_USED, *(name for part in sorted(parts) for name in USED_BY.get(part, ()))]
    return {name: version for name in names if (version := installed(name))}


def made_up_rows(inputs: list[Input]) -> dict[str, list[Any]]:
    """Ever more of their cells are blank, and so typical: extreme rows alone might all score 0 or 1."""
    random = Random(0)

    def value(each: Input) -> Any:
        return random.choice(each.values) if each.values else random.uniform(*each.span or (0, 0))

    shares = [row / PROBES for row in range(PROBES)]
    return {
        each.name: [None if random.random() < blank else value(each) for blank in shares] for each in inputs
    }


def as_features(rows: Mapping[str, list[Any]], inputs: list[Input]) -> pd.DataFrame:
    kinds = {each.name: "float64" if each.column.kind == "numbers" else "category" for each in inputs}
    return pd.DataFrame(rows).astype(kinds)


def agree(scores: Any, expected: Any) -> bool:
    return np.shape(scores) == np.shape(expected) and np.allclose(scores, expected, TOLERANCE, TOLERANCE)


def is_model(location: str | Path) -> bool:
    """Also if only a part of it is left."""
    return not Path(location, MANIFEST).exists() and any(Path(location, name).exists() for name in FILES)


def refuse_to_overwrite(folder: Path) -> None:
    """Only the unchanged files of an earlier export may be replaced."""
    if re.match(r"\w{2,}:/", str(folder)):
        raise InputError("a model is exported to a folder on this machine. Copy it to a bucket from there.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder with --out.")
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} is a run's folder, or looks like one. Name another with --out.")
    try:
        ours = {**_read(folder)["files"], MODEL: _hash((folder / MODEL).read_bytes())}
    except InputError:
        ours = {}
    for name in FILES:
        if (file := folder / name).exists() and (file.is_dir() or _hash(file.read_bytes()) != ours.get(name)):
            raise InputError(
                f"{file} is not as an export left it, and would be lost. "
                "Move it, or name another folder with --out."
            )


def write(folder: Path, contents: Contents, versions: dict[str, str], files: dict[str, bytes]) -> list[str]:
    stored = {FORMAT_KEY: FORMAT, "versions": versions, "files": {name: _hash(files[name]) for name in files}}
    stored |= json.loads(contents.model_dump_json(exclude={"pipeline"})) | {"pipeline": contents.pipeline}
    files = {MODEL: json.dumps(stored | {"checksum": digest(stored)}, separators=(",", ":")).encode()} | files
    refuse_to_overwrite(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as drafts:
        for name, content in files.items():
            Path(drafts, name).write_bytes(content)
        for name in reversed(FILES):  # First, so that an old calculator never stands beside a new model.
            (folder / name).unlink(missing_ok=True)
        for name in files:
            Path(drafts, name).replace(folder / name)
    return list(files)


def load(folder: Path) -> Fitted:
    stored = _read(folder)
    with _refusing(folder, stored["versions"]):
        contents = Contents.model_validate({name: stored[name] for name in Contents.model_fields})
        model = Fitted(contents.about, unpack(contents.pipeline))
        _, scores = decide(model.pipeline, as_features(contents.probes, model.about.inputs))
        if not agree(scores, contents.expected):
            raise ValueError("its test rows get other scores than when it was exported")
    return model


def _read(folder: Path) -> dict[str, Any]:
    file = folder / MODEL
    if not file.is_file():
        raise InputError(f"{folder} has no {MODEL}, which holds an exported model. {AGAIN}")
    try:
        stored = json.loads(file.read_bytes())
        is_newer = stored[FORMAT_KEY] > FORMAT
        is_whole = is_newer or stored.pop("checksum") == digest(stored)
        is_whole &= is_newer or all(isinstance(stored[key], dict) for key in ("versions", "files"))
    except (ValueError, LookupError, TypeError, RecursionError):
        is_whole = False
    if not is_whole:
        raise InputError(f"{file} is damaged, or is no model of hfsweep's. {AGAIN}")
    if is_newer:
        raise InputError(
            f"{file} has format {stored[FORMAT_KEY]}, and this hfsweep reads up to {FORMAT}. "
            f"Install {_requirements(stored.get('versions')) or 'a newer hfsweep'}."
        )
    return dict(stored)


@contextmanager
def _refusing(folder: Path, versions: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except Exception as failure:  # A library may raise anything.
        cause = ascii(f"{type(failure).__name__}: {failure}".partition("\n")[0][:200])[1:-1]
        differing = {
            name: versions[name] for name in KNOWN if versions.get(name, installed(name)) != installed(name)
        }
        if needed := _requirements(differing):
            raise InputError(
                f"the model in {folder} cannot be loaded faithfully with the installed libraries ({cause}). "
                f"Install the versions that exported it: {needed}"
            ) from failure
        raise InputError(f"{folder / MODEL} is damaged or was altered ({cause}). {AGAIN}") from failure


def _requirements(versions: Any) -> str:
    """A file must not talk anybody into installing a package of its own."""
    return " ".join(
        f"{name}=={version}"
        for name, version in (versions.items() if isinstance(versions, dict) else ())
        if name in KNOWN and re.fullmatch(r"\d[\w.+]{0,30}", str(version), re.ASCII)
    )


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
