"""A model with all that is needed to read and score new rows, whether from a run or from a folder."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import astuple, dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict
from sklearn.pipeline import Pipeline

from hfsweep.data import Dataset
from hfsweep.data.guards.questions import found
from hfsweep.data.guards.units import Scale
from hfsweep.data.reading.columns import Column
from hfsweep.data.reading.percent import Sizes
from hfsweep.learners.parts import rebalances
from hfsweep.plan import Plan
from hfsweep.predictor.training import features_of, fit, software_caution
from hfsweep.selectors.base import Filter

if TYPE_CHECKING:
    from hfsweep.analysis.analysed import AnalysedRun

NOTICE = "For research only. This is not a medical device; do not base a patient's care on it."
DIGITS = 3
"""Of a column's ends and percentiles. In full, they would be single patients' values."""


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")


class Input(Stored):
    """A predictor: how to read it, and what it held in training."""

    column: Column
    values: list[int | float | str] | None
    """Its categories, or a number's one or two values."""
    span: tuple[float, float] | None
    sizes: tuple[float, float, float] | None
    had_blanks: bool

    @classmethod
    def of(cls, column: Column, known: "pd.Series[Any]") -> Self:
        scale, span = Scale.of(known), None
        if known.dtype == "float64" and known.notna().any():
            low, high = float(known.min()), float(known.max())
            span = _rounded(low, high - low, ROUND_FLOOR), _rounded(high, high - low, ROUND_CEILING)
        return cls.model_construct(
            column=replace(column, sizes=Sizes(*map(_rounded, astuple(column.sizes)))),
            values=None if scale.sizes else sorted(known.dropna().unique().tolist()),
            span=span,
            sizes=scale.sizes and tuple(map(_rounded, scale.sizes)),
            had_blanks=bool(known.hasnans),
        )

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def scale(self) -> Scale:
        return Scale(None if self.values is None else frozenset(self.values), self.sizes)


class Reading(Stored):
    """How to read new rows."""

    inputs: list[Input]
    target: str
    names: list[str]
    """Of all the training file's columns."""
    unnamed: list[str]
    identifiers: list[str]
    predictors: list[str]
    """Also those that the model has left out."""
    encoding: str | None
    delimiter: str | None

    @staticmethod
    def of(data: Dataset, known: pd.DataFrame) -> "Reading":
        return Reading(
            inputs=[Input.of(data.columns[name], known[name]) for name in known.columns],
            target=data.outcome.target,
            names=[column["name"] for column in data.card["columns"]],
            unnamed=data.unnamed,
            identifiers=data.identifiers,
            predictors=list(data.columns),
            encoding=data.layout.encoding,
            delimiter=data.layout.delimiter,
        )

    @property
    def scales(self) -> dict[str, Scale]:
        return {each.name: each.scale for each in self.inputs}

    @property
    def known(self) -> pd.DataFrame:
        """Each column's ends or categories. Its rows are nobody's."""
        return pd.DataFrame({each.name: pd.Series(each.span or each.values) for each in self.inputs})


class About(Reading):
    gives: Literal["risk", "score"]
    origin: str
    cautions: list[str]
    meaning: str


@dataclass(frozen=True)
class Fitted:
    about: About
    pipeline: Pipeline
    """It takes the inputs, once they are read."""


def fitted_on(
    run: "AnalysedRun", chosen: "pd.Series[Any]", data: Dataset, plan: Plan | None = None
) -> Fitted:
    known = features_of(chosen, data)
    pipeline = _without_unused(fit(run, chosen, data, plan))
    why_no_risk = _why_no_risk(pipeline[-1], chosen["leaks"])
    selector = "" if chosen["selector"] == "none" else f" after {chosen['selector']}"
    about = About(
        **dict(Reading.of(data, known[list(pipeline[0].rules_)])),
        gives="score" if why_no_risk else "risk",
        origin=f"{chosen['learner']}{selector} (candidate {chosen['candidate_id']}) "
        f"on all {len(data.y):,} rows of {data.name}",
        cautions=list(_cautions(run, chosen, data)),
        meaning=_meaning(data.card, why_no_risk),
    )
    return Fitted(about, pipeline)


def _rounded(value: float, width: float = 0, way: str = ROUND_HALF_EVEN) -> float:
    """To a few digits of the value or, as for years, of its column's width."""
    if not value or math.isnan(value):
        return value
    size = Decimal(str(min(abs(value), width or math.inf)))
    step = Decimal(1).scaleb(size.adjusted() + 1 - DIGITS)
    return float((Decimal(str(value)) / step).to_integral_value(way) * step)


def _without_unused(pipeline: Pipeline) -> Pipeline:
    """New rows need no column that the first selectors drop."""
    (name, cleaner), *rest = pipeline.steps
    filters = list(takewhile(lambda step: isinstance(step[1], Filter) and step[1].sources_, rest))
    if filters:
        cleaner = copy(cleaner)
        cleaner.rules_ = {column: cleaner.rules_[column] for column in filters[-1][1].sources_}
    return Pipeline([(name, cleaner), *rest[len(filters) :]])


def _why_no_risk(model: Any, leaks: str) -> str | None:
    if model.score_kind != "probability":
        return "the learner gives a margin"
    if "resample_before_split" in leaks:
        return "the rows were resampled"
    if model.calibrator is not None:
        return None
    return "the classes were rebalanced" if model.resample != "none" or rebalances(model.learner_) else None


def _cautions(run: "AnalysedRun", chosen: "pd.Series[Any]", data: Dataset) -> Iterator[str]:
    if chosen["leaks"]:
        yield f"It was evaluated with leaks, so its figures flatter it: {chosen['leaks']}."
    for finding in found(data.card, "gives_label_away"):  # Only an earlier release's run has any.
        yield f"Beware: the model uses a column that may come after the outcome. {finding['text']}"
    if caution := software_caution(run):
        yield caution


def event_of(card: dict[str, Any]) -> str:
    """Such as "died = 1 by days = 180"."""
    event = f"{card['target']} = {', '.join(card['positive'])}"
    if not (timed := card.get("follow_up")):
        return event
    rivals = f", before {' or '.join(timed['competing'])} prevents it" if timed["competing"] else ""
    return f"{event} by the horizon ({timed['column']} = {timed['horizon']:.10g}){rivals}"


def _meaning(card: dict[str, Any], why_no_risk: str | None) -> str:
    if not why_no_risk:
        return f"`risk` is the estimated probability of {event_of(card)}."
    return (
        f"`score` is higher where {event_of(card)} is likelier. "
        f"It is not a risk, as {why_no_risk}; see `calibrate`."
    )
