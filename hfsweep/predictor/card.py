"""The model card: what an exported model predicts, for whom, and how well. It holds no patient's row."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.analysis.leaderboard import leaderboards
from hfsweep.analysis.predictions import matching
from hfsweep.analysis.ranking import SAME_SPLITS, contenders, leaders
from hfsweep.data import Dataset
from hfsweep.data.describe import printable
from hfsweep.data.reading.spelling import written
from hfsweep.outcomes import METRICS
from hfsweep.predictor.fitted import NOTICE, About, Input, event_of
from hfsweep.predictor.training import manifest_entry
from hfsweep.validation import stored_splitter

SHOWN_METRICS = ("roc_auc", "c_index", "brier", "recall", "specificity")
CALIBRATION = {"observed_expected": "observed ÷ expected", "calibration_slope": "calibration slope"}
WIDTH = 100


@dataclass(frozen=True)
class Card:
    title: str
    warnings: list[str]
    sections: dict[str, list[str]]

    def as_text(self) -> str:
        """Plain text, so that no column's name can become markup."""
        lines = [printable(self.title), ""]
        lines += [textwrap.fill(printable(line), WIDTH) for line in self.warnings]
        for heading, items in self.sections.items():
            lines += ["", heading, "-" * len(heading)]
            lines += [
                textwrap.fill(printable(item), WIDTH, subsequent_indent="    ", break_on_hyphens=False)
                for item in items
            ]
        return "\n".join(lines) + "\n"


def model_card(
    run: AnalysedRun,
    chosen: "pd.Series[Any]",
    data: Dataset,
    about: About,
    cut_off: str,
    holds: str,
    versions: dict[str, str],
) -> Card:
    rows = [f"This model {holds}. Guard it as you do patients' data."] if holds else []
    title, label = f"{about.gives} of {event_of(data.card)}", data.card.get("target_label")
    return Card(
        f"{label}: {title}" if label else title[0].upper() + title[1:],
        [NOTICE, *about.cautions, *rows],
        {
            "What it predicts": [
                about.meaning,
                f"`predicted` is 1 for {cut_off}.",
                f"It was fitted as {about.origin}.",
            ],
            "For whom": list(_population(data.card, manifest_entry(run, chosen)["spec"])),
            "How well, with 95% intervals": [*_figures(run, chosen), *_external(run, chosen)],
            "Predictors, in the units of the training data": [_predictor(each) for each in about.inputs],
            "Use": [
                "hfsweep predict THIS-FOLDER new-rows.csv",
                "Exported with " + ", ".join(f"{name} {version}" for name, version in versions.items()) + ".",
            ],
        },
    )


def _population(card: dict[str, Any], spec: dict[str, Any]) -> Iterator[str]:
    yield (
        f"Patients like those of {card['name']}: {card['rows']:,} rows, {card['positives']:,} with the "
        "event. Elsewhere, or later, its figures may not hold."
    )
    # A condition on a column that is no predictor may list patients.
    few = {
        each["name"]
        for each in card["columns"]
        if each["role"] not in ("identifier", "group") and each["distinct"] * 10 <= card["rows"]
    }
    for name, condition in spec.get("where", {}).items():
        if isinstance(condition, dict):
            ends = {"at least": condition.get("low"), "at most": condition.get("high")}
            text = " and ".join(f"{word} {end:g}" for word, end in ends.items() if end is not None)
        elif isinstance(condition, list):
            text = " or ".join(map(str, condition)) if name in few else "one of some chosen values"
        else:
            text = condition
        yield f"Only rows where {name} is {text}."
    if card["credit"]:
        yield f"Data: {card['credit']}"


def _figures(run: AnalysedRun, chosen: "pd.Series[Any]") -> Iterator[str]:
    how = stored_splitter(chosen["protocol"]).describe()
    yield f"With leaks, so too good ({how}):" if chosen["leaks"] else f"On held-out rows ({how}):"
    figures = matching(run.summary, chosen, "dataset", "candidate_id").set_index("metric")
    winner = _as_winner(run, chosen)
    for metric in dict.fromkeys((chosen["metric"], *SHOWN_METRICS)):
        if winner is not None and metric == winner["metric"]:
            corrected = _figure(metric, *winner[["corrected", "corrected_low", "corrected_high"]])
            yield f"{corrected}, corrected for being picked as the best."
        elif metric in figures.index:
            yield _figure(metric, *figures.loc[metric][["mean", "low", "high"]])


def _as_winner(run: AnalysedRun, chosen: "pd.Series[Any]") -> "pd.Series[Any] | None":
    metric, rivals = run.manifest["metric"], matching(contenders(run.summary), chosen, *SAME_SPLITS)
    if chosen["candidate_id"] not in set(leaders(run.summary, metric)["candidate_id"]):
        return None
    read = partial(run.read, "predictions")
    winners = leaderboards(rivals, run.results, run.rows, read, metric, run.summarised.draws).winners
    return next(
        (row for _, row in matching(winners, chosen, "candidate_id").query("contenders > 1").iterrows()), None
    )


def _external(run: AnalysedRun, chosen: "pd.Series[Any]") -> Iterator[str]:
    figures = matching(run.external_summary, chosen, "dataset", "candidate_id").set_index("metric")
    yield "On an external cohort:" if len(figures) else "This run did not test it on an external cohort."
    for metric in (*SHOWN_METRICS, *CALIBRATION):
        if metric in figures.index:
            yield _figure(metric, *figures.loc[metric][["value", "low", "high"]])


def _figure(metric: str, value: float, low: float, high: float) -> str:
    title = ({"recall": "sensitivity"} | CALIBRATION).get(metric) or METRICS[metric].title
    return f"- {title} {value:.3f}" + ("" if pd.isna(low) else f" ({low:.3f} to {high:.3f})")


def _predictor(each: Input) -> str:
    title = f" ({each.column.codebook.title})" if each.column.codebook.title else ""
    return f"- {each.name}{title}: {held(each)}"


def held(each: Input) -> str:
    """What the column held in training."""
    if each.values is None:
        return " to ".join(map(written, each.span or ()))
    return ", ".join(written(value) if isinstance(value, float) else str(value) for value in each.values)
