"""Ctrl-C and SIGTERM, taken at a moment when no file is half written."""

import signal
import threading
from contextlib import ExitStack
from typing import Any, Self


class Interruption(ExitStack):
    """Notes the first signal, for `check` or the end of the block to raise. A second one raises at once."""

    asked = False

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self.callback(signal.signal, number, signal.signal(number, self._note) or signal.SIG_DFL)
        # A scheduler may signal Ray as well, and whatever fails then is not the cause.
        self.callback(self.check)
        return self

    def _note(self, *_: Any) -> None:
        self.check()
        self.asked = True

    def check(self) -> None:
        if self.asked:
            raise KeyboardInterrupt
