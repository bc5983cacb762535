"""A close look at the leading candidates of one data set."""

import pandas as pd

from hfsweep.analysis.curves import ranking_curves
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.report.document import (
    Block,
    Cell,
    Figure,
    Folded,
    Gallery,
    Paragraph,
    Section,
    Span,
    Table,
)
from hfsweep.report.figures.curves import Curve, curve_chart
from hfsweep.report.risks import cut_off_text
from hfsweep.report.sections.risk_groups import risk_groups_section
from hfsweep.report.sections.risks import calibration_text, cut_off_table, risk_figures, subgroup_table
from hfsweep.report.sections.sample_size import sample_size_text
from hfsweep.report.sections.sites import sites_section
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import (
    FIGURES,
    LEAK_NOTE,
    NO_INTERVAL,
    capital,
    known,
    listed,
    measured,
    metric_name,
    number,
)

COMPARED = 3
DIAGONAL = ([0, 1], [0, 1])


def leader_section(view: RunView, dataset: DataSet, board: Board, drawn: bool) -> list[Block]:
    """The leader, with the best candidates of two other learners beside it in the charts."""
    honest = board.models[board.models["leaks"] == ""]
    models = honest[honest["standing"] != "incomplete"] if len(honest) else board.models
    leading = [entry for _, entry in models.drop_duplicates("learner")[: COMPARED if drawn else 1].iterrows()]
    if not leading:
        return []
    looks = {entry["name"]: view.look(dataset, entry["candidate_id"]) for entry in leading}
    best, name = leading[0], leading[0]["name"]
    look, cut_off = looks[name], cut_off_text(looks[name], best["protocol"])
    blocks: list[Block] = [Paragraph(LEAK_NOTE, "warning")] if best["leaks"] else []
    blocks += _charts(looks, dataset.anchor) if drawn else []
    blocks += sites_section(name, look, best["protocol"], dataset.anchor, drawn)
    blocks += risk_groups_section(name, look, dataset, drawn)
    parts = {
        "Calibration": calibration_text(look, best["protocol"]),
        "Cut-offs": [_confusion(name, look, cut_off), *cut_off_table(name, look)],
        "Subgroups": subgroup_table(name, look, board.metric, best["protocol"], dataset.words),
        "Sample size": sample_size_text(dataset, board),
    }
    blocks += [
        Section(title, own, f"{dataset.anchor}-{title.lower().replace(' ', '-')}")
        for title, own in parts.items()
        if own
    ]
    blocks.append(Folded("Every metric", [_metrics(view, dataset, board, leading)]))
    return [Section(f"A closer look at {name}", blocks, f"{dataset.anchor}-leader")]


def _confusion(name: str, look: Diagnostics, cut_off: str) -> Table:
    counts, is_timed = look.confusion, look.horizon is not None
    form = ".0f" if all(count.is_integer() for count in counts.values()) else ".1f"
    truths = ("event by the horizon", "no event by then") if is_timed else ("positive", "negative")
    rows: list[dict[str, Cell]] = [
        {
            "In truth": truth,
            "Called positive": number(counts[yes], form),
            "Called negative": number(counts[no], form),
        }
        for truth, yes, no in zip(truths, ("tp", "fp"), ("fn", "tn"), strict=True)
    ]
    caption = f"Confusion matrix of {name} at {cut_off}: counts of test rows, averaged over the seeds."
    if is_timed:
        caption += " They are estimates: patients with a known outcome stand in for those who were lost."
    return Table(caption, rows)


def _charts(looks: dict[str, Diagnostics], stem: str) -> list[Block]:
    roc: list[Curve] = []
    precision: list[Curve] = []
    for position, (name, look) in enumerate(looks.items()):
        for curves, table in zip((roc, precision), ranking_curves(look.cells), strict=True):
            curves += [Curve(name, table.iloc[:, 0], table.iloc[:, 1], position)] if len(table) else []
    first = next(iter(looks.values()))
    timed = (
        "" if first.horizon is None else " Positive means the event by the horizon, allowing for censoring."
    )
    guessing = Curve("guessing", [0, 1], [first.prevalence] * 2)
    figures = (
        [
            Figure(
                f"{stem}-roc",
                "ROC curve",
                f"The nearer the top left corner, the better a model tells the classes apart.{timed}",
                curve_chart(
                    roc, [Curve("guessing", *DIAGONAL)], "1 − specificity", "Sensitivity", shares="xy"
                ),
            ),
            Figure(
                f"{stem}-precision-recall",
                "Positive predictive value against sensitivity",
                f"How many of those called positive are so, as more of the positives are found.{timed}",
                curve_chart(precision, [guessing], "Sensitivity", "Positive predictive value", shares="xy"),
            ),
        ]
        if roc
        else []
    )
    figures += risk_figures(looks, stem)
    blocks: list[Block] = [Gallery(figures)] if figures else []
    if not roc:
        blocks.append(Paragraph("The test folds are too small for a ROC curve.", "note"))
    if margins := [name for name, look in looks.items() if not look.has_risks]:
        note = f"There is no calibration or decision curve for {listed(margins)}, whose scores are margins, "
        blocks.append(
            Paragraph(
                [note + "not probabilities. ", Span("calibrate: true", "code"), " would make them so."],
                "note",
            )
        )
    return blocks


def _metrics(view: RunView, dataset: DataSet, board: Board, leading: list[pd.Series]) -> Table:
    caption = "Every metric with its 95% interval. For Brier score and log loss, lower is better."
    cut_offs = {
        e["name"]: cut_off_text(view.look(dataset, e["candidate_id"]), e["protocol"]) for e in leading
    }
    each = set(cut_offs.values())
    at = each.pop() if len(each) == 1 else listed(f"{text} for {name}" for name, text in cut_offs.items())
    caption += f" Sensitivity and the other figures that count patients are at {at}."
    losses = (board.figure(entry["candidate_id"], "log_loss") for entry in leading)
    if any(known(mean) and not known(low) for mean, low, _ in losses):
        caption += f" {NO_INTERVAL}"
    found = {e["name"]: view.figures(dataset, board, e["candidate_id"]) for e in (*leading, board.baseline)}
    return Table(
        caption,
        [
            {
                "Metric": capital(metric_name(metric)),
                **{
                    name: measured(metric, *figures.get(metric, (None,) * 3))
                    for name, figures in found.items()
                },
            }
            for metric in FIGURES
            if any(metric in figures for figures in found.values())
        ],
    )
