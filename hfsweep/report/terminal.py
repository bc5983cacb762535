"""The end of a run in the terminal: the leaders, then the claims with their verdicts.

Everything is printed as `Text`, which Rich never reads as markup.
"""

from typing import TYPE_CHECKING

import pandas as pd
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from hfsweep.analysis.predictions import matching
from hfsweep.analysis.ranking import SAME_SPLITS, leaders, ranked
from hfsweep.report.claims import QUESTIONS, like_printed, rerun_text, subject, tally, worded_claims
from hfsweep.report.names import dataset_names, named
from hfsweep.report.tables import Row, contenders, rows_of
from hfsweep.report.wording import LEAK_SIGN, between, counted, decimal, metric_name, one_line

if TYPE_CHECKING:
    from hfsweep.runs import Run

# A paper without headline claims shows this many of its first ones.
FIRST_CLAIMS = 5
COLOURS = {"yes": "blue", "no": "bold dark_orange", "unchecked": "dim"}


def print_outcome(run: "Run", console: Console) -> None:
    _print_leaders(run, console)
    if len(claims := worded_claims(run)):
        _print_claims(claims, console)


def _print_leaders(run: "Run", console: Console) -> None:
    metric, labels = run.manifest["metric"], dataset_names(run.manifest)
    summary = contenders(run.summary)
    summary = summary[summary["in_sweep"]] if summary["in_sweep"].any() else summary
    table = _table("data set", "best candidate", numbers=(metric_name(metric), "95% interval"))
    leaky = False
    for _, entries in ranked(summary, metric).groupby(SAME_SPLITS):
        honest = leaders(entries, metric)
        leaky |= honest.empty
        best = (entries if honest.empty else honest).iloc[0]
        name = matching(named(entries), best, "candidate_id")["name"].iloc[0]
        label = labels[best["dataset"], best["data_id"]]
        table.add_row(*map(_text, (label, name, decimal(best["mean"]), between(best["low"], best["high"]))))
    if table.rows:
        console.print(_text("Leaders", "bold"))
        console.print(table)
        if leaky:
            console.print(_text(f"{LEAK_SIGN} computed with a leak, so it flatters.", "dim"))
        console.print()


def _print_claims(claims: pd.DataFrame, console: Console) -> None:
    for paper, its_claims in claims.groupby("paper", sort=False):
        headlines = its_claims[its_claims["headline"]]
        table = _table("claim", numbers=("claimed", "rerun", "leak-free"))
        for question in QUESTIONS:
            table.add_column(question, no_wrap=True)
        for claim in rows_of(headlines if len(headlines) else its_claims[:FIRST_CLAIMS]):
            table.add_row(*_claim(claim))
        console.print(_text(f"{paper}: {'headline' if len(headlines) else 'first'} claims", "bold"))
        console.print(table)
        console.print(
            Padding(
                _text(f"{counted(len(its_claims), 'figure')}: {tally(its_claims)}.", "dim"),
                (0, 0, 1, 0),
                expand=False,
            )
        )
    key = (
        "possible: some confusion matrix gives the printed row. reproduced: reruns of the paper's protocol "
        "give "
    )
    key += f"it ({LEAK_SIGN} with its leaks). holds: it stands with every leak closed. -: unchecked."
    console.print(_text(key, "dim"))


def _claim(claim: Row) -> list[Text]:
    about = Text.assemble(_text(subject(claim)), _text(f", {claim.figure} ({claim.fidelity})", "dim"))
    figures = (claim.printed, rerun_text(claim), like_printed(claim, claim.leak_free))
    answers = [getattr(claim, question) for question in QUESTIONS]
    return [
        about,
        *map(_text, figures),
        *(_text(answer.replace("unchecked", "-"), COLOURS[answer]) for answer in answers),
    ]


def _table(*names: str, numbers: tuple[str, ...]) -> Table:
    table = Table(box=None, padding=(0, 1), collapse_padding=True, pad_edge=False, header_style="underline")
    for name in names:
        table.add_column(name, overflow="fold")
    for name in numbers:
        table.add_column(name, justify="right", overflow="fold", min_width=len(name), max_width=14)
    return table


def _text(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)
