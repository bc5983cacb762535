"""The report's sections, in the order in which they are read."""

from hfsweep.report.document import Document
from hfsweep.report.sections.datasets import datasets_section
from hfsweep.report.sections.findings import findings_section
from hfsweep.report.sections.gaps import gaps_section
from hfsweep.report.sections.methods import methods_section, provenance_section
from hfsweep.report.sections.papers import papers_section
from hfsweep.report.study import Study
from hfsweep.report.wording import counted


def compose(study: Study) -> Document:
    manifest, cells = study.manifest, study.run.cells
    scope = [
        counted(cells["dataset"].nunique(), "data set"),
        *([counted(len(manifest["papers"]), "paper")] if manifest["papers"] else []),
        counted(cells["candidate_id"].nunique(), "candidate"),
        counted(len(cells), "cell"),
        f"run on {manifest['started_at'][:10]} with hfsweep {manifest['versions']['hfsweep']}",
    ]
    sections = [
        findings_section(study),
        *([papers_section(study)] if manifest["papers"] else []),
        datasets_section(study),
        gaps_section(study),
        methods_section(study),
        provenance_section(study),
    ]
    return Document(manifest["name"], " · ".join(scope), sections)
