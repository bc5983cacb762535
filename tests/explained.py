"""Runs whose leaders are explained, and what their reports say."""

import re
from functools import partial

from support import run_inline

from hfsweep.report.document import Facts, Paragraph, plain, walk
from hfsweep.report.sections.drivers import drivers_section
from hfsweep.report.sections.equation import equation_section
from hfsweep.report.sections.findings import findings_section
from hfsweep.report.view import RunView

run_explained = partial(run_inline, explain=True)


def unlinked(markdown):
    """Without the links from terms to their meanings."""
    return re.sub(r"\[([^\[\]]*)\]\(#term-[\w-]+\)", r"\1", markdown).replace("</b><b>", "")


def findings_text(view):
    blocks = list(walk(findings_section(view).blocks))
    texts = [block.text for block in blocks if isinstance(block, Paragraph)]
    texts += [answer for block in blocks if isinstance(block, Facts) for _, answer in block.pairs]
    return " ".join(map(plain, texts))


def model_text(run):
    """The report's sections on the model as plain lines, without the cost of drawing."""
    view = RunView(run)
    subject = view, view.datasets[0], view.datasets[0].boards[0]
    texts = []
    for block in walk(drivers_section(*subject, drawn=False) + equation_section(*subject)):
        texts += [getattr(block, "text", ""), *getattr(block, "items", ())]
        texts += [cell for row in getattr(block, "rows", ()) for cell in row.values()]
    return "\n".join(map(plain, texts))
