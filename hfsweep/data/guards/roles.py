"""Give each column its role."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hfsweep.data.findings import Finding
from hfsweep.data.guards import unusable
from hfsweep.data.guards.patients import check_pattern, find_group, same_patient
from hfsweep.data.reading.table import TextTable
from hfsweep.spec.dataset import DatasetSpec, Group

LEFT_OUT = {
    "identifier": "looks like an identifier, so it is no predictor.",
    "date": "holds dates or times, so it is no predictor. An age or a duration made from it could be one.",
    "free_text": "holds free text, or a different word for most rows, so it is no predictor.",
}


@dataclass(frozen=True)
class Roles:
    of: dict[str, str]  # every column but the target
    group: Group | None
    identifiers: list[str]
    findings: list[Finding]

    def named(self, *roles: str) -> list[str]:
        return [name for name, role in self.of.items() if role in roles]


def assign_roles(table: TextTable, spec: DatasetSpec, keep: Sequence[str]) -> Roles:
    """What the user says comes first. A dropped identifier is still examined, since it may repeat."""
    group = spec.stated_group
    given = dict.fromkeys(spec.outcome_columns, "outcome") | dict.fromkeys(spec.drop, "dropped")
    given |= dict.fromkeys(keep, "split") | {spec.id or "": "identifier"}
    given |= dict.fromkeys(spec.scores, "score") | {spec.time or "": "follow-up"}
    if group:
        check_pattern(table, group)
        given[group.column] = "group"
    trusted = _trusted(table, spec, keep)
    roles, findings, identifiers = {}, [], []
    for name, cells in table.columns.items():
        if name == spec.target:
            continue
        seen = None if name in trusted else unusable.recognise(name, cells, spec.missing_codes(name))
        roles[name] = given.get(name, "feature")
        if seen == "identifier" or roles[name] in ("identifier", "group"):
            identifiers.append(name)
        if seen and roles[name] in ("feature", "outcome"):
            roles[name] = seen.replace("_", " ")
            findings.append(
                Finding(seen, name, f"{name!r} {LEFT_OUT[seen]} To keep it, list it under `use`.")
            )
    return Roles(roles, group, identifiers, findings)


def with_group(
    roles: Roles, table: TextTable, values: pd.DataFrame, spec: DatasetSpec, keep: Sequence[str]
) -> Roles:
    """Look for the patient, unless the user has said where that is."""
    if spec.group is not None:
        return roles
    trusted = _trusted(table, spec, keep)
    others = [
        name
        for name in roles.named("feature", "dropped", "free text")
        if name not in trusted and len(table[name].levels) >= unusable.MANY_VALUES
    ]
    if not (group := find_group(table, values[roles.named("feature")], spec, roles.identifiers, others)):
        return roles
    name, repeats = group.column, len(table) - np.max(same_patient(table, group, spec)) - 1
    if group.pattern:
        what = f"Rows that share a part of {name!r} are as alike as one patient's"
    elif name in roles.identifiers:
        what = f"{name!r} looks like an identifier"
    else:
        what = f"Rows that share {name!r} are as alike as one patient's, so it is no predictor"
    text = (
        f"{what}, and {repeats:,} of the rows repeat an earlier row's. "
        "Rows that share one stay on one side of every split. If they are unrelated, set `group: false`."
    )
    findings = [found for found in roles.findings if found.column != name]
    return replace(
        roles,
        of=roles.of | {name: "group"},
        group=group,
        identifiers=[each for each in roles.of if each == name or each in roles.identifiers],
        findings=[*findings, Finding("repeated_identifier", name, text)],
    )


def is_listed(name: str, spec: DatasetSpec) -> bool:
    """Whether `predictors` lets a column in. The others are read only to find the rows that are related."""
    return spec.predictors is None or name in spec.predictors or name in spec.outcome_columns


def with_only_the_listed(roles: Roles, spec: DatasetSpec) -> Roles:
    unlisted = {name for name in roles.of if not is_listed(name, spec)}
    dropped = unlisted - set(roles.named("identifier", "group", "split", "score", "follow-up"))
    kept = [each for each in roles.findings if each.column not in unlisted or each.name not in LEFT_OUT]
    return replace(roles, of=roles.of | dict.fromkeys(dropped, "dropped"), findings=kept)


def _trusted(table: TextTable, spec: DatasetSpec, keep: Sequence[str]) -> set[str]:
    declared = {*spec.use, *spec.categorical, *spec.scores, spec.time or ""}
    return {*declared, *keep, *(table.columns if spec.built_in else ())}
