"""The keys of a sweep file and of a paper file."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, field_validator, model_validator

from hfsweep.errors import InputError, unknown
from hfsweep.outcomes import METRICS
from hfsweep.spec.dataset import DatasetSpec
from hfsweep.spec.grid import under
from hfsweep.spec.protocol import LEAKS, METRIC_NAMES, SEEDS_TRIED, Leak, Metric, Protocol, usual_metric
from hfsweep.spec.settings import Listed, Settings

MAX_CELLS = 1_000_000
PRINTED_FIGURE = re.compile(r"-?(\d+\.?\d*|\.\d+) ?%?")


def seed_list(given: Any) -> list[int]:
    """A count stands for the seeds from 0 up."""
    if type(given) is int and 1 <= given <= MAX_CELLS:
        return list(range(given))
    if (
        isinstance(given, list | tuple | range)
        and given
        and all(type(s) is int and 0 <= s < 2**32 for s in given)
    ):
        return sorted(set(given))
    raise InputError(f"give a number of seeds from 1 to {MAX_CELLS:,}, or a list of whole numbers from 0 up")


def _printed(given: Any) -> str:
    if not isinstance(given, str):
        raise InputError(f'quote the figure as the paper prints it, say "{given}": its digits matter')
    if not PRINTED_FIGURE.fullmatch(given):
        raise InputError(f'{given!r} is not a figure like "90.16%" or "0.904"')
    return given


Seeds = Annotated[list[int], BeforeValidator(seed_list)]
Printed = Annotated[str, BeforeValidator(_printed)]
Text = Annotated[str, Field(coerce_numbers_to_str=True)]
Name = Annotated[Text, Field(min_length=1, max_length=100)]


class Grid(Protocol):
    """What a sweep and a paper's experiment share. `spec.grid` reads the selectors and learners."""

    datasets: Annotated[list[DatasetSpec], Listed] = Field(default_factory=list)
    selectors: Annotated[list[Any], Listed, Field(min_length=1)] = Field(
        default_factory=lambda: list[Any](["none"])
    )
    learners: Annotated[list[Any], Listed] = Field(default_factory=list)
    leaks: Annotated[list[Leak], Listed] = Field(default_factory=list)
    seeds: Seeds = Field(default_factory=lambda: [0, 1, 2])
    timeout: Annotated[float, Field(gt=0, strict=True)] | None = None

    @field_validator("leaks", "papers", mode="before", check_fields=False)
    @classmethod
    def _none_is_empty(cls, given: Any) -> Any:
        return [] if given == "none" else given

    @field_validator("leaks")
    @classmethod
    def _in_closing_order(cls, leaks: list[str]) -> list[str]:
        return sorted(set(leaks), key=LEAKS.index)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [dataset.name for dataset in self.datasets]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise InputError(
                    f"two data sets are called {name!r}; give each its own name", "datasets", index
                )
        return self

    def require_grid(self) -> None:
        for key in ("datasets", "learners"):
            if not getattr(self, key):
                raise InputError(f"`{key}` is missing or empty", key)


class PaperUse(Settings):
    name: Text
    experiments: Annotated[list[Text], Listed, Field(min_length=1)] | None = None
    seeds: Seeds | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given


class Sweep(Grid):
    name: Name
    about: str = ""
    metric: Metric | None = None
    papers: Annotated[list[PaperUse], Listed] = Field(default_factory=list)
    explain: Annotated[list[Text], Listed] = Field(default_factory=list)

    @property
    def ranked_by(self) -> str:
        return self.metric or (self.tuning and self.tuning.metric) or "roc_auc"

    @field_validator("name")
    @classmethod
    def _names_one_folder(cls, name: str) -> str:
        if re.search(r"[/\\\x00]", name) or not name.strip(". "):
            raise InputError("the name is that of the run's folder, so it cannot be a path")
        return name

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if self.datasets or self.learners or not self.papers:
            self.require_grid()
        elif idle := self.model_fields_set & {*Protocol.model_fields, "selectors", "leaks"}:
            key = min(idle)
            raise InputError(
                f"`{key}` would do nothing: papers keep their own, and there is no `datasets`", key
            )
        return self


class Claim(Settings):
    """One row of a paper's table. Its metrics are written beside the other keys."""

    source: Text
    dataset: str | None = None
    selector: Any = None
    learner: Any = None
    figures: dict[str, Printed] = Field(default_factory=dict)
    split: Literal["test", "train"] = "test"
    test_rows: Annotated[StrictInt, Field(ge=1)] | None = None
    test_positives: Annotated[StrictInt, Field(ge=0)] | None = None
    positive: Literal[0, 1] = 1
    average: Literal["binary", "macro", "weighted", "micro"] = "binary"
    headline: StrictBool | list[Metric] = False
    fidelity: Literal["stated", "inferred", "assumed"] = "assumed"
    note: str = ""
    features: list[Text] | None = None
    feature_scores: dict[Text, Printed] | None = None

    @model_validator(mode="before")
    @classmethod
    def _gather_figures(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        figures, others = dict[str, str](), {}
        for key, value in given.items():
            with under(key):
                if (metric := usual_metric(key)) in figures:
                    raise InputError(f"{key} is {metric}, which this claim gives already")
                if metric:
                    figures[metric] = _printed(value)
                    highest = METRICS[metric].limits[1] * (100 if "%" in value else 1)
                    if abs(float(value.rstrip("% "))) > highest:
                        raise InputError(f"{key} cannot be {value}. If it is a percentage, add the % sign")
                elif key in cls.model_fields and key != "figures":
                    others[key] = value
                else:
                    raise InputError(unknown("key", key, {*cls.model_fields, *METRIC_NAMES} - {"figures"}))
        return others | {"figures": figures}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.figures or self.features or self.feature_scores):
            raise InputError("the claim gives no metric, `features` or `feature_scores`")
        if self.test_rows and (self.test_positives or 0) > self.test_rows:
            raise InputError("there are more positives than rows", "test_positives")
        for metric in self.headline_metrics:
            if metric not in self.figures:
                raise InputError(unknown("figure of this claim", metric, self.figures), "headline")
        return self

    @property
    def headline_metrics(self) -> list[str]:
        if self.headline is True:
            return ["accuracy"] if "accuracy" in self.figures else list(self.figures)
        return list(dict.fromkeys(self.headline or []))

    @property
    def is_about_test_rows(self) -> bool:
        return bool(self.figures) and self.split == "test"


class Experiment(Grid):
    about: str = ""
    assumptions: Annotated[list[str], Listed] = Field(default_factory=list)
    claims: list[Claim] = Field(default_factory=list)
    seeds_tried: Annotated[StrictInt, Field(ge=2, le=1000)] = SEEDS_TRIED

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        self.require_grid()
        return self


class Paper(Settings):
    name: Name
    title: str = ""
    citation: str = ""
    notes: Annotated[list[str], Listed] = Field(default_factory=list)
    experiments: Annotated[dict[Text, Experiment], Field(min_length=1)]
