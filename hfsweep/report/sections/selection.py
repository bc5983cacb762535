"""What each feature selector is worth, and how steady its choice is."""

import pandas as pd

from hfsweep.analysis.predictions import matching
from hfsweep.analysis.ranking import SAME_SPLITS, SELECTOR
from hfsweep.report.document import Block, Cell, Folded, Section, Table
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import measured, metric_name, number, portion, whole

MOST_COLUMNS, MOST_SELECTORS = 100, 12
EFFECTS = {"helps": "helps", "hurts": "hurts", "unclear": "no clear effect"}


def selection_section(view: RunView, dataset: DataSet, board: Board) -> list[Block]:
    learned = board.entries[board.entries["selector"] != "columns"]  # Those have a section of their own.
    names = learned[[*SELECTOR, "selector_name"]].drop_duplicates(SELECTOR)
    steadiness, features = (
        names.merge(matching(table, board.first, *SAME_SPLITS), on=SELECTOR) for table in view.stability
    )
    if steadiness.empty:
        return []
    selectors = steadiness.merge(board.selectors, on=SELECTOR, how="left")
    worth = Table(
        f"Each leak-free selector against none: the change in {metric_name(board.metric)}, averaged over the "
        "learners that ran both ways, with its 95% interval. Agreement is the overlap of the columns chosen "
        "in two folds: 1 if every fold chooses the same.",
        [_row(selector, board.metric) for selector in rows_of(selectors)],
    )
    return [Section("What feature selection adds", [worth, *_choices(features, dataset)])]


def _row(selector: Row, metric: str) -> dict[str, Cell]:
    paired = selector.effect in EFFECTS
    return {
        "Selector": selector.selector_name,
        "Change": measured(
            metric, selector.difference, selector.difference_low, selector.difference_high, "+"
        ),
        "Effect": EFFECTS.get(selector.effect, "not compared"),
        "Better with": f"{selector.wins:.0f} of {selector.pairs:.0f} learners" if paired else "–",
        "Columns used": number(selector.kept, ".1f"),
        "Agreement": number(selector.agreement, ".2f"),
        "Folds": whole(selector.folds),
    }


def _choices(features: pd.DataFrame, dataset: DataSet) -> list[Block]:
    if features.empty:
        return []
    shares = features.pivot(index="feature", columns="selector_name", values="share").fillna(0)
    order = shares.sum(axis=1).sort_values(ascending=False, kind="stable").index
    shown = shares.loc[order[:MOST_COLUMNS], features["selector_name"].unique()[:MOST_SELECTORS]]
    caption = (
        "The share of training folds in which each selector used a column. Those never used are left out."
    )
    if shown.shape != shares.shape:
        caption += " Only the most used columns and the best selectors are listed; folds.parquet has all."
    rows: list[dict[str, Cell]] = [
        {"Column": dataset.words.column(str(feature))}
        | {str(name): portion(share) for name, share in row.items()}
        for feature, row in shown.iterrows()
    ]
    return [Folded("Which columns were chosen", [Table(caption, rows)])]
