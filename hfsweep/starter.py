"""`hfsweep init`: write a commented sweep for a user's own file."""

import json
import os
import re
import shlex
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rich.console import Console

from hfsweep.data import Dataset, load
from hfsweep.data.describe import column_summary, outline, plain, print_cards, printable
from hfsweep.errors import InputError
from hfsweep.plan.feasibility import check_splits
from hfsweep.spec.dataset import DatasetSpec, Layout
from hfsweep.spec.protocol import Protocol
from hfsweep.spec.source import Source

LARGE = 20_000  # rows, from which one seed is precise enough and a forest is slow
WIDE = 10  # predictors, from which a selector is worth a look
FOLDS = 5
# Messages name a data set's keys, of which these are options of `init`.
OPTION = re.compile(f"`(target|positive|drop|use|categorical|missing|{'|'.join(Layout.model_fields)})[`:]")

GRID = """\
selectors:
  - none
{selector}
learners:               # `hfsweep list` shows the others
  - logistic
{forest}
  - lightgbm

seeds: {seeds}                # each seed is another shuffle of the rows
validation: {{folds: {folds}}}  # or {{by: COLUMN}}, to hold out one site at a time
tuning: {tuning}
# threshold: {{sensitivity: 0.9}}   # choose the cut-off that finds 90% of the events
# calibrate: sigmoid
"""


def write_starter(
    file: Path, target: str, out: Path | None, positive: list[str] | None, console: Console, **settings: Any
) -> Path:
    """`settings` are further keys of the data set."""
    name = file.stem.strip(". ").replace("\\", "_")[:100] or "sweep"
    out = out or Path(f"{name}.yaml")
    if os.path.lexists(out):
        raise InputError(f"{out} exists already. Remove it, or name another file with --out.")
    given = {"name": name, "path": str(file), "target": target, "positive": positive or None} | settings
    spec, dataset = _understand(given)
    text = _header(dataset) + _data_set(dataset, spec, _path_from(out, file)) + _grid(dataset)
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x", encoding="utf-8") as stream:
        stream.write(text)
    print_cards([dataset.card], console)
    if spec.outcome_columns:
        listed = ", ".join(map(repr, spec.outcome_columns))
        console.print(plain(f"Left out, as alone each nearly gives the label away: {listed}.", "yellow"))
        console.print("If one is known before the outcome, move it from `outcome_columns` to `use`.")
    command = shlex.join(["hfsweep", "run", f"./{out}" if str(out).startswith("-") else str(out)])
    console.print(plain(f"Wrote {out}. Read it, then: {command}"), soft_wrap=True)
    return out


def _understand(given: dict[str, Any]) -> tuple[DatasetSpec, Dataset]:
    """A column that nearly gives the label away stays out until the user has judged it."""
    spec = Source(given).parse(DatasetSpec)
    try:
        dataset = load(spec, Path())
    except InputError as error:
        options = ", ".join(f"--{key}" for key in dict.fromkeys(OPTION.findall(str(error))))
        raise InputError(f"{error} With `init`, use {options}." if options else str(error)) from None
    suspects = [found["column"] for found in dataset.card["findings"] if found["name"] == "gives_label_away"]
    if 0 < len(suspects) < dataset.card["predictors"]:
        spec = spec.model_copy(update={"outcome_columns": suspects})
        dataset = load(spec, Path())
    return spec, dataset


def _path_from(sweep: Path, file: Path) -> str:
    """Relative where the two can be moved together."""
    folder, data = sweep.parent.resolve(), file.parent.resolve() / file.name
    near = not file.is_absolute() or data.is_relative_to(folder)
    path = Path(os.path.relpath(data, folder)) if near and data.anchor == folder.anchor else data
    return f"./{path.as_posix()}" if str(path).startswith("~") else path.as_posix()


def _header(dataset: Dataset) -> str:
    card = dataset.card
    lines = [f"What hfsweep understood of {card['source']}:", *outline(card), *column_summary(card)]
    lines += [f"{found['name']}: {found['text']}" for found in card["findings"][:100]]
    comments = [
        textwrap.fill(printable(line), 110, initial_indent="# ", subsequent_indent="#   ") for line in lines
    ]
    return "\n".join(comments) + f"\n\nname: {_yaml(dataset.name)}\n"


def _data_set(dataset: Dataset, spec: DatasetSpec, path: str) -> str:
    return "datasets:\n  - " + "\n    ".join(_keys(dataset, spec, path)) + "\n\n"


def _keys(dataset: Dataset, spec: DatasetSpec, path: str) -> Iterator[str]:
    positive = dataset.card["positive"]
    keys = {"name": dataset.name, "path": path, "target": spec.target} | spec.settings()
    keys["positive"] = positive[0] if len(positive) == 1 else positive
    if dataset.identifiers:
        keys["id"] = next((name for name in dataset.identifiers if name != dataset.group), dataset.group)
    if dataset.group:
        keys["group"] = dataset.group
    remarks = {
        "positive": "the event",
        "id": "kept in rows.parquet, so that you can look a row up",
        "group": "rows that share it stay on one side of every split",
        "outcome_columns": "alone each nearly gives the label away; move a sound one to `use`",
    }
    for key, value in keys.items():
        yield f"{key}: {_yaml(value)}" + (f"  # {remarks[key]}" if key in remarks else "")
    optional = {
        "drop": "[COLUMN]             # no predictors",
        "outcome_columns": "[COLUMN]  # known only after the outcome",
        "categorical": "[COLUMN]      # numbers that are codes",
        "missing": "{COLUMN: [-9]}    # codes for unknown",
        "use": "[COLUMN]              # overrule a finding",
        "external": "other.csv        # score the winner once on another cohort",
    }
    yield from (f"# {key}: {example}" for key, example in optional.items() if key not in keys)


def _yaml(value: object) -> str:
    """JSON is YAML in which text stays text, once the characters that YAML forbids are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)


def _grid(dataset: Dataset) -> str:
    predictors, large = dataset.card["predictors"], len(dataset.y) >= LARGE
    selector = f"- chi2: {{k: {min(20, max(1, predictors // 2))}}}"
    folds, tuned = _feasible(dataset)
    return GRID.format(
        selector=f"  {selector}" if predictors >= WIDE and not large else f"  # {selector}",
        forest="  # - random_forest" if large else "  - random_forest",
        seeds=1 if large else 3,
        folds=folds,
        tuning="{trials: 10}    # searched inside each training fold" if tuned else "none  # too few events",
    )


def _feasible(dataset: Dataset) -> tuple[int, bool]:
    """The most folds, with tuning if possible, that the rarer class allows."""
    for folds, tuned in [(FOLDS, True), *((folds, False) for folds in range(FOLDS, 1, -1))]:
        protocol = Protocol.model_validate({"validation": {"folds": folds}, "tuning": {} if tuned else None})
        try:
            check_splits(dataset, protocol, (), seed=0)
        except InputError as error:
            problem = error
        else:
            return folds, tuned
    raise InputError(f"{dataset.card['source']} is too small to evaluate a model on: {problem}")
