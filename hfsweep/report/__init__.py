"""A run for its readers.

view (the analyses) → sections → document → formats (HTML and Markdown) or word.
No statistic is computed here.
"""

from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.report.word_file import WORD


def render(run: AnalysedRun, word: bool = False) -> dict[str, bytes]:
    """report.html, report.md, its figures and perhaps report.docx, by their paths in the run's folder."""
    # Imported here, so that commands which draw nothing do not wait for Matplotlib.
    from hfsweep.report.formats import to_files
    from hfsweep.report.outline import compose
    from hfsweep.report.view import RunView

    document = compose(RunView(run))
    files = to_files(document)
    if word:
        from hfsweep.report.word import to_docx

        files[WORD] = to_docx(document)
    return files
