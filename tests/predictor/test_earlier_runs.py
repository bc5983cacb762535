"""Refitting from a run's folder alone: where its files are looked for, and what has changed since."""

import json
import re
import sys

import numpy as np
import pytest
from support import run_inline, toy_frame

import hfsweep
from hfsweep.predictor import predict_file

TRAIN = toy_frame()
MODEL = """
import numpy as np
from sklearn.dummy import DummyClassifier

class Flat(DummyClassifier):
    def predict_proba(self, X):
        return np.tile([1 - {risk}, {risk}], (len(X), 1))
"""
PAPER = """
name: study
experiments:
  only:
    datasets: [{path: ward.csv, target: died, external: other.csv}]
    learners: ["study_models:Flat"]
    seeds: 1
    tuning: none
"""
OWN_GRID = "datasets: [{path: ward.csv, target: died}]\nlearners: [baseline]\nseeds: 1\n"


@pytest.fixture
def project(tmp_path):
    """A sweep, and in another folder a paper with its own data and plug-in."""
    (study := tmp_path / "study").mkdir()
    TRAIN.to_csv(study / "ward.csv", index=False)
    toy_frame(30, seed=1).to_csv(study / "other.csv", index=False)
    (study / "study_models.py").write_text(MODEL.format(risk=0.125))
    (study / "paper.yaml").write_text(PAPER)
    (tmp_path / "sweep.yaml").write_text("papers: [study/paper.yaml]\n")
    toy_frame(50, seed=2).to_csv(tmp_path / "ward.csv", index=False)
    yield tmp_path
    sys.modules.pop("study_models", None)


def predict(project, out="out.csv"):
    return "\n".join(
        predict_file(hfsweep.load(project / "run"), project / "ward.csv", project / out, None, None)
    )


def edit_manifest(project, change):
    file = project / "run" / "manifest.json"
    manifest = json.loads(file.read_text())
    change(manifest)
    file.write_text(json.dumps(manifest))


def test_a_papers_data_and_plugin_are_found_beside_the_paper(project):
    run = run_inline(project / "sweep.yaml", project / "run")
    assert run.external.score.tolist() == [0.125] * 30
    assert "on all 120 rows" in predict(project)
    assert set(hfsweep.load(project / "run").refit().predict_proba(TRAIN)[:, 1]) == {0.125}
    with pytest.raises(hfsweep.InputError, match="is an input"):
        predict(project, out="study/other.csv")


def test_two_modules_of_one_name_are_refused(project):
    (project / "study_models.py").write_text(MODEL.format(risk=0.5))
    sweep = OWN_GRID.replace("baseline", '"study_models:Flat"') + "papers: [study/paper.yaml]"
    (project / "sweep.yaml").write_text(sweep)
    with pytest.raises(hfsweep.InputError, match="two different modules are called 'study_models'"):
        run_inline(project / "sweep.yaml", project / "run")


def test_a_manifest_with_only_the_sweeps_folder_still_refits(project):
    def forget_folders(manifest):
        del manifest["plugin_folders"], manifest["datasets"][0]["folder"]

    run_inline(project / "study" / "paper.yaml", project / "run")
    edit_manifest(project, forget_folders)
    assert set(hfsweep.load(project / "run").refit().predict_proba(TRAIN)[:, 1]) == {0.125}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda manifest: manifest.update(code="0" * 16), "hfsweep's computing code."),
        (lambda manifest: manifest["versions"].update(numpy="0.1"), f"numpy (0.1, now {np.__version__})."),
    ],
    ids=["code", "library"],
)
def test_changed_software_is_pointed_out(project, change, named):
    (project / "sweep.yaml").write_text(OWN_GRID)
    run_inline(project / "sweep.yaml", project / "run")
    edit_manifest(project, lambda manifest: manifest["versions"].update(ray="0.1"))  # It computes nothing.
    assert "Changed" not in predict(project)
    edit_manifest(project, change)
    assert f"Changed since the run: {named}" in predict(project)
    with pytest.warns(UserWarning, match=re.escape(named)) as caught:
        hfsweep.load(project / "run").refit()
    assert caught[0].filename == __file__
