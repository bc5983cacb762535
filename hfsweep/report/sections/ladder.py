"""The fall of a paper's headline figures as its leaks are closed one after another."""

import pandas as pd

from hfsweep.analysis.phrases import ORDER_CAVEAT
from hfsweep.analysis.ranking import direction
from hfsweep.report.claims import bounds_text, claimed_text, like_printed, subject
from hfsweep.report.document import Block, Cell, Figure, Folded, Number, Span, Table
from hfsweep.report.figures.intervals import Line, Mark
from hfsweep.report.protocols import LEAKS
from hfsweep.report.sections.claims import claims_chart
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.view import RunView
from hfsweep.report.wording import LEAK_SIGN, decimal, is_share, known, listed, number, share, whole

MOST_DRAWN = 6


def ladder_blocks(headlines: pd.DataFrame, ladder: pd.DataFrame, paper: str, stem: str) -> list[Block]:
    climbs = [(claim, rows_of(ladder[ladder["claim_id"] == claim.claim_id])) for claim in rows_of(headlines)]
    climbs = [
        (claim, steps) for claim, steps in climbs if len(steps) > 1 and any(step.seeds for step in steps)
    ]
    if not climbs:
        return []
    lines = []
    for claim, steps in climbs[:MOST_DRAWN]:
        lines += [Line(f"{subject(claim)}: {claim.figure}"), *(_line(claim, step) for step in steps)]
    chart = claims_chart(lines, headlines, rerun=f"some leak still open {LEAK_SIGN}", baseline="guessing")
    caption = "Each line closes one more leak than the line above; bars are 95% intervals. "
    caption += f"A change that is small beside them may be chance. {ORDER_CAVEAT}"
    caption += f" The first {MOST_DRAWN} claims are drawn." * (len(climbs) > MOST_DRAWN)
    tables = [_table(claim, steps) for claim, steps in climbs]
    return [
        Figure(f"{stem}-leaks", f"Closing the leaks of {paper}", caption, chart),
        Folded("The steps in numbers, and where each leak comes from", tables),
    ]


def costliest_leak(claim: Row, view: RunView) -> str:
    """A sentence on the step that costs a claim most. A fall within the step's own interval may be chance."""
    steps, sign = view.ladder[view.ladder["claim_id"] == claim.claim_id], direction(claim.metric)
    beyond_chance = sign * (steps["mean"].shift() - steps["high" if sign > 0 else "low"]) > 0
    if (costs := -sign * steps.loc[beyond_chance, "change"]).empty:
        return ""
    leak = str(steps.loc[costs.idxmax(), "leak_closed"])
    if leak == "outcome_columns" and (columns := _later_columns(claim, view)):
        return f" The costliest leak: the model uses {listed(columns)}, known only after the outcome."
    meaning = LEAKS[leak].meaning
    return f" The costliest leak: {meaning[0].lower()}{meaning[1:]}"


def _later_columns(claim: Row, view: RunView) -> list[str]:
    dataset = next(dataset for dataset in view.datasets if dataset.data_id == claim.data_id)
    names = [column["name"] for column in dataset.card["columns"] if column["role"] == "outcome"]
    return [
        label if (label := dataset.words.column(name)) != name else f"the column “{name}”" for name in names
    ]


def _change(claim: Row, step: Row) -> str:
    if not known(step.change):
        return ""
    return (
        f"{decimal(100 * step.change, '+.1f')} points"
        if is_share(claim.metric)
        else decimal(step.change, "+.3f")
    )


def _label(step: Row) -> str:
    action = LEAKS[step.leak_closed].remedy if step.step else "as published"
    return action if step.leak_free else f"{action} {LEAK_SIGN}"


def _line(claim: Row, step: Row) -> Line:
    marks: dict[Mark, tuple[float, ...]] = {
        "leak_free" if step.leak_free else "rerun": (step.mean, step.low, step.high),
        "baseline": (step.baseline,),
        "claimed": () if step.step else (claim.claimed,),
    }
    return Line(_label(step), marks, {"mean": like_printed(claim, step.mean), "change": _change(claim, step)})


def _table(claim: Row, steps: list[Row]) -> Table:
    caption = (
        f"The {claim.figure} of {subject(claim)}, claimed as {claimed_text(claim)}, at each step, with its "
        "95% interval. Guessing is the same figure for a model that knows nothing about the patient. "
        f"Positives are their share of the test rows. {LEAK_SIGN} marks a step with a leak still open."
    )
    return Table(caption, [_row(claim, step) for step in steps])


def _row(claim: Row, step: Row) -> dict[str, Cell]:
    bounds = Span(f" {bounds_text(claim, step.low, step.high)}", "below")
    return {
        "Step": [_label(step), Span(f" a leak from {step.origin}" if step.step else "", "below")],
        "Result": Number([like_printed(claim, step.mean), bounds], step.mean),
        "Change": Number(_change(claim, step) or "–", step.change),
        "Guessing": Number(like_printed(claim, step.baseline), step.baseline),
        "Sensitivity": Number(share(step.recall), step.recall),
        "Positives": Number(share(step.prevalence), step.prevalence),
        "ROC AUC": number(step.roc_auc),
        "Reruns": whole(step.seeds),
    }
