"""One section for each paper: its headline claims first, then each experiment with all its figures."""

from typing import Any

import pandas as pd

from hfsweep.report.claims import tally
from hfsweep.report.document import (
    Block,
    Bullets,
    Cell,
    Facts,
    Folded,
    Number,
    Paragraph,
    Section,
    Span,
    Table,
    Text,
)
from hfsweep.report.names import dataset_names, named
from hfsweep.report.protocols import LEAKS, protocol_text
from hfsweep.report.sections.claims import (
    all_claims_charts,
    claims_table,
    matrices_table,
    reasons_table,
)
from hfsweep.report.sections.judgement import claim_sentences
from hfsweep.report.sections.ladder import costliest_leak, ladder_blocks
from hfsweep.report.sections.mistakes import mistakes_blocks
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.view import RunView
from hfsweep.report.wording import (
    LEAK_NOTE,
    capital,
    counted,
    decimal,
    is_share,
    known,
    leak_note,
    marked,
    metric_name,
    share,
)

MEANINGS = {
    "Holds?": "Would the figure stand for new patients? We close every leak, that is, every way in which a "
    "model could use what it would not have for a new patient. The claim holds if it is no better than the "
    "95% interval of that result allows.",
    "Reproduced?": "We rerun the paper’s own method, leaks included, splitting the patients anew each time. "
    "A claim is typical if more than one rerun in ten does as well, and takes a lucky split if fewer do. It "
    "only comes close if no rerun gives it but it is within the range expected of one more, widened by two "
    "points for what papers leave unsaid. With too few reruns to tell, it is unchecked.",
    "Possible?": "Can any count of right and wrong answers (a confusion matrix) give all the figures that "
    "the paper prints for this model, at its number of test patients? If none can, the row is inconsistent "
    "as printed; a slip in one digit is enough for that.",
}
INTRODUCTION = (
    "Each figure that a paper claims gets three separate verdicts. They describe numbers and methods, not "
    "people, and rest on our reconstruction of each model, which is marked as stated in the paper, inferred "
    "from it, or assumed."
)
THEIR_NUMBERS = "Table and section numbers here are the paper’s"
RESULTS = ["accuracy", "recall", "specificity", "roc_auc"]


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
        Bullets(
            [
                ["The paper", *claim_sentences(claim, costliest_leak(claim, view), reasons=True)]
                for claim in rows_of(headlines)
            ]
        ),
        Paragraph(
            f"It claims {counted(len(claims), 'figure')} in all. {tally(claims)}" if len(claims) else ""
        ),
        *ladder_blocks(headlines, view.ladder, paper["name"], anchor),
        matrices_table(headline_rows),
    ]
    if paper["notes"]:
        blocks.append(
            Folded("Notes on the paper", [Paragraph(f"{THEIR_NUMBERS}.", "note"), Bullets(paper["notes"])])
        )
    blocks += mistakes_blocks(claims, view.run.explanations)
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
    title = name.replace("_", " ")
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
        ("Rerun as", f"{'. '.join(protocols)}; {counted(seeds, 'rerun')}."),
        ("Leaks", " ".join(LEAKS[leak].meaning for leak in experiment["leaks"]) or "None that we know of."),
    ]
    blocks: list[Block] = [Paragraph(experiment["about"] or ""), Facts(facts)]
    if experiment["assumptions"]:
        heading = Paragraph([Span("Our assumptions.", "strong"), Span(f" {THEIR_NUMBERS}.", "quiet")])
        blocks += [heading, Bullets(experiment["assumptions"])]
    if len(claims):
        charts = all_claims_charts(claims, f"Claims of {paper}, {title}", stem)
        tables = [claims_table(claims), matrices_table(claims), reasons_table(claims)]
        blocks.append(
            Folded(f"{counted(len(claims), 'claimed figure')}. {tally(claims)}", [*charts, *tables])
        )
    else:
        blocks.append(_results(view, cells))
    return Section(f"Experiment: {title}", blocks)


def _results(view: RunView, cells: pd.DataFrame) -> Table:
    """What an experiment without claims gave."""
    summary = view.run.summary.merge(cells[["dataset", "candidate_id"]].drop_duplicates())
    summary = summary[summary["metric"].isin(RESULTS)]
    figures = {(row.dataset, row.candidate_id, row.metric): row for row in rows_of(summary)}
    models = summary[summary["metric"] == "accuracy"].sort_values("mean", ascending=False, kind="stable")
    labels, rows = dataset_names(view.manifest), list[dict[str, Cell]]()
    for model in rows_of(named(models.assign(leaks="")).assign(leaks=models["leaks"])):
        name = model.name + (
            f" on {labels[model.dataset, model.data_id]}" if cells["dataset"].nunique() > 1 else ""
        )
        found = {metric: figures.get((model.dataset, model.candidate_id, metric)) for metric in RESULTS}
        rows.append(
            {"Model": marked(name, model.leaks)}
            | {capital(metric_name(metric)): _estimate(row) for metric, row in found.items()}
        )
    caption = (
        "Our reruns of this experiment, with 95% intervals. We have no claimed figure to set them against."
    )
    return Table(caption + leak_note(models), rows)


def _estimate(row: Row | None) -> Number:
    if row is None:
        return Number("–", float("nan"))
    mean, low, high = map(share if is_share(row.metric) else decimal, (row.mean, row.low, row.high))
    return Number([mean, Span(f" {low} to {high}" * known(row.low), "below")], row.mean)
