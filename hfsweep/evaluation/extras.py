"""Tables with rows for each fold of a cell, made from the fitted model. Each is stored like the others."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from hfsweep.spec.description import as_json

if TYPE_CHECKING:
    from hfsweep.evaluation.fitting import Fit
    from hfsweep.evaluation.folds import Fold


class Extra(NamedTuple):
    columns: Mapping[str, type]
    """Besides `cell_id` and `fold`."""
    rows: Callable[["Fold", "Fit"], Iterable[Mapping[str, Any]]]


def _trials(fold: "Fold", fit: "Fit") -> Iterable[Mapping[str, Any]]:
    for number, trial in enumerate(fit.trials):
        yield {"trial": number, "params": as_json(trial.params), "value": trial.value, "state": trial.state}


EXTRAS = {"trials": Extra({"trial": int, "params": str, "value": float, "state": str}, _trials)}
