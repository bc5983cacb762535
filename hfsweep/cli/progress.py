"""What a running sweep says: its findings, then a progress bar, or in a log a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from hfsweep.cli.cards import print_findings
from hfsweep.engine.tally import Tally
from hfsweep.plan import Plan
from hfsweep.plan.feasibility import slow_learners

REDRAW_SECONDS = 0.5
LOG_SECONDS = 30


class Terminal:
    """All that a sweep prints while it runs."""

    def __init__(self, quiet: bool) -> None:
        self.console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False)
        self.status = self.console.status

    def introduce(self, plan: Plan) -> None:
        for card in {(d.name, repr(d.card["findings"])): d.card for d in plan.datasets}.values():
            if card["findings"]:
                self.console.print(f"Findings in {card['name']}:")
                print_findings(card, self.console)
        for warning in slow_learners(plan.candidates):
            self.warn(warning)

    def count(self, plan: Plan, missing: int) -> None:
        cells = plan.tables["cells"].cell_id.nunique()
        self.console.print(f"{plan.name}: {cells:,} cells, {cells - missing:,} done, {missing:,} to compute")

    def warn(self, text: str) -> None:
        self.console.print(text, style="yellow", soft_wrap=True)

    @contextmanager
    def progress(self, tally: Tally) -> Iterator[Callable[[int], None]]:
        bar = ProgressBar(tally, self.console)
        with bar.bar if bar.is_live else nullcontext():
            yield bar.update


class ProgressBar:
    def __init__(self, tally: Tally, console: Console) -> None:
        self.tally, self.console = tally, console
        self.is_live = console.is_interactive or console.is_jupyter
        columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
        self.bar = Progress(*columns, console=console, transient=True, auto_refresh=False)
        self.task = self.bar.add_task("starting Ray", total=1)
        self.shown_at = time.monotonic()

    def update(self, cores: int) -> None:
        if time.monotonic() - self.shown_at < (REDRAW_SECONDS if self.is_live else LOG_SECONDS):
            return
        self.shown_at = time.monotonic()
        spent, left = self.tally.core_seconds()
        text = f"{self.tally.finished:,} of {self.tally.total:,} cells"
        text += f", {self.tally.failed:,} failed" if self.tally.failed else ""
        text += (
            f", about {timedelta(seconds=round(left / cores))} remaining"
            if cores
            else ", waiting for a worker"
        )
        if self.is_live:
            self.bar.update(self.task, completed=spent / (spent + left or 1), description=text, refresh=True)
        else:
            self.console.print(text)
