"""manifest.json: what a run is, and which of the files beside it are up to date."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hfsweep.errors import InputError
from hfsweep.store.folder import Damaged, Folder

MANIFEST = "manifest.json"
FORMAT_VERSION = 2
REQUIRED: dict[Any, str] = {
    str: "name command metric code invocation started_at",
    dict: "sweep plugins versions",
    list: "papers datasets machines",
    object: "folder fresh finished_at wall_seconds",
}


def checked(manifest: Any, folder: Folder, file: str = MANIFEST) -> dict[str, Any]:
    if not (isinstance(manifest, dict) and isinstance(version := manifest.get("format_version"), int)):
        raise folder.damaged(file, "it has no format version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder.location} is in format {version}, from a later hfsweep. Upgrade to open it."
        )
    for kind, keys in REQUIRED.items():
        for key in keys.split():
            if key not in manifest or not isinstance(manifest[key], kind):
                raise folder.damaged(file, f"`{key}` is missing or wrong")
    return manifest


def previous_manifest(folder: Folder) -> dict[str, Any]:
    """Empty if it is missing or damaged: publishing replaces it either way."""
    with suppress(FileNotFoundError, Damaged):
        return checked(folder.read_json(MANIFEST), folder)
    return {}


def with_relative_paths(manifest: Mapping[str, Any], folder: Folder) -> dict[str, Any]:
    """So that a project can be moved or copied whole. `location` serves a run that was moved alone."""

    def relative(path: str | None) -> str | None:
        return os.path.relpath(path, root) if path and folder.is_local else path

    root = os.path.realpath(folder.root)
    paths = {
        "file": relative(manifest["file"]),
        "folder": relative(manifest["folder"]),
        "datasets": [entry | {"folder": relative(entry["folder"])} for entry in manifest["datasets"]],
        "plugin_folders": {name: relative(path) for name, path in manifest["plugin_folders"].items()},
    }
    return {**manifest, **paths, "location": root if manifest["folder"] and folder.is_local else None}


def places(path: str | None, manifest: Mapping[str, Any], folder: Folder) -> Iterator[Path]:
    """Where a folder that the manifest names may be now, the likeliest first."""
    root = Path(folder.root).resolve()
    yield from (Path(start, path).resolve() for start in (root, manifest.get("location")) if start and path)
    # Format 1 has absolute paths. In a project that was moved, a run is usually at runs/NAME.
    yield from (Path(), root.parent.parent)
