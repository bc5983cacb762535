"""Whether there were enough patients, given how well the leader tells them apart."""

from typing import NamedTuple

from hfsweep.data.card import parameters
from hfsweep.data.sample_size import needed
from hfsweep.report.document import Block, Paragraph
from hfsweep.report.view import Board, DataSet
from hfsweep.report.wording import counted


class Need(NamedTuple):
    present: int
    patients: int
    r2: float
    basis: str


def need(dataset: DataSet, board: Board) -> Need:
    """A leader that may be no better than guessing says nothing of R², so the card's assumption stands."""
    card, winner = dataset.card, board.winner
    present = card.get("patients", card["rows"])
    if winner is not None:
        score, low, _ = board.figure(winner["candidate_id"], "roc_auc")
        # Luck in the ranking metric is taken out of this one too, where the two share a scale.
        luck = winner["mean"] - winner["corrected"] if board.metric in ("roc_auc", "c_index") else 0
        if low - luck > 0.5:
            basis = f"goes with the ROC AUC of {score - luck:.2f} to expect of the leader"
            return Need(present, *needed(card, score - luck), basis)
    return Need(present, *needed(card), "is the usual guess where no model is known to work")


def shortage(dataset: DataSet, board: Board) -> list[str]:
    """For the findings."""
    found = need(dataset, board)
    if found.present >= found.patients:
        return []
    return [f" The sample is small: Riley’s criteria ask for {found.patients:,} patients."]


def sample_size_text(dataset: DataSet, board: Board) -> list[Block]:
    found = need(dataset, board)
    estimated = counted(parameters(dataset.card["columns"]), "parameter")
    text = (
        f"By Riley’s criteria, a regression with {estimated} needs {found.patients:,} patients, and there "
        f"are {found.present:,}. This assumes a Cox-Snell R² of {found.r2:#.2g}, which {found.basis}. "
        "Forests, boosting and networks usually need more."
    )
    return [Paragraph(text)]
