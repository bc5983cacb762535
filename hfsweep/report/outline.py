"""The report's sections, in the order in which they are read."""

from hfsweep.report.document import Document
from hfsweep.report.sections.datasets import datasets_section
from hfsweep.report.sections.findings import findings_section
from hfsweep.report.sections.gaps import gaps_section
from hfsweep.report.sections.manuscript import manuscript_section
from hfsweep.report.sections.methods import methods_section, provenance_section
from hfsweep.report.sections.papers import papers_section
from hfsweep.report.sections.terms import with_terms_linked
from hfsweep.report.view import RunView
from hfsweep.report.wording import counted


def compose(view: RunView) -> Document:
    manifest, cells = view.manifest, view.run.cells
    scope = [
        counted(cells["dataset"].nunique(), "data set"),
        *([counted(len(manifest["papers"]), "paper")] if manifest["papers"] else []),
        counted(cells.loc[cells["learner"] != "baseline", "candidate_id"].nunique(), "candidate"),
        f"run on {manifest['started_at'][:10]} with hfsweep {manifest['versions']['hfsweep']}",
    ]
    sections = [
        findings_section(view),
        *([papers_section(view)] if manifest["papers"] else []),
        datasets_section(view),
        gaps_section(view),
    ]
    sections += manuscript_section(view, sections)
    sections += [methods_section(view, sections), provenance_section(view)]
    return Document(manifest["name"], " · ".join(scope), with_terms_linked(sections))
