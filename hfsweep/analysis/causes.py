"""What differs between two manifests, as sentences: the likely causes of a change."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

Manifest = Mapping[str, Any]

LONGEST_VALUE = 80
WITHOUT_EFFECT = ("name", "about")


def likely_causes(old: Manifest, new: Manifest) -> list[str]:
    causes = [*_data(old, new), *_settings(old, new)]
    for name, before, after in _differing(old["versions"], new["versions"]):
        causes.append(f"Library: {name} {before or 'absent'} → {after or 'absent'}")
    if old["code"] != new["code"]:
        causes.append("Code: the source of hfsweep's evaluation, learners or selectors differs")
    for name, before, after in _differing(old["plugins"], new["plugins"]):
        if before and after:
            causes.append(f"Code: the plug-in {name} differs")
    before, after = (
        ", ".join(sorted({machine["platform"] for machine in m["machines"]})) for m in (old, new)
    )
    if before and after and before != after:
        causes.append(f"Machines: {before} → {after}")
    return causes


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
