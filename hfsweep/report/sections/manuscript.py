"""What an author needs beyond the results: a methods text, and where each TRIPOD+AI item is answered."""

from collections.abc import Sequence

from hfsweep.report.document import Block, Cell, Figure, Folded, Paragraph, Section, Span, Table, walk
from hfsweep.report.sections.draft import methods_draft
from hfsweep.report.sections.tripod import ABSENT, ITEMS, PARTS, SOURCE, Item
from hfsweep.report.view import DataSet, RunView

MOST_DATASETS = 10
Anchors = dict[str, str]  # by the keys of PARTS


def manuscript_section(view: RunView, sections: Sequence[Section]) -> list[Section]:
    """It refers only to what `sections` hold. An audit of papers alone develops no model, and gets none."""
    studied = [data for data in view.datasets if data.in_sweep and data.boards and len(data.boards[0].models)]
    if not studied:
        return []
    found = {
        block.anchor for block in walk(sections) if isinstance(block, Section | Folded) and _has_result(block)
    }
    drawn = {block.name for block in walk(sections) if isinstance(block, Figure)}
    blocks: list[Block] = []
    anchors: dict[str, Anchors] = {}
    for dataset in studied[:MOST_DATASETS]:
        own, anchor = _parts(dataset, found), f"{dataset.anchor}-draft"
        draft = methods_draft(view, dataset, own.keys() | _parts(dataset, drawn))
        blocks.append(Folded(f"Methods text for {dataset.label}", draft, anchor))
        anchors[dataset.label] = own | {"card": dataset.anchor, "draft": anchor, "provenance": "provenance"}
    rows: list[dict[str, Cell]] = [
        {"Item": item.number, "What to report": item.asks, "Where": _where(item, anchors)} for item in ITEMS
    ]
    caption = f"The 27 items of TRIPOD+AI ({SOURCE}), in our own words. Submit the guideline’s own checklist."
    blocks.append(Folded("TRIPOD+AI items", [Table(caption, rows)], "tripod"))
    note = "The methods text says what this run did. Adapt it, and add any earlier runs that shaped this one."
    if len(studied) > MOST_DATASETS:
        note += f" Only the first {MOST_DATASETS} data sets are covered."
    return [Section("For a manuscript", [Paragraph(note, "note"), *blocks], "manuscript")]


def _has_result(part: Section | Folded) -> bool:
    """A note alone says why there is none."""
    return not all(isinstance(block, Paragraph) and block.role == "note" for block in part.blocks)


def _parts(dataset: DataSet, names: set[str]) -> Anchors:
    stem = f"{dataset.anchor}-"
    return {name.removeprefix(stem): name for name in names if name.startswith(stem)}


def _where(item: Item, anchors: dict[str, Anchors]) -> list[str | Span]:
    concerned = {label: own for label, own in anchors.items() if not item.needs or item.needs in own}
    if not concerned:
        return [ABSENT[item.needs]]
    text: list[str | Span] = []
    for part in item.parts.split():
        links = {label: own[part] for label, own in concerned.items() if part in own}
        if links and (len(anchors) == 1 or part == "provenance"):
            text += [Span(PARTS[part], link=next(iter(links.values()))), ". "]
        elif links:
            named = [each for label, anchor in links.items() for each in (", ", Span(label, link=anchor))]
            text += [f"{PARTS[part]}: ", *named[1:], ". "]
    if not text:
        return ["Not in this report, so only the authors can." if item.parts else "Only the authors can."]
    return [*text[:-1], f". The authors add {item.rest}." if item.rest else "."]
