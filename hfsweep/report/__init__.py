"""A run for its readers.

view (the analyses) → sections → document → formats (HTML and Markdown). No statistic is computed here.
"""

from hfsweep.analysis.analysed import AnalysedRun


def render(run: AnalysedRun) -> dict[str, bytes]:
    """report.html, report.md and its figures, by their paths in the run's folder."""
    # Imported here, so that commands which draw nothing do not wait for Matplotlib.
    from hfsweep.report.formats import to_files
    from hfsweep.report.outline import compose
    from hfsweep.report.view import RunView

    return to_files(compose(RunView(run)))
