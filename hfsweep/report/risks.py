"""Calibration and cut-offs in words, for the report and the terminal alike."""

import json
from collections.abc import Sequence

import numpy as np

from hfsweep.analysis.calibration import Calibration
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.predictions import pooled
from hfsweep.outcomes.metrics import count_metrics
from hfsweep.report.wording import decimal, in_prose, listed, percent

SPREADS = {"extreme": "more", "moderate": "less"}
OPPOSITES = (("high", "low"), ("extreme", "moderate"))
# A cut-off that finds or clears less than this share is of little use.
POOR = 0.5


def against_observed(found: Calibration) -> str:
    return f"{percent(found.expected)} predicted and {percent(found.observed)} observed"


def risk_faults(look: Diagnostics, protocol: str = "{}") -> list[tuple[str, str]]:
    """What is wrong, in all and in single folds: a verdict, and the rest of its sentence."""
    if not look.has_risks:
        return []
    found, said = look.calibration, list[tuple[str, str]]()
    for fault in (faults := found.faults()):
        why = against_observed(found)
        if fault in SPREADS:
            why = f"they vary {SPREADS[fault]} than the real ones, with a slope of {in_prose(*found.slope)}"
        said.append((f"{'They are also' if said else 'Its risks are'} too {fault}:", f" {why}."))
    judged = [(fold, fold.faults(len(look.by_fold), found.rows - fold.rows)) for fold in look.by_fold]
    errors = []
    for pair in OPPOSITES:
        by_fault = {fault: own for fault in pair if (own := [fold for fold, its in judged if fault in its])}
        if by_fault.keys() - set(faults):
            errors += [f"too {fault} in {len(own)} ({_worst(fault, own)})" for fault, own in by_fault.items()]
    if errors:
        scheme = json.loads(protocol).get("validation", {})
        folds = "sites" if "by" in scheme else "periods" if "forward" in scheme else "folds"
        rest = f" among {len(judged)}, risks are {listed(errors)}."
        said.append((f"Pooling hides that {folds} differ:", rest))
    return said


def _worst(fault: str, folds: Sequence[Calibration]) -> str:
    if fault in SPREADS:
        slope = max((fold.slope[0] for fold in folds), key=lambda slope: abs(slope - 1))
        text = f"a slope of {decimal(slope, '.2f')}"
    else:
        text = against_observed(max(folds, key=lambda fold: abs(fold.expected - fold.observed)))
    return text if len(folds) == 1 else f"at worst {text}"


def is_poor(look: Diagnostics, protocol: str) -> bool:
    """Of the model's own cut-off. One that the user chose may well clear few on purpose."""
    found = count_metrics(*look.confusion.values())
    judged = ["recall"] if json.loads(protocol).get("threshold") else ["recall", "specificity"]
    return any(found[name] < POOR for name in judged)


def better_cut_off(look: Diagnostics, protocol: str) -> float | None:
    """One at which sensitivity and specificity are more alike, if the model's own is poor."""
    if not (is_poor(look, protocol) and (cut := look.useful_cut_offs[1])):
        return None
    own, other = count_metrics(*look.confusion.values()), look.at([cut]).set_index("metric")["mean"]
    return (
        cut if min(other["recall"], other["specificity"]) > min(own["recall"], own["specificity"]) else None
    )


def cut_off_rule(protocol: str) -> str:
    """From which score a patient is called positive, to follow "at"."""
    threshold = json.loads(protocol).get("threshold")
    if isinstance(threshold, dict):
        return f"a cut-off set in training to find {threshold['sensitivity'] * 100:g}% of the positives"
    if threshold:
        return f"a cut-off of {threshold * 100:g}%"
    return "the learner’s own cut-off (a risk of 50%, or a margin of 0)"


def cut_off_text(look: Diagnostics, protocol: str) -> str:
    """The same, with what one model's predictions show of it."""
    threshold, rows = json.loads(protocol).get("threshold"), pooled(look.cells)
    if isinstance(threshold, dict) and look.has_risks and rows.predicted.any():
        return f"{cut_off_rule(protocol)} (about {percent(np.sort(rows.score)[-rows.predicted.sum()])})"
    if threshold:
        return cut_off_rule(protocol)
    usual, text = (0.5, "a cut-off of 50%") if look.has_risks else (0, "a margin of 0")
    agrees = (rows.predicted == (rows.score > usual)) | np.isclose(rows.score, usual)
    return text if agrees.all() else "the learner’s own cut-off"
