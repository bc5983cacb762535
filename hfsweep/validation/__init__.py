"""Which rows train and which are tested. Each scheme is one module here."""

from hfsweep.spec.protocol import Protocol, Validation
from hfsweep.validation.base import Splitter
from hfsweep.validation.folds import Folds
from hfsweep.validation.forward import Forward
from hfsweep.validation.single import SingleSplit
from hfsweep.validation.sites import Sites

__all__ = ["Splitter", "splitter_for", "stored_splitter"]

SCHEMES: dict[str, type[Splitter]] = {
    "folds": Folds,
    "test_size": SingleSplit,
    "by": Sites,
    "forward": Forward,
}
"""By the key of `validation` that asks for each."""


def splitter_for(validation: Validation) -> Splitter:
    options = validation.model_dump(exclude_none=True)
    return SCHEMES[validation.scheme](options.pop(validation.scheme), **options)


def stored_splitter(protocol_json: str) -> Splitter:
    """From the `protocol` column of a run's tables."""
    return splitter_for(Protocol.model_validate_json(protocol_json).validation)
