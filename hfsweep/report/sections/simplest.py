"""Whether a model that fits on one line does as well as the leader."""

import shlex

from hfsweep.analysis.leaderboard import guessing_score
from hfsweep.analysis.ranking import direction
from hfsweep.report.document import Span
from hfsweep.report.risks import risk_faults
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import gap_text, metric_name

# The lower, the simpler.
SIMPLE = {"score": 0, "logistic": 1, "cox": 1}
UNLEARNED = {"none", "columns"}
# These only leave columns out. Others make new ones, which nobody can read.
PLAIN_SELECTORS = UNLEARNED | {"chi2", "correlation", "boruta"}
ID_LETTERS = 8


def simplest_tie(board: Board) -> Row | None:
    """The best of the simplest candidates that tie with the leader, or are it, and clearly beat guessing."""
    sign, guess = direction(board.metric), guessing_score(board.baseline)
    simple = [
        entry
        for entry in rows_of(board.models)
        if entry.standing in ("leader", "tied")
        and entry.learner in SIMPLE
        and set(entry.selector.split("+")) <= PLAIN_SELECTORS
        and sign * ((entry.low if sign > 0 else entry.high) - guess) > 0
    ]
    return min(
        simple, key=lambda entry: (SIMPLE[entry.learner], entry.selector not in UNLEARNED), default=None
    )


def recommendation(view: RunView, dataset: DataSet, board: Board) -> list[str | Span]:
    """To follow the leader's name."""
    if not (simple := simplest_tie(board)) or len(board.models) < 2:
        return []
    is_off = risk_faults(view.look(dataset, simple.candidate_id), simple.protocol)
    end = ", but its risks need recalibrating first." if is_off else "."
    if simple.standing == "leader":
        return [f" No simpler kind of model does as well, so we recommend it{end}"]
    return [
        " We recommend ",
        Span(_name(simple), "strong"),
        f", which ties with the best and is simpler{end}",
    ]


def _name(simple: Row) -> str:
    return f"{simple.name} on all predictors" if simple.selector == "none" else str(simple.name)


def simpler_way(view: RunView, dataset: DataSet, board: Board) -> list[str | Span]:
    """Empty unless a simpler candidate than the leader ties with it."""
    if not (simple := simplest_tie(board)) or simple.standing == "leader":
        return []
    worst = max(-direction(board.metric) * end for end in (simple.difference_low, simple.difference_high))
    behind, at_most = (gap_text(board.metric, abs(gap)) for gap in (simple.difference, worst))
    return [
        f"The {metric_name(board.metric)} of {_name(simple)} is {behind} behind the best, and could be "
        f"{at_most} behind. ",
        "To use it: ",
        Span(_command(view, dataset, board, simple), "code"),
    ]


def _command(view: RunView, dataset: DataSet, board: Board, simple: Row) -> str:
    """A learner's name stands for its best candidate."""
    best = board.models.loc[board.models["learner"] == simple.learner, "candidate_id"].iloc[0]
    by_name = best == simple.candidate_id and len(dataset.boards) == 1
    options = ["--candidate", simple.learner if by_name else simple.candidate_id[:ID_LETTERS]]
    options += ["--dataset", dataset.name] if len(view.datasets) > 1 else []
    return f"hfsweep predict RUN FILE {shlex.join(options)}"
