"""Turn the target column into 0 and 1."""

import json
from dataclasses import dataclass

import pandas as pd

from hfsweep.data import spelling
from hfsweep.data.spelling import Text
from hfsweep.data.table import Table, shown
from hfsweep.errors import InputError
from hfsweep.spec.dataset import Value

# Pairs whose positive class is plain, in canonical spelling: 1 stands for true and yes too.
PLAIN = {"1": ("0", "-1"), "y": ("n",), "t": ("f",), "positive": ("negative",), "pos": ("neg",)}
LISTED = 12


@dataclass(frozen=True)
class Labels:
    target: str
    missing: list[Value]
    positive: dict[str, str]  # canonical spelling -> the file's
    negative: dict[str, str]

    def read(self, table: Table) -> Text:
        """1.0, 0.0, or NaN for a blank label."""
        found = _labels(table, self.target, self.missing)
        if (strange := found.notna() & ~found.isin([*self.positive, *self.negative])).any():
            known = ", ".join(map(shown, [*self.positive.values(), *self.negative.values()][:LISTED]))
            raise InputError(
                f"{table.cite(self.target, strange)}, a label that the development data lacks. "
                f"Write it as one of {known}."
            )
        return found.isin(list(self.positive)).astype("float64").where(found.notna())


def _labels(table: Table, target: str, missing: list[Value]) -> Text:
    text = table.cells[target]
    decimal = "," if text.str.fullmatch(r"-?\d+,\d+").any() else "."
    found = spelling.canonical(spelling.without_blanks(text, missing, decimal), decimal)
    # A dash is a label beside a plus, and otherwise a blank.
    return found if (found == "+").any() else found.mask(found.isin(spelling.BLANKS_AMONG_NUMBERS))


def find_labels(table: Table, target: str, positive: list[Value] | None, missing: list[Value]) -> Labels:
    found = _labels(table, target, missing)
    counts = found.value_counts()
    firsts = found.notna() & ~found.duplicated()
    spelled = dict(sorted(zip(found[firsts], table.cells[target][firsts], strict=True)))
    listed = ", ".join(f"{shown(spelled[label])} ({count:,})" for label, count in counts[:LISTED].items())
    has = f"{table.source}: the target {target!r} has "
    listed += ", ..." if len(counts) > LISTED else ""
    if len(counts) < 2:
        raise InputError(
            has + (f"only the label {listed}." if listed else "no labels.") + " Two are needed.", "target"
        )
    if positive is None:
        chosen = [yes for yes, noes in PLAIN.items() if any(set(spelled) == {yes, no} for no in noes)]
        if not chosen:
            raise InputError(
                has + f"{len(counts):,} labels: {listed}. " + _advice(table, found, spelled), "target"
            )
    else:
        chosen = spelling.canonical_values(positive)
        if absent := [given for given, label in zip(positive, chosen, strict=True) if label not in spelled]:
            raise InputError(has + f"no label {absent[0]!r}. Its labels are {listed}.", "positive")
        if len(set(chosen)) in (0, len(spelled)):
            raise InputError(
                has + f"the labels {listed}; `positive` must name some, but not all.", "positive"
            )
    return Labels(
        target,
        missing,
        {label: text for label, text in spelled.items() if label in chosen},
        {label: text for label, text in spelled.items() if label not in chosen},
    )


def _advice(table: Table, found: Text, spelled: dict[str, str]) -> str:
    if len(spelled) > LISTED:
        return "Outcomes are binary: choose another `target`, or list the labels that count under `positive`."
    counts: pd.Series[int] = found.value_counts()
    example = [text for label, text in spelled.items() if label != counts.index[0]]
    setting = json.dumps(example[0] if len(example) == 1 else example, ensure_ascii=False)
    advice = f"Say which count as the event, as in `positive: {setting}`."
    if len(spelled) > 2:
        rarest = found == counts.index[-1]
        advice += f" A label that means unknown goes under `missing`; the rarest is on {table.unit} {rarest.idxmax()}."
    return advice
