"""Whether some columns add anything, and whether the best model beats a score that is already in use."""

from hfsweep.analysis.added_value import METRICS
from hfsweep.analysis.paired import excludes_zero
from hfsweep.analysis.ranking import direction
from hfsweep.report.document import Block, Cell, Section, Table
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import capital, estimate, metric_name, with_bounds

SPELLED_OUT = 2


def added_value_section(view: RunView, dataset: DataSet, board: Board) -> list[Block]:
    names, rows = _names(board), list[dict[str, Cell]]()
    for gain in view.gains(dataset, board):
        figures = {capital(metric_name(metric)): gap for metric, gap in gain.metrics.items()}
        figures |= {
            f"Net benefit at a risk of {100 * risk:g}%": gap for risk, gap in gain.net_benefit.items()
        }
        for position, (name, gap) in enumerate(figures.items()):
            sign = -1 if name == "Brier score" else 1
            rows.append(
                {
                    "Comparison": "" if position else f"{names[gain.fuller]}, against {names[gain.simpler]}",
                    "Measure": name,
                    "Difference": estimate(*gap, "+"),
                    "The first is": _verdict(gap, sign),
                }
            )
    caption = (
        "The first model minus the second, on the same test patients, with 95% intervals. For the Brier "
        "score, lower is better. A net benefit of +0.01 is one more event found among 100 patients, with no "
        "more false alarms."
    )
    return [Section("What the further columns add", [Table(caption, rows)])] if rows else []


def added_value_sentences(view: RunView, dataset: DataSet, board: Board) -> list[str]:
    """For the findings."""
    names, sentences = _names(board), []
    for gain in view.gains(dataset, board)[:SPELLED_OUT]:
        if metric := next((name for name in (board.metric, *METRICS) if name in gain.metrics), None):
            gap = gain.metrics[metric]
            value, bounds = with_bounds(*gap, sign="+")
            verdict = _verdict(gap, direction(metric))
            link = "from" if verdict.startswith("not") else "than"
            sentences.append(
                f" {capital(names[gain.fuller])} is {verdict} {link} {names[gain.simpler]} "
                f"({metric_name(metric)} {value}, {bounds})."
            )
    return sentences


def _names(board: Board) -> dict[str, str]:
    return dict(zip(board.entries["candidate_id"], board.entries["name"], strict=True))


def _verdict(gap: tuple[float, float, float], sign: int) -> str:
    return ("better" if sign * gap[0] > 0 else "worse") if excludes_zero(gap) else "not clearly different"
