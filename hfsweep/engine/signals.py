"""Ctrl-C and SIGTERM, taken at a moment when no file is half written."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Self

SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def handled_by(handler: Any = None) -> Iterator[None]:
    """Restores the handlers afterwards, also where Ray has replaced them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {number: signal.getsignal(number) for number in SIGNALS}
    if handler is not None:
        for number in SIGNALS:
            signal.signal(number, handler)
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, signal.SIG_DFL if previous is None else previous)


class Interruption(ExitStack):
    """Notes the first signal, for `check` or the end of the block to raise. A second one raises at once."""

    asked = False

    def __enter__(self) -> Self:
        self.enter_context(handled_by(self._note))
        # A scheduler may signal Ray as well, and whatever fails then is not the cause.
        self.callback(self.check)
        return self

    def _note(self, *_: Any) -> None:
        self.check()
        self.asked = True

    def check(self) -> None:
        if self.asked:
            raise KeyboardInterrupt
