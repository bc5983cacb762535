"""What a cell costs the driver, in CPU time and memory, as a run grows.

    python benchmarks/driver_scale.py [--cells 100000] [--settings 100]

The cells are as cheap as real ones get: naive Bayes on one 80/20 split of Cleveland, with some settings and
as many seeds as it takes. It is a whole local run without the report. Only the driver's process is measured,
with all its threads, so a busy machine changes little.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from unittest.mock import patch

import hfsweep
from hfsweep.evaluation.units import FinishedCell
from hfsweep.store.recorder import Recorder

STEPS = 10


@dataclass(frozen=True)
class Reading:
    cells: int
    cpu_seconds: float
    peak_megabytes: float


def reading(cells: int) -> Reading:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Reading(cells, time.process_time(), peak)


def measure(cells: int, settings: int) -> list[Reading]:
    """At the first finished cells, after each tenth, and at the end."""
    sweep = {
        "datasets": ["cleveland"],
        "learners": [
            {"naive_bayes": {"var_smoothing": {"grid": [n / 1000 for n in range(1, settings + 1)]}}}
        ],
        "seeds": cells // settings,
        "validation": {"test_size": 0.2},
        "tuning": "none",
    }
    readings: list[Reading] = []
    done, add = 0, Recorder.add

    def counted(recorder: Recorder, finished: Sequence[FinishedCell]) -> None:
        nonlocal done
        add(recorder, finished)
        done += len(finished)
        if finished and done >= len(readings) * cells // STEPS:
            readings.append(reading(done))

    with (
        tempfile.TemporaryDirectory() as out,
        patch.object(Recorder, "add", counted),
        # Seeds are not joined, so that a task's size is known.
        patch("hfsweep.engine.batching.FEWEST_JOINED", cells),
    ):
        run = hfsweep.run(sweep, out, report=False, quiet=True)
        assert (run.results.status == "ok").sum() == done
        return [*readings, reading(done)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cells", type=int, default=100_000, help="a multiple of the settings")
    parser.add_argument("--settings", type=int, default=100, help="cells that share a seed, and so a task")
    *running, end = measure(**vars(parser.parse_args()))
    first, last = running[0], running[-1]
    print(f"Imports, plan and Ray's start: {first.cpu_seconds:.1f} CPU-s, peak {first.peak_megabytes:.0f} MB")
    print("cells done   ms a cell   peak MB")
    for before, after in pairwise(running):
        if cells := after.cells - before.cells:
            cost = 1000 * (after.cpu_seconds - before.cpu_seconds) / cells
            print(f"{after.cells:10,}   {cost:9.2f}   {after.peak_megabytes:7.0f}")
    print(
        f"Tables and intervals: {end.cpu_seconds - last.cpu_seconds:.1f} CPU-s, {end.peak_megabytes:.0f} MB"
    )
    rate = (last.cells - first.cells) / (last.cpu_seconds - first.cpu_seconds)
    print(f"One core of the driver takes in {rate:,.0f} cells a second")


if __name__ == "__main__":
    main()
