"""What differs between two manifests, as sentences: the likely causes of a change."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

Manifest = Mapping[str, Any]

LONGEST_VALUE = 80
WITHOUT_EFFECT = ("name", "about")
NO_ARITHMETIC = ("hfsweep", "python", "ray", "pyarrow")
"""These versions decide no number. What counts of hfsweep is in the manifest's `code`."""


def likely_causes(old: Manifest, new: Manifest) -> list[str]:
    causes = [*_data(old, new), *_settings(old, new)]
    for name, before, after in _differing(_versions(old), _versions(new)):
        causes.append(f"Library: {name} {before or 'absent'} → {after or 'absent'}")
    if old["code"] != new["code"]:
        causes.append("Code: the source of hfsweep's evaluation, learners or selectors differs")
    for name, before, after in _differing(old["plugins"], new["plugins"]):
        if before and after:
            causes.append(f"Code: the plug-in {name} differs")
    for title, key in (("Machines", "platform"), ("Processor", "processor")):
        before, after = ("; ".join(sorted(_of_machines(key, manifest))) for manifest in (old, new))
        if before and after and before != after:
            causes.append(f"{title}: {before} → {after}")
    return causes


def on_several_processors(old: Manifest, new: Manifest) -> bool:
    """Also if both ran on one mixed cluster, where a cell may have gone to either kind of node."""
    return len(_of_machines("processor", old) | _of_machines("processor", new)) > 1


def same_software(old: Manifest, new: Manifest) -> bool:
    """But for plug-ins, whose source is part of a candidate's id."""
    before, after = _versions(old), _versions(new)
    shared = before.keys() & after.keys() - set(NO_ARITHMETIC)
    return old["code"] == new["code"] and all(before[name] == after[name] for name in shared)


def _of_machines(key: str, manifest: Manifest) -> set[str]:
    return {machine[key] for machine in manifest["machines"] if key in machine}


def _versions(manifest: Manifest) -> dict[str, str]:
    """XGBoost is packaged as `xgboost-cpu` for Linux alone."""
    return {name.removesuffix("-cpu"): version for name, version in manifest["versions"].items()}


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    for key in {**old, **new}:
        if old.get(key) != new.get(key):
            yield key, old.get(key), new.get(key)


def _data(old: Manifest, new: Manifest) -> Iterator[str]:
    def versions(manifest: Manifest) -> dict[str, dict[str, int]]:
        """One name may stand for several variants, as when a paper counts another label as positive."""
        rows: dict[str, dict[str, int]] = defaultdict(dict)
        for dataset in manifest["datasets"]:
            rows[dataset["name"]][dataset["data_id"]] = dataset["card"]["rows"]
        return rows

    for name, before, after in _differing(versions(old), versions(new)):
        if before and after and before.keys() - after.keys() and after.keys() - before.keys():
            sizes = (" and ".join(f"{rows:,}" for rows in found.values()) for found in (before, after))
            yield f"Data: the content of {name} differs ({' → '.join(sizes)} rows)"


def _settings(old: Manifest, new: Manifest) -> Iterator[str]:
    def experiments(manifest: Manifest) -> dict[str, Any]:
        """Without the candidates' ids, which follow the data."""
        return {
            f"{paper['name']}/{experiment['name']}": (
                experiment["leaks"],
                experiment["seeds"],
                [claim | {"candidate_id": None} for claim in experiment["claims"]],
            )
            for paper in manifest["papers"]
            for experiment in paper["experiments"]
        }

    for key, before, after in _differing(old["sweep"], new["sweep"]):
        if key not in WITHOUT_EFFECT:
            yield f"Settings: {key} {_shortened(before, after)} → {_shortened(after, before)}"
    for name, before, after in _differing(experiments(old), experiments(new)):
        if before and after:
            yield f"Settings: the leaks, seeds or claims of {name} differ"


def _shortened(value: Any, other: Any) -> str:
    """Of a long list, only the items that the other one lacks."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) > LONGEST_VALUE and isinstance(value, list) and isinstance(other, list):
        shared = {json.dumps(item) for item in other}
        own = [item for item in value if json.dumps(item) not in shared]
        text = f"[{', '.join([*(json.dumps(item, ensure_ascii=False) for item in own), '…'])}]"
    return text if len(text) <= 2 * LONGEST_VALUE else f"{text[: 2 * LONGEST_VALUE]}…"
