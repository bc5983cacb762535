"""How cells are cut into tasks changes no result."""

import pandas as pd
from support import run_inline, toy_frame

from hfsweep.engine import batching
from hfsweep.evaluation.evaluate import evaluate
from hfsweep.plan import make_plan


def sweep(seeds):
    return {
        "datasets": [{"frame": toy_frame(60), "target": "died"}],
        "learners": ["naive_bayes", "decision_tree"],
        "tuning": "none",
        "validation": {"folds": 2},
        "seeds": seeds,
    }


def batches_of(seeds):
    plan = make_plan(sweep(seeds))
    return batching.make_batches(plan.candidates, set(plan.tables["cells"].cell_id))


def test_seeds_share_a_task_only_where_tasks_are_plenty():
    assert len(batches_of(150)) == 150
    joined = batches_of(1000)
    assert len(joined) == batching.FEWEST_JOINED
    units = [(work.cell_id, fold) for batch in joined for work, folds in batch.units for fold in folds]
    assert len(units) == len(set(units)) == 1000 * 2 * 2


def test_seeds_that_share_a_task_get_the_predictions_that_they_get_alone(tmp_path, monkeypatch):
    alone = run_inline(sweep(6), tmp_path / "alone")
    monkeypatch.setattr(batching, "FEWEST_JOINED", 2)
    assert len(batches_of(6)) == 2
    joined = run_inline(sweep(6), tmp_path / "joined")
    pd.testing.assert_frame_equal(
        *(run.predictions.sort_values(["cell_id", "row"], ignore_index=True) for run in (alone, joined))
    )


def test_learners_with_other_tuning_metrics_share_folds_and_keep_their_own_metric(tmp_path):
    def tuned(*learners):
        return sweep(1) | {"learners": list(learners), "tuning": {"trials": 2, "folds": 2}}

    plan = make_plan(tuned("logistic", "svm"))
    (batch,) = batching.make_batches(plan.candidates, set(plan.tables["cells"].cell_id))
    assert {work.recipe.protocol.tuning.metric for work, _ in batch.units} == {"log_loss", "roc_auc"}
    together = run_inline(tuned("logistic", "svm"), tmp_path / "together")
    for learner in ("logistic", "svm"):
        alone = run_inline(tuned(learner), tmp_path / learner)
        cell = alone.cells.query("learner == @learner").cell_id.tolist()
        assert together.read("trials", cell).value.tolist() == alone.read("trials", cell).value.tolist()


def test_one_learner_with_two_tuning_metrics_is_tuned_twice():
    tunings = [{"trials": 2, "folds": 2, "metric": metric} for metric in ("accuracy", "log_loss")]
    plans = [make_plan(sweep(1) | {"learners": ["logistic"], "tuning": tuning}) for tuning in tunings]
    candidates = [
        each for plan in plans for each in plan.candidates if each.recipe.learner.name == "logistic"
    ]

    def trials(candidates):
        (batch,) = batching.make_batches(candidates, {candidate.cell_id(0) for candidate in candidates})
        attempts = evaluate(candidates[0].dataset, batch)
        return {(each.cell_id, each.fold): each.result.extras["trials"] for each in attempts}

    assert trials(candidates) == trials(candidates[:1]) | trials(candidates[1:])
