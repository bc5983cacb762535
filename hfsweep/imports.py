"""Loads the large libraries quickly, in the command's own process and in workers."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def heavy_imports() -> Iterator[None]:
    """Searching the libraries' objects for garbage, again and again, takes a tenth of start-up."""
    loaded = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > loaded:  # What is frozen is never collected, so not at every task.
            gc.freeze()
        gc.enable()
