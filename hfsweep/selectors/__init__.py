"""Feature selectors: scikit-learn transformers on data frames, one to a file and imported on use."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from hfsweep.spec.step import Step


@dataclass(frozen=True)
class SelectorRecord:
    about: str
    transformer: str
    cost: float = 0.002
    """Rough seconds for one fit on a few hundred rows. It only orders and batches work."""


SELECTORS = {
    "correlation": SelectorRecord(
        "Drops features that are correlated with a kept one",
        "hfsweep.selectors.correlation:CorrelationFilter",
    ),
    "chi2": SelectorRecord(
        "Keeps the k features with the best chi-squared test", "hfsweep.selectors.chi2:Chi2"
    ),
    "interaction_pca": SelectorRecord(
        "Adds products of related features, then PCA",
        "hfsweep.selectors.interaction_pca:InteractionPCA",
        0.005,
    ),
    "crosses": SelectorRecord("Adds crossings of binned features", "hfsweep.selectors.crosses:Crosses", 0.01),
    "boruta": SelectorRecord(
        "Keeps features that beat shuffled copies in a forest", "hfsweep.selectors.boruta:Boruta", 0.25
    ),
    "columns": SelectorRecord("Keeps or drops the columns that you name", "hfsweep.selectors.chosen:Chosen"),
}


def selector_class(name: str) -> Any:
    return resolve_name(SELECTORS[name].transformer if name in SELECTORS else name)


def selector_cost(step: Step, rows: int) -> float:
    return (SELECTORS[step.name].cost if step.name in SELECTORS else 0.02) * (1 + rows / 2000)
