"""A close look at the leading candidates of one data set."""

import json

import pandas as pd

from hfsweep.analysis.diagnostics import Diagnostics, diagnose
from hfsweep.analysis.subgroups import subgroup_results
from hfsweep.outcomes import METRICS
from hfsweep.report.document import (
    Block,
    Cell,
    Facts,
    Figure,
    Folded,
    Gallery,
    Number,
    Paragraph,
    Section,
    Span,
    Table,
)
from hfsweep.report.figures.curves import Curve, curve_chart
from hfsweep.report.tables import rows_of
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import (
    LEAK_NOTE,
    NO_INTERVAL,
    capital,
    decimal,
    estimate,
    known,
    listed,
    metric_name,
    number,
    setting,
    whole,
)

COMPARED = 3
SUBGROUP_METRICS = ("recall", "specificity")
MOST_SUBGROUPS = 200
DIAGONAL = ([0, 1], [0, 1])


def leader_section(view: RunView, dataset: DataSet, board: Board, drawn: bool) -> list[Block]:
    """The leader, with the best candidates of two other learners beside it in the charts."""
    honest = board.models[board.models["leaks"] == ""]
    models = honest[honest["standing"] != "incomplete"] if len(honest) else board.models
    leading = [entry for _, entry in models.drop_duplicates("learner")[: COMPARED if drawn else 1].iterrows()]
    if not leading:
        return []
    best, names = leading[0], {entry["candidate_id"]: entry["name"] for entry in leading}
    results = dataset.part_of(view.run.results)
    found = diagnose(results[results["candidate_id"].isin(names)], view.read_predictions)
    looks = {name: found[candidate] for candidate, name in names.items()}
    subgroups = subgroup_results(looks[best["name"]].passes, dataset.part_of(view.run.rows))
    blocks: list[Block] = [Paragraph(LEAK_NOTE, "warning")] if best["leaks"] else []
    blocks += [
        _confusion(best["name"], looks[best["name"]].confusion),
        *(_charts(looks, dataset.anchor) if drawn else []),
        _subgroups(best["name"], subgroups, board.metric),
        Folded("Every metric, and the settings", [_metrics(board, leading), _settings(best)]),
    ]
    return [Section(f"A closer look at {best['name']}", blocks)]


def _confusion(name: str, counts: dict[str, float]) -> Table:
    form = ".0f" if all(count.is_integer() for count in counts.values()) else ".1f"
    rows: list[dict[str, Cell]] = [
        {
            "In truth": truth,
            "Called positive": number(counts[yes], form),
            "Called negative": number(counts[no], form),
        }
        for truth, yes, no in [("positive", "tp", "fn"), ("negative", "fp", "tn")]
    ]
    return Table(f"Confusion matrix of {name}: counts of test rows, averaged over the seeds.", rows)


def _charts(looks: dict[str, Diagnostics], stem: str) -> list[Block]:
    def curves(tables: dict[str, pd.DataFrame]) -> list[Curve]:
        return [
            Curve(name, table.iloc[:, 0], table.iloc[:, 1], list(looks).index(name))
            for name, table in tables.items()
        ]

    prevalence = next(iter(looks.values())).prevalence
    ranking = {name: look for name, look in looks.items() if len(look.roc)}
    roc = curves({name: look.roc for name, look in ranking.items()})
    precision = curves({name: look.precision_recall for name, look in ranking.items()})
    figures = (
        [
            Figure(
                f"{stem}-roc",
                "ROC curve",
                "The nearer the top left corner, the better a model tells the classes apart.",
                curve_chart(roc, [Curve("guessing", *DIAGONAL)], "1 − specificity", "Recall (sensitivity)"),
            ),
            Figure(
                f"{stem}-precision-recall",
                "Precision and recall",
                "How many of those called positive are so, as more of the positives are found.",
                curve_chart(precision, [Curve("guessing", [0, 1], [prevalence] * 2)], "Recall", "Precision"),
            ),
        ]
        if ranking
        else []
    )
    calibrations = {name: look.calibration for name, look in looks.items() if look.calibration}
    decisions = {name: look.decision for name, look in looks.items() if look.decision is not None}
    if calibrations:
        lines = "; ".join(
            f"{name}, {decimal(found.slope, '.2f')} and {decimal(found.intercept, '.2f')}"
            if known(found.slope)
            else f"{name}, undefined"
            for name, found in calibrations.items()
        )
        points = curves({name: found.curve for name, found in calibrations.items()})
        benefit = next(iter(decisions.values()))
        policies = [
            Curve("treat nobody", [0, 1], [0, 0]),
            Curve("treat everybody", benefit["threshold"], benefit["treat_all"]),
        ]
        limits = (-0.15 * prevalence - 0.005, 1.08 * prevalence + 0.005)
        figures += [
            Figure(
                f"{stem}-calibration",
                "Calibration",
                "Whether a predicted risk can be taken at face value. Slope and intercept, ideally 1 and 0: "
                f"{lines}.",
                curve_chart(
                    points, [Curve("ideal", *DIAGONAL)], "Predicted risk", "Share positive", dots=True
                ),
            ),
            Figure(
                f"{stem}-decision",
                "Decision curve",
                "Acting on a model is worthwhile at the thresholds where its curve is above both grey lines.",
                curve_chart(
                    curves(decisions), policies, "Risk at which one would act", "Net benefit", y_limits=limits
                ),
            ),
        ]
    blocks: list[Block] = [Gallery(figures)] if figures else []
    if not ranking:
        blocks.append(Paragraph("The test folds are too small for ROC and precision-recall curves.", "note"))
    if margins := [name for name in looks if name not in calibrations]:
        note = f"There is no calibration or decision curve for {listed(margins)}, whose scores are margins, "
        blocks.append(
            Paragraph(
                [note + "not probabilities. ", Span("calibrate: true", "code"), " would make them so."],
                "note",
            )
        )
    return blocks


def _subgroups(name: str, subgroups: pd.DataFrame, metric: str) -> Table:
    rows: list[dict[str, Cell]] = []
    counts = ["patients", "positives"]
    if (subgroups["rows"] != subgroups["patients"]).any():
        counts.insert(1, "rows")
    # The lowest band, "<50", belongs first, and "(other)" last.
    place = subgroups["level"].map(lambda level: {"<": -1, "(": 1}.get(level[:1], 0))
    for _, level in subgroups.assign(place=place).groupby(["subgroup", "place", "level"]):
        found = {row.metric: (row.mean, row.low, row.high) for row in rows_of(level)}
        first = level.iloc[0]
        sizes = {capital(count): whole(first[count]) for count in counts}
        scores = {
            capital(metric_name(shown)): estimate(*found.get(shown, (None,) * 3))
            for shown in (metric, *SUBGROUP_METRICS)
        }
        rows.append({"Subgroup": f"{first['subgroup']}: {first['level']}", **sizes, **scores})
    caption = (
        f"Results of {name} by subgroup, with 95% intervals. Subgroups of fewer than ten patients are pooled."
    )
    if any(not known(cell.value) for row in rows for cell in row.values() if isinstance(cell, Number)):
        caption += (
            " A dash means that the subgroup has too few patients of one class, in all or within a test fold."
        )
    if len(rows) > MOST_SUBGROUPS:
        caption += f" The first {MOST_SUBGROUPS} of {len(rows):,} are listed."
    return Table(caption, rows[:MOST_SUBGROUPS])


def _metrics(board: Board, leading: list[pd.Series]) -> Table:
    caption = "Every metric with its 95% interval. For Brier score and log loss, lower is better."
    losses = (board.figure(entry["candidate_id"], "log_loss") for entry in leading)
    if any(known(mean) and not known(low) for mean, low, _ in losses):
        caption += f" {NO_INTERVAL}"
    return Table(
        caption,
        [
            {
                "Metric": capital(metric_name(metric)),
                **{
                    entry["name"]: estimate(*board.figure(entry["candidate_id"], metric))
                    for entry in (*leading, board.baseline)
                },
            }
            for metric in METRICS
        ],
    )


def _settings(candidate: pd.Series) -> Facts:
    written = {
        capital(part): f"{candidate[part]} {setting(json.loads(candidate[f'{part}_params']))}"
        for part in ("learner", "selector")
    }
    return Facts([*written.items(), ("Candidate", Span(candidate["candidate_id"], "code"))])
