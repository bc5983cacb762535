"""The terms that a report uses, explained."""

import re
from collections.abc import Iterator, Sequence

from hfsweep.report.document import (
    Block,
    Bullets,
    Cell,
    Facts,
    Figure,
    Paragraph,
    Section,
    Table,
    plain,
    walk,
)

# Enough to reach every row of a table of metrics.
SEARCHED_ROWS = 30
# A term is found by its name, or by this pattern.
PATTERNS = {
    "Recall": "recall|sensitivity",
    "Precision": "precision|positive predictive",
    "NPV": "NPV|negative predictive",
    "Censoring": "censor(ed|ing)",
    "Censoring weights": "censoring weights|for censoring",
    "Competing event": "competing events",
    "Permutation importance": "shuffl(ed|ing)",
    "Net benefit": "net benefit|(?<!no calibration or )decision curve",
    "Baseline": "baseline(?! hazard| risk)",
}
TERMS = {
    "ROC AUC": "The chance that a positive patient gets a higher score than a negative one: 0.5 is guessing, "
    "1 is perfect. Patients are compared only if the same fitted model scored both.",
    "C-index": "Harrell’s: the chance that, of two patients, the one who has the event first got the higher "
    "risk. 0.5 is guessing, 1 is perfect.",
    "Average precision": "The area under the curve of precision against recall. Guessing gets the share of "
    "positives.",
    "Accuracy": "The share of all patients who are classed correctly. It flatters when one class is rare.",
    "Balanced accuracy": "The mean of recall and specificity.",
    "Recall": "Sensitivity: the share of positive patients who are found.",
    "Specificity": "The share of negative patients who are cleared.",
    "Precision": "Positive predictive value: the share of those called positive who are so.",
    "NPV": "Negative predictive value: the share of those called negative who are so.",
    "F1": "The harmonic mean of precision and recall.",
    "Kappa": "How far the classes that are called agree with the true ones: 0 is chance, 1 is perfect.",
    "MCC": "Matthews’ correlation between the classes that are called and the true ones.",
    "Cut-off": "The risk or score from which a patient is called positive.",
    "Brier score": "The mean squared error of the predicted risks. Lower is better.",
    "Log loss": "An error of the predicted risks that punishes confident mistakes most. Lower is better.",
    "Observed ÷ expected": "The share with the outcome, divided by the mean predicted risk. 1 is right; "
    "below 1 the risks are too high.",
    "Calibration slope": "1 is right. Below 1 the risks are too extreme, and above 1 too moderate.",
    "Calibration intercept": "0 is right. Below 0 the risks are too high on the whole, and above 0 too low.",
    "Net benefit": "For each patient, the positives found, less the false alarms weighted by the odds of the "
    "risk at which one would act.",
    "Horizon": "The time by which the risk of the event is predicted, in the units of the follow-up column.",
    "Censoring": "Follow-up ended without the event. If that was before the horizon, the outcome is unknown.",
    "Censoring weights": "Patients with a known outcome count for more, to stand in for the censored. This "
    "assumes that leaving early is unrelated to a patient’s risk.",
    "Competing event": "One that prevents the event, such as death from another cause. It is not censoring.",
    "Kaplan-Meier": "An estimate of the risk over time that counts each patient "
    "for as long as they were followed.",
    "Aalen-Johansen": "The counterpart of Kaplan and Meier’s estimate where there are competing events.",
    "Odds ratio": "The factor by which the odds of the outcome differ, with the other predictors held equal. "
    "It describes the model, and shows no cause.",
    "Hazard ratio": "The factor by which the rate of events differs, with the other predictors held equal. "
    "It describes the model, and shows no cause.",
    "Permutation importance": "How much worse the model does on held-out rows when one column is shuffled.",
    "Learning curve": "How well the model does when it is fitted on fewer patients.",
    "Riley’s criteria": "The fewest patients with which a regression is expected to overfit little, and to "
    "estimate the overall risk closely.",
    "Baseline": "A model without features, which gives everybody the same risk and the commoner class.",
}


def terms_section(sections: Sequence[Block]) -> Section:
    text = " ".join(dict.fromkeys(plain(each) for block in walk(sections) for each in _texts(block)))
    used = [
        (term, meaning)
        for term, meaning in TERMS.items()
        if re.search(rf"\b({PATTERNS.get(term, term)})s?\b", text, re.IGNORECASE)
    ]
    return Section("Terms", [Facts(used)], "terms")


def _texts(block: Block) -> Iterator[Cell]:
    match block:
        case Paragraph():
            yield block.text
        case Bullets():
            yield from block.items
        case Facts():
            yield from (text for pair in block.pairs for text in pair)
        case Figure():
            yield from (block.title, block.caption)
        case Table() if block.rows:
            yield from (block.caption, *block.rows[0])
            yield from (next(iter(row.values())) for row in block.rows[:SEARCHED_ROWS])
