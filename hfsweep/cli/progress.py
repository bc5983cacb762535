"""A live progress bar with the time remaining; in a log, a line now and then."""

import time
from contextlib import ExitStack
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from hfsweep.engine.tally import Tally

REDRAW_SECONDS = 0.5
LOG_SECONDS = 30


class ProgressBar(ExitStack):
    def __init__(self, tally: Tally, console: Console) -> None:
        super().__init__()
        self.tally, self.console = tally, console
        self.is_live = console.is_interactive or console.is_jupyter
        columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
        self.bar = Progress(*columns, console=console, transient=True, auto_refresh=False)
        self.task = self.bar.add_task("starting Ray", total=1)
        self.shown_at = time.monotonic()

    def __enter__(self) -> Self:
        if self.is_live:
            self.enter_context(self.bar)
        return self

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
