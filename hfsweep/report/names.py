"""Short names for candidates and data sets that still tell them apart."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from hfsweep.analysis.added_value import named_columns
from hfsweep.digest import digest
from hfsweep.report.wording import LEAK_SIGN, listed, setting

NAMED = 4


def named(candidates: pd.DataFrame) -> pd.DataFrame:
    """`candidates` with learner_name, selector_name and a whole name, which marks a leak.

    A name has just the settings in which its candidate differs from others of this table.
    """
    learners = _told_apart(candidates["learner"], candidates["learner_params"])
    selectors = _told_apart(candidates["selector"], candidates["selector_params"])
    learners = _told_apart(learners, candidates["protocol"], within=selectors)
    for position, (selector, params) in enumerate(candidates[["selector", "selector_params"]].to_numpy()):
        if selector == "columns":
            selectors[position] = _chosen(json.loads(params))
    names = [
        _name(learner, selector) + (f" {LEAK_SIGN}" if leaks else "")
        for learner, selector, leaks in zip(learners, selectors, candidates["leaks"], strict=True)
    ]
    columns = {"learner_name": learners, "selector_name": selectors, "name": names}
    return candidates.assign(**{key: pd.array(values, dtype="str") for key, values in columns.items()})


def _name(learner: str, selector: str) -> str:
    if learner == "score":
        return f"the existing score {selector.removeprefix('with only ')}"
    if selector.startswith(("with only ", "without ")):
        return f"{learner} {selector}"
    return learner if selector == "none" else f"{learner} + {selector}"


def _chosen(params: dict[str, Any]) -> str:
    names = named_columns(params)
    # The digest tells long lists apart.
    shown = (
        listed(names)
        if len(names) <= NAMED
        else f"{names[0]} and {len(names) - 1} more ({digest(names)[:4]})"
    )
    return f"{'with only' if params.get('keep') else 'without'} {shown}"


def dataset_names(manifest: dict[str, Any]) -> dict[tuple[str, str], str]:
    """By (name, data_id). Papers may each read one file in their own way; such variants are numbered."""
    variants = defaultdict(list)
    for dataset in manifest["datasets"]:
        variants[dataset["name"]].append(dataset["data_id"])
    return {
        (name, data_id): name if len(ids) == 1 else f"{name}, variant {position}"
        for name, ids in variants.items()
        for position, data_id in enumerate(ids, 1)
    }


def _told_apart(names: Iterable[str], settings: Iterable[str], within: list[str] | None = None) -> list[str]:
    names = list(names)
    entries = list(zip(names, within or names, settings, strict=True))
    flat = {text: _flatten(json.loads(text)) for text in {text for *_, text in entries}}
    namesakes = defaultdict(set)
    for name, group, text in entries:
        namesakes[name, group].add(text)
    labels = {}
    for (name, group), texts in namesakes.items():
        common = set.intersection(*(set(flat[text]) for text in texts))
        for text in texts:
            own = ", ".join(item for item in flat[text] if item not in common)
            labels[name, group, text] = f"{name} ({own})" if own else name
    return [labels[entry] for entry in entries]


def _flatten(settings: Any) -> list[str]:
    steps = settings if isinstance(settings, list) else [settings]
    return [setting({key: value}) for step in steps for key, value in step.items()]
