"""Which candidates did best on one data set, and which cannot be told apart from them."""

import pandas as pd

from hfsweep.analysis.ranking import direction
from hfsweep.report.document import Block, Cell, Figure, Folded, Span, Table, plain
from hfsweep.report.figures.grids import heat_map
from hfsweep.report.figures.intervals import Line, interval_chart
from hfsweep.report.risks import cut_off_rule
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.view import Board, DataSet
from hfsweep.report.wording import (
    LEAK_SIGN,
    capital,
    counted,
    is_share,
    leak_note,
    marked,
    measured,
    metric_name,
    metric_of,
    number,
    whole,
)

DRAWN, UNFOLDED, LISTED = 12, 40, 1000
MAPPED_LEARNERS, MAPPED_SELECTORS = 25, 14
OTHER_METRICS = ["accuracy", "recall", "specificity"]
STANDINGS = {"leaky": f"leaky {LEAK_SIGN}", "unpaired": "not compared"}


def leaderboard_table(board: Board, dataset: DataSet) -> Block:
    entries, metric, label = _best(board, LISTED), board.metric, dataset.label
    caption = (
        f"Leaderboard of {label}, with 95% intervals. A candidate is tied when the interval of its "
        "difference from the leader, on the same splits and allowing for the choice of leader, includes zero."
    )
    if (entries["standing"] == "incomplete").any():
        caption += " An incomplete candidate lacks some seeds, so it is listed last and cannot lead."
    if len(entries) < len(board.entries):
        caption += f" The best {LISTED:,} of {len(board.entries):,} are listed; summary.parquet has all."
    uneven = entries["seeds"].nunique() > 1
    caption += (
        " Ranks and differences rest on the seeds that the candidates have in common."
        if uneven
        else f" Each rests on {counted(entries['seeds'].iloc[0], 'seed')}."
    )
    rules = {cut_off_rule(protocol) for protocol in entries["protocol"].unique()}
    rule = rules.pop() if len(rules) == 1 else "the cut-off in a candidate’s name, or else its own"
    caption += f" Accuracy, sensitivity and specificity are at {rule}."
    others = OTHER_METRICS
    if dataset.card.get("follow_up"):
        others = ["c_index", *others]
        caption += (
            f" All but the C-index are of the event by {dataset.words.horizon()}, and allow for censoring."
        )
    rows = [
        _row(board, entry, [name for name in others if name != metric])
        | ({"Seeds": whole(entry.seeds)} if uneven else {})
        for entry in rows_of(entries)
    ]
    table = Table(caption + leak_note(entries), rows)
    return table if len(rows) <= UNFOLDED else Folded(f"Leaderboard of {len(rows):,} candidates", [table])


def leaderboard_chart(board: Board, dataset: DataSet) -> Figure:
    entries, metric, label = _best(board, DRAWN), board.metric, dataset.label
    lines = [
        Line(
            entry.name,
            {"rerun" if entry.leaks else "leak_free": (entry.mean, entry.low, entry.high)},
            {
                "mean": plain(measured(metric, entry.mean)),
                "standing": STANDINGS.get(entry.standing, entry.standing),
            },
        )
        for entry in rows_of(entries)
    ]
    axis = capital(metric_of(metric, dataset.card)) + (
        " (higher is better)" if direction(metric) > 0 else " (lower is better)"
    )
    chart = interval_chart(
        lines, axis, {"leak_free": "leak-free", "rerun": f"with a leak {LEAK_SIGN}"}, is_share(metric)
    )
    which = "Every candidate" if len(entries) == len(board.entries) else f"The best {DRAWN} candidates"
    caption = f"{which} and the baseline, which guesses without features. Lines are 95% intervals."
    caption += " The best score is partly luck, so quote the one in the findings." * (
        len(board.models) > 1 and dataset.in_sweep
    )
    return Figure(
        f"{dataset.anchor}-leaderboard", f"Leaderboard of {label}", caption + leak_note(entries), chart
    )


def grid_chart(board: Board, dataset: DataSet) -> list[Block]:
    """Selectors across and learners down, each in the order of its best candidate."""
    models = board.models[board.models["standing"] != "incomplete"]
    if models["selector_name"].nunique() < 2:  # One column would only repeat the leaderboard.
        return []
    metric, label, leaky = board.metric, dataset.label, models["leaks"] != ""
    models = models.assign(
        learner_name=models["learner_name"].mask(leaky, models["learner_name"] + f" {LEAK_SIGN}"),
        text=models["mean"].map(lambda mean: plain(measured(metric, mean))),
    ).drop_duplicates(["learner_name", "selector_name"])
    learners, selectors = (list(models[name].unique()) for name in ("learner_name", "selector_name"))
    values, texts = (
        models.pivot(index="learner_name", columns="selector_name", values=name).reindex(
            index=learners[:MAPPED_LEARNERS], columns=selectors[:MAPPED_SELECTORS]
        )
        for name in ("mean", "text")
    )
    low, high = float(values.min().min()), float(values.max().max())
    # A scale stretched over a tiny range would make chance differences look large.
    # Only its lighter half is used, on which the numbers stay legible.
    span = max(high - low, 0.05)
    colours, limits = ("Blues", (high - span, high + span))
    if direction(metric) < 0:
        colours, limits = ("Blues_r", (low - span, low + span))
    caption = (
        f"Mean {metric_of(metric, dataset.card)} of each learner (down) with each selector (across). "
        "Darker is better."
    )
    if values.shape != (len(learners), len(selectors)):
        caption += f" Only the best of {counted(len(learners), 'learner')} and"
        caption += f" {counted(len(selectors), 'selector')} are drawn."
    chart = heat_map(values, texts.fillna("–"), colours, limits)
    return [
        Figure(
            f"{dataset.anchor}-grid", f"Learners and selectors on {label}", caption + leak_note(models), chart
        )
    ]


def _best(board: Board, most: int) -> pd.DataFrame:
    """The first entries, but always the baseline and the leader, whom leaky ones may outrank."""
    entries = board.entries.assign(rank=range(1, len(board.entries) + 1))
    always = (entries["candidate_id"] == board.baseline["candidate_id"]) | (entries["standing"] == "leader")
    shown: pd.DataFrame = entries[(entries["rank"] <= most) | always]
    return shown


def _row(board: Board, entry: Row, other_metrics: list[str]) -> dict[str, Cell]:
    standing = STANDINGS.get(entry.standing, entry.standing)
    leads = entry.standing == "leader"
    gap = measured(board.metric, entry.difference, entry.difference_low, entry.difference_high, "+")
    others = {name: board.figure(entry.candidate_id, name)[0] for name in other_metrics}
    return {
        "Rank": whole(entry.rank),
        "Learner": marked(entry.learner_name, entry.leaks),
        "Selector": Span(entry.selector_name, also=f"{entry.name} {entry.typed_name}"),
        capital(metric_name(board.metric)): measured(board.metric, entry.mean, entry.low, entry.high),
        "Minus the leader": number(0, ".0f") if leads else gap,
        "Standing": Span(standing, "strong" if leads else "leak" if entry.leaks else "plain"),
        **{capital(metric_name(name)): measured(name, value) for name, value in others.items()},
    }
