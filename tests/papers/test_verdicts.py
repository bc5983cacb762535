"""Verdicts on simulated reruns, whose truth is known."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulated_run import chances, simulated_run
from sklearn import metrics

from hfsweep.analysis.ladder import ladder
from hfsweep.analysis.phrases import phrase
from hfsweep.analysis.verdicts import COLUMNS, judge

SEEDS = list(range(12))
LEAKS = ["prepare_before_split", "duplicates"]


class Audit:
    """An experiment whose accuracy is about 0.93 as published, 0.84 with one leak closed, 0.69 with both."""

    def __init__(self, leaks=LEAKS):
        rng = np.random.default_rng(0)
        y = np.arange(1000) % 2
        protocol = json.dumps({"validation": {"test_size": 0.5}})
        candidates = [
            {
                "scores": [chances(y, strength, rng) for _ in SEEDS],
                "leaks": ",".join(leaks[step:]),
                "protocol": protocol,
            }
            for step, strength in enumerate([3, 2, 1])
        ]
        self.run, self.leaks = simulated_run(y, candidates, test_size=500), leaks
        self.results = self.run.results
        self.experiments = pd.DataFrame(
            {
                "paper": "p",
                "experiment": "e",
                "step": range(3),
                "leak_closed": ["", *leaks],
                "origin_id": "c0",
            }
            | {"candidate_id": ["c0", "c1", "c2"], "leak_free": [False, False, True], "seeds": [SEEDS] * 3}
        )
        self.folds = pd.DataFrame(
            {"cell_id": cell, "features": ["a", "b"] if leaks else ["a"]}
            | {"feature_scores": json.dumps({"a": 12.3456, "b": seed})}
            | {"train_tp": 90, "train_fp": 0, "train_fn": 10, "train_tn": 100}
            for cell, seed, leaks in self.results[["cell_id", "seed", "leaks"]].itertuples(index=False)
        )

    def judge(self, **given):
        claim = {"index": 0, "source": "Table 1", "candidate_id": "c0", "split": "test", "fidelity": "stated"}
        claim |= {"positive": 1, "average": "binary", "headline": [], "figures": {}}
        claim |= dict.fromkeys(["test_rows", "test_positives", "note", "features", "feature_scores"]) | given
        papers = [{"name": "p", "experiments": [{"name": "e", "leaks": self.leaks, "claims": [claim]}]}]
        return judge(papers, self.experiments, self.results, self.run.rows, self.run.read, self.read_folds)

    def read_folds(self, ids):
        return self.folds[self.folds["cell_id"].isin(ids)]

    def claim(self, metric, text, **given):
        return self.judge(figures={metric: text}, **given).iloc[0]

    def cells(self, candidate):
        return [self.run.read([f"{candidate}-{seed}"]) for seed in SEEDS]


@pytest.fixture
def audit():
    return Audit()


@pytest.mark.parametrize(
    ("metric", "text", "reproduced", "holds"),
    [
        ("accuracy", "93%", "typically reproduced", "does not hold"),
        ("accuracy", "70%", "exceeded by our reruns", "holds"),
        ("accuracy", "100%", "not reproduced", "does not hold"),
        ("brier", "0.05", "typically reproduced", "does not hold"),
        ("brier", "0.20", "exceeded by our reruns", "holds"),
        ("log_loss", "0.01", "not reproduced", "does not hold"),
    ],
)
def test_reproducing_and_holding_are_separate_questions(audit, metric, text, reproduced, holds):
    claim = audit.claim(metric, text)
    assert (phrase(claim, "reproduced"), phrase(claim, "holds")) == (reproduced, holds)


def test_an_assumed_model_is_only_not_reached(audit):
    claim = audit.claim("accuracy", "99.8%", fidelity="assumed", test_rows=200)
    assert phrase(claim, "reproduced") == "not reached by our reconstruction"
    assert phrase(claim, "possible") == "inconsistent as printed"
    assert abs(claim["miss"]) == pytest.approx(0.002)


def test_the_intervals_are_the_prediction_interval_and_the_summarys(audit):
    claim, values = audit.claim("accuracy", "93.5%"), audit.results.query("candidate_id == 'c0'")["accuracy"]
    low, high = stats.t.interval(0.95, 11, values.mean(), values.std() * np.sqrt(1 + 1 / 12))
    assert list(claim[["rerun_low", "rerun_high"]]) == pytest.approx([low - 0.02, high + 0.02])
    assert claim["rerun_values"] == pytest.approx(list(values))
    assert 0 < claim["reached"] == (values >= 0.935).mean() < 1
    summary = audit.run.summary.query("candidate_id == 'c2' and metric == 'accuracy'").iloc[0]
    leak_free = claim[["leak_free", "leak_free_low", "leak_free_high"]]
    assert list(leak_free) == pytest.approx(list(summary[["mean", "low", "high"]]))


@pytest.mark.parametrize(
    ("positive", "average"), [(0, "binary"), (1, "macro"), (1, "weighted"), (1, "micro")]
)
def test_a_claim_is_judged_for_its_own_class_and_averaging(audit, positive, average):
    claim = audit.claim("precision", "0.9", positive=positive, average=average)
    for column, candidate in [("rerun", "c0"), ("leak_free", "c2")]:
        each = [
            metrics.precision_score(cell["y_true"], cell["y_pred"], pos_label=positive, average=average)
            for cell in audit.cells(candidate)
        ]
        assert claim[column] == pytest.approx(np.mean(each))


def test_average_precision_of_the_other_class(audit):
    each = [metrics.average_precision_score(1 - cell["y_true"], -cell["score"]) for cell in audit.cells("c0")]
    assert audit.claim("average_precision", "0.9", positive=0)["rerun_values"] == pytest.approx(each)


def test_training_figures_are_rerun_but_never_hold(audit):
    recall, auc = audit.judge(figures={"recall": "90%", "roc_auc": "1.00"}, split="train").to_dict("records")
    assert (recall["rerun"], recall["reproduced"], recall["holds"]) == (
        pytest.approx(0.9),
        "yes",
        "unchecked",
    )
    assert (auc["possible"], auc["reproduced"], auc["holds"]) == ("unchecked",) * 3


def test_only_the_experiments_own_seeds_count_and_one_is_too_few(audit):
    audit.experiments["seeds"] = [[3]] * 3
    claim = audit.claim("accuracy", "93%")
    assert claim["rerun_values"] == [audit.results.set_index("cell_id").loc["c0-3", "accuracy"]]
    assert (claim["reproduced"], claim["holds"]) == ("unchecked", "no")


def test_a_yes_that_only_a_wide_interval_would_allow_is_unchecked(audit):
    audit.experiments["seeds"] = [[0, 1]] * 3
    near, far = (
        audit.claim("accuracy", f"{audit.results['accuracy'][:2].mean():.1%}"),
        audit.claim("accuracy", "99%"),
    )
    assert (near["reproduced"], near["reproduced_why"]) == ("yes", "")
    assert far["reproduced"] == "unchecked"
    assert "2 reruns are too few" in far["reproduced_why"]


def test_failed_and_missing_cells_are_left_out_and_counted(audit):
    audit.results.loc[0, ["status", "tp", "fp", "fn", "tn"]] = ["failed", *[np.nan] * 4]
    audit.results = audit.results.drop(index=1)
    claim = audit.claim("accuracy", "93%")
    assert (claim["seeds"], claim["planned_seeds"], claim["reproduced"]) == (10, 12, "yes")
    assert "10 of the 12" in claim["reproduced_why"]


@pytest.mark.parametrize("left", ["failed", "missing"])
def test_the_arithmetic_needs_no_cell(audit, left):
    audit.results = audit.results.assign(status="failed") if left == "failed" else audit.results[:0]
    claims = audit.judge(
        figures={"accuracy": "93.1%", "roc_auc": "0.9"},
        test_rows=200,
        features=["a"],
        feature_scores={"a": "1"},
        headline=["accuracy"],
    )
    assert list(claims["possible"]) == ["no", "unchecked", "unchecked", "unchecked"]
    assert {*claims["reproduced"], *claims["holds"]} == {"unchecked"}
    steps = ladder(claims, audit.experiments, audit.results, audit.run.rows, audit.run.read)
    assert list(steps["seeds"]) == [0, 0, 0]
    assert steps["mean"].isna().all()


def test_a_changed_prevalence_withholds_a_yes_but_not_a_no():
    audit = Audit(["resample_before_split", "duplicates"])
    assert audit.claim("accuracy", "60%")["holds"] == "yes"
    audit.results.loc[audit.results["candidate_id"] == "c2", "tn"] += 400
    claims = audit.judge(figures={"accuracy": "60%", "precision": "60%", "recall": "60%", "f1": "99%"})
    assert list(claims["holds"]) == ["unchecked", "unchecked", "yes", "no"]


@pytest.mark.parametrize(
    ("features", "verdicts"), [(["b", "a"], ["yes", "no"]), (["a"], ["no", "yes"]), (["c"], ["no", "no"])]
)
def test_kept_features(audit, features, verdicts):
    assert list(audit.judge(features=features).iloc[0][["reproduced", "holds"]]) == verdicts


@pytest.mark.parametrize(
    ("feature", "text", "verdict"),
    [
        ("a", "12.35", "yes"),
        ("a", "12.34", "yes"),
        ("a", "12.36", "no"),
        ("b", "6.000", "yes"),
        ("z", "1", "unchecked"),
    ],
)
def test_feature_scores_are_held_to_their_last_digit_unless_they_vary(audit, feature, text, verdict):
    assert audit.judge(feature_scores={feature: text}).iloc[0]["reproduced"] == verdict


def test_the_ladder_closes_the_leaks_in_turn(audit):
    claims = audit.judge(figures={"accuracy": "93%", "f1": "93%"}, headline=["accuracy"])
    steps = ladder(claims, audit.experiments, audit.results, audit.run.rows, audit.run.read)
    means = audit.results.groupby("candidate_id")[["accuracy", "roc_auc"]].mean()
    assert list(steps["origin"]) == ["", "the protocol", "the downloaded file"]
    assert steps[["mean", "roc_auc"]].to_numpy() == pytest.approx(means.to_numpy())
    assert list(steps["change"][1:]) == pytest.approx(np.diff(means["accuracy"]))
    assert list(steps["baseline"]) == pytest.approx(list(1 - steps["prevalence"]))


def test_the_table_has_the_same_types_with_and_without_claims(audit, tmp_path):
    empty = judge([], audit.experiments[:0], audit.results, audit.run.rows, audit.run.read, audit.read_folds)
    full = audit.judge(figures={"accuracy": "93%"}, features=["a"], feature_scores={"a": "1"})
    assert list(empty) == list(COLUMNS)
    assert empty.dtypes.equals(full.dtypes)
    assert ladder(empty, audit.experiments, audit.results, audit.run.rows, audit.run.read).empty
    full.to_parquet(tmp_path / "claims.parquet")
    assert pd.read_parquet(tmp_path / "claims.parquet")["claim_id"].is_unique
