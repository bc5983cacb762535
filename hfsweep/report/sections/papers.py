"""One section for each paper: its headline claims first, then each experiment with all its figures."""

from typing import Any

import pandas as pd

from hfsweep.report.claims import tally
from hfsweep.report.document import Block, Bullets, Facts, Folded, Paragraph, Section, Span, Text
from hfsweep.report.protocols import protocol_text
from hfsweep.report.sections.claims import (
    all_claims_charts,
    claim_sentence,
    claims_table,
    matrices_table,
    reasons_table,
)
from hfsweep.report.sections.ladder import ladder_blocks
from hfsweep.report.tables import rows_of
from hfsweep.report.view import RunView
from hfsweep.report.wording import LEAK_NOTE, capital, counted, listed

MEANINGS = {
    "Possible?": "Could any confusion matrix give all the figures of that table row, at the paper’s test "
    "size? If none can, the row is inconsistent as printed; a slip in one digit is enough for that.",
    "Reproduced?": "Is the claim within the range that reruns of the paper’s own protocol give, leaks "
    "included, with 0.02 added on each side for what papers leave unsaid?",
    "Holds?": "Is the claim no better than the 95% interval allows when every leak is closed? A leak is any "
    "way in which the test rows help the model.",
}
INTRODUCTION = (
    "Each figure that a paper claims gets three separate verdicts. They describe numbers and protocols, not "
    "people, and rest on our reconstruction of each model, which is marked as stated in the paper, inferred "
    "from it, or assumed."
)


def paper_anchors(view: RunView) -> dict[str, str]:
    return {paper["name"]: f"paper-{position}" for position, paper in enumerate(view.manifest["papers"], 1)}


def paper_title(paper: dict[str, Any]) -> str:
    return ": ".join(filter(None, [paper["name"], paper["title"]]))


def papers_section(view: RunView) -> Section:
    anchors = paper_anchors(view)
    papers = [_paper(view, paper, anchors[paper["name"]]) for paper in view.manifest["papers"]]
    blocks: list[Block] = [Paragraph(INTRODUCTION), Facts(list(MEANINGS.items()))]
    if (view.claims["leaks"] != "").any():
        blocks.append(Paragraph(LEAK_NOTE, "note"))
    return Section("Published claims", [*blocks, *papers], "claims")


def _paper(view: RunView, paper: dict[str, Any], anchor: str) -> Section:
    claims = view.claims[view.claims["paper"] == paper["name"]]
    headlines = claims[claims["headline"]]
    headline_rows = claims.merge(headlines[["experiment", "claim_index"]].drop_duplicates())
    blocks: list[Block] = [
        Paragraph(paper["citation"] or "", "note"),
        Bullets([["The paper", *claim_sentence(claim, reasons=True)] for claim in rows_of(headlines)]),
        Paragraph(
            f"It claims {counted(len(claims), 'figure')} in all. {tally(claims)}" if len(claims) else ""
        ),
        *ladder_blocks(headlines, view.ladder, paper["name"], anchor),
        matrices_table(headline_rows),
    ]
    if paper["notes"]:
        blocks.append(Folded("Notes on the paper", [Bullets(paper["notes"])]))
    for position, experiment in enumerate(paper["experiments"], 1):
        its_claims = claims[claims["experiment"] == experiment["name"]]
        blocks.append(_experiment(view, paper["name"], experiment, its_claims, f"{anchor}-{position}"))
    return Section(paper_title(paper), blocks, anchor)


def _experiment(
    view: RunView, paper: str, experiment: dict[str, Any], claims: pd.DataFrame, stem: str
) -> Section:
    uses, name = view.run.experiments, experiment["name"]
    published = uses[(uses["paper"] == paper) & (uses["experiment"] == name) & (uses["step"] == 0)]
    cells = view.run.cells[view.run.cells["candidate_id"].isin(published["candidate_id"])]
    links: list[str | Span] = [
        part
        for dataset in view.datasets
        if len(dataset.part_of(cells))
        for part in (", ", Span(dataset.label, link=dataset.anchor))
    ]
    protocols = (capital(protocol_text(text)) for text in cells["protocol"].unique())
    seeds = max(map(len, published["seeds"]), default=0)
    facts: list[tuple[str, Text]] = [
        ("Data", links[1:]),
        ("Rerun as", f"{'. '.join(protocols)}; {counted(seeds, 'seed')}."),
        ("Leaks", listed(experiment["leaks"]) or "None"),
    ]
    blocks: list[Block] = [Paragraph(experiment["about"] or ""), Facts(facts)]
    if experiment["assumptions"]:
        blocks += [Paragraph(Span("Our assumptions", "strong")), Bullets(experiment["assumptions"])]
    if len(claims):
        charts = all_claims_charts(claims, f"Claims of {paper}, {name}", stem)
        tables = [claims_table(claims), matrices_table(claims), reasons_table(claims)]
        blocks.append(
            Folded(f"{counted(len(claims), 'claimed figure')}. {tally(claims)}", [*charts, *tables])
        )
    return Section(f"Experiment: {name}", blocks)
