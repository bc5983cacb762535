"""Saves finished cells as parts every few seconds, without holding up the work."""

import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from hfsweep.evaluation.units import FinishedCell
from hfsweep.store.part import CELLS
from hfsweep.store.parts import Parts
from hfsweep.store.records import tables_of

SAVE_SECONDS = 2
SAVE_ROWS = 500_000


class Recorder:
    def __init__(self, parts: Parts, invocation: str) -> None:
        self.parts, self.invocation = parts, invocation
        self._waiting: list[FinishedCell] = []
        self._rows, self._saved_at = 0, 0.0
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] = self._writer.submit(lambda: None)

    def add(self, cells: Sequence[FinishedCell]) -> None:
        self._waiting += cells
        self._rows += sum(len(fold.predictions["row"]) for cell in cells for fold in cell.folds)
        is_due = self._writing.done() and time.monotonic() - self._saved_at >= SAVE_SECONDS
        if is_due or self._rows >= SAVE_ROWS:
            self._start_saving()

    def save(self) -> None:
        """Returns when all is saved."""
        self._start_saving()
        self._writing.result()

    def _start_saving(self) -> None:
        self._writing.result()
        if self._waiting:
            tables = tables_of(self._waiting, self.invocation)
            self._writing = self._writer.submit(self.parts.write, CELLS, self.invocation, tables)
            self._waiting, self._rows, self._saved_at = [], 0, time.monotonic()
