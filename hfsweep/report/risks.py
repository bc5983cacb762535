"""Calibration and cut-offs in words, for the report and the terminal alike."""

import json
from collections.abc import Sequence

import numpy as np

from hfsweep.analysis.calibration import Calibration
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.predictions import pooled
from hfsweep.report.wording import in_prose, listed, percent

MEANINGS = {
    "extreme": "high risks are overstated and low ones understated",
    "moderate": "high risks are understated and low ones overstated",
}


def against_observed(found: Calibration) -> str:
    return f"{percent(found.expected)} predicted and {percent(found.observed)} observed"


def risk_faults(look: Diagnostics, protocol: str = "{}") -> list[tuple[str, str]]:
    """What is wrong, in all and in single folds: a verdict, and the rest of its sentence."""
    if not look.has_risks:
        return []
    found, said = look.calibration, []
    for fault in (faults := found.faults()):
        why = f"the calibration slope is {in_prose(*found.slope)}, where 1 is ideal"
        said.append(
            (f"Its risks are too {fault}:", f" {why if fault in MEANINGS else against_observed(found)}.")
        )
    by_fault: dict[str, list[Calibration]] = {}
    for fold in look.by_fold:
        for fault in fold.faults(len(look.by_fold)):
            by_fault.setdefault(fault, []).append(fold)
    if by_fault.keys() - set(faults):
        column = json.loads(protocol).get("validation", {})
        folds = "sites" if "by" in column else "periods" if "forward" in column else "folds"
        errors = listed(
            f"too {fault} in {len(own)} ({_worst(fault, own)})" for fault, own in by_fault.items()
        )
        said.append((f"Pooling hides that {folds} differ:", f" of {len(look.by_fold)}, risks are {errors}."))
    return said


def _worst(fault: str, folds: Sequence[Calibration]) -> str:
    if fault in MEANINGS:
        text = (
            f"a slope of {in_prose(max((f.slope[0] for f in folds), key=lambda s: abs(s - 1)), None, None)}"
        )
    else:
        text = against_observed(max(folds, key=lambda fold: abs(fold.expected - fold.observed)))
    return text if len(folds) == 1 else f"at worst {text}"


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
