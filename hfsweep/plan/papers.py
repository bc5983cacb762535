"""Plans a paper's audit: its experiments as published, and again as their leaks are closed."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hfsweep.data.guards.questions import found
from hfsweep.errors import InputError, unknown
from hfsweep.plan.candidates import Candidate
from hfsweep.plan.mistakes import plan_trials
from hfsweep.plan.picks import Picker
from hfsweep.plan.planner import Planner
from hfsweep.spec.description import as_json, written_params
from hfsweep.spec.grid import Entry, read_chain, read_entry, under
from hfsweep.spec.library import built_in_papers, find
from hfsweep.spec.protocol import PICKS
from hfsweep.spec.source import Source, read_source
from hfsweep.spec.step import Step
from hfsweep.spec.sweep import Claim, Paper, PaperUse, Sweep

EXPERIMENT_COLUMNS = [
    "paper",
    "experiment",
    "step",
    "leak_closed",
    "candidate_id",
    "origin_id",
    "leak_free",
    "seeds",
]


@dataclass(frozen=True)
class Audit:
    """A paper, and what a sweep asks of it."""

    source: Source
    paper: Paper
    use: PaperUse


def read_audits(sweep: Sweep, source: Source) -> list[Audit]:
    audits: list[Audit] = []
    for position, use in enumerate(sweep.papers):
        with source.at("papers", position):
            file = find("paper", use.name, source.folder, built_in_papers())
        paper_source = read_source(file)
        paper = paper_source.parse(Paper)
        with source.at("papers", position):
            if any(audit.paper.name == paper.name for audit in audits):
                raise InputError(f"{paper.name} is listed twice; put its experiments in one entry")
            for index, name in enumerate(use.experiments or []):
                if name not in paper.experiments:
                    problem = unknown(f"experiment of {paper.name}:", name, paper.experiments)
                    raise InputError(problem, "experiments", index)
        audits.append(Audit(paper_source, paper, use))
    return audits


def plan_paper(
    planner: Planner, audit: Audit, seeds: list[int] | None, timeout: float
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The paper as the manifest holds it, and its rows of `experiments.parquet`."""
    source, paper, use = audit.source, audit.paper, audit.use
    written, uses = [], []
    for name, experiment in paper.experiments.items():
        if use.experiments and name not in use.experiments:
            continue
        if any(claim.figures and claim.split == "train" for claim in experiment.claims):
            experiment = experiment.model_copy(update={"train_metrics": True})
        own_seeds = seeds or use.seeds or experiment.seeds
        with source.at("experiments", name):
            fitted = experiment.model_copy(update={"leaks": [x for x in experiment.leaks if x not in PICKS]})
            candidates = planner.add_grid(fitted, source.folder, own_seeds, experiment.timeout or timeout)
            claimed = []
            for index, claim in enumerate(experiment.claims):
                with under("claims", index):
                    claimed.append((claim, _subject(claim, candidates)))
            picker = Picker(planner.candidates, experiment, candidates, claimed, own_seeds)
            steps = list(_steps(planner, picker, source.folder))
            claimed = [(claim, picker.picked(subject, experiment.leaks)) for claim, subject in claimed]
        uses += [{"paper": paper.name, "experiment": name, **step, "seeds": own_seeds} for step in steps]
        written.append(
            {
                "name": name,
                **experiment.model_dump(include={"about", "assumptions", "leaks", "seeds_tried"}),
                "seeds": own_seeds,
                "claims": [_written(index, *pair) for index, pair in enumerate(claimed)],
                "trials": list(plan_trials(claimed, own_seeds)),
            }
        )
    return paper.model_dump(exclude={"experiments"}) | {"experiments": written}, uses


def _steps(planner: Planner, picker: Picker, folder: Path) -> Iterator[dict[str, Any]]:
    leaks = picker.experiment.leaks
    for origin in picker.grid:
        tested = [
            claim for claim, subject in picker.claimed if subject is origin and claim.is_about_test_rows
        ]
        if found(origin.dataset.card, "oversampled"):
            steps = [0]  # Only the original file could close that leak.
        elif any(claim.headline for claim in tested):
            steps = list(range(len(leaks) + 1))
        else:
            steps = [0, len(leaks)] if tested and leaks else [0]
        for before, step in zip([0, *steps], steps, strict=False):
            fitted = planner.with_leaks(
                origin, [x for x in leaks[step:] if x not in PICKS], folder, picker.seeds
            )
            yield {
                "step": step,
                "leak_closed": ",".join(leaks[before:step]),
                "candidate_id": picker.picked(fitted, leaks[step:]).id,
                "origin_id": picker.picked(origin, leaks).id,
                "leak_free": step == len(leaks),
            }


def _written(index: int, claim: Claim, subject: Candidate) -> dict[str, Any]:
    kept = claim.model_dump(exclude={"dataset", "selector", "learner"})
    return {"index": index, "candidate_id": subject.id, **kept, "headline": claim.headline_metrics}


def _subject(claim: Claim, candidates: list[Candidate]) -> Candidate:
    """The one candidate that a claim is about."""
    if claim.dataset is not None:
        names = [candidate.dataset.name for candidate in candidates]
        if claim.dataset not in names:
            raise InputError(unknown("data set of this experiment:", claim.dataset, names), "dataset")
        candidates = [candidate for candidate in candidates if candidate.dataset.name == claim.dataset]
    if claim.selector is not None:
        with under("selector"):
            chain = [link for link in read_chain(claim.selector) if link.name != "none"]
            candidates = _matching(candidates, "selector", chain)
    if claim.learner is not None:
        with under("learner"):
            candidates = _matching(candidates, "learner", [read_entry(claim.learner)])
    # Which features are kept does not depend on the learner.
    for key in ("dataset", "selector", *(["learner"] if claim.figures else [])):
        if len({(c.columns[key], c.columns.get(f"{key}_params")) for c in candidates}) > 1:
            raise InputError(
                f"the claim fits several candidates; say which `{key}`, with a parameter if need be", key
            )
    return candidates[0]


def _matching(candidates: list[Candidate], kind: str, entries: list[Entry]) -> list[Candidate]:
    name = "+".join(entry.name for entry in entries) or "none"
    named = [candidate for candidate in candidates if candidate.columns[kind] == name]
    if not named:
        raise InputError(unknown(f"{kind} of this experiment:", name, [c.columns[kind] for c in candidates]))

    def steps(candidate: Candidate) -> Sequence[Step]:
        return candidate.recipe.selectors if kind == "selector" else [candidate.recipe.learner]

    if matching := [candidate for candidate in named if all(map(_agrees, entries, steps(candidate)))]:
        return matching
    options = ", ".join(dict.fromkeys(candidate.columns[f"{kind}_params"] for candidate in named))
    raise InputError(f"the experiment has no {name} with these parameters. It has: {options:.300}")


def _agrees(entry: Entry, step: Step) -> bool:
    wanted, actual = (json.loads(as_json(written_params(each))) for each in (entry.steps()[0], step))
    return all(name in actual and actual[name] == value for name, value in wanted.items())
