"""Where the cores' time goes during a whole `hfsweep run`, by sampling every Python process with py-spy.

Usage: python benchmarks/core_share.py WORKLOAD ...
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from workloads import write_sweep

RATE = 10
# A sample belongs to the first of these that its stack passes through.
PLACES = {
    "imports": ["<frozen importlib"],
    "learners and selectors": [
        "fit_learner ",
        "predict_with_score ",
        "learners/shortcuts",
        "learners/boosters",
        "learners/ensembles",
        "selectors/",
    ],
    "Optuna": ["optuna/"],
    "preparation and tuning's metrics": ["evaluation/evaluate"],
    "tables and report": ["publishing.py", "store/"],
}


def measure(name: str, folder: Path) -> None:
    spy = [
        Path(sys.executable).with_name("py-spy"),
        "record",
        "--subprocesses",
        "--nonblocking",
        "--format=raw",
    ]
    run = [sys.executable, "-m", "hfsweep", "run", write_sweep(name, folder), "--out", folder / name]
    start = time.perf_counter()
    subprocess.run([*spy, f"--rate={RATE}", "--output", folder / "stacks", "--", *run], capture_output=True)
    available = (time.perf_counter() - start) * len(os.sched_getaffinity(0)) * RATE
    samples = Counter()
    for line in (folder / "stacks").read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        place = next((place for place, marks in PLACES.items() if any(mark in stack for mark in marks)), None)
        samples[place] += int(count)
    shares = {place: samples[place] / available for place in PLACES}
    shares["Ray and idle"] = 1 - sum(shares.values())
    print(name, {place: f"{share:.0%}" for place, share in shares.items()}, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for workload in sys.argv[1:]:
            measure(workload, Path(scratch))
