"""CPU time and peak memory of `hfsweep plan` on a mixed-type file, by its number of rows.

python benchmarks/load_scale.py [ROWS ...]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

SWEEP = "datasets: [{path: rows.csv, target: died}]\nlearners: [logistic, lightgbm]\nseeds: 1\n"
BLOCK = 10_000


def block(start: int, rows: int) -> pd.DataFrame:
    """Twenty columns: a repeated identifier, a date, free text, numbers with gaps, categories and yes/no."""
    random = np.random.default_rng(start)
    number = np.arange(start, start + rows)
    measured = {f"lab{index}": random.lognormal(size=rows).round(index + 1) for index in range(6)}
    return pd.DataFrame(
        {
            "patient_id": [f"P{patient:07}" for patient in number * 2 // 3],
            "admitted": np.datetime64("2015-01-01") + random.integers(3000, size=rows),
            "remarks": [f"seen in room {room}, stable" for room in number],
            "age": random.integers(18, 100, rows),
            "sex": random.choice(["F", "M"], rows),
            **{
                name: np.where(random.random(rows) < 0.1, np.nan, values) for name, values in measured.items()
            },
            **{
                f"code{size}": [f"class {n}" for n in random.integers(size, size=rows)]
                for size in (3, 8, 20, 40)
            },
            **{f"has{index}": random.choice(["yes", "no"], rows) for index in range(4)},
            "died": random.random(rows) < 0.2,
        }
    )


def measure(rows: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sweep.yaml").write_text(SWEEP)
        # In blocks, because a child's peak memory starts from its parent's.
        for start in range(0, rows, BLOCK):
            block(start, min(BLOCK, rows - start)).to_csv(
                folder / "rows.csv", mode="a", header=not start, index=False, na_rep="NA"
            )
        command = [sys.executable, "-m", "hfsweep", "plan", "sweep.yaml"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"`hfsweep plan` ended with status {process.returncode}")
        megabytes = (folder / "rows.csv").stat().st_size / 1e6
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return f"| {rows:,} | {megabytes:,.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {peak:,.0f} |"


if __name__ == "__main__":
    print("| Rows | File, MB | CPU seconds | Peak memory, MB |\n|--:|--:|--:|--:|")
    for count in map(int, sys.argv[1:] or (1_000, 100_000, 1_000_000)):
        print(measure(count), flush=True)
