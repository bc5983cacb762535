"""`plan`'s estimates, divided by what is measured. Time is CPU time, so the machine may be busy.

Usage: python benchmarks/estimates.py [SWEEP ...]     whole runs on two cores, on tables that set no estimate
       python benchmarks/estimates.py --folds         one fold of each learner, on the tables that set them
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from methods import table
from workloads import CHEAP, COSTLY, generated

from hfsweep.evaluation.evaluate import FoldScorer
from hfsweep.evaluation.fitting import one_quiet_thread
from hfsweep.evaluation.folds import Splits
from hfsweep.learners import LEARNERS
from hfsweep.plan import make_plan
from hfsweep.plan.costs import estimate, fold_cost, selection_cost

SHAPES = [(60, 8), (300, 12), (2_500, 20), (300, 200), (25_000, 12)]
MOST_SECONDS = 20
CORES = 2


def with_clinics(rows: int) -> pd.DataFrame:
    clinics = np.random.default_rng(1).integers(900, size=rows)
    return generated(rows).iloc[:, [0, 1, 2, 3, 12, -1]].assign(clinic=[f"clinic {n}" for n in clinics])


def wide() -> pd.DataFrame:
    values = np.random.default_rng(1).normal(size=(200, 2_000)).round(3)
    return pd.DataFrame(values).add_prefix("gene_").assign(event=(values[:, :5].sum(axis=1) > 1).astype(int))


UNTUNED, ONE_SPLIT = {"tuning": "none"}, {"validation": {"test_size": 0.2}}
SWEEPS = {
    "small-tuned": ("heart_failure", {"learners": CHEAP + COSTLY}),
    "small-untuned": (
        "cleveland",
        {"learners": CHEAP, "selectors": ["none", "chi2"], "seeds": 150} | UNTUNED,
    ),
    "medium-tuned": ("framingham", {"learners": CHEAP + COSTLY, "calibrate": True} | ONE_SPLIT),
    "large-tuned": (
        lambda: generated(100_000),
        {"learners": ["logistic", "lightgbm", "xgboost"]} | ONE_SPLIT,
    ),
    "large-untuned": (
        lambda: generated(500_000),
        {"learners": ["logistic", "lightgbm"]} | UNTUNED | ONE_SPLIT,
    ),
    "wide": (wide, {"learners": ["logistic", "random_forest"], "selectors": ["none", "chi2"]} | ONE_SPLIT),
    "categories": (
        lambda: with_clinics(100_000),
        {"learners": ["logistic", "lightgbm"]} | UNTUNED | ONE_SPLIT,
    ),
}


def measured(*arguments: object) -> np.ndarray:
    """CPU seconds of all processes, the largest worker's memory, and that of all with shared pages once."""
    command = [sys.executable, "-m", "hfsweep", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    seconds, worker, total = {}, 0, 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            worker = max([worker, *(m.memory_info().rss for m in family if m.name().startswith("ray::"))])
            total = max(total, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.5)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return np.array([sum(seconds.values()), worker, total])


def whole_run(name: str, folder: Path) -> str:
    dataset, settings = SWEEPS[name]
    if callable(dataset):
        dataset().to_parquet(folder / "rows.parquet")
        dataset = {"path": "rows.parquet", "target": "event"}
    (file := folder / "sweep.yaml").write_text(json.dumps({"datasets": [dataset], "seeds": 1} | settings))
    guess = estimate([(each, len(each.seeds)) for each in make_plan(file).candidates], CORES)
    found = measured("run", file, "--out", folder / "run", "--cpus", CORES)
    ratios = np.array([guess.core_seconds, guess.worker_bytes, guess.total_bytes]) / found
    shown = f"{found[0]:.0f} s", f"{found[1] / 1e9:.2f} GB", f"{found[2] / 1e9:.2f} GB"
    return f"| {name} | " + " | ".join(f"{a} | {b:.2f}" for a, b in zip(shown, ratios, strict=True)) + " |"


def one_fold(rows: int, columns: int) -> dict[tuple[str, str], float]:
    sweep = {
        "datasets": [{"frame": table(rows, columns), "target": "y"}],
        "learners": list(LEARNERS),
        "seeds": 1,
    }
    ratios = {}
    for name, settings in (("untuned", UNTUNED), ("tuned", {})):
        for each in make_plan(sweep | settings).candidates:
            if (guess := fold_cost(each) + selection_cost(each)) < MOST_SECONDS:
                start = time.process_time()
                with one_quiet_thread():
                    FoldScorer(Splits(each.dataset, each.recipe.protocol, (), 0).fold(0)).score(each.recipe)
                ratios[name, each.columns["learner"]] = guess / (time.process_time() - start)
    return ratios


if __name__ == "__main__":
    if sys.argv[1:] == ["--folds"]:
        # The first shape pays for the imports, and is not shown.
        ratios = pd.DataFrame({f"{rows:,} × {columns}": one_fold(rows, columns) for rows, columns in SHAPES})
        sys.exit(print(ratios.iloc[:, 1:].round(2).to_string()))
    print("| Sweep | CPU time | Ratio | A worker | Ratio | All processes | Ratio |")
    for name in sys.argv[1:] or SWEEPS:
        with tempfile.TemporaryDirectory() as folder:
            print(whole_run(name, Path(folder)), flush=True)
