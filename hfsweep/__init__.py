"""Leak-free model sweeps on small clinical data sets, reported against published claims."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hfsweep.errors import InputError, refuse_windows

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from hfsweep.analysis.checking import check
    from hfsweep.api import run
    from hfsweep.runs import Run

__all__ = ["InputError", "Run", "check", "load", "load_model", "run"]
_HOMES = {"check": "hfsweep.analysis.checking", "run": "hfsweep.api", "Run": "hfsweep.runs"}


def load(run: str | os.PathLike[str]) -> "Run":
    """Open a run's folder, also while it is being written."""
    from hfsweep.runs import Run

    return Run(run)


def load_model(folder: str | os.PathLike[str]) -> "Pipeline":
    """Open an exported model. Like `Run.refit`'s, it takes the user's data frame."""
    from hfsweep import predictor

    return predictor.load_model(Path(folder))


def __getattr__(name: str) -> Any:
    """Imported on use, so that `hfsweep --help` does not wait for scikit-learn."""
    if name == "run":
        refuse_windows()
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'hfsweep' has no attribute {name!r}")
