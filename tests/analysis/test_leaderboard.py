import numpy as np
import pandas as pd
import pytest
from simulated_run import chances, simulated_run
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, brier_score_loss

from hfsweep.analysis.leaderboard import DERIVED_BASELINE, leaderboards
from hfsweep.analysis.ranking import leaders
from hfsweep.analysis.summary import summarize
from hfsweep.errors import InputError
from hfsweep.predictor.choice import choose

Y = np.random.default_rng(0).integers(2, size=300)


def candidates(*strengths, seeds=2, **columns):
    rng = np.random.default_rng(1)
    return [
        {"scores": [chances(Y, strength, rng)] * seeds}
        | {name: values[index] for name, values in columns.items()}
        for index, strength in enumerate(strengths)
    ]


def compared(run, metric="roc_auc"):
    return leaderboards(run.summary, run.results, run.rows, run.read, metric)


def standings(run, metric="roc_auc"):
    return compared(run, metric).board.set_index("candidate_id")["standing"].to_dict()


@pytest.mark.parametrize("metric", ["roc_auc", "accuracy", "log_loss"])
def test_close_candidates_tie_and_poor_ones_do_not(metric):
    found = standings(simulated_run(Y, candidates(2, 2, 0.3)), metric)
    assert {found["c0"], found["c1"]} == {"leader", "tied"}
    assert found["c2"] == found[DERIVED_BASELINE] == "worse"


def test_pairing_sees_a_difference_that_overlapping_intervals_hide():
    (good,) = candidates(1.5)
    slightly_worse = {
        "scores": [scores + 0.02 * (1 - 2 * Y) * (abs(scores - Y) < 0.9) for scores in good["scores"]]
    }
    board = compared(simulated_run(Y, [good, slightly_worse]), "brier").board
    assert board["low"][1] < board["mean"][0]
    assert board["standing"][1] == "worse"
    assert board["difference"][1] == pytest.approx(board["mean"][1] - board["mean"][0])


def test_a_leaky_candidate_never_leads():
    run = simulated_run(Y, candidates(3, 1, leaks=["duplicates", ""]))
    assert leaders(run.summary, "roc_auc")["candidate_id"].tolist() == ["c1"]
    assert standings(run) == {"c0": "leaky", "c1": "leader", DERIVED_BASELINE: "worse"}


def test_only_leaky_candidates_give_no_winner_but_still_a_baseline():
    found = compared(simulated_run(Y, candidates(3, leaks=["duplicates"])))
    assert found.winners.empty
    assert found.board["learner"].tolist() == ["learner0", "baseline"]


def test_other_splits_have_their_own_leader():
    run = simulated_run(Y, candidates(2, 1, splits_id=["a", "b"]))
    assert compared(run).winners["candidate_id"].tolist() == ["c0", "c1"]


def with_cells(run, failed=(), missing=(), unplanned=()):
    planned = run.results[~run.results["cell_id"].isin(unplanned)]
    run.results = planned[~planned["cell_id"].isin(missing)]
    run.results.loc[run.results["cell_id"].isin(failed), "status"] = "failed"
    run.summary = summarize(run.results, run.rows, run.read, planned=planned)[0]
    return run


def leader_of(run):
    """As the board, the terminal and `predict` find it."""
    (leader,) = leaders(run.summary, "roc_auc")["candidate_id"]
    assert standings(run)[leader] == "leader"
    assert choose(run.summary, "roc_auc", None, None)["candidate_id"] == leader
    return leader


def test_candidates_with_no_seed_in_common_are_not_paired():
    run = with_cells(simulated_run(Y, candidates(2, 1)), unplanned=["c0-1", "c1-0"])
    assert standings(run)["c1"] == "unpaired"


@pytest.mark.parametrize("gap", ["failed", "missing"])
def test_an_incomplete_candidate_does_not_lead(gap):
    run = with_cells(simulated_run(Y, candidates(3, 1)), **{gap: ["c0-1"]})
    assert leader_of(run) == "c1"
    assert standings(run)["c0"] == "incomplete"
    assert choose(run.summary, "roc_auc", "learner0", None)["candidate_id"] == "c0"


@pytest.mark.parametrize("gaps", [{"unplanned": ["c0-1", "c0-2"]}, {"missing": ["c0-1", "c0-2", "c1-2"]}])
def test_the_leader_is_chosen_on_common_seeds(gaps):
    rng = np.random.default_rng(0)
    lucky, steady = (
        {"scores": [chances(Y, each, rng) for each in by_seed]} for by_seed in ([2] * 3, [3, 0.1, 0.1])
    )
    run = with_cells(simulated_run(Y, [lucky, steady]), **gaps)
    means = run.summary.query("metric == 'roc_auc'")["mean"].tolist()
    assert means[0] > means[1]
    assert leader_of(run) == "c1"


def test_guessing_does_not_lead_because_every_model_failed():
    run = with_cells(simulated_run(Y, candidates(2, 0, learner=["knn", "baseline"])), failed=["c0-0"])
    assert compared(run).winners.empty
    with pytest.raises(InputError, match="every model failed"):
        choose(run.summary, "roc_auc", None, None)


def test_a_papers_candidate_does_not_lead_the_sweep():
    run = simulated_run(Y, candidates(3, 1, in_sweep=[False, True]))
    assert leaders(run.summary, "roc_auc")["candidate_id"].tolist() == ["c1"]


@pytest.mark.parametrize("strength", np.arange(0.05, 0.7, 0.1))
def test_guessing_is_worse_exactly_when_the_winners_intervals_exclude_it(strength):
    run = simulated_run(Y, candidates(*[strength] * 6))
    winner = compared(run).winners.iloc[0]
    assert (standings(run)[DERIVED_BASELINE] == "worse") == (
        min(winner["low"], winner["corrected_low"]) > 0.5
    )


def test_copies_of_a_rival_do_not_widen_a_comparison():
    best, rival = candidates(2, 1)
    few, many = (compared(simulated_run(Y, [best, *[rival] * copies])).board for copies in (5, 30))
    assert many["difference_low"][1] == pytest.approx(few["difference_low"][1])


def test_the_derived_baseline_is_scikit_learns_dummy():
    baseline = compared(simulated_run(Y, candidates(1))).baselines.set_index("metric")["mean"]
    X = np.zeros((len(Y), 1))
    dummy = DummyClassifier().fit(X, Y)
    assert baseline["roc_auc"] == 0.5
    assert baseline["accuracy"] == pytest.approx(accuracy_score(Y, dummy.predict(X)))
    assert baseline["brier"] == pytest.approx(brier_score_loss(Y, dummy.predict_proba(X)[:, 1]))


def test_a_baseline_that_ran_is_not_derived_again():
    found = compared(simulated_run(Y, candidates(1, 0, learner=["knn", "baseline"])))
    assert found.baselines.empty
    assert len(found.board) == 2


@pytest.mark.parametrize(("metric", "sign"), [("roc_auc", 1), ("brier", -1)])
def test_only_a_contested_win_is_marked_down(metric, sign):
    clear = compared(simulated_run(Y, candidates(3, 0.2)), metric).winners.iloc[0]
    contested = compared(simulated_run(Y, candidates(*[1] * 20)), metric).winners.iloc[0]
    assert clear["corrected"] == pytest.approx(clear["mean"])
    assert sign * (contested["mean"] - contested["corrected"]) > 0.01
    assert contested["corrected_low"] < contested["corrected"] < contested["corrected_high"]


def test_selectors_are_compared_with_none_for_the_same_learner():
    selectors = ["none", "none", "chi2", "chi2", "boruta", "boruta"]
    run = simulated_run(Y, candidates(2, 1.5, 0.5, 0.5, 2, 3, selector=selectors, learner=[*"ababac"]))
    worth = compared(run).selectors.set_index("selector")
    means = run.summary.query("metric == 'roc_auc'")["mean"].to_numpy()
    assert worth.loc["chi2", "difference"] == pytest.approx(means[2:4].mean() - means[:2].mean())
    assert worth.loc["chi2", ["pairs", "wins", "effect"]].tolist() == [2, 0, "hurts"]
    assert worth.loc["boruta", ["pairs", "effect"]].tolist() == [1, "unclear"]


def test_the_summarys_draws_give_the_same_board_from_one_cell_for_each_seed():
    run, asked = simulated_run(Y, candidates(0.5, 1, 1.5)), []

    def read(cell_ids):
        asked.extend(cell_ids)
        return run.read(cell_ids)

    _, known = summarize(run.results, run.rows, run.read, "roc_auc")
    reused = leaderboards(run.summary, run.results, run.rows, read, "roc_auc", known)
    for table, afresh in zip(reused, compared(run), strict=True):
        pd.testing.assert_frame_equal(table, afresh, check_exact=True)
    assert len(asked) == 2
