"""The first screen: what works, how sure that is, and which published claims stand."""

from typing import Any

from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.leaderboard import guessing_score
from hfsweep.analysis.ranking import direction
from hfsweep.report.document import Bullets, Paragraph, Section, Span
from hfsweep.report.privacy import masked_error
from hfsweep.report.protocols import validation_text
from hfsweep.report.risks import against_observed, better_cut_off, cut_off_text, is_poor
from hfsweep.report.sections.added_value import added_value_sentences
from hfsweep.report.sections.card import outcome_text
from hfsweep.report.sections.drivers import drivers_sentence
from hfsweep.report.sections.gaps import gap_warning
from hfsweep.report.sections.headlines import headline_blocks
from hfsweep.report.sections.risks import fault_spans
from hfsweep.report.sections.sample_size import shortage
from hfsweep.report.tables import external_error
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import (
    LEAK_SIGN,
    counted,
    decimal,
    horizon_text,
    in_prose,
    known,
    listed,
    metric_of,
    percent,
    ranking_notes,
)

Sentence = list[str | Span]

SPELLED_OUT = 3
# Findings of the data card that put a result itself in doubt.
ALARMS = ("gives_label_away", "external_overlap", "external_mismatch")
AUC_NOTE = (
    "ROC AUC is the chance that a positive patient is scored above a negative one: 0.5 is guessing and 1 is "
    "perfect. "
)
TIMED_NOTE = (
    "With follow-up, positive means that the event comes by the horizon, and every figure allows for "
    "patients who were lost before it. The C-index is the chance that, of two patients, the one whose event "
    "comes first has the higher risk. "
)


def findings_section(view: RunView) -> Section:
    swept = [dataset for dataset in view.datasets if dataset.in_sweep or view.claims.empty]
    blocks = gap_warning(view)
    if swept:
        blocks.append(Bullets([sentence for dataset in swept for sentence in _dataset(view, dataset)]))
    if len(view.claims):
        blocks += headline_blocks(view)
    terms = [AUC_NOTE] * any(board.metric == "roc_auc" for dataset in swept for board in dataset.boards)
    terms += [TIMED_NOTE] * any("follow_up" in dataset.card for dataset in swept)
    if terms:
        blocks.append(Paragraph([*terms, Span("Methods and terms", link="methods"), "."], "note"))
    return Section("Findings", blocks, "findings")


def _dataset(view: RunView, dataset: DataSet) -> list[Sentence]:
    alarms = [finding["text"] for finding in dataset.card["findings"] if finding["name"] in ALARMS]
    sentences: list[Sentence] = []
    boards: list[Board | None] = [*dataset.boards] or [None]
    for board in boards:
        about = _about(dataset.card)
        if board and len(dataset.boards) > 1:
            about += f"; {validation_text(board.first['protocol'])}"
        opening: Sentence = [Span(dataset.label, "strong", dataset.anchor), f" ({about}). "]
        if alarms and not sentences:
            opening += [Span("Beware:", "no"), " ", " ".join(alarms[:SPELLED_OUT]), " "]
        sentences.append(opening + (_board(view, dataset, board) if board else ["No result yet."]))
    return sentences


def _about(card: dict[str, Any]) -> str:
    rows, outcome = counted(card["rows"], "row"), outcome_text(card, "positive")
    if not (follow_up := card.get("follow_up")):
        return f"{rows}, {percent(card['positives'] / card['rows'])} positive: {outcome}"
    method = "Aalen-Johansen" if follow_up["competing"] else "Kaplan-Meier"
    return (
        f"{rows}; the event is that {outcome}, and its {method} risk by the horizon, {horizon_text(card)}, "
        f"is {percent(follow_up['risk'])}"
    )


def _board(view: RunView, dataset: DataSet, board: Board) -> Sentence:
    metric, winner = metric_of(board.metric, dataset.card), board.winner
    if winner is None and (board.models["leaks"] == "").any():
        return [Span("Every model failed or timed out on some seed", "no"), ", so none is named best."]
    if winner is None:
        top = board.first if board.models.empty else board.models.iloc[0]
        leaks = listed(top["leaks"].split(","))
        return [
            Span(f"Every result has a leak {LEAK_SIGN}", "leak"),
            f" ({leaks}), so none is named best. The top {metric}, {decimal(top['mean'], '.2f')} for "
            f"{top['name']}, says little about new patients.",
        ]
    score = f"{metric} {in_prose(winner['mean'], winner['low'], winner['high'], '95% interval ')}"
    guess = guessing_score(board.baseline)
    guessing = decimal(guess, ".2f")
    several = winner["contenders"] > 1
    alone = not board.models["standing"].isin(["incomplete", "unpaired"]).any()
    unproven = board.baseline["standing"] in ("leader", "better", "tied") and len(board.models)
    clear_of_guessing = winner["low"] > guess if direction(board.metric) > 0 else winner["high"] < guess
    parts: Sentence = []
    if unproven and not clear_of_guessing:
        parts += [Span("No model is clearly better than guessing.", "no"), " "]
    parts += [
        f"The best of {winner['contenders']:,} candidates is "
        if several
        else f"The only {'leak-free' if alone else 'eligible'} candidate is ",
        Span(winner["name"], "strong"),
        f": {score}" + ("." if winner["learner"] == "baseline" else f", where guessing gives {guessing}."),
    ]
    if several and winner["learner"] != "baseline":
        tied = int((board.models["standing"] == "tied").sum())
        if tied:
            parts.append(f" Another {tied:,} cannot be told apart from it.")
        elif len(board.models) > 1 and set(board.models["standing"]) == {"leader", "worse"}:
            parts.append(" It is clearly ahead of the others.")
        expected = in_prose(winner["corrected"], winner["corrected_low"], winner["corrected_high"])
        parts.append(f" With the luck of picking the best taken out, expect {expected}.")
        if unproven and clear_of_guessing:
            parts += [" ", Span("Its lead over guessing may be that luck alone.", "no")]
    parts += [f" {note}" for note in ranking_notes(board.entries, winner, view.metric)]
    candidate, protocol = winner["candidate_id"], winner["protocol"]
    if board.metric != "c_index" and known((c_index := board.figure(candidate, "c_index"))[0]):
        parts.append(f" Its C-index is {in_prose(*c_index)}.")
    if winner["learner"] != "baseline":
        look = view.look(dataset, candidate)
        recall, specificity = (board.figure(candidate, name)[0] for name in ("recall", "specificity"))
        parts += [_found_and_cleared(look, protocol, recall, specificity), *fault_spans(look, protocol)]
    parts += [drivers_sentence(view, board), *added_value_sentences(view, dataset, board)]
    parts += shortage(dataset, board)
    if cohort := view.cohort(dataset, candidate):
        figure = cohort.figures.get(board.metric, (None,) * 3)
        faults = fault_spans(cohort)
        is_told = not cohort.has_risks or {"high", "low"} & set(cohort.calibration.faults())
        parts += [
            " On the ",
            Span("external cohort", "strong"),
            f" of {counted(len(cohort.rows), 'row')} its {metric} is {in_prose(*figure)}",
            "." if is_told else f", with {against_observed(cohort.calibration)}.",
            *faults,
        ]
    if error := external_error(view.run.external_errors, winner):
        masked = masked_error(error, {column["name"] for column in dataset.card["columns"]})
        parts += [" ", Span("The external cohort could not be scored:", "no"), " ", Span(masked, "code")]
    return parts


def _found_and_cleared(look: Diagnostics, protocol: str, recall: float, specificity: float) -> str:
    if not (known(recall) and known(specificity)):
        return ""
    positives, negatives = ("positives", "negatives") if look.horizon is None else ("events", "others")
    text = (
        f" At {cut_off_text(look, protocol)} it finds {percent(recall)} of the {positives} and clears "
        f"{percent(specificity)} of the {negatives}"
    )
    if cut := better_cut_off(look, protocol):
        at = look.at([cut]).set_index("metric")["mean"].map(percent)
        right = "are positive" if look.horizon is None else "have the event"
        text += f"; at {percent(cut)} it finds {at['recall']} and clears {at['specificity']}, and "
        text += f"{at['precision']} of those flagged {right}"
    elif is_poor(look, protocol):
        text += f"; a {'lower' if recall < specificity else 'higher'} cut-off would trade one for the other"
    return f"{text}."
