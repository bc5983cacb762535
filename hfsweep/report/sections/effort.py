"""What tuning gained on one data set, and where the time went."""

import pandas as pd

from hfsweep.analysis.effort import time_spent
from hfsweep.report.document import Block, Cell, Figure, Folded, Gallery, Number, Paragraph, Table
from hfsweep.report.figures.curves import LOOKS, Curve, curve_chart
from hfsweep.report.names import learner_name
from hfsweep.report.tables import rows_of
from hfsweep.report.view import DataSet, RunView
from hfsweep.report.wording import (
    LEAK_NOTE,
    LEAK_SIGN,
    duration,
    is_share,
    marked,
    measured,
    metric_name,
    portion,
    whole,
)

DRAWN_LEARNERS = 2 * len(LOOKS)


def effort_details(view: RunView, dataset: DataSet, drawn: bool) -> list[Block]:
    results = dataset.part_of(view.run.results)
    if results.empty:
        return []
    blocks: list[Block] = []
    if dataset.boards and len(history := view.tuning(dataset.boards[0])):
        leaky = dataset.boards[0].winner is None
        blocks += _tuning(history, leaky, dataset.anchor if drawn else "")
    title = "Tuning history and time spent" if blocks else "Time spent"
    return [Folded(title, [*blocks, _time(results)])]


def _tuning(history: pd.DataFrame, leaky: bool, stem: str) -> list[Block]:
    history = history.assign(
        learner=history["learner"].map(learner_name) + (f" {LEAK_SIGN}" if leaky else "")
    )
    courses = [course for _, course in history.groupby(["learner", "metric"])]
    rows: list[dict[str, Cell]] = [
        {
            "Learner": course["learner"].iloc[0],
            "Tuned for": metric_name(course["metric"].iloc[0]),
            "Trials": whole(course["trial"].iloc[-1] + 1),
            "First trial": measured(course["metric"].iloc[0], course["best"].iloc[0]),
            "Best trial": measured(course["metric"].iloc[0], course["best"].iloc[-1]),
        }
        for course in courses
    ]
    by_metric: dict[str, list[Curve]] = {}
    for course in [course for course in courses if stem and len(course) > 1][:DRAWN_LEARNERS]:
        curves = by_metric.setdefault(course["metric"].iloc[0], [])
        curves.append(Curve(course["learner"].iloc[0], course["trial"] + 1, course["best"], len(curves)))
    charts = [
        curve_chart(
            curves[start : start + len(LOOKS)],
            [],
            "Trial",
            f"Best {metric_name(metric)} so far",
            None,
            None,
            "y" * is_share(metric),
        )
        for metric, curves in by_metric.items()
        for start in range(0, len(curves), len(LOOKS))
    ]
    caption = "A curve that still moves at its right end could gain from more trials."
    figures = [
        Figure(f"{stem}-tuning-{n}", "Tuning history", caption, chart) for n, chart in enumerate(charts, 1)
    ]
    note = "These are the scores that the search saw within the training rows, averaged over folds. They are "
    note += "optimistic, and no reported score is taken from them." + (f" {LEAK_NOTE}" if leaky else "")
    return [
        Paragraph(note, "note"),
        Gallery(figures),
        Table("What the search gained for each learner.", rows),
    ]


def _time(results: pd.DataFrame) -> Table:
    leaky = set(results.loc[results["leaks"] != "", "learner"])
    return Table(
        "Computing time by learner, summed over all workers."
        + (f" {LEAK_SIGN} includes cells with a leak." if leaky else ""),
        [
            {
                "Learner": marked(learner_name(row.learner), row.learner in leaky),
                "Cells": whole(row.cells),
                "Time": Number(duration(row.seconds), row.seconds),
                "For each cell": Number(duration(row.seconds_per_cell), row.seconds_per_cell),
                "Share": portion(row.share),
            }
            for row in rows_of(time_spent(results))
        ],
    )
