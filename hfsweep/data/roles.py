"""Give each column its role, and find the column that says which rows are one patient's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hfsweep.data import unusable
from hfsweep.data.findings import Finding
from hfsweep.data.layout import UNNAMED
from hfsweep.data.spelling import Codes
from hfsweep.data.table import Table
from hfsweep.spec.dataset import DatasetSpec

LEFT_OUT = {
    "identifier": "looks like an identifier, so it is no predictor.",
    "date": "holds dates or times, so it is no predictor. An age or a duration made from it could be one.",
    "free_text": "holds free text, or a different word for most rows, so it is no predictor.",
}


@dataclass(frozen=True)
class Roles:
    of: dict[str, str]  # every column but the target
    group: str | None
    identifiers: list[str]
    findings: list[Finding]

    def named(self, *roles: str) -> list[str]:
        return [name for name, role in self.of.items() if role in roles]


def assign_roles(table: Table, spec: DatasetSpec, keep: Sequence[str]) -> Roles:
    """What the user says comes first. A dropped identifier is still examined, since it may repeat."""
    given = dict.fromkeys(spec.outcome_columns, "outcome") | dict.fromkeys(spec.drop, "dropped")
    given |= dict.fromkeys(keep, "split") | {spec.id or "": "identifier", spec.group or "": "group"}
    trusted = {*spec.use, *spec.categorical, *keep, *(table.columns if spec.built_in else ())}
    roles, findings, identifiers = {}, {}, []
    for name, cells in table.columns.items():
        if name == spec.target:
            continue
        seen = None if name in trusted else unusable.recognise(name, cells, spec.missing_codes(name))
        roles[name] = given.get(name, "feature")
        if seen == "identifier" or name in (spec.id, spec.group):
            identifiers.append(name)
        if seen and roles[name] in ("feature", "outcome"):
            roles[name] = seen.replace("_", " ")
            findings[name] = Finding(
                seen, name, f"{name!r} {LEFT_OUT[seen]} To keep it, list it under `use`."
            )

    group = spec.group or None
    if spec.group is None and (group := _repeated_identifier(table, spec, identifiers)):
        roles[group] = "group"
        repeats = len(table) - same_patient(table, group, spec).max() - 1
        text = (
            f"{group!r} looks like an identifier, and {repeats:,} of the rows repeat an earlier row's. "
            "Rows that share one stay on one side of every split. "
            "If they are unrelated, set `group: false`."
        )
        findings[group] = Finding("repeated_identifier", group, text)
    return Roles(roles, group, identifiers, list(findings.values()))


def _repeated_identifier(table: Table, spec: DatasetSpec, identifiers: list[str]) -> str | None:
    """The likeliest to mark a patient: by its name, and then the one that holds most rows together."""
    ranked = []
    for name in identifiers:
        patients = same_patient(table, name, spec).max() + 1
        personal = unusable.names_a_person(name) or name == spec.id or unusable.words_of(name) == "id"
        # A `site_id` or a `visit_id` has too few values to be a patient's.
        varied = patients >= max(unusable.MANY_VALUES, len(table) / unusable.ROWS_PER_PATIENT)
        if patients < len(table) and (personal or varied) and not name.startswith(UNNAMED):
            ranked.append((not personal, patients, name))
    return min(ranked)[-1] if ranked else None


def same_patient(table: Table, name: str, spec: DatasetSpec) -> Codes:
    """Equal codes for p07 and P07, or 007 and 7.0. A row with no identifier stands alone."""
    cells = table[name]
    keys = pc.replace_substring_regex(pc.utf8_lower(cells.levels), r"^0*([0-9]+)(\.0+)?$", r"\1")
    codes = np.asarray(pc.dictionary_encode(keys).indices)[cells.codes]
    alone = cells.blank(spec.missing_codes(name))[cells.codes]
    return pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]
