"""Wall time of the commands that should feel instant, and of `quick` itself."""

import statistics
import subprocess
import sys
import tempfile
import time


def seconds(*arguments: str, cwd: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "hfsweep", *arguments], cwd=cwd, capture_output=True, check=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(f"run quick: {seconds('run', 'quick', cwd=folder):.0f} s")
        for command in (
            "--help",
            "list",
            "check --rows 61 --accuracy 90.16% --sensitivity 93.75% --ppv 88.24%",
            "plan quick",
            "run quick",
            "status runs/quick",
            "report runs/quick",
        ):
            times = [seconds(*command.split(), cwd=folder) for _ in range(3)]
            print(f"{command}: {statistics.median(times):.2f} s")
