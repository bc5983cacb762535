"""CPU time and peak memory of `hfsweep plan` on long files, a wide one and a workbook with a stray cell.

python benchmarks/load_scale.py [ROWS ...]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

SWEEP = "datasets: [{path: FILE, target: died}]\nlearners: [logistic, lightgbm]\nseeds: 1\n"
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


def long(rows: int, folder: Path) -> Path:
    # In blocks, because a child's peak memory starts from its parent's.
    for start in range(0, rows, BLOCK):
        block(start, min(BLOCK, rows - start)).to_csv(
            folder / "rows.csv", mode="a", header=not start, index=False, na_rep="NA"
        )
    return folder / "rows.csv"


def wide(folder: Path) -> Path:
    random = np.random.default_rng(0)
    genes = pd.DataFrame(random.normal(size=(200, 5_000)).round(3)).add_prefix("gene")
    genes.join(pd.Series(random.integers(2, size=200), name="died")).to_csv(folder / "wide.csv", index=False)
    return folder / "wide.csv"


def stray(folder: Path) -> Path:
    with pd.ExcelWriter(folder / "stray.xlsx") as writer:
        block(0, 200).to_excel(writer, index=False)
        writer.sheets["Sheet1"]["CQ1000000"] = "x"
    return folder / "stray.xlsx"


def measure(title: str, write: Callable[[Path], Path]) -> str:
    with tempfile.TemporaryDirectory() as name:
        file = write(folder := Path(name))
        (folder / "sweep.yaml").write_text(SWEEP.replace("FILE", file.name))
        command = [sys.executable, "-m", "hfsweep", "plan", "sweep.yaml"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"`hfsweep plan` ended with status {process.returncode}")
        megabytes = file.stat().st_size / 1e6
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return f"| {title} | {megabytes:,.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {peak:,.0f} |"


if __name__ == "__main__":
    print("| Table | File, MB | CPU seconds | Peak memory, MB |\n|---|--:|--:|--:|")
    for count in map(int, sys.argv[1:] or (1_000, 100_000, 1_000_000)):
        print(measure(f"{count:,} rows", partial(long, count)), flush=True)
    print(measure("200 rows of 5,000 numbers", wide))
    print(measure("200 rows in a workbook, with a stray cell at CQ1000000", stray))
