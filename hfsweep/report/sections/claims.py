"""Claims as charts and tables."""

from itertools import groupby
from math import ceil
from operator import attrgetter

import pandas as pd

from hfsweep.analysis.arithmetic import TELLING_FIGURES
from hfsweep.outcomes import METRICS
from hfsweep.report.claims import (
    bounds_text,
    claimed_text,
    like_printed,
    luck_text,
    rerun_text,
    short_verdict,
    source_text,
    subject,
    verdict,
)
from hfsweep.report.document import Cell, Drawing, Figure, Number, Span, Table, Text
from hfsweep.report.figures.intervals import Line, Mark, interval_chart
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.wording import LEAK_SIGN, capital, is_share, known, leak_note, whole

LINES_PER_CHART, MOST_CHARTS = 40, 6
HOW_TO_READ = (
    "The diamond is the paper’s claim. The orange range is what one more rerun of its method could give, "
    "with two points added for what papers leave unsaid. A claim holds if it is no better than the blue 95% "
    "interval allows."
)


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
    percent = bool(claims["metric"].map(is_share).mean() > 0.5)
    return interval_chart(lines, axis, legend | more, percent, phone)


def all_claims_charts(claims: pd.DataFrame, title: str, stem: str) -> list[Figure]:
    claims = claims[claims["metric"].isin(METRICS)]
    headings = "The paper’s " + claims["source"]
    for word, column in (("with", "selector_name"), ("on", "place")):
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
                claim_line(claim, f"{claim.learner_name}: {claim.figure}", {"claimed": claimed_text(claim)})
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
        "Each claimed figure, headline claims in bold. Under “Holds?” is our result without leaks and its "
        "95% interval; under “Reproduced?”, the average of the reruns and the range expected of one more. "
        "A “no” under “Possible?” gives the percentage points by which the nearest matrix misses that row."
    )
    ordered = claims.sort_values("headline", ascending=False, kind="stable")
    return Table(caption + leak_note(claims), [_row(claim) for claim in rows_of(ordered)])


def _row(claim: Row) -> dict[str, Cell]:
    """The verdict that matters most comes first, so that no screen is too narrow to show it."""

    def judged(question: str, *evidence: str) -> Text:
        said = Span(short_verdict(claim, question), verdict(claim, question).style)
        return [said, *(Span(f" {text}", "below") for text in evidence if text not in ("", "–"))]

    def ranged(text: str, low: float, high: float) -> str:
        return f"{text} ({bounds})" if (bounds := bounds_text(claim, low, high)) else text

    claimed = Span(claimed_text(claim), "strong" if claim.headline else "plain")
    printed = "" if claim.printed == claimed.text else f"printed {claim.printed}"
    leak_free = ranged(like_printed(claim, claim.leak_free), claim.leak_free_low, claim.leak_free_high)
    return {
        "Figure": [
            Span(f"{claim.model}: {claim.figure}", also=f"{claim.typed_name} {claim.metric}"),
            Span(f" {source_text(claim)}; our model is {claim.fidelity}", "below"),
        ],
        "Claimed": Number(claimed, claim.claimed) if known(claim.claimed) else claimed,
        "Holds?": judged("holds", leak_free),
        "Reproduced?": judged(
            "reproduced", ranged(rerun_text(claim), claim.rerun_low, claim.rerun_high), luck_text(claim)
        ),
        "Possible?": judged("possible", printed),
    }


def _by_table_row(claims: pd.DataFrame) -> list[list[Row]]:
    """The figures of each row of the paper's tables. `claims` are of one paper, in its order."""
    return [list(figures) for _, figures in groupby(rows_of(claims), attrgetter("experiment", "claim_index"))]


def _table_row(claim: Row) -> Text:
    of_class = "" if claim.positive else ", negative class"
    return [subject(claim), Span(f" {source_text(claim)}; {claim.split} rows{of_class}", "below")]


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
