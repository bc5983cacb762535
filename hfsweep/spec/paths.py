"""Paths as a sweep file writes them."""

import os
from pathlib import Path


def located(path: str, folder: Path) -> Path:
    """A relative path starts from `folder`."""
    # Path.expanduser raises for a file that is merely called ~ward.csv.
    return folder / os.path.expanduser(path)  # noqa: PTH111
