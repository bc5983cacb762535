"""The work after the cells is chosen, stored, reused and lost like the cells."""

import pandas as pd
import pytest
from explained import model_text, run_explained
from sklearn.naive_bayes import GaussianNB
from support import toy_frame

import hfsweep
from hfsweep import publishing
from hfsweep.engine import Engine
from hfsweep.errors import InputError
from hfsweep.plan import stages
from hfsweep.publishing import republish

SWEEP = {
    "datasets": [{"name": "ward", "frame": toy_frame(), "target": "died"}],
    "learners": ["baseline", "naive_bayes", {"logistic": {"C": 1e-4}}, {"knn": {"n_neighbors": 1}}],
    "metric": "brier",
    "seeds": 1,
    "tuning": "none",
    "validation": {"folds": 2},
}


class NotOnAllRows(GaussianNB):
    def fit(self, X, y):
        if len(y) == 120:
            raise ArithmeticError("could not take 'Zebedee'")
        return super().fit(X, y)


def tasks(run):
    explained = run.inspections.merge(run.cells[["candidate_id", "learner"]])
    return sorted(explained.learner + " " + explained.task + " " + explained.status)


def test_the_leader_is_explained_once_and_others_on_request(tmp_path, monkeypatch):
    first = run_explained(SWEEP, tmp_path)
    assert tasks(first) == ["logistic coefficients ok", "naive_bayes importance ok"]
    before, knn = first.importance, first.cells.query("learner == 'knn'").candidate_id.iloc[0]
    asked = run_explained(SWEEP | {"explain": ["logistic", knn[:6]]}, tmp_path)
    assert asked.importance.candidate_id.nunique() == 3
    monkeypatch.setattr(Engine, "reports", None)
    again = hfsweep.run(SWEEP, tmp_path, quiet=True, report=False, address="not an address")
    pd.testing.assert_frame_equal(again.importance, before)


def test_a_name_that_is_not_in_the_sweep_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"logistc.*logistic"):
        run_explained(SWEEP | {"explain": "logistc"}, tmp_path)


def test_an_interruption_keeps_the_cells_and_a_report_keeps_the_last_copy(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    sweep = SWEEP | {"learners": ["naive_bayes"]}
    monkeypatch.setattr(publishing, "_render", lambda *_: {})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stages, "explain", interrupt)
        run_explained(sweep, tmp_path)
    run = republish(str(tmp_path), (notes := []).append)
    assert run.importance.empty
    assert "has not been explained" in notes[0] and "not been computed yet" in model_text(run)
    cells = set(tmp_path.glob("parts/*.part.parquet"))
    finished = run_explained(sweep, tmp_path)
    importance = finished.importance
    assert finished.manifest["reused"] == 1 and len(importance) == 5
    for file in set(tmp_path.glob("parts/*.part.parquet")) - cells:
        file.unlink()
    pd.testing.assert_frame_equal(republish(str(tmp_path)).importance, importance)


def test_a_failure_is_said_and_loses_nothing(tmp_path):
    run = run_explained(SWEEP | {"learners": [NotOnAllRows()]}, tmp_path)
    assert run.results.status.tolist() == ["ok"] and run.inspections.status.tolist() == ["failed"]
    text = model_text(run)
    assert "This could not be computed" in text and "ArithmeticError" in text and "Zebedee" not in text
    assert not run.manifest["complete"]
