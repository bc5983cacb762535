"""A claim's verdicts as sentences, the damage first."""

from hfsweep.analysis.reproduction import FEW_RERUNS
from hfsweep.report.claims import (
    bounds_text,
    claimed_text,
    like_printed,
    luck_text,
    miss_text,
    rerun_text,
    source_text,
    subject,
    verdict,
)
from hfsweep.report.document import Span
from hfsweep.report.tables import Row
from hfsweep.report.wording import known, share

Sentence = list[str | Span]

FIDELITY = {
    "stated": "The paper states this model in full.",
    "inferred": "We inferred parts of this model from the paper.",
    "assumed": "We had to assume this model’s settings.",
}
# A smaller fall in sensitivity is not worth a sentence.
NOTABLE_FALL = 0.1
# With more positives than this, the cases that matter are taken to be the negatives.
MOSTLY = 0.6


def claim_sentences(claim: Row, cause: str = "", reasons: bool = False) -> Sentence:
    """To follow the paper's name, or "The paper". `cause` is a sentence on the leak that costs most."""
    printed = "" if claim.printed == claimed_text(claim) else f" prints {claim.printed}"
    why = [claim.possible_why * (claim.possible == "no"), claim.reproduced_why, claim.holds_why]
    remarks = (Span(f" {reason}", "quiet") for reason in (*why, FIDELITY[claim.fidelity]) if reason)
    return [
        f" claims {claim.figure} ",
        Span(claimed_text(claim), "strong"),
        f" for {subject(claim)}",
        f" ({source_text(claim)}{printed})." if reasons else ".",
        *_without_leaks(claim, reasons),
        cause,
        *_reruns(claim),
        *_arithmetic(claim, reasons),
        *(remarks if reasons else ()),
    ]


def _without_leaks(claim: Row, with_interval: bool) -> Sentence:
    if not known(claim.leak_free):
        return []
    found = like_printed(claim, claim.leak_free)
    # A claim may hold only because the interval is wide.
    if (with_interval or claim.holds == "yes") and (
        bounds := bounds_text(claim, claim.leak_free_low, claim.leak_free_high)
    ):
        found += f" (95% interval {bounds})"
    found += f"{_against_guessing(claim)}.{_cases_lost(claim)}"
    if claim.holds == "unchecked":
        return [f" Without leaks we get {found}"]
    return [" That ", verdict(claim, "holds"), f": without leaks we get {found}"]


def _against_guessing(claim: Row) -> str:
    guess = max(claim.leak_free_prevalence, 1 - claim.leak_free_prevalence)
    if claim.metric != "accuracy" or not (claim.leak_free <= guess or claim.leak_free_low <= guess):
        return ""
    how = "no better" if claim.leak_free <= guess else "not clearly better"
    is_rare = claim.leak_free_prevalence < 0.5
    guessing = "calling everyone healthy" if is_rare else "giving everyone the commoner outcome"
    return f", {how} than {guessing} ({share(guess)})"


def _cases_lost(claim: Row) -> str:
    """Accuracy hides what happens to the rarer class."""
    metric = "specificity" if claim.leak_free_prevalence > MOSTLY else "recall"
    before, after = (getattr(claim, f"{name}_{metric}") for name in ("rerun", "leak_free"))
    if claim.metric in ("recall", "specificity") or not before - after >= NOTABLE_FALL:
        return ""
    if metric == "specificity":
        return f" It then finds {share(after)} of those with the rarer outcome, down from {share(before)}."
    start = f"the claimed {share(claim.row_recall)}" if claim.row_recall > after else share(before)
    return f" Sensitivity, the share of cases found, falls from {start} to {share(after)}."


def _reruns(claim: Row) -> Sentence:
    if not known(claim.rerun):
        return [" No rerun gives this figure."]
    count, kind = len(claim.rerun_values), claim.reproduced_as
    if count == 1:
        return [f" One rerun of the paper’s method gives {rerun_text(claim)}, which is too few to judge by."]
    average = f" Our {count} reruns of the paper’s method average {rerun_text(claim)}"
    if kind == "unchecked":
        return [f"{average}, but it takes {FEW_RERUNS} or more to judge the claim."]
    link = {"close": "which", "lucky": "so the claim"}.get(kind, "so the claim is")
    luck = f": {text}" if (text := luck_text(claim)) else ""
    return [f"{average}, {link} ", verdict(claim, "reproduced"), f"{luck}."]


def _arithmetic(claim: Row, also_if_possible: bool) -> Sentence:
    if claim.possible == "yes" and also_if_possible:
        return [" The figures printed with it are ", verdict(claim, "possible"), " together."]
    if claim.possible != "no":
        return []
    miss = f" (off {text} percentage points)" if (text := miss_text(claim)) else ""
    return [" Its row of figures is ", verdict(claim, "possible"), f"{miss}."]
