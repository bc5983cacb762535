"""The first screen: a clinician's questions about each data set in turn, and which published claims stand."""

from dataclasses import dataclass

import pandas as pd

from hfsweep.analysis.leaderboard import CORRECTED, guessing_score
from hfsweep.analysis.ranking import direction
from hfsweep.report.document import Block, Facts, Folded, Paragraph, Section, Span, spans
from hfsweep.report.privacy import masked_error
from hfsweep.report.protocols import validation_text
from hfsweep.report.risks import against_observed, better_cut_off, cut_off_text, is_poor
from hfsweep.report.sections.added_value import added_value_sentences
from hfsweep.report.sections.drivers import drivers_sentence
from hfsweep.report.sections.external import tested
from hfsweep.report.sections.gaps import gap_warning
from hfsweep.report.sections.headlines import headline_blocks
from hfsweep.report.sections.risks import calibration_verdict, fault_spans, subgroup_verdict
from hfsweep.report.sections.sample_size import shortage
from hfsweep.report.sections.simplest import recommendation, simpler_way
from hfsweep.report.tables import external_error
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import (
    LEAK_SIGN,
    capital,
    counted,
    figure_text,
    known,
    listed,
    metric_name,
    percent,
    ranking_notes,
)

Sentence = list[str | Span]

SPELLED_OUT = 3
# Findings of the data card that put a result itself in doubt.
ALARMS = ("gives_label_away", "external_overlap", "external_mismatch")
WHO, WHAT, HOW_WELL = "Who were the patients?", "What works best?", "How well?"


def findings_section(view: RunView) -> Section:
    swept = [dataset for dataset in view.datasets if dataset.in_sweep or view.claims.empty]
    studies = [
        (dataset, board) for dataset in swept for board in list[Board | None](dataset.boards) or [None]
    ]
    blocks = gap_warning(view)
    for dataset, board in studies:
        blocks += _study(view, dataset, board, in_brief=len(studies) > 1)
    if len(view.claims):
        blocks += headline_blocks(view)
    return Section("Findings", blocks, "findings")


def _study(view: RunView, dataset: DataSet, board: Board | None, in_brief: bool) -> list[Block]:
    """Of several, each gets a few lines with all its warnings, and its other answers are folded."""
    name: Sentence = [Span(dataset.label, "strong", dataset.anchor)]
    name += [f" ({validation_text(board.first['protocol'])})"] if board and len(dataset.boards) > 1 else []
    who: Sentence = [*name, ": ", *_patients(view, dataset)]
    if board is None or board.winner is None:
        return [Paragraph([*who, " ", *_no_winner(board)])]
    leader = _Leader(view, dataset, board, board.winner)
    answers = leader.answers()
    if not in_brief:
        return [Facts([(WHO, [*who, *shortage(dataset, board)]), *answers.items()])]
    brief = [*who, f" {leader.opening()} ", Span(board.winner["name"], "strong"), ": ", *leader.quoted()]
    for warning in (span for answer in answers.values() for span in spans(answer) if span.style == "no"):
        brief += [" ", Span(warning.text.rstrip(":.") + ".", "no")]
    small = [("Were there enough?", text.strip()) for text in shortage(dataset, board)]
    return [
        Paragraph([*brief, *recommendation(view, dataset, board)]),
        Folded(f"More on {dataset.label}", [Facts([*answers.items(), *small])]),
    ]


def _patients(view: RunView, dataset: DataSet) -> Sentence:
    card, words = dataset.card, dataset.words
    rows, patients = card["rows"], card.get("patients") or dataset.part_of(view.run.rows)["group"].nunique()
    size = (
        counted(rows, "patient")
        if patients in (0, rows)
        else f"{rows:,} rows of {patients:,} independent patients"
    )
    if follow_up := card.get("follow_up"):
        text = f"{size}. An estimated {percent(follow_up['risk'])} {words.had_outcome()} by {words.horizon()}"
        text += ", allowing for censoring."
    else:
        text = f"{size}, of {'whom' if patients == rows else 'which'} {percent(card['positives'] / rows)} "
        text += f"{words.had_outcome()}."
    alarms = [finding["text"] for finding in card["findings"] if finding["name"] in ALARMS]
    return [text, " ", Span("Beware:", "no"), " ", " ".join(alarms[:SPELLED_OUT])] if alarms else [text]


def _no_winner(board: Board | None) -> Sentence:
    if board is None:
        return ["No result yet."]
    if (board.models["leaks"] == "").any():
        return [Span("Every model failed or timed out on some seed", "no"), ", so none is named best."]
    top = board.first if board.models.empty else board.models.iloc[0]
    return [
        Span(f"Every result has a leak {LEAK_SIGN}", "leak"),
        f" ({listed(top['leaks'].replace('_', ' ').split(','))}), so none is named best. The top "
        f"{metric_name(board.metric)}, {figure_text(board.metric, top['mean'])} for {top['name']}, says "
        "little about new patients.",
    ]


@dataclass(frozen=True, eq=False)
class _Leader:
    view: RunView
    dataset: DataSet
    board: Board
    winner: pd.Series

    def answers(self) -> dict[str, Sentence]:
        answers = {WHAT: self.what(), HOW_WELL: self.quoted()}
        if self.winner["learner"] != "baseline":
            look = self.view.look(self.dataset, self.winner["candidate_id"])
            answers[HOW_WELL] += [*self.found_and_cleared(), *self.concordance()]
            answers |= {
                "Better than what?": self.rivals(),
                "Can its risks be trusted?": calibration_verdict(look, self.winner["protocol"]),
                "What drives it?": [*drivers_sentence(self.view, self.dataset, self.board)],
                "For whom does it fail?": subgroup_verdict(look, self.dataset.words),
            }
        answers["Does it work elsewhere?"] = self.elsewhere()
        answers["And the simpler model?"] = simpler_way(self.view, self.dataset, self.board)
        return {question: answer for question, answer in answers.items() if answer}

    @property
    def contenders(self) -> int:
        return int(self.board.models["common_mean"].count())

    def opening(self) -> str:
        if self.winner["learner"] == "baseline":
            return "No model beats the" if len(self.board.models) else "No model was run, only the"
        if self.contenders > 1:
            return f"The best of {self.contenders:,} candidates is"
        alone = not self.board.models["standing"].isin(["incomplete", "unpaired"]).any()
        return f"The only {'leak-free' if alone else 'eligible'} candidate is"

    def what(self) -> Sentence:
        board, winner = self.board, self.winner
        parts: Sentence = [f"{self.opening()} ", Span(winner["name"], "strong"), "."]
        if board.baseline["standing"] in ("leader", "better", "tied") and len(board.models):
            guess = guessing_score(board.baseline)
            if not (winner["low"] > guess if direction(board.metric) > 0 else winner["high"] < guess):
                parts = [Span("No model is clearly better than guessing.", "no"), " ", *parts]
            elif winner["contenders"] > 1:
                parts += [" ", Span("Its lead over guessing may be the luck of the pick alone.", "no")]
        notes = [f" {note}" for note in ranking_notes(board.entries, winner, self.view.metric)]
        return [*parts, *recommendation(self.view, self.dataset, board), *notes]

    def quoted(self) -> Sentence:
        winner, metric = self.winner, self.board.metric
        was_picked = winner["contenders"] > 1 and winner["learner"] != "baseline"
        value, low, high = winner[CORRECTED if was_picked else ["mean", "low", "high"]]
        is_timed = "follow_up" in self.dataset.card and metric != "c_index"
        name = f"by {self.dataset.words.horizon()}, " if is_timed else ""
        name += metric_name(metric)
        text = f"{capital(name)} {figure_text(metric, value, low, high, '95% interval ')}"
        why = ""
        if was_picked and self.contenders > 1:
            why = " It is the best model’s figure, with the luck of being picked taken out."
        return [Span(text, "strong"), f": quote this.{why}"]

    def concordance(self) -> list[str]:
        figure = self.board.figure(self.winner["candidate_id"], "c_index")
        is_new = self.board.metric != "c_index" and known(figure[0])
        return [f" Over all the follow-up, its C-index is {figure_text('c_index', *figure)}."] * is_new

    def found_and_cleared(self) -> list[str]:
        candidate, protocol = self.winner["candidate_id"], self.winner["protocol"]
        look = self.view.look(self.dataset, candidate)
        recall, specificity = (self.board.figure(candidate, name)[0] for name in ("recall", "specificity"))
        if not (known(recall) and known(specificity)):
            return []
        cases = "cases" if look.horizon is None else "events"
        text = (
            f" At {cut_off_text(look, protocol)} the model finds {percent(recall)} of the {cases} "
            f"(sensitivity) and clears {percent(specificity)} of the others (specificity)"
        )
        if cut := better_cut_off(look, protocol):
            at = look.at([cut]).set_index("metric")["mean"].map(percent)
            right = "are cases" if look.horizon is None else "have the event"
            text += f"; at {percent(cut)} it finds {at['recall']} and clears {at['specificity']}, and "
            text += f"{at['precision']} of those flagged {right}"
        elif is_poor(look, protocol):
            text += (
                f"; a {'lower' if recall < specificity else 'higher'} cut-off would trade one for the other"
            )
        return [f"{text}."]

    def rivals(self) -> Sentence:
        board = self.board
        perfect = ", and a perfect model 1" * (board.metric in ("roc_auc", "c_index"))
        guess = figure_text(board.metric, guessing_score(board.baseline))
        parts: Sentence = [f"Guessing gives {guess}{perfect}."]
        tied, others = int((board.models["standing"] == "tied").sum()), self.contenders - 1
        if tied == others > 1:
            parts.append(f" None of the other {others:,} candidates can be told apart from the best.")
        elif tied:
            parts.append(f" {counted(tied, 'other candidate')} cannot be told apart from the best.")
        elif others and set(board.models["standing"]) == {"leader", "worse"}:
            parts.append(" The best is clearly ahead of the others.")
        return [*parts, *added_value_sentences(self.view, self.dataset, board)]

    def elsewhere(self) -> Sentence:
        if error := external_error(self.view.run.external_errors, self.winner):
            masked = masked_error(error, {column["name"] for column in self.dataset.card["columns"]})
            return [Span("The external cohort could not be scored:", "no"), " ", Span(masked, "code")]
        if not (cohort := self.view.cohort(self.dataset, self.winner["candidate_id"])):
            return []
        metric = self.board.metric
        figure = figure_text(metric, *cohort.figures.get(metric, (None,) * 3))
        is_told = not cohort.has_risks or {"high", "low"} & set(cohort.calibration.faults())
        faults = fault_spans(cohort)
        return [
            f"On the external cohort of {counted(len(cohort.rows), 'row')} ",
            f"the {metric_name(metric)} of {self.winner['name']} is {figure}",
            "." if is_told else f", with {against_observed(cohort.calibration)}.",
            *(
                Span(part.text.replace("Its risks", "There its risks"), "no")
                if isinstance(part, Span)
                else part
                for part in faults
            ),
            *self.others_elsewhere(),
        ]

    def others_elsewhere(self) -> list[str]:
        metric, others = self.board.metric, tested(self.view, self.dataset, self.board)[1 : 1 + SPELLED_OUT]
        return [
            f" That of {entry.name} is {figure_text(metric, *cohort.figures[metric])}."
            for entry, cohort in others
            if metric in cohort.figures
        ]
