"""The leaks of selection against plain scikit-learn, and the search for them against planted truths."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

import hfsweep
from hfsweep.analysis.picking import at_best_threshold
from hfsweep.analysis.predictions import HeldOut
from hfsweep.analysis.ranking import leaders
from hfsweep.errors import InputError
from hfsweep.plan import make_plan
from hfsweep.publishing import republish
from hfsweep.report.claims import worded_claims
from hfsweep.report.document import Table, plain, walk
from hfsweep.report.sections.mistakes import MISTAKES, mistakes_blocks, mistakes_sentence
from hfsweep.report.tables import rows_of
from hfsweep.spec.protocol import LEAKS
from hfsweep.store.part import CELLS
from tests.support import run_inline, toy_frame

FRAME = toy_frame(200)[["age", "noise", "died"]].assign(other=np.random.default_rng(1).normal(size=200))
HEADLINE = {"source": "Table 1", "learner": "decision_tree", "accuracy": "90%", "headline": True}
BAYES = {"source": "Table 1", "learner": "naive_bayes", "accuracy": "70%"}


def paper(**changes):
    experiment = {
        "datasets": [{"name": "toy", "frame": FRAME, "target": "died"}],
        "learners": ["decision_tree", "naive_bayes"],
        "validation": {"test_size": 0.3, "stratify": False},
        "tuning": "none",
        "seeds": 2,
        "claims": [HEADLINE, BAYES],
    }
    return {"name": "made", "experiments": {"one": experiment | changes}}


def cells(run, leaks, learner):
    return run.results.query("leaks == @leaks and learner == @learner").set_index("seed").sort_index()


def test_picks_are_the_best_of_the_stored_cells_and_never_win(tmp_path):
    given = paper(leaks=["best_model", "best_seed"], seeds=[0], seeds_tried=6)
    run = run_inline(given, tmp_path, report=True)
    plain_cells = run.results.query("leaks == ''")
    assert len(plain_cells) == 12
    best = cells(run, "best_seed,best_model", "decision_tree")
    assert best.accuracy[0] == plain_cells.accuracy.max() and best.seconds[0] == 0
    assert (
        cells(run, "best_model", "decision_tree").accuracy[0] == plain_cells.query("seed == 0").accuracy.max()
    )
    # The table's other row is its own model, on the same split.
    other = cells(run, "best_seed", "naive_bayes")
    tested = run.predictions.groupby("cell_id").row.agg(frozenset)
    assert tested[other.cell_id[0]] == tested[best.cell_id[0]]
    bayes = cells(run, "", "naive_bayes")
    assert bayes[bayes.cell_id.map(tested) == tested[best.cell_id[0]]].roc_auc.tolist() == [other.roc_auc[0]]

    claim = run.claims.iloc[0]
    assert (claim.rerun, claim.leak_free) == pytest.approx(
        (best.accuracy[0], cells(run, "", "decision_tree").accuracy[0])
    )
    steps = run.experiments[run.experiments.origin_id == claim.candidate_id]
    assert steps.leak_closed.tolist() == ["", "best_seed", "best_model"]
    assert leaders(run.summary, "accuracy").leaks.tolist() == [""]
    assert "keep every split" in (tmp_path / "report.md").read_text()
    assert run_inline(given, tmp_path).manifest["reused"] == len(run.cells)


@pytest.mark.parametrize("seed", range(20))
def test_no_threshold_beats_the_best(seed):
    random = np.random.default_rng(seed)
    y, score = random.integers(2, size=12), random.integers(4, size=12) / 4
    cell = at_best_threshold(HeldOut(0, "probability", np.arange(12), 0 * y, y, 0 * y, score))
    assert (cell.predicted == y).sum() == max(((score >= cut) == y).sum() for cut in np.arange(5) / 4)


def test_a_declared_threshold_is_one_for_all_folds(tmp_path):
    run = run_inline(paper(leaks=["best_threshold"], validation={"folds": 3}, seeds=1), tmp_path)
    cell = cells(run, "best_threshold", "naive_bayes").iloc[0]
    own = run.read("predictions", cells(run, "", "naive_bayes").cell_id)
    assert cell.accuracy == pytest.approx(max(((own.score >= cut) == own.y_true).mean() for cut in own.score))
    assert run.read("folds", [cell.cell_id]).threshold.nunique() == 1


def neighbours(train, test, count):
    X = FRAME.drop(columns="died")
    X = StandardScaler().fit(X.iloc[train]).transform(X)
    return KNeighborsClassifier(count).fit(X[train], FRAME.died[train]).score(X[test], FRAME.died[test])


def sweep(leak, **changes):
    return {"datasets": paper()["experiments"]["one"]["datasets"], "leaks": [leak], "seeds": 1} | changes


@pytest.mark.parametrize("validation", [{"test_size": 0.3}, {"folds": 2}])
def test_tuning_on_the_test_rows_takes_their_best_setting(tmp_path, validation):
    learners, tuning = (
        [{"knn": {"n_neighbors": {"choices": [1, 9, 41]}}}],
        {"trials": 10, "metric": "accuracy"},
    )
    run = run_inline(sweep("tune_on_test", learners=learners, tuning=tuning, validation=validation), tmp_path)
    tests = [rows.to_numpy(int) for _, rows in run.predictions.groupby("fold").row]
    means = [np.mean([neighbours(np.delete(np.arange(200), t), t, k) for t in tests]) for k in (1, 9, 41)]
    assert run.results.accuracy[0] == pytest.approx(max(means)) and run.folds.params.nunique() == 1


def test_scoring_on_training_rows_keeps_the_test_set(tmp_path):
    given = sweep("score_on_training", learners=["knn"], tuning="none", validation={"test_size": 0.3})
    run = run_inline(given, tmp_path)
    test = run.predictions.row.to_numpy(int)
    assert len(test) == 60 and run.results.accuracy[0] == neighbours(np.arange(200), test, 5)


def test_a_repeated_file_has_each_row_three_or_four_times(tmp_path):
    run = run_inline(sweep("repeated_rows", learners=["decision_tree"], tuning="none"), tmp_path)
    assert len(run.predictions) == round(200 * 1025 / 303) and run.predictions.row.count() == 200
    assert run.results.accuracy[0] > 0.95


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (sweep("best_seed", learners=["knn"]), "only a paper file"),
        (paper(leaks=["tune_on_test"]), "something to tune"),
        (paper(leaks=["best_model"], claims=[BAYES]), "needs a `headline`"),
        (paper(seeds_tried=5), "only with the leak best_seed"),
    ],
)
def test_a_leak_that_would_do_nothing_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        make_plan(given)


def table(source, tree, bayes, rows=60, **more):
    shared = {"source": source, "test_rows": rows, **more}
    return [HEADLINE | shared | {"accuracy": tree}, BAYES | shared | {"accuracy": bayes}]


# A whole tree knows its training rows by heart, and naive Bayes does not.
PLANTED = paper(
    seeds=10,
    claims=[
        *table("on training rows", "100.0%", "73.3%"),
        *table("repeated", "97.5%", "73.4%", rows=203),
        *table("Bayes too good", "100.0%", "100.0%"),
        *table("too many positives", "100.0%", "73.3%", test_positives=55),
        *table("honest", "61.7%", "73.3%"),
    ],
)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return run_inline(PLANTED, tmp_path_factory.mktemp("planted"))


def findings(run):
    return run.explanations.merge(run.claims[["claim_id", "source"]]).set_index(["source", "mistake"])


def test_only_the_mistake_that_fits_all_the_printed_figures_is_given(planted):
    found = findings(planted)
    assert set(found.query("finding == 'fits'").index) == {
        ("on training rows", "score_on_training"),
        ("repeated", "repeated_rows"),
    }
    assert found.loc[("on training rows", "score_on_training"), ["mean", "reached"]].tolist() == [1, 1]
    assert found.finding["on training rows", "repeated_rows"] == "size"
    assert found.finding["too many positives", "score_on_training"] == "prevalence"
    assert found.against["Bayes too good", "score_on_training"] == "made/one/5/accuracy"
    assert "honest" not in found.index


def test_the_free_mistakes_follow_from_the_stored_reruns(planted):
    found, by_seed = findings(planted).loc["repeated"], planted.results.pivot(index="seed", columns="learner")
    assert found["mean"]["best_model"] == pytest.approx(by_seed.accuracy.max(axis=1).mean())
    drawn = np.random.default_rng(0).choice(by_seed.accuracy.decision_tree, (20_000, 10)).max(axis=1)
    assert found["mean"]["best_seed"] == pytest.approx(drawn.mean(), abs=0.001)


def test_the_other_rows_are_rerun_only_for_a_mistake_that_reaches_the_claim(planted):
    trials = planted.manifest["papers"][0]["experiments"][0]["trials"]
    headline = {(t["mistake"], seed) for t in trials for seed in t["seeds"]}
    assert len(planted.computed) == len(planted.cells) + len(headline) + 2 * 10 + len(planted.inspections)


def test_the_report_says_when_none_fits_and_accuses_nobody(planted):
    claims = worded_claims(planted)
    said = {c.source: mistakes_sentence(c, planted.explanations) for c in rows_of(claims[claims.headline])}
    assert "none fits" in said["Bayes too good"] and said["honest"] == ""
    assert "repeated rows" in said["repeated"] and "does not show what the authors did" in said["repeated"]
    tables = [each for each in walk(mistakes_blocks(claims, planted.explanations)) if isinstance(each, Table)]
    assert any("the paper prints 100.0%" in plain(row["Does it fit?"]) for row in tables[2].rows)
    assert tuple(MISTAKES) == LEAKS


def test_the_stage_is_reused_and_outlives_its_parts(planted, tmp_path):
    out = shutil.copytree(planted.location, tmp_path / "copy")
    more = PLANTED | {"title": "Another title"}
    again = run_inline(more, out)
    assert set(again.computed.computed_by) == {planted.manifest["invocation"]}
    for part in again.parts.of_kind[CELLS]:
        again.folder.delete(part.files)
    pd.testing.assert_frame_equal(republish(str(out)).explanations, planted.explanations)
    pd.testing.assert_frame_equal(hfsweep.load(out).explanations, planted.explanations)


def test_a_nearly_perfect_figure_is_not_put_down_to_a_lucky_seed(tmp_path, monkeypatch):
    monkeypatch.setattr("hfsweep.plan.mistakes.MOST_SECONDS", 0)
    claim = {"source": "Table 1", "roc_auc": "99.9%", "headline": True}
    changes = {
        "learners": ["naive_bayes"],
        "validation": {"test_size": 0.2, "stratify": False},
        "seeds": 12,
        "claims": [claim],
    }
    found = run_inline(paper(**changes), tmp_path).explanations.set_index("mistake").finding
    assert found["best_seed"] == "too_low" and set(found.drop("best_seed")) == {"too_costly"}
