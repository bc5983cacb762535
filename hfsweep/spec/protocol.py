"""How a candidate is evaluated: preparation, resampling, validation, tuning and leaks."""

import math
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, StrictBool, StrictInt, field_validator, model_validator

from hfsweep.errors import InputError, nearest, unknown
from hfsweep.outcomes import METRICS
from hfsweep.outcomes.metrics import OTHER_NAMES
from hfsweep.spec.settings import Settings
from hfsweep.spec.step import Step

Leak = Literal[
    "best_seed",
    "best_model",
    "best_threshold",
    "tune_on_test",
    "score_on_training",
    "resample_before_split",
    "prepare_before_split",
    "repeated_rows",
    "duplicates",
    "label_filled",
    "outcome_columns",
]
LEAKS: tuple[str, ...] = get_args(Leak)
"""In the order in which an audit closes them."""
PICKS = ("best_seed", "best_model", "best_threshold")
"""These leaks choose among finished reruns, and so fit nothing."""
SEEDS_TRIED = 10

Resample = Literal["none", "weights", "oversample", "smote"]
Share = Annotated[float, Field(gt=0, lt=1)]
MAX_FOLDS = 10_000
MAX_TRIALS = 10_000
MAX_BINS = 1_000


METRIC_NAMES = {name: name for name in METRICS} | {
    other: name for name, others in OTHER_NAMES.items() for other in others
}


def usual_metric(name: object) -> str | None:
    """`Sensitivity` is `recall`, and `C-statistic` is `roc_auc`."""
    return METRIC_NAMES.get(re.sub("[ -]", "_", str(name).lower()))


def _known(name: str) -> str:
    if not (metric := usual_metric(name)):
        raise InputError(unknown("metric", name, METRIC_NAMES if nearest(name, METRIC_NAMES) else METRICS))
    return metric


Metric = Annotated[str, AfterValidator(_known)]


class Prepare(Settings):
    impute: Literal["median", "mean"] = "median"
    scale: Literal["standard", "minmax", "none"] = "standard"
    outliers: Literal["keep", "replace"] = "keep"
    bins: dict[str, Any] = Field(default_factory=dict)

    @field_validator("bins")
    @classmethod
    def _counts_or_edges(cls, bins: dict[str, Any]) -> dict[str, Any]:
        for column, given in bins.items():
            is_count = type(given) is int and 2 <= given <= MAX_BINS
            is_numbers = isinstance(given, list) and all(
                type(edge) in (int, float) and math.isfinite(edge) for edge in given
            )
            if not (is_count or (is_numbers and given and given == sorted(set(given)))):
                raise InputError(
                    f"give a number of bins from 2 to {MAX_BINS}, or a rising list of edges", column
                )
        return bins


class Validation(Settings):
    folds: Annotated[StrictInt, Field(ge=2, le=MAX_FOLDS)] | None = None
    test_size: Share | None = None
    by: str | None = None
    forward: str | None = None
    stratify: StrictBool = True
    any_order: StrictBool | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_scheme(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        options = ("stratify", "any_order")
        schemes = [key for key in cls.model_fields if key not in options and given.get(key) is not None]
        if given.get("any_order") is not None and schemes != ["by"]:
            raise InputError("`any_order` goes only with `by`", "any_order")
        if len(schemes) > 1:
            raise InputError(f"give only one of {' and '.join(schemes)}", schemes[-1])
        return given if schemes else {**given, "folds": 5}

    @property
    def scheme(self) -> str:
        """The one key that is set."""
        return next(key for key, value in self if value is not None)


class Tuning(Settings):
    trials: Annotated[StrictInt, Field(ge=1, le=MAX_TRIALS)] = 30
    folds: Annotated[StrictInt, Field(ge=2, le=100)] = 3
    metric: Metric | None = None
    """Where the sweep gives none, planning chooses one for each learner."""


class Sensitivity(Settings):
    sensitivity: Annotated[float, Field(gt=0, le=1)]


class Protocol(Settings):
    prepare: Prepare = Prepare()
    resample: Resample = "none"
    validation: Validation = Validation()
    tuning: Tuning | None = Tuning()
    threshold: Share | Sensitivity | None = None
    calibrate: Literal["sigmoid", "isotonic"] | None = None
    train_metrics: StrictBool = False

    @field_validator("tuning", "threshold", "calibrate", mode="before")
    @classmethod
    def _switched_off(cls, given: Any) -> Any:
        return None if given == "none" or given is False else given

    @field_validator("calibrate", mode="before")
    @classmethod
    def _switched_on(cls, given: Any) -> Any:
        return "sigmoid" if given is True else given

    @property
    def learns_decision(self) -> bool:
        """Whether a calibration or a threshold is fitted on scores from inner folds."""
        return self.calibrate is not None or isinstance(self.threshold, Sensitivity)

    @property
    def makes_up_rows(self) -> bool:
        return self.resample in ("oversample", "smote")

    @property
    def inner_folds(self) -> int:
        return (self.tuning or Tuning()).folds

    def written(self) -> dict[str, Any]:
        """The protocol's own keys, also when `self` is a whole sweep."""
        written = self.model_dump(mode="json", include=set(Protocol.model_fields))
        return written | {"validation": self.validation.model_dump(exclude_none=True)}

    def alone(self, **changes: Any) -> "Protocol":
        return Protocol.model_validate(self.written() | changes)


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that a candidate does with a data set."""

    selectors: tuple[Step, ...]
    learner: Step
    protocol: Protocol
    leaks: tuple[str, ...] = ()
