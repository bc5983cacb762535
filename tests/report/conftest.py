import json
from types import SimpleNamespace

import pytest
from support import run_inline, toy_frame

import hfsweep
from hfsweep.report import render

COLUMN = "<script>alert(1)</script> a|b $x^$ `c` 心拍"
DATASET = "ward[red]"
PLUGIN = """
from sklearn.linear_model import LogisticRegression

class Grumpy(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        raise ValueError("<img src=x onerror=alert(x)> a|b $ cannot read 'Patient-Secret' aged 87.25")
"""


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    """A finished run with awkward names, a failing learner and a paper. Its inputs are deleted."""
    folder = tmp_path_factory.mktemp("private-folder")
    frame = toy_frame(200).rename(columns={"pressure": COLUMN})
    frame["patient"] = [f"Patient-{number:04}" for number in range(len(frame))]
    frame["site"] = ["north"] * 110 + ["south"] * 78 + ["tiny-hamlet"] * 6 + ["small-island"] * 6
    frame.to_csv(folder / "ward.csv", index=False)
    data = {"name": DATASET, "path": "ward.csv", "target": "died", "id": "patient", "subgroups": ["site"]}
    claims = [{"source": "Table 9", "learner": "logistic", "accuracy": f"{60 + n / 4}%"} for n in range(80)]
    # No matrix has an F1 above both precision and recall.
    headline = {"accuracy": "99.0%", "precision": "90.0%", "recall": "90.0%", "f1": "99.0%", "test_rows": 200}
    claims.append({"source": "Abstract", "learner": "naive_bayes", "headline": True, **headline})
    experiment = {
        "datasets": [data],
        "learners": ["logistic", "naive_bayes"],
        "resample": "oversample",
        "leaks": ["resample_before_split", "prepare_before_split"],
        "validation": {"folds": 3},
        "tuning": "none",
        "seeds": 4,
        "assumptions": ["We assume **nothing** <b>bold</b>."],
        "claims": claims,
    }
    sweep = {
        "name": "clinic",
        "datasets": [data],
        "selectors": ["none", {"chi2": {"k": {"grid": [1, 2, 3]}}}],
        "learners": ["logistic", "naive_bayes", "svm", "grumpy_plugin:Grumpy"],
        "seeds": 2,
        "validation": {"folds": 3},
        "tuning": {"trials": 2, "folds": 2},
        "papers": ["bold.yaml"],
    }
    paper = {
        "name": "bold2030",
        "citation": "A paper made up for this test.",
        "experiments": {"main": experiment},
    }
    (folder / "bold.yaml").write_text(json.dumps(paper))
    (folder / "sweep.yaml").write_text(json.dumps(sweep))
    (folder / "grumpy_plugin.py").write_text(PLUGIN)
    run_inline(folder / "sweep.yaml", folder / "run")
    for name in ("ward.csv", "bold.yaml", "sweep.yaml", "grumpy_plugin.py"):
        (folder / name).unlink()
    run = hfsweep.load(folder / "run")
    files = render(run)
    return SimpleNamespace(
        run=run, files=files, markdown=files["report.md"].decode(), column=COLUMN, dataset=DATASET
    )
