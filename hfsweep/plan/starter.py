"""`hfsweep init`: write a commented sweep for a user's own file."""

import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hfsweep.data import Dataset, load
from hfsweep.data.describe import column_summary, outline, printable
from hfsweep.data.guards.questions import as_yaml, found, offer_lines, questions
from hfsweep.errors import InputError, hinted
from hfsweep.plan.feasibility import check_splits
from hfsweep.spec.dataset import DatasetSpec, Layout, stem
from hfsweep.spec.protocol import Protocol
from hfsweep.spec.source import Source

LARGE = 20_000  # rows, from which one seed is precise enough and a forest is slow
WIDE = 10  # predictors, from which a selector is worth a look
FOLDS = 5
OPTIONS = ["positive", "predictors", "drop", "use", "categorical", "numeric", "missing", *Layout.model_fields]
OPTIONS += ["time", "horizon", "competing", "censored", "scores"]

GRID = """\
selectors:
  - none
{selector}
learners:               # `hfsweep list` shows the others
{first}  - logistic
{forest}
  - lightgbm

seeds: {seeds}                # each seed is another shuffle of the rows
validation: {{folds: {folds}}}  # or {{by: SITE}} for one site at a time, or {{forward: DATE}}
tuning: {tuning}
# threshold: {{sensitivity: 0.9}}   # choose the cut-off that finds 90% of the events
# calibrate: sigmoid
"""


class Starter(NamedTuple):
    path: Path
    card: dict[str, Any]
    doubted: list[dict[str, Any]]
    """The findings about the columns that were left out as possibly later."""
    offer: dict[str, Any] | None
    """`time` and `horizon`, if one of those looks like the length of follow-up."""


def write_starter(
    file: Path, target: str, out: Path | None, positive: list[str] | None, **settings: Any
) -> Starter:
    """`settings` are further keys of the data set."""
    name = stem(file).strip(". ").replace("\\", "_")[:100] or "sweep"
    out = out or Path(f"{name}.yaml")
    if os.path.lexists(out):
        raise InputError(f"{out} exists already. Remove it, or name another file with --out.")
    given = {"name": name, "path": str(file), "target": target, "positive": positive or None} | settings
    with hinted(OPTIONS, "With `init`, use {}."):
        spec, dataset, doubted, offer = _understand(given)
    keys = "\n    ".join(_keys(dataset, spec, _path_from(out, file), offer))
    text = f"{_header(dataset, doubted)}datasets:\n  - {keys}\n\n{_grid(dataset)}"
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x", encoding="utf-8") as stream:
        stream.write(text)
    return Starter(out, dataset.card, doubted, offer)


def _understand(
    given: dict[str, Any],
) -> tuple[DatasetSpec, Dataset, list[dict[str, Any]], dict[str, Any] | None]:
    """A column that may come after the outcome stays out until the user has judged it."""
    spec, doubted = Source(given).parse(DatasetSpec), []
    dataset = load(spec, Path())
    offer = dataset.card.get("offer")
    while 0 < len(later := found(dataset.card, "gives_label_away")) < dataset.card["predictors"]:
        doubted += later
        spec = spec.but(outcome_columns=[finding["column"] for finding in doubted])
        dataset = load(spec, Path())
    if asked := list(questions(dataset.card, spec, ())):
        raise InputError("\n\n".join(asked), keys=["drop", "use"] if later else [])
    return spec, dataset, doubted, offer


def _path_from(sweep: Path, file: Path) -> str:
    """Relative where the two can be moved together."""
    folder, data = sweep.parent.resolve(), file.parent.resolve() / file.name
    near = not file.is_absolute() or data.is_relative_to(folder)
    path = Path(os.path.relpath(data, folder)) if near and data.anchor == folder.anchor else data
    return f"./{path.as_posix()}" if str(path).startswith("~") else path.as_posix()


def _header(dataset: Dataset, doubted: list[dict[str, Any]]) -> str:
    card = dataset.card
    lines = [f"What hfsweep understood of {card['source']}:", *outline(card), *column_summary(card)]
    lines += [f"{each['name']}: {each['text']}" for each in [*doubted, *card["findings"]][:100]]
    comments = [
        textwrap.fill(printable(line), 110, initial_indent="# ", subsequent_indent="#   ") for line in lines
    ]
    return "\n".join(comments) + f"\n\nname: {as_yaml(dataset.name)}\n"


def _keys(dataset: Dataset, spec: DatasetSpec, path: str, offer: dict[str, Any] | None) -> Iterator[str]:
    positive = dataset.card["positive"]
    keys = {"name": dataset.name, "path": path, "target": None} | spec.settings()
    keys["target"] = dataset.card["target"]
    keys["positive"] = positive[0] if len(positive) == 1 else positive
    keys |= {"horizon": int(spec.horizon)} if spec.horizon and spec.horizon.is_integer() else {}
    marks = {column.decimal for column in dataset.columns.values()} - {None}
    layout = dataset.layout.but(decimal=marks.pop() if len(marks) == 1 else None)
    keys |= layout.model_dump(include=set(Layout.model_fields), exclude_none=True)
    group = dataset.group
    if ids := [name for name in dataset.identifiers if _tells_rows_apart(dataset, name)]:
        keys["id"] = next((name for name in ids if not group or name != group.column), ids[0])
    if group:
        keys["group"] = group.model_dump() if group.pattern else group.column
    remarks = {
        "positive": "the event",
        "time": "how long each patient was followed",
        "horizon": "the risk is predicted by this time, in the same units",
        "competing": "prevents the event",
        "scores": "compared with the models, and no predictors",
        "header": "the line of the column names",
        "id": "kept in rows.parquet, so that you can look a row up",
        "group": "rows that share it stay on one side of every split",
        "outcome_columns": "left out; move any that is known beforehand to `use`",
    }
    for key, value in keys.items():
        yield f"{key}: {as_yaml(value)}" + (f"  # {remarks[key]}" if key in remarks else "")
    if offer:
        yield "# If this is how long each patient was followed, use these two lines, and add the learner cox:"
        yield from (f"# {line}" for line in offer_lines(offer))
    optional = {
        "drop": "[COLUMN]             # no predictors",
        "predictors": "[COLUMN]       # use only these",
        "outcome_columns": "[COLUMN]  # known only after the outcome",
        "categorical": "[COLUMN]      # numbers that are codes",
        "missing": "{COLUMN: [-9]}    # codes for unknown",
        "use": "[COLUMN]              # overrule a finding",
        "scores": "[COLUMN]           # an existing score to compare with",
        "external": "other.csv        # score the winner once on another cohort",
    }
    yield from (f"# {key}: {example}" for key, example in optional.items() if key not in keys)


def _tells_rows_apart(dataset: Dataset, name: str) -> bool:
    """A `treatment_id` is no use for looking a row up."""
    distinct = next(column["distinct"] for column in dataset.card["columns"] if column["name"] == name)
    return bool(distinct >= dataset.card["patients"] / 2)


def _grid(dataset: Dataset) -> str:
    predictors, large = dataset.card["predictors"], len(dataset.y) >= LARGE
    selector = f"- chi2: {{k: {min(20, max(1, predictors // 2))}}}"
    folds, tuned = _feasible(dataset)
    return GRID.format(
        first="  - cox\n" if dataset.follow_up else "",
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
