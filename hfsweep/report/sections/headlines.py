"""The papers' part of the findings: which headline claims stand, and what the leaks hid."""

from dataclasses import replace

from hfsweep.analysis.phrases import QUESTIONS
from hfsweep.outcomes import METRICS
from hfsweep.report.claims import short_verdict, subject, tally
from hfsweep.report.document import Block, Bullets, Figure, Paragraph, Span
from hfsweep.report.figures.intervals import Line
from hfsweep.report.sections.claims import HOW_TO_READ, claim_line, claims_chart
from hfsweep.report.sections.judgement import Sentence, claim_sentences
from hfsweep.report.sections.ladder import costliest_leak
from hfsweep.report.sections.mistakes import mistakes_sentence
from hfsweep.report.sections.papers import paper_anchors, paper_title
from hfsweep.report.tables import rows_of
from hfsweep.report.view import RunView
from hfsweep.report.wording import LEAK_SIGN, counted, leak_note

OVERVIEW = "headline-claims"  # README files link to this figure, so its name stays
# With more headline claims than this, only each paper's first is put into words here.
SPELLED_OUT = 3
MOST_DRAWN = 40
LEAK_MEANING = (
    "A leak lets a model use something that it would not have for a new patient, such as the test rows "
    f"themselves. {LEAK_SIGN} marks our reruns that keep a paper’s leaks."
)


def headline_blocks(view: RunView) -> list[Block]:
    headlines, anchors = view.claims[view.claims["headline"]], paper_anchors(view)
    many = len(headlines) > SPELLED_OUT
    sentences: list[Sentence] = []
    for paper, claims in view.claims.groupby("paper", sort=False):
        name = Span(str(paper), "strong", anchors[str(paper)])
        own = rows_of(claims[claims["headline"]])
        for claim in own[:1] if many else own:
            judged = claim_sentences(claim, costliest_leak(claim, view))
            sentences.append([name, *judged, mistakes_sentence(claim, view.run.explanations)])
        if not own:
            sentences.append([name, f" claims {counted(len(claims), 'figure')}. {tally(claims)}"])
    terms = [Paragraph(LEAK_MEANING, "note")] if (headlines["leaks"] != "").any() else []
    if not many:
        return [Bullets(sentences), *terms, *_overview(view)]
    scope = (
        f"{counted(len(headlines), 'headline claim')} of {counted(headlines['paper'].nunique(), 'paper')}."
    )
    opening = Paragraph([Span(scope, "strong"), f" {tally(headlines)}"])
    return [opening, Bullets(sentences), *terms, *_overview(view)]


def _overview(view: RunView) -> list[Block]:
    headlines = view.claims[view.claims["headline"] & view.claims["metric"].isin(METRICS)]
    shown, lines = headlines[:MOST_DRAWN], []
    usual = next(iter(shown["figure"].mode()), "")
    for paper in view.manifest["papers"]:
        claims = rows_of(shown[shown["paper"] == paper["name"]])
        lines += [Line(paper_title(paper))] if claims else []
        short = [(claim.learner_name, claim.dataset, claim.figure) for claim in claims]
        for claim, key in zip(claims, short, strict=True):
            label = subject(claim) if short.count(key) > 1 else f"{claim.learner_name} on {claim.place}"
            columns = {
                f"{question}?": short_verdict(claim, question).replace("unchecked", "–")
                for question in QUESTIONS
            }
            label += "" if claim.figure == usual else f": {claim.figure}"
            line = claim_line(claim, label, columns | {"our model": claim.fidelity})
            lines.append(replace(line, sets_scale=claim.figure == usual))
    if not lines:
        return []
    caption = f"{HOW_TO_READ} It is possible if some count of right and wrong answers gives all the "
    caption += "figures printed with it."
    if (shown["possible"] == "no").any():
        caption += " If none does, the nearest misses one of them by the percentage points shown."
    caption += " A dash means unchecked." if (shown[QUESTIONS] == "unchecked").any(axis=None) else ""
    caption += leak_note(shown)
    caption += (
        f" The first {MOST_DRAWN} of {len(headlines):,} are drawn." if len(headlines) > len(shown) else ""
    )
    axis = usual + (", unless named" if shown["figure"].nunique() > 1 else "")
    chart = claims_chart(lines, shown.assign(figure=axis))
    return [Figure(OVERVIEW, "Headline claims against our reruns", caption, chart)]
