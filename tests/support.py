"""What tests in several folders share."""

import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import hfsweep
from hfsweep.engine import Engine, dispatch
from hfsweep.evaluation.evaluate import evaluate
from hfsweep.evaluation.units import FoldResult
from hfsweep.learners import LEARNERS
from hfsweep.plan import stages

DOWNLOADED = {"heart_failure": "heart_failure_clinical_records_dataset.csv", "framingham": "framingham.csv"}
COMMAND = [sys.executable, "-m", "hfsweep"]


def needs_data(*names):
    """Tests never download: they read the folder that HFSWEEP_DATA names."""
    folder = os.environ.get("HFSWEEP_DATA")
    absent = [DOWNLOADED[name] for name in names if not (folder and Path(folder, DOWNLOADED[name]).is_file())]
    return pytest.mark.skipif(bool(absent), reason=f"HFSWEEP_DATA names no folder with {', '.join(absent)}")


def _no_answer(*_):
    return FoldResult({"row": []}, "probability", {}, {"answers": [{"answer": "{}"}]})


def run_inline(sweep, out, report=False, explain=False, **options):
    """The whole job but for Ray: the batches are evaluated in this process.

    To save time, leaders are explained only for a report, or on request.
    """

    def reports(engine, batches, tally):
        datasets = {dataset.data_id: dataset for dataset in engine.plan.datasets}
        for batch in batches:
            if left := tally.remainder(batch):
                machine = {"node": "inline", "platform": sys.platform, "cpus": 1}
                yield dispatch.Report(1, list(evaluate(datasets[batch.data_id], left)), machine)

    skipped = patch.multiple(stages, explain=_no_answer, coefficients=_no_answer)
    with patch.object(Engine, "reports", reports), nullcontext() if report or explain else skipped:
        return hfsweep.run(sweep, out, report=report, quiet=True, **options)


def cli(*args, cwd=None, env=None, timeout=600):
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        cwd=cwd,
        env={**os.environ, "COLUMNS": "200", **(env or {})},
        capture_output=True,
        text=True,
        timeout=timeout,
    )


def toy_frame(rows=120, seed=0):
    """Mixed columns with a few gaps, and a label `died` that age, pressure and pain partly explain."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.normal(60, 10, rows).round(1),
            "pressure": random.normal(130, 15, rows).round(1),
            "noise": random.normal(size=rows).round(3),
            "smoker": random.integers(2, size=rows),
            "pain": random.choice(["mild", "severe", "absent"], rows),
        }
    )
    odds = (frame.age - 60) / 8 + (frame.pressure - 130) / 20 + 1.5 * (frame.pain == "severe") - 1
    frame["died"] = (random.logistic(size=rows) < odds).astype(int)
    frame.loc[random.random(rows) < 0.05, "pressure"] = np.nan
    frame.loc[random.random(rows) < 0.05, "pain"] = np.nan
    return frame


def binary_learners():
    """Those that need nothing but labels and predictors."""
    return [name for name, record in LEARNERS.items() if not record.needs_follow_up and name != "score"]
