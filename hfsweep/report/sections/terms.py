"""The terms that a report uses, explained."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hfsweep.report.document import (
    Block,
    Bullets,
    Cell,
    Facts,
    Figure,
    Folded,
    Gallery,
    Number,
    Paragraph,
    Section,
    Span,
    Table,
    Text,
    plain,
    spans,
    walk,
)

# Enough to reach every row of a table of metrics.
SEARCHED_ROWS = 30
# A term is found by its name, or by this pattern.
PATTERNS = {
    "Positive predictive value": "positive predictive value|PPV",
    "Negative predictive value": "negative predictive value|NPV",
    "Accuracy": "(?<!balanced )accuracy",
    "Tie": "tie[sd]",
    "Boosting": "boosting|XGBoost|LightGBM|CatBoost",
    "Leak": "leak(?!-free)",
    "Censoring": "censor(ed|ing)(?! weights)",
    "Censoring weights": "censoring weights|(?<=for )censoring",
    "Competing event": "competing events",
    "Permutation importance": "shuffl(ed|ing)",
    "Net benefit": "net benefit|(?<!no calibration or )decision curve",
    "Baseline": "baseline(?! hazard| risk)",
}
TERMS = {
    "Candidate": "One kind of model (a learner), with one way of choosing its predictors (a selector).",
    "Cross-validation": "The patients are dealt into groups, called folds. Each fold is predicted by a model "
    "that was fitted on the others.",
    "Seed": "One repeat of the whole test, with other random choices.",
    "95% interval": "The range that the true figure is likely to lie in, for patients like these.",
    "Tie": "These data cannot tell the two apart. They may still differ.",
    "Leak": "The model uses something that it would not have for a new patient, so its result may flatter.",
    "Logistic regression": "A weighted sum of the predictors, turned into a risk.",
    "Cox regression": "A weighted sum of the predictors that multiplies the rate of events over time.",
    "Random forest": "The average of many decision trees, each grown on a resample of the patients.",
    "Boosting": "Many small decision trees, each correcting those before, as in XGBoost and CatBoost.",
    "Support vector machine": "A boundary between the classes, as far from both as can be. It gives a "
    "margin, the distance from that boundary, and no risk.",
    "Nearest neighbours": "A patient gets the outcome of the most similar patients.",
    "Naive Bayes": "A model that treats each predictor as separate evidence.",
    "Chi-squared selection": "It keeps the predictors that are most related to the outcome, each by itself.",
    "Correlation filter": "It drops a predictor whose correlation with a kept one passes the given value.",
    "Principal components": "A few blends of the predictors, and of their products, stand in for them.",
    "ROC AUC": "The chance that a positive patient gets a higher score than a negative one: 0.5 is guessing, "
    "1 is perfect. Patients are compared only if the same fitted model scored both.",
    "C-index": "Harrell’s: the chance that, of two patients, the one who has the event first got the higher "
    "risk. 0.5 is guessing, 1 is perfect.",
    "Average precision": "The area under the curve of positive predictive value against sensitivity. "
    "Guessing gets the share of positives.",
    "Accuracy": "The share of all patients who are classed correctly. It flatters when one class is rare.",
    "Balanced accuracy": "The mean of sensitivity and specificity.",
    "Sensitivity": "The share of positive patients who are found. Papers also call it recall.",
    "Specificity": "The share of negative patients who are cleared.",
    "Positive predictive value": "PPV: the share of those called positive who are so. Papers also call it "
    "precision.",
    "Negative predictive value": "NPV: the share of those called negative who are so.",
    "F1": "The harmonic mean of positive predictive value and sensitivity.",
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


FINDERS = {term: re.compile(rf"\b(?:{PATTERNS.get(term, term)})s?\b", re.IGNORECASE) for term in TERMS}
ANCHORS = {term: "term-" + re.sub(r"[^a-z\d]+", "-", term.lower()) for term in TERMS}


def terms_section(sections: Sequence[Block]) -> Section:
    text = " ".join(dict.fromkeys(plain(each) for block in walk(sections) for each in _texts(block)))
    used = [(term, meaning) for term, meaning in TERMS.items() if FINDERS[term].search(text)]
    return Section("Terms", [Facts(used, {term: ANCHORS[term] for term, _ in used})], "terms")


def with_terms_linked(sections: Sequence[Section]) -> list[Section]:
    """Each term that `sections` explain leads to its meaning from its first place outside a heading."""
    waiting = [term for block in walk(sections) if isinstance(block, Facts) for term in block.anchors]

    def split(span: Span) -> list[Span]:
        if span.link or span.style not in ("plain", "strong"):
            return [span]
        found = {term: match for term in waiting if (match := FINDERS[term].search(span.text))}
        if not found:
            return [span]
        term = min(found, key=lambda term: (found[term].start(), -found[term].end()))
        waiting.remove(term)
        before, after = (replace(span, text=span.text[part]) for part in _around(found[term]))
        return [before, replace(span, text=found[term][0], link=ANCHORS[term]), *split(after)]

    def linked(text: Text) -> Text:
        return [part for span in spans(text) for part in split(span) if part.text]

    def first_linked(row: Mapping[str, Cell]) -> Mapping[str, Cell]:
        name, cell = next(iter(row.items()))
        text = [] if isinstance(cell, Number) else linked(cell)
        return {**row, name: text} if any(span.link for span in spans(text)) else row

    def rewritten(block: Any) -> Any:
        match block:
            case Section() | Folded() | Gallery():
                return replace(block, blocks=[*map(rewritten, block.blocks)])
            case Paragraph():
                return replace(block, text=linked(block.text))
            case Bullets():
                return Bullets([*map(linked, block.items)])
            case Facts() if not block.anchors:
                return Facts([(name, linked(text)) for name, text in block.pairs])
            case Figure():
                return replace(block, caption=linked(block.caption))
            case Table() if block.rows:
                caption, first = linked(block.caption), map(first_linked, block.rows[:SEARCHED_ROWS])
                return replace(block, caption=caption, rows=[*first, *block.rows[SEARCHED_ROWS:]])
        return block

    return [*map(rewritten, sections)]


def _around(match: re.Match[str]) -> tuple[slice, slice]:
    return slice(match.start()), slice(match.end(), None)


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
