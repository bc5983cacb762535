"""The papers' part of the findings: which headline claims stand, and what the leaks hid."""

from dataclasses import replace

from hfsweep.analysis.phrases import QUESTIONS
from hfsweep.outcomes import METRICS
from hfsweep.report.claims import like_printed, miss_text, rerun_text, subject, tally
from hfsweep.report.document import Block, Bullets, Figure, Paragraph, Span
from hfsweep.report.figures.intervals import Line
from hfsweep.report.sections.claims import HOW_TO_READ, claim_line, claim_sentence, claims_chart
from hfsweep.report.sections.ladder import costliest_leak
from hfsweep.report.sections.papers import paper_anchors, paper_title
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.view import RunView
from hfsweep.report.wording import counted, known, leak_note, listed

Sentence = list[str | Span]

OVERVIEW = "headline-claims"  # README files link to this figure, so its name stays
# With more headline claims than this, the overview speaks for them, and sentences wait for each paper.
SPELLED_OUT = 3
MOST_DRAWN = 40


def headline_blocks(view: RunView) -> list[Block]:
    headlines, anchors = view.claims[view.claims["headline"]], paper_anchors(view)
    many = len(headlines) > SPELLED_OUT
    sentences: list[Sentence] = []
    for paper, claims in view.claims.groupby("paper", sort=False):
        name = Span(str(paper), "strong", anchors[str(paper)])
        own = rows_of(claims[claims["headline"]])
        for claim in own[:1] if many else own:
            sentence = _in_short(claim) if many else claim_sentence(claim)
            sentences.append([name, *sentence, costliest_leak(claim, view.ladder)])
        if not own:
            sentences.append([name, f" claims {counted(len(claims), 'figure')}. {tally(claims)}"])
    if not many:
        return [Bullets(sentences), *_overview(view)]
    scope = (
        f"{counted(len(headlines), 'headline claim')} of {counted(headlines['paper'].nunique(), 'paper')}."
    )
    return [Paragraph([Span(scope, "strong"), f" {tally(headlines)}"]), *_overview(view), Bullets(sentences)]


def _in_short(claim: Row) -> Sentence:
    found = [
        f"{rerun_text(claim)} with its protocol" if known(claim.rerun) else "",
        f"{like_printed(claim, claim.leak_free)} without leaks" if known(claim.leak_free) else "",
    ]
    reruns = f"our reruns give {listed(filter(None, found))}" if any(found) else "no rerun gives this figure"
    return [f" claims {claim.figure} ", Span(claim.printed, "strong"), f" for {claim.learner}; {reruns}."]


def _overview(view: RunView) -> list[Block]:
    headlines = view.claims[view.claims["headline"] & view.claims["metric"].isin(METRICS)]
    shown, lines = headlines[:MOST_DRAWN], []
    usual = next(iter(shown["figure"].mode()), "")
    for paper in view.manifest["papers"]:
        claims = rows_of(shown[shown["paper"] == paper["name"]])
        lines += [Line(paper_title(paper))] if claims else []
        short = [(claim.learner, claim.dataset, claim.figure) for claim in claims]
        for claim, key in zip(claims, short, strict=True):
            label = subject(claim) if short.count(key) > 1 else f"{claim.learner} on {claim.dataset}"
            columns = {
                f"{question}?": getattr(claim, question).replace("unchecked", "–") for question in QUESTIONS
            }
            if miss := miss_text(claim):
                columns["possible?"] = f"no, {miss}"
            label += "" if claim.figure == usual else f": {claim.figure}"
            line = claim_line(claim, label, columns | {"our model": claim.fidelity})
            lines.append(replace(line, sets_scale=claim.figure == usual))
    if not lines:
        return []
    caption = f"{HOW_TO_READ} It is possible if some confusion matrix gives its table row."
    if (shown["possible"] == "no").any():
        caption += " If none does, the nearest misses a figure of that row by the percentage points shown."
    caption += " A dash means unchecked." if (shown[QUESTIONS] == "unchecked").any(axis=None) else ""
    caption += leak_note(shown)
    caption += (
        f" The first {MOST_DRAWN} of {len(headlines):,} are drawn." if len(headlines) > len(shown) else ""
    )
    axis = usual + (", unless named" if shown["figure"].nunique() > 1 else "")
    chart = claims_chart(lines, shown.assign(figure=axis))
    return [Figure(OVERVIEW, "Headline claims against our reruns", caption, chart)]
