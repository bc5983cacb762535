"""Claims as sentences, charts and tables."""

from itertools import groupby
from math import ceil
from operator import attrgetter

import pandas as pd

from hfsweep.analysis.arithmetic import TELLING_FIGURES
from hfsweep.analysis.phrases import QUESTIONS
from hfsweep.outcomes import METRICS
from hfsweep.report.claims import like_printed, rerun_text, subject, verdict, verdicts
from hfsweep.report.document import Cell, Drawing, Figure, Number, Span, Table, Text
from hfsweep.report.figures.intervals import Line, Mark, interval_chart
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.wording import LEAK_SIGN, capital, known, leak_note, number, whole

LINES_PER_CHART, MOST_CHARTS = 40, 6
HOW_TO_READ = (
    "A claim is reproduced if its diamond lies within the orange range, and holds if it is no better than "
    "the blue 95% interval allows."
)


def claim_sentence(claim: Row, reasons: bool = False) -> list[str | Span]:
    """To follow the paper's name, or "The paper"."""
    source = f"{claim.source}; " if reasons else ""
    claimed: list[str | Span] = [
        f" claims {claim.figure} ",
        Span(claim.printed, "strong"),
        f" for {subject(claim)} ({source}our model is {claim.fidelity}): ",
    ]
    rerun = _reruns(claim, reasons) if known(claim.rerun) else ""
    leak_free = f"{like_printed(claim, claim.leak_free)} without leaks" if known(claim.leak_free) else ""
    if bounds := _bounds(claim, claim.leak_free_low, claim.leak_free_high):
        leak_free += f", interval {bounds}"
    why = [claim.possible_why * (claim.possible == "no"), claim.reproduced_why, claim.holds_why]
    remarks = (Span(f" {reason}", "quiet") for reason in why if reason and reasons)
    return [*claimed, *verdicts(claim, rerun, leak_free), ".", *remarks]


def _reruns(claim: Row, reached: bool) -> str:
    if claim.seeds == 1:
        return f"one rerun gives {rerun_text(claim)}"
    text = f"{claim.seeds} reruns average {rerun_text(claim)}"
    if bounds := _bounds(claim, claim.rerun_low, claim.rerun_high):
        text += f", range {bounds}"
    if reached and known(claim.reached):
        text += f"; {claim.reached:.0%} reach the claim" if claim.reached else "; none reaches the claim"
    return text


def claim_line(claim: Row, label: str, columns: dict[str, str]) -> Line:
    marks: dict[Mark, tuple[float, ...]] = {
        "claimed": (claim.claimed,),
        "rerun": (claim.rerun, claim.rerun_low, claim.rerun_high),
        "leak_free": (claim.leak_free, claim.leak_free_low, claim.leak_free_high),
    }
    return Line(label, marks, columns)


def claims_chart(lines: list[Line], claims: pd.DataFrame, phone: bool = True, **more: str) -> Drawing:
    figures = claims["figure"].unique()
    sign = f" {LEAK_SIGN}" if (claims["leaks"] != "").any() else ""
    legend = {
        "claimed": "claimed",
        "rerun": f"rerun as published{sign and ', leaks included' + sign}",
        "leak_free": "rerun without leaks",
    }
    axis = capital(figures[0]) if len(figures) == 1 else "Value of the metric"
    percent = claims["printed"].str.endswith("%").mean() > 0.5
    return interval_chart(lines, axis, legend | more, percent, phone)


def all_claims_charts(claims: pd.DataFrame, title: str, stem: str) -> list[Figure]:
    claims = claims[claims["metric"].isin(METRICS)]
    headings = claims["source"]
    for word, column in (("with", "selector_name"), ("on", "dataset")):
        if claims[column].nunique() > 1:
            headings = headings + f", {word} " + claims[column]
    claims = claims.assign(heading=headings).iloc[pd.factorize(headings)[0].argsort(kind="stable")]
    pages = ceil(len(claims) / LINES_PER_CHART)
    figures = []
    for page in range(min(pages, MOST_CHARTS)):
        part, lines = claims[page * len(claims) // pages : (page + 1) * len(claims) // pages], []
        for heading, its_claims in part.groupby("heading", sort=False):
            lines.append(Line(str(heading)))
            lines += [
                claim_line(claim, f"{claim.learner_name}: {claim.figure}", {"claimed": claim.printed})
                for claim in rows_of(its_claims)
            ]
        name = title + (f" ({page + 1} of {pages})" if pages > 1 else "")
        caption = HOW_TO_READ + " The table has the rest." * (page == MOST_CHARTS - 1 < pages - 1)
        figures.append(
            Figure(f"{stem}-claims-{page + 1}", name, caption, claims_chart(lines, part, phone=False))
        )
    return figures


def claims_table(claims: pd.DataFrame) -> Table:
    caption = (
        "Each claimed figure, headline claims in bold. Under the rerun is the range expected of one more; "
        "under the leak-free figure, its 95% interval. Reached is the share of reruns that do as well as the "
        "claim."
    )
    ordered = claims.sort_values("headline", ascending=False, kind="stable")
    return Table(caption + leak_note(claims), [_row(claim) for claim in rows_of(ordered)])


def _row(claim: Row) -> dict[str, Cell]:
    def ranged(text: str, value: float, low: float, high: float) -> Number:
        return Number([text, Span(f" {_bounds(claim, low, high)}".rstrip(), "below")], value)

    printed = Span(claim.printed, "strong" if claim.headline else "plain")
    return {
        "Model": [claim.model, Span(f" {claim.source}; {claim.fidelity}", "below")],
        "Figure": claim.figure,
        "Claimed": Number(printed, claim.claimed) if known(claim.claimed) else printed,
        "Rerun": ranged(rerun_text(claim), claim.rerun, claim.rerun_low, claim.rerun_high),
        "Reached": number(claim.reached, ".0%"),
        "Leak-free": ranged(
            like_printed(claim, claim.leak_free), claim.leak_free, claim.leak_free_low, claim.leak_free_high
        ),
        **{f"{capital(question)}?": verdict(claim, question) for question in QUESTIONS},
    }


def _bounds(claim: Row, low: float, high: float) -> str:
    return f"{like_printed(claim, low)} to {like_printed(claim, high)}" if known(low) and known(high) else ""


def _by_table_row(claims: pd.DataFrame) -> list[list[Row]]:
    """The figures of each row of the paper's tables. `claims` are of one paper, in its order."""
    return [list(figures) for _, figures in groupby(rows_of(claims), attrgetter("experiment", "claim_index"))]


def _table_row(claim: Row) -> Text:
    of_class = "" if claim.positive else ", negative class"
    return [subject(claim), Span(f" {claim.source}; {claim.split} rows{of_class}", "below")]


def matrices_table(claims: pd.DataFrame) -> Table:
    """The confusion matrix behind each table row that prints enough figures to single one out."""
    rows: list[dict[str, Cell]] = []
    for figures in _by_table_row(claims[claims["nearest_tp"].notna()]):
        claim = figures[0]
        if len(figures) >= TELLING_FIGURES:
            fits = (
                Span("nearest only", "no") if any(figure.miss for figure in figures) else Span("fits", "yes")
            )
            counts = {
                name.upper(): whole(getattr(claim, f"nearest_{name}")) for name in ("tp", "fn", "fp", "tn")
            }
            rows.append(
                {
                    "Model": _table_row(claim),
                    "Rows": whole(claim.test_rows),
                    **counts,
                    "Matrix": fits,
                    "Read": claim.nearest_reading,
                }
            )
    caption = "Confusion matrices recovered from the printed figures: positives found (TP) and missed (FN), "
    return Table(
        caption + "negatives wrongly flagged (FP) and cleared (TN). Other matrices may fit too.", rows
    )


def reasons_table(claims: pd.DataFrame) -> Table:
    """What the verdicts leave unsaid, once for each row of the paper's tables."""
    rows: list[dict[str, Cell]] = []
    for figures in _by_table_row(claims):
        claim = figures[0]
        reasons = dict.fromkeys(
            [
                *(each.possible_why for each in figures if each.possible != "yes" and known(each.nearest)),
                *(each.reproduced_why for each in figures),
                *(each.holds_why for each in figures if each.split == "test"),
                claim.note,
            ]
        )
        if text := " ".join(reason for reason in reasons if isinstance(reason, str) and reason):
            rows.append({"Model": _table_row(claim), "Remarks": text})
    return Table("Why rows are inconsistent or unchecked, and other remarks.", rows)
