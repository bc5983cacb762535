"""What runs in a Ray worker."""

import os
import pickle
import platform
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, cast

from hfsweep.data import Dataset
from hfsweep.evaluation.evaluate import evaluate
from hfsweep.evaluation.units import Attempt, Batch
from hfsweep.learners import learner_class
from hfsweep.plugins import make_importable

REPORT_SECONDS = 0.25
"""Attempts are sent after a unit if this long has passed, so silence means that one unit is taking long."""


def machine(node: str) -> dict[str, Any]:
    return {"node": node, "platform": platform.platform(), "cpus": os.cpu_count()}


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
