"""Turn the target column into 0 and 1."""

import json
import re
from dataclasses import dataclass

import numpy as np

from hfsweep.arrays import Floats
from hfsweep.data.findings import Finding
from hfsweep.data.reading import limits, spelling
from hfsweep.data.reading.table import TextTable, shown
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Value

# Pairs whose positive class is plain, in canonical spelling: 1 stands for true and yes too.
PLAIN = [("1", "0"), ("1", "-1"), ("y", "n"), ("t", "f"), ("positive", "negative"), ("pos", "neg")]
NO_EVENT = re.compile(r"0|(no|neg|absen|alive|surviv|healthy|benign|control).*", re.IGNORECASE)
LISTED = 12


@dataclass(frozen=True)
class Labels:
    target: str
    missing: list[Value]
    positive: dict[str, str]  # canonical spelling -> the file's
    negative: dict[str, str]

    def read(self, table: TextTable) -> Floats:
        """1, 0, or NaN for a blank label."""
        classes = {"": np.nan} | dict.fromkeys(self.positive, 1.0) | dict.fromkeys(self.negative, 0.0)
        labels = _labels(table, self.target, self.missing)
        if (strange := np.array([label not in classes for label in labels])).any():
            known = ", ".join(map(shown, [*self.positive.values(), *self.negative.values()][:LISTED]))
            raise InputError(
                f"{table.cite(self.target, strange)}, a label that the development data lacks. "
                f"Write it as one of {known}."
            )
        return np.array([classes[label] for label in labels])[table[self.target].codes]

    def findings(self) -> list[Finding]:
        if len(self.negative) == 1:
            return []
        text = (
            f"{len(self.negative):,} different labels of {self.target!r} count as negative. "
            "If one of them means unknown, list it under `missing`."
        )
        return [Finding("several_negatives", self.target, text)]


def _labels(table: TextTable, target: str, missing: list[Value]) -> list[str]:
    """The canonical spelling of each level; empty for a blank."""
    cells = table[target]
    fix = "Outcomes are binary: choose another `target`."
    limits.check("categories", len(cells.levels), f"{table.source}: the target {target!r}", fix)
    labels = spelling.canonical(cells.levels.to_pylist())
    # A dash is a label beside a plus, and otherwise a blank.
    blanks = {*spelling.canonical(missing), *([] if "+" in labels else spelling.DASHES)}
    return [
        "" if blank or label in blanks else label for label, blank in zip(labels, cells.blank(), strict=True)
    ]


def find_labels(table: TextTable, target: str, positive: list[Value] | None, missing: list[Value]) -> Labels:
    cells, labels = table[target], _labels(table, target, missing)
    spelled: dict[str, str] = {}
    counts: dict[str, int] = {}
    for label, text, count in sorted(zip(labels, cells.levels.to_pylist(), cells.counts, strict=True)):
        if label:
            spelled.setdefault(label, text)
            counts[label] = counts.get(label, 0) + count
    commonest = sorted(counts, key=lambda label: -counts[label])
    listed = ", ".join(f"{shown(spelled[label])} ({counts[label]:,})" for label in commonest[:LISTED])
    listed += ", ..." if len(counts) > LISTED else ""
    has = f"{table.source}: the target {target!r} has "
    if len(counts) < 2:
        what = f"only the label {listed}" if listed else "no labels"
        raise InputError(
            f"{has}{what}. Both classes must be written out: a blank is an unknown outcome.", "target"
        )

    if positive is not None:
        chosen = spelling.canonical(positive)
        if absent := [given for given, label in zip(positive, chosen, strict=True) if label not in spelled]:
            raise InputError(f"{has}no label {absent[0]!r}. Its labels are {listed}.", "positive")
        if len(set(chosen)) in (0, len(spelled)):
            raise InputError(f"{has}the labels {listed}; `positive` must name some, but not all.", "positive")
    elif not (chosen := [yes for yes, no in PLAIN if set(spelled) == {yes, no}]):
        message = f"{has}{len(counts):,} labels: {listed}. " + _advice(
            [spelled[label] for label in commonest]
        )
        if len(counts) > 2:
            rarest = np.array(labels) == commonest[-1]
            message += (
                f" A label that means unknown goes under `missing`. The rarest: {table.cite(target, rarest)}."
            )
        raise InputError(message, "target")
    return Labels(
        target,
        missing,
        positive={label: text for label, text in spelled.items() if label in chosen},
        negative={label: text for label, text in spelled.items() if label not in chosen},
    )


def _advice(commonest: list[str]) -> str:
    if len(commonest) > LISTED:
        return "Outcomes are binary: choose another `target`, or list the labels that count under `positive`."
    usual = next((text for text in commonest if NO_EVENT.fullmatch(text)), commonest[0])
    events = [int(text) if text.isdecimal() else text for text in sorted(commonest) if text != usual]
    example = json.dumps(events[0] if len(events) == 1 else events, ensure_ascii=False)
    return f"Say which count as the event, for example `positive: {example}`."
