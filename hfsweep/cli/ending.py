"""The end of a run in the terminal: the leaders, then the claims with their verdicts.

Everything is printed as `Text`, which Rich never reads as markup.
"""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hfsweep.analysis.diagnostics import Diagnostics, diagnose
from hfsweep.analysis.external import cohorts
from hfsweep.analysis.leaderboard import CORRECTED, leaderboards
from hfsweep.analysis.predictions import matching
from hfsweep.analysis.ranking import SAME_SPLITS, contenders, leaders, ranked
from hfsweep.analysis.reproduction import FEW_RERUNS
from hfsweep.outcomes import METRICS
from hfsweep.report.claims import like_printed, rerun_text, subject, tally, verdicts, worded_claims
from hfsweep.report.document import spans
from hfsweep.report.names import dataset_names, typed_names
from hfsweep.report.protocols import validation_text
from hfsweep.report.risks import cut_off_text, risk_faults
from hfsweep.report.tables import external_error, rows_of
from hfsweep.report.wording import (
    LEAK_SIGN,
    counted,
    horizon_text,
    in_prose,
    known,
    metric_name,
    one_line,
    ranking_notes,
    with_bounds,
)

if TYPE_CHECKING:
    from hfsweep.runs import Run

# A paper without headline claims shows this many of its first ones.
FIRST_CLAIMS = 5
KEY = (
    "Verdicts: whether a confusion matrix can give the printed row; whether reruns of the paper's protocol "
    f"give the figure ({LEAK_SIGN} with its leaks); whether it holds with every leak closed. Our means are "
    "in brackets."
)
FEW = (
    "Some figures are too far from {reruns} to call reproduced, and too near to rule out. "
    f"Use {FEW_RERUNS} seeds or more."
)
DATA = ["dataset", "data_id"]
COLOURS = {"yes": "blue", "no": "bold dark_orange", "unchecked": "dim"}


def print_outcome(run: "Run", console: Console) -> None:
    _print_leaders(run, console)
    if len(claims := worded_claims(run)):
        _print_claims(claims, console)


def _print_leaders(run: "Run", console: Console) -> None:
    metric, labels = run.manifest["metric"], dataset_names(run.manifest, in_words=False)
    summary = contenders(run.summary)
    swept = summary["in_sweep"].any()
    boards = ranked(summary[summary["in_sweep"]] if swept else summary, metric).groupby(SAME_SPLITS)
    splittings = Counter((entries["dataset"].iloc[0], entries["data_id"].iloc[0]) for _, entries in boards)
    table = Table(box=None, pad_edge=False, header_style="underline")
    for name in ("data set", "best candidate" if swept else "best of the papers' models, leak-free"):
        table.add_column(name, overflow="fold")
    for name in (metric_name(metric), "95% interval"):
        table.add_column(name, justify="right", no_wrap=True)
    external = cohorts(run.external)
    leaky, failures, notes, terms = False, [], [], []
    for _, entries in boards:
        leader = leaders(entries, metric)
        best = (entries if leader.empty else leader).iloc[0]
        label = labels[best["dataset"], best["data_id"]]
        if leader.empty and (entries["leaks"] == "").any():
            failures.append(f"{label}: every model failed or timed out on some seed, so none is named best.")
            continue
        leaky |= leader.empty
        name = matching(entries.assign(name=typed_names(entries)), best, "candidate_id")["name"].iloc[0]
        if splittings[best["dataset"], best["data_id"]] > 1:
            name += f" ({validation_text(best['protocol'])})"
        unit = "" if best["metric"] == metric else f"{metric_name(best['metric'])} "
        figure, bounds = with_bounds(best["mean"], best["low"], best["high"])
        table.add_row(*map(_text, (label, name, unit + figure, bounds or "–")))
        if swept and entries["common_mean"].count() > 1 and best["learner"] != "baseline":
            read = partial(run.read, "predictions")
            winner = leaderboards(
                entries, run.results, run.rows, read, metric, run.summarised.draws
            ).winners.iloc[0]
            models = entries.loc[entries["learner"] != "baseline", "common_mean"].count()
            about = f"without the luck of being the best of {models:,}" if models > 1 else "without its luck"
            corrected, bounds = with_bounds(*winner[CORRECTED])
            if corrected != figure:
                table.add_row(*map(_text, ("", about, unit + corrected, bounds or "–")))
        if cohort := external.get((best["dataset"], best["data_id"], best["candidate_id"])):
            about = f"on the external cohort of {counted(len(cohort.rows), 'row')}"
            figure, bounds = with_bounds(*cohort.figures.get(best["metric"], (None,) * 3))
            table.add_row(*map(_text, ("", about, unit + figure, bounds or "–")))
        if error := external_error(run.external_errors, best):
            failures.append(f"The external cohort of {label} could not be scored with {name}: {error}")
        notes += [f"{label}: {note}" for note in ranking_notes(entries, best, metric)]
        terms += [f"{label}: {term}" for term in _timing(run, best)]
        if best["learner"] != "baseline" and (swept or METRICS[best["metric"]].takes == "counts"):
            look = _look(run, best)
            if METRICS[best["metric"]].takes == "counts":
                at = cut_off_text(look, best["protocol"])
                terms.append(f"{label}: {metric_name(best['metric'])} is at {at}.")
            for where, faults in (
                (label, risk_faults(look, best["protocol"]) if swept else []),
                (f"{label}, external cohort", risk_faults(cohort) if cohort else []),
            ):
                notes += [f"{where}: {' '.join(map(''.join, faults))}"] if faults else []
    if table.rows:
        console.print(table)
    for term in terms:
        console.print(_text(term))
    for failure in failures:
        console.print(_text(failure, COLOURS["no"]))
    for note in notes:
        console.print(_text(note, "yellow"))
    if leaky:
        console.print(_text(f"{LEAK_SIGN} computed with a leak, so it may flatter.", "dim"))


def _look(run: "Run", best: pd.Series) -> Diagnostics:
    results, rows = matching(run.results, best, "dataset", "candidate_id"), matching(run.rows, best, *DATA)
    return diagnose(results, partial(run.read, "predictions"), rows)[best["candidate_id"]]


def _timing(run: "Run", best: pd.Series) -> list[str]:
    card = next(e["card"] for e in run.manifest["datasets"] if [e["name"], e["data_id"]] == [*best[DATA]])
    if "follow_up" not in card:
        return []
    text = f"risks are of the event by {horizon_text(card)}, and figures allow for censoring."
    for row in rows_of(matching(run.summary, best, "dataset", "candidate_id")):
        if row.metric == "c_index" != best["metric"]:
            text += f" The C-index is {in_prose(row.mean, row.low, row.high)}."
    return [text]


def _print_claims(claims: pd.DataFrame, console: Console) -> None:
    def indented(text: Text, indent: int) -> None:
        for line in text.wrap(console, max(console.width - indent, 20)):
            line.rstrip()
            console.print(Text(" " * indent) + line)

    for paper, its_claims in claims.groupby("paper", sort=False):
        headlines = its_claims[its_claims["headline"]]
        console.print()
        console.print(_text(str(paper), "bold"))
        for claim in rows_of(headlines if len(headlines) else its_claims[:FIRST_CLAIMS]):
            about = f" {claim.figure}, {subject(claim)} ({claim.fidelity})"
            indented(_text(claim.printed, "bold") + _text(about), 2)
            rerun = rerun_text(claim) if known(claim.rerun) else ""
            leak_free = like_printed(claim, claim.leak_free) if known(claim.leak_free) else ""
            said = spans(verdicts(claim, rerun, leak_free))
            indented(Text().join(_text(span.text, COLOURS.get(span.style, "")) for span in said), 4)
        indented(_text(f"{counted(len(its_claims), 'figure')} in all. {tally(its_claims)}", "dim"), 2)
        thin = its_claims[(its_claims["reproduced"] == "unchecked") & its_claims["rerun_low"].notna()]
        if len(thin):
            indented(_text(FEW.format(reruns=counted(int(thin["seeds"].min()), "rerun")), "yellow"), 2)
    console.print()
    indented(_text(KEY, "dim"), 0)


def _text(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)
