"""A sweep, checked against its data and spelled out as cells. Nothing is computed here."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from hfsweep.data import Dataset
from hfsweep.errors import InputError
from hfsweep.plan.candidates import Candidate
from hfsweep.plan.explained import check_explained
from hfsweep.plan.feasibility import check_cohorts, check_metric, check_ranking
from hfsweep.plan.papers import EXPERIMENT_COLUMNS, Audit, plan_paper, read_audits
from hfsweep.plan.planner import Loaded, Planner
from hfsweep.plugins import Code
from hfsweep.spec.description import as_json
from hfsweep.spec.library import BUILT_IN, built_in_papers, built_in_sweeps, find
from hfsweep.spec.source import Source, read_source
from hfsweep.spec.sweep import Paper, Sweep, seed_list
from hfsweep.versions import code_hash, installed, library_versions

DEFAULT_TIMEOUT = 3600.0
DATA_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet"}
SweepLike = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Plan:
    name: str
    candidates: list[Candidate]
    datasets: list[Dataset]
    code: Code
    """The plug-ins' modules."""
    tables: dict[str, pd.DataFrame]
    """`cells`, `rows`, `experiments`, and `cohorts` with the groups of the external cohorts' rows."""
    manifest: dict[str, Any]


def make_plan(given: SweepLike, seeds: int | None = None) -> Plan:
    """`seeds` replaces every seed count."""
    source, forced = _open(given), None if seeds is None else seed_list(seeds)
    planner = Planner()
    if "experiments" in source.content:
        paper = source.parse(Paper)
        with source.at("name"):
            sweep = Source({"name": paper.name, "papers": [paper.name]}).parse(Sweep)
        audits = [Audit(source, paper, sweep.papers[0])]
    else:
        sweep = source.parse(Sweep, name=source.file.stem if source.file else "sweep")
        audits = read_audits(sweep, source)
    timeout = sweep.timeout or DEFAULT_TIMEOUT

    if sweep.datasets:
        with source.at():
            for candidate in planner.add_grid(sweep, source.folder, forced or sweep.seeds, timeout):
                candidate.columns["in_sweep"] = True
                check_metric(candidate.dataset, sweep.metric)
                check_ranking(candidate.recipe, sweep.ranked_by)
    papers, uses = [], []
    for audit in audits:
        written, rows = plan_paper(planner, audit, forced, timeout)
        papers.append(written)
        uses += rows

    if planner.questions:
        raise InputError("\n\n".join(dict.fromkeys(planner.questions)))

    candidates = list(planner.candidates.by_id.values())
    datasets = [loaded.dataset for loaded in planner.datasets.values()]
    with source.at():
        check_cohorts(datasets, candidates)
        check_explained(sweep.explain, candidates)
    manifest = {
        "name": sweep.name,
        "command": _command(given, seeds),
        "file": _recorded(source.file.resolve()) if source.file else None,
        "folder": _recorded(source.folder),
        "metric": sweep.ranked_by,
        "sweep": _resolved(sweep, forced or sweep.seeds, timeout),
        "papers": papers,
        "datasets": [_dataset_entry(loaded) for loaded in planner.datasets.values()],
        "code": code_hash(),
        "plugins": planner.candidates.plugin_hashes,
        "plugin_folders": {name: _recorded(at) for name, at in planner.candidates.plugin_folders.items()},
        "versions": {
            "hfsweep": installed("hfsweep") or "source",
            **library_versions(["ray", "pyarrow", *planner.candidates.code.distributions]),
        },
    }
    tables = {
        "cells": _cell_table(candidates),
        "rows": _row_table(datasets),
        "experiments": pd.DataFrame(uses, columns=EXPERIMENT_COLUMNS),
        "cohorts": _cohort_table(datasets),
    }
    return Plan(sweep.name, candidates, datasets, planner.candidates.code, tables, manifest)


def _open(given: SweepLike) -> Source:
    if isinstance(given, Mapping):
        return Source(given)
    file = find("sweep", str(given), Path(), built_in_sweeps() | built_in_papers())
    if file.suffix.lower() in DATA_SUFFIXES:
        raise InputError(f"{file} is data. Write a sweep for it with `hfsweep init {file} --target COLUMN`.")
    return read_source(file)


def _recorded(folder: Path) -> str | None:
    """Where hfsweep itself is installed is of no use to a later reader."""
    return None if folder.is_relative_to(BUILT_IN.resolve()) else str(folder)


def _dataset_entry(loaded: Loaded) -> dict[str, Any]:
    return {
        "name": loaded.dataset.name,
        "data_id": loaded.dataset.data_id,
        "spec": loaded.spec.written(),
        "folder": _recorded(loaded.folder),
        "keep": loaded.keep,
        "card": loaded.dataset.card,
    }


def _command(given: SweepLike, seeds: int | None) -> str:
    if isinstance(given, Mapping):
        return "hfsweep.run(sweep)  # in Python, with the manifest's sweep"
    return shlex.join(["hfsweep", "run", str(given), *([] if seeds is None else ["--seeds", str(seeds)])])


def _resolved(sweep: Sweep, seeds: list[int], timeout: float) -> Any:
    def named(entry: Any) -> Any:
        """In Python an estimator object may stand where a name does, also as a key."""
        if isinstance(entry, list | tuple):
            return [named(link) for link in entry]
        if isinstance(entry, Mapping):
            return {
                name if isinstance(name, str) else as_json(name): params for name, params in entry.items()
            }
        return entry

    own_keys = {"name", "about", "metric", "leaks", "papers", "explain"}
    resolved = sweep.written() | sweep.model_dump(mode="json", include=own_keys)
    resolved["datasets"] = [spec.written() for spec in sweep.datasets]
    resolved |= {"selectors": named(sweep.selectors), "learners": named(sweep.learners)}
    return json.loads(as_json(resolved | {"seeds": seeds, "timeout": timeout}))


def _cell_table(candidates: list[Candidate]) -> pd.DataFrame:
    cells = [(c.cell_id(seed), c.cell_key(seed), seed, c.id) for c in candidates for seed in sorted(c.seeds)]
    described = pd.DataFrame([candidate.columns for candidate in candidates])
    return pd.DataFrame(cells, columns=["cell_id", "cell_key", "seed", "candidate_id"]).merge(described)


def _row_table(datasets: list[Dataset]) -> pd.DataFrame:
    tables = [
        dataset.row_table().assign(dataset=dataset.name, data_id=dataset.data_id) for dataset in datasets
    ]
    rows = pd.concat(tables, ignore_index=True)
    return rows[["dataset", "data_id", *rows.columns.drop(["dataset", "data_id"])]]


def _cohort_table(datasets: list[Dataset]) -> pd.DataFrame:
    cohorts = {dataset.external.data_id: dataset.external for dataset in datasets if dataset.external}
    tables = [
        cohort.row_table().filter(regex="^(row$|group$|subgroup:)").assign(external_id=key)
        for key, cohort in cohorts.items()
    ]
    return pd.concat(tables or [pd.DataFrame()], ignore_index=True)
