"""Ends a private Ray's processes and removes its folder, however the driver ends.

Ray ties most of its processes to the driver's life, but its agents outlive a `kill -9` during their start.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PREFIX = "hfsweep"
MAX_PATH = 35
"""Ray keeps sockets below its temporary folder, and their paths are limited to about 100 bytes."""

# It leads the group that it must kill, so a child that has left the group does the work.
JANITOR = """
import os, shutil, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.stdin.read(1)
group = os.getpid()
if os.fork():
    os.wait()
else:
    os.setpgid(0, 0)
    os.killpg(group, signal.SIGKILL)
    time.sleep(0.1)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


class Scratch(NamedTuple):
    folder: Path
    process_group: int


@contextmanager
def tidied_scratch() -> Iterator[Scratch]:
    parent = tempfile.gettempdir()
    fits = len(os.fsencode(f"{parent}/{PREFIX}12345678")) <= MAX_PATH
    folder = tempfile.mkdtemp(prefix=PREFIX, dir=parent if fits else "/tmp")
    # It waits for a byte, or for the end of its input, which comes when this process dies.
    janitor = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", JANITOR, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        process_group=0,
    )
    try:
        yield Scratch(Path(folder), janitor.pid)
    finally:
        janitor.communicate(b".")
