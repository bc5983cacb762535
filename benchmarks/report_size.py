"""Time, memory and size of the report, for `quick` and for a run of 10,000 cells.

    python benchmarks/report_size.py [quick] [large] [--runs DIR]

The runs are real, and are kept in DIR so that they are computed once. Each report is then made in a fresh
process, from the run's files, imports included. Exit status 1 means that a limit was missed.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import hfsweep

# 4 data sets × 5 selectors × 50 learners × 10 seeds. The learners are cheap: a report's cost is the same.
LARGE = {
    "name": "large",
    "datasets": ["cleveland", "cleveland_kaggle", "uci_heart", "merged_1190"],
    "selectors": ["none", {"chi2": {"k": {"grid": [3, 5, 7, 9]}}}],
    "learners": [
        {"decision_tree": {"min_samples_leaf": {"grid": list(range(2, 52, 2))}}},
        {"naive_bayes": {"var_smoothing": {"grid": [round(0.04 * step, 2) for step in range(1, 26)]}}},
    ],
    "seeds": 10,
    "tuning": "none",
}
CASES: dict[str, tuple[Any, dict[str, float]]] = {
    "quick": ("quick", {"seconds": 10, "HTML MB": 3}),
    "large": (LARGE, {"seconds": 60, "peak MB": 2000}),
}


def compute(sweep: Any, folder: Path) -> None:
    hfsweep.run(sweep, folder, report=False)


def measure(folder: Path) -> dict[str, float]:
    started, started_cpu = time.perf_counter(), time.process_time()
    from hfsweep.report import render

    run = hfsweep.load(folder)
    files = render(run)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "cells": len(run.cells),
        "seconds": time.perf_counter() - started,
        "CPU seconds": time.process_time() - started_cpu,
        "peak MB": peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6,
        "HTML MB": len(files["report.html"]) / 1e6,
        "Markdown and figures MB": (sum(map(len, files.values())) - len(files["report.html"])) / 1e6,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", help="quick, large or both (the default)")
    parser.add_argument("--runs", type=Path, default=Path("runs"), metavar="DIR")
    arguments = parser.parse_args()
    if set(arguments.cases) - set(CASES):
        parser.error(f"choose from {', '.join(CASES)}")
    missed = False
    for name in arguments.cases or CASES:
        sweep, limits = CASES[name]
        folder = arguments.runs / name
        # A child inherits its parent's peak memory, so the sweep too gets a process of its own.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            if not (folder / "summary.parquet").exists():
                fresh.submit(compute, sweep, folder).result()
            found = fresh.submit(measure, folder).result()
        print(name)
        for what, value in found.items():
            print(
                f"  {what:24}{round(value, 2):>10,}"
                + (f"  (limit {limits[what]:,})" if what in limits else "")
            )
        missed |= any(found[what] > limit for what, limit in limits.items())
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
