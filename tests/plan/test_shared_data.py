"""One data set that a sweep and a paper both use."""

import json

import pytest
from support import run_inline, toy_frame

from hfsweep import InputError
from hfsweep.plan import make_plan

GRID = {"learners": ["logistic"], "tuning": "none", "seeds": 1}
ASKED = {"external": "other.csv", "subgroups": ["pain"], "id": "patient_id"}


@pytest.fixture
def sweep(tmp_path):
    """The paper has a folder of its own, with its own copy of the data and another cohort."""
    for folder, cohort_rows in ((tmp_path, 30), (tmp_path / "study", 40)):
        folder.mkdir(exist_ok=True)
        toy_frame().assign(patient_id=range(120)).to_csv(folder / "ward.csv", index=False)
        toy_frame(cohort_rows, seed=1).to_csv(folder / "other.csv", index=False)

    def write(in_sweep, in_paper, **protocol):
        own, papers = (
            GRID | protocol | {"datasets": [{"path": "ward.csv", "target": "died"} | keys]}
            for keys in (in_sweep, in_paper)
        )
        (tmp_path / "study/paper.yaml").write_text(
            json.dumps({"name": "study", "experiments": {"only": papers}})
        )
        (tmp_path / "sweep.yaml").write_text(json.dumps(own | {"papers": ["study/paper.yaml"]}))
        return tmp_path / "sweep.yaml"

    return write


@pytest.mark.parametrize(
    ("in_sweep", "in_paper", "cohort_rows"),
    [(ASKED, {}, 30), ({}, ASKED, 40), ({"subgroups": ["pain"]}, ASKED, 40)],
)
def test_what_either_use_asks_for_is_done(sweep, tmp_path, in_sweep, in_paper, cohort_rows):
    run = run_inline(sweep(in_sweep, in_paper), tmp_path / "run")
    assert len(run.results) == 1
    assert len(run.external) == cohort_rows
    assert list(run.rows.filter(like="subgroup:")) == ["subgroup:pain"]
    assert run.rows["id"].tolist() == [str(number) for number in range(120)]


@pytest.mark.parametrize(
    ("in_sweep", "in_paper", "named"),
    [
        (ASKED, ASKED, "`external`"),
        ({"subgroups": []}, {"subgroups": ["pain"]}, "`subgroups`"),
        ({"id": "patient_id"}, {"subgroups": ["pain"]}, "`id` and `subgroups`"),
    ],
)
def test_uses_that_ask_for_different_things_are_refused(sweep, in_sweep, in_paper, named):
    with pytest.raises(InputError, match=rf"paper\.yaml:1: .*datasets\[0\]: ward .* differs in {named}\."):
        make_plan(sweep(in_sweep, in_paper))


def test_a_cohort_that_no_candidate_would_be_tested_on_is_refused(sweep):
    with pytest.raises(InputError, match="Remove `leaks` or `external`"):
        make_plan(sweep(ASKED, {}, leaks=["duplicates"]))
