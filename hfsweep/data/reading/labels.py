"""Turn the target column into 0 and 1."""

import json
import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from hfsweep.arrays import Floats
from hfsweep.data.findings import Finding
from hfsweep.data.guards.status import refuse_undeclared
from hfsweep.data.reading import limits, spelling, value_labels
from hfsweep.data.reading.table import Codebook, TextTable, shown
from hfsweep.errors import InputError
from hfsweep.outcomes import Binary
from hfsweep.spec.dataset import DatasetSpec, Value

NO_EVENT = re.compile(r"0|(no|neg|absen|alive|surviv|healthy|benign|control).*", re.IGNORECASE)
LISTED = 12


def read_target(table: TextTable, outcome: Binary, missing: list[Value]) -> Floats:
    """NaN for a blank label."""
    labels = _labels(table, outcome.target, missing)
    values = outcome.read(labels)
    if (strange := np.isnan(values) & (np.array(labels) != "")).any():
        known = ", ".join(map(shown, [*outcome.positive.values(), *outcome.negative.values()][:LISTED]))
        raise InputError(
            f"{table.cite(outcome.target, strange)}, a label that the development data lacks. "
            f"Write it as one of {known}. With `time`, it can also go under `competing` or `censored`."
        )
    return values[table[outcome.target].codes]


def several_negatives(outcome: Binary) -> list[Finding]:
    text = (
        f"{len(outcome.negative):,} different labels of {outcome.target!r} count as negative. "
        "If one of them means unknown, list it under `missing`."
    )
    return [Finding("several_negatives", outcome.target, text)] if len(outcome.negative) > 1 else []


def _labels(table: TextTable, target: str, missing: list[Value]) -> list[str]:
    """The canonical spelling of each level; empty for a blank."""
    cells = table[target]
    fix = "Outcomes are binary: choose another `target`."
    limits.check("categories", len(cells.levels), f"{table.source}: the target {target!r}", fix)
    labels = spelling.canonical(cells.levels.to_pylist())
    # A dash is a label beside a plus, and otherwise a blank.
    blanks = {
        *spelling.canonical(value_labels.spelled(missing, cells.codebook)),
        *([] if "+" in labels else spelling.DASHES),
    }
    return [
        "" if blank or label in blanks else label for label, blank in zip(labels, cells.blank(), strict=True)
    ]


def find_outcome(table: TextTable, spec: DatasetSpec) -> tuple[Binary, Binary]:
    """The event against all other labels, and the competing events against all others."""
    target = spec.target or ""
    cells, labels = table[target], _labels(table, target, spec.missing_codes(target))
    spelled: dict[str, str] = {}
    counts = Counter[str]()
    for label, text, count in sorted(zip(labels, cells.levels.to_pylist(), cells.counts, strict=True)):
        if label:
            spelled.setdefault(label, text)
            counts[label] += count
    commonest = [label for label, _ in counts.most_common()]
    listed = ", ".join(f"{shown(spelled[label])} ({counts[label]:,})" for label in commonest[:LISTED])
    listed += ", ..." if len(counts) > LISTED else ""
    has = f"{table.source}: the target {target!r} has "
    # In a complete follow-up everyone may have the event in the end. Blanks could be the censored.
    all_ended = bool(spec.time) and len(counts) == 1 and "" not in labels
    if len(counts) < 2 and not all_ended:
        what = f"only the label {listed}" if listed else "no labels"
        raise InputError(
            f"{has}{what}. Both classes must be written out: a blank is an unknown outcome.", "target"
        )

    key_of: dict[str, str] = {}
    for key in ("positive", "competing", "censored"):
        values = getattr(spec, key) or []
        for given, label in zip(
            values, spelling.canonical(value_labels.spelled(values, cells.codebook)), strict=True
        ):
            if spec.cohort and key != "positive":  # The label may occur in the cohort alone.
                spelled.setdefault(label, str(given))
            if label not in spelled:
                raise InputError(f"{has}no label {given!r}. Its labels are {listed}.", key)
            if key_of.setdefault(label, key) != key:
                raise InputError(
                    f"{given!r} is under `{key_of[label]}` and also under `{key}`. Choose one.", key
                )
    chosen, competing = (
        [label for label in key_of if key_of[label] == key] for key in ("positive", "competing")
    )
    others = [label for label in commonest if label not in competing]
    if spec.positive is not None:
        if not chosen or (len(set(chosen)) == len(spelled) and not all_ended):
            raise InputError(f"{has}the labels {listed}; `positive` must name some, but not all.", "positive")
    elif all_ended and others == ["1"]:
        chosen = others
    elif spec.censored and len(left := [label for label in spelled if label not in key_of]) == 1:
        chosen = left
    elif not (chosen := [label for label in _plain(others, cells.codebook) if label not in key_of]):
        advice = _advice([spelled[label] for label in others or commonest])
        if len(counts) > 2:
            rarest = table.cite(target, np.array(labels) == commonest[-1])
            advice += f" A label that means unknown goes under `missing`. The rarest: {rarest}."
        keys = ["positive", "missing"] if len(counts) > 2 else ["positive"]
        if spec.time and len(others) > 2:
            advice += " An event that prevents the outcome, such as another death, goes under `competing`."
            keys.append("competing")
        raise InputError(f"{has}{len(counts):,} labels: {listed}. {advice}", "target", keys=keys)
    if spec.time:
        undeclared = [spelled[label] for label in commonest if label not in (*chosen, *key_of)]
        censored = [spelled[label] for label in key_of if key_of[label] == "censored"]
        refuse_undeclared(target, undeclared, censored, list(spec.competing), table.source)
    return _against_the_rest(target, chosen, spelled), _against_the_rest(target, competing, spelled)


def _against_the_rest(target: str, chosen: list[str], spelled: dict[str, str]) -> Binary:
    return Binary(
        target,
        positive={label: text for label, text in spelled.items() if label in chosen},
        negative={label: text for label, text in spelled.items() if label not in chosen},
    )


def _plain(labels: Collection[str], book: Codebook) -> list[str]:
    """The label that is plainly the event, or that of code 1 if the codes are 0 and 1."""
    no, yes = spelling.canonical(value_labels.spelled([0, 1], book))
    return Binary.plainly_positive(labels) or ([yes] if set(labels) == {no, yes} else [])


def _advice(commonest: list[str]) -> str:
    if len(commonest) > LISTED:
        return "Outcomes are binary: choose another `target`, or list the labels that count under `positive`."
    usual = next((text for text in commonest if NO_EVENT.fullmatch(text)), commonest[0])
    events = [int(text) if text.isdecimal() else text for text in sorted(commonest) if text != usual]
    example = json.dumps(events[0] if len(events) == 1 else events, ensure_ascii=False)
    return f"Say which count as the event, for example `positive: {example}`."
