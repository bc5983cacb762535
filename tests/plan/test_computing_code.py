"""A cell is reused only while all the code that decides its results is unchanged."""

import ast
import sys
from pathlib import Path

from support import toy_frame

from hfsweep.engine.batching import make_batches
from hfsweep.evaluation.evaluate import evaluate
from hfsweep.plan import make_plan
from hfsweep.versions import COMPUTING_CODE, PACKAGE

IN_THE_KEY = {file for pattern in COMPUTING_CODE for file in PACKAGE.glob(pattern)}
ENDS = ("engine/worker.py", "engine/tally.py", "store/records.py")
"""What computes a fold, gathers a cell's folds, and turns them into rows."""
DECIDE_NOTHING = ("errors.py", "digest.py", "versions.py")


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = [node.module] if isinstance(node, ast.ImportFrom) else []
            for name in (*base, *(".".join([*base, alias.name]) for alias in node.names)):
                path = PACKAGE.parent / name.replace(".", "/")
                yield from filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))


def test_whatever_the_computing_code_imports_is_in_the_key():
    assert all(any(PACKAGE.glob(pattern)) for pattern in COMPUTING_CODE)
    needed = {PACKAGE / name for name in ENDS}.union(*map(imported_by, IN_THE_KEY))
    # What reading the data decides is in `data_id`. The next test sees any of that code that a cell runs.
    left_out = {file for file in needed - IN_THE_KEY if not file.is_relative_to(PACKAGE / "data")}
    assert left_out <= {PACKAGE / name for name in DECIDE_NOTHING}


def test_whatever_a_cell_runs_is_in_the_key():
    frame = toy_frame(80).assign(patient=lambda frame: frame.index // 2)
    sweep = {
        "datasets": [{"frame": frame, "target": "died", "group": "patient"}],
        "selectors": [[{"chi2": {"k": 4}}, "sklearn.feature_selection:VarianceThreshold"]],
        "learners": ["logistic", {"voting": {"members": ["naive_bayes", {"knn": {"p": 1}}]}}],
        "tuning": {"trials": 1, "folds": 2},
    }
    plan = make_plan(sweep | {"validation": {"folds": 2}, "calibrate": True, "resample": "weights"}, seeds=1)
    batches, ran = make_batches(plan.candidates, set(plan.tables["cells"].cell_id)), set()
    sys.setprofile(lambda frame, *_: ran.add(frame.f_code.co_filename))
    try:
        attempts = [attempt for batch in batches for attempt in evaluate(plan.datasets[0], batch)]
    finally:
        sys.setprofile(None)
    assert {attempt.error for attempt in attempts} == {None}
    ours = {file for file in map(Path, ran) if file.is_relative_to(PACKAGE)}
    assert PACKAGE / "spec/grid.py" in ours
    assert ours <= IN_THE_KEY
