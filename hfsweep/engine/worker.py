"""What runs in a Ray worker."""

import os
import pickle
import platform
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

from hfsweep.data import Dataset
from hfsweep.digest import digest
from hfsweep.evaluation.evaluate import evaluate
from hfsweep.evaluation.units import Attempt, Batch
from hfsweep.learners import learner_class
from hfsweep.plugins import make_importable

REPORT_SECONDS = 0.25
"""Attempts are sent after a unit if this long has passed, so silence means that one unit is taking long."""
CPU_KIND = re.compile(
    r"^(vendor_id|cpu family|model|model name|flags|CPU implementer|CPU part|Features)\s*: (.*)", re.MULTILINE
)
"""The lines of /proc/cpuinfo, on x86 and on Arm, that are alike on all machines of a kind."""
CPU_SWITCHES = (
    *("OPENBLAS_CORETYPE", "NPY_DISABLE_CPU_FEATURES", "NPY_ENABLE_CPU_FEATURES"),
    *("XLA_FLAGS", "GLIBC_TUNABLES"),
)
"""These make a library choose as it would on another processor."""


@cache
def processor() -> str:
    """All that decides how this machine rounds. Clouds give many models one name, hence the hash."""
    if sys.platform == "darwin":
        name = subprocess.check_output(["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"], text=True)
        parts = [name.strip(), f"macOS {platform.mac_ver()[0]}"]
    else:
        kind = dict(CPU_KIND.findall(Path("/proc/cpuinfo").read_text()))
        name = kind.get("model name", platform.machine())
        parts = [f"{name} ({digest(kind, platform.machine())[:6]})", " ".join(platform.libc_ver())]
    return ", ".join(parts + [f"{key}={os.environ[key]}" for key in CPU_SWITCHES if os.environ.get(key)])


def machine(node: str) -> dict[str, Any]:
    return {"node": node, "platform": platform.platform(), "processor": processor(), "cpus": os.cpu_count()}


@lru_cache(maxsize=2)
def _shared(reference: Any) -> Dataset:
    import ray

    pickled, arrays = ray.get(reference)
    dataset, plugins = pickle.loads(pickled, buffers=arrays)
    make_importable(plugins)
    return cast(Dataset, dataset)


def work(shared: Any, pickled_batch: bytes) -> Iterator[bytes]:
    """Lists of attempts, pickled. The first is empty and says that the cells' time has started."""
    # Ray leaves GPUs in sight. On one, JAX would give other results, and each worker would claim its memory.
    os.environ["JAX_PLATFORMS"] = "cpu"
    dataset = _shared(shared)
    batch: Batch = pickle.loads(pickled_batch)
    for learner in {
        work.recipe.learner.name for work, _ in batch.units if work.recipe.learner.prototype is None
    }:
        learner_class(learner)  # An import is not the cell's time.
    waiting: list[Attempt] = []
    yield pickle.dumps(waiting)
    sent_at = time.monotonic()
    for attempt in evaluate(dataset, batch):
        waiting.append(attempt)
        if time.monotonic() - sent_at >= REPORT_SECONDS:
            yield pickle.dumps(waiting)
            waiting, sent_at = [], time.monotonic()
    if waiting:
        yield pickle.dumps(waiting)
