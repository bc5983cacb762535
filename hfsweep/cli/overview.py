"""What `init`, `plan`, `status`, `compare` and `list` print."""

import shlex
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd

    from hfsweep.analysis.changes import Comparison
    from hfsweep.plan import Plan
    from hfsweep.plan.candidates import Candidate
    from hfsweep.plan.starter import Starter
    from hfsweep.runs import Run

SHOWN_ERRORS, SHOWN_CHANGES = 15, 5


def print_plan(plan: "Plan", finished: set[str], location: str, console: Console) -> None:
    from hfsweep.cli.cards import print_cards
    from hfsweep.plan.costs import fits_per_fold
    from hfsweep.plan.feasibility import slow_learners

    print_cards([dataset.card for dataset in plan.datasets], console)
    cells = plan.tables["cells"]
    fits = {candidate.id: fits_per_fold(candidate) * candidate.fold_count for candidate in plan.candidates}
    cells = cells.assign(fits=cells.candidate_id.map(fits), done=cells.cell_id.isin(finished))
    table = Table("Data set", box=None, pad_edge=False)
    for heading in ("Candidates", "Cells", "Done", "Fits, at most"):
        table.add_column(heading, justify="right")
    for name, group in cells.groupby("dataset", sort=False):
        counts = group.candidate_id.nunique(), len(group), group.done.sum(), group.fits.sum()
        table.add_row(str(name), *(f"{count:,}" for count in counts))
    console.print(table)
    console.print(
        f"\n{plan.name}: {len(cells):,} cells, {cells.done.sum():,} done in {location}, "
        f"{(~cells.done).sum():,} to compute with at most {cells.fits[~cells.done].sum():,} fits."
    )
    if any(candidate.splitter.has_fixed_splits for candidate in plan.candidates):
        console.print("`by` and `forward` give every seed the same splits, so only the first seed is run.")
    seeds = cells[~cells.done].drop_duplicates("cell_id").candidate_id.value_counts()
    if waiting := [(each, int(seeds[each.id])) for each in plan.candidates if each.id in seeds]:
        _print_estimate(waiting, console)
    for warning in slow_learners(plan.candidates):
        console.print(warning, style="yellow")


def _print_estimate(waiting: "list[tuple[Candidate, int]]", console: Console) -> None:
    import joblib

    from hfsweep.plan.costs import estimate
    from hfsweep.report.wording import counted, duration

    cores = joblib.cpu_count()
    expected = estimate(waiting, cores)
    seconds = duration(max(_rough(expected.seconds), 10))
    console.print(
        f"Time: about {seconds} on this machine's {counted(cores, 'core')} "
        f"({_rough(expected.core_seconds / 3600):,g} core-hours).\n"
        f"Memory: about {expected.worker_bytes / 1e9:.1f} GB for each worker, "
        f"{expected.total_bytes / 1e9:.1f} GB in all. Both estimates can be off by a factor of three."
    )


def _rough(value: float) -> float:
    return float(f"{value:.2g}")


def print_starter(starter: "Starter", console: Console) -> None:
    from hfsweep.cli.cards import plain, print_cards
    from hfsweep.data.guards.questions import offer_text

    print_cards([starter.card], console)
    if starter.doubted:
        console.print("Left out, as they may be known only after the outcome:", style="yellow")
        for finding in starter.doubted:
            console.print(plain(f"  {finding['text']}"))
        console.print("If one is known beforehand, move it from `outcome_columns` to `use` in the sweep.")
    if offer := starter.offer:
        options = shlex.join([f"--time={offer['time']}", f"--horizon={offer['horizon']:.12g}"])
        console.print(
            plain(f"{offer_text(offer)} The sweep has the lines for it; or use `init` with {options}")
        )
    out = str(starter.path)
    command = shlex.join(["hfsweep", "run", f"./{out}" if out.startswith("-") else out])
    console.print(plain(f"Wrote {out}. Read it, then: {command}"), soft_wrap=True)


def print_comparison(comparison: "Comparison", console: Console) -> None:
    from hfsweep.report.changes import sections, verdict
    from hfsweep.report.wording import one_line

    for title, lines in sections(comparison, SHOWN_CHANGES):
        console.print(Text(title, "bold"))
        for line in lines:
            console.print(Padding(Text(one_line(line)), (0, 0, 0, 2), expand=False))
    console.print(Text(one_line(verdict(comparison)), "blue" if comparison.passed else "bold dark_orange"))


def print_status(run: "Run", console: Console) -> None:
    done, planned = int((run.results.status == "ok").sum()), len(run.cells)
    console.print(
        f"{run.manifest['name']}: {planned:,} cells, {done:,} done, {len(run.results) - done:,} failed, "
        f"{planned - len(run.results):,} missing"
    )
    print_failures(run.results, console)


def print_failures(results: "pd.DataFrame", console: Console) -> None:
    failed = results[results.status != "ok"]
    if failed.empty:
        return
    console.print(
        f"{len(failed):,} of {len(results):,} cells failed. The next run tries them again.", style="red"
    )
    kinds = failed.groupby(["dataset", "selector", "learner", "status", "error"], sort=False).size()
    for kind in kinds.head(SHOWN_ERRORS).reset_index(name="cells").itertuples():
        console.print(
            f"  {kind.dataset}, {kind.selector}, {kind.learner} ({kind.cells} × {kind.status}): {kind.error}"
        )
    if len(kinds) > SHOWN_ERRORS:
        console.print("  The other errors are in results.parquet.")


def print_built_ins(console: Console) -> None:
    from hfsweep.data.catalogue import CATALOGUE
    from hfsweep.learners import LEARNERS
    from hfsweep.selectors import SELECTORS
    from hfsweep.spec.library import built_in_papers, built_in_sweeps
    from hfsweep.spec.source import read_source

    sections = {
        "Data sets": {name: entry.about for name, entry in CATALOGUE.items()},
        "Selectors": {"none": "Keeps every feature"}
        | {name: entry.about for name, entry in SELECTORS.items()},
        "Learners": {name: entry.about for name, entry in LEARNERS.items()},
        "Sweeps": {name: read_source(file).content["about"] for name, file in built_in_sweeps().items()},
        "Papers": {name: read_source(file).content["title"] for name, file in built_in_papers().items()},
    }
    for title, entries in sections.items():
        table = Table(title, "", box=None, pad_edge=False)
        table.columns[0].min_width = 18
        for name, about in entries.items():
            table.add_row(f"  {name}", about)
        console.print(table, "")
