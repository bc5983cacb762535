"""The built-in papers, rerun on the real data with fewer seeds or a part of their grids."""

import json
import re
from pathlib import Path
from unittest.mock import patch

import pytest
from ruamel.yaml import YAML
from support import needs_data, run_inline

from hfsweep.analysis.ladder import ladder
from hfsweep.analysis.phrases import phrase
from hfsweep.report.claims import worded_claims
from hfsweep.report.document import plain
from hfsweep.report.sections.judgement import claim_sentences
from hfsweep.report.tables import rows_of

ROOT = Path(__file__).parents[2]
VERDICTS = ["possible", "reproduced", "holds"]


def name_of(step):
    return step if isinstance(step, str) else next(iter(step))


def rerun(folder, paper, experiment, seeds, learners=None, keep=lambda claim: True, **changes):
    """Run one experiment, with just `learners` and those of their claims that `keep` accepts."""
    yaml = YAML(typ="safe")
    file = yaml.load(ROOT / "sweeps" / "papers" / f"{paper}.yaml")
    own = file["experiments"][experiment] | {"seeds": seeds} | changes
    if learners:
        own["learners"] = [step for step in own["learners"] if name_of(step) in learners]
        own["claims"] = [c for c in own["claims"] if name_of(c["learner"]) in learners and keep(c)]
    path = folder / f"{paper}.yaml"
    yaml.dump(file | {"experiments": {experiment: own}}, path)
    with patch(
        "hfsweep.plan.papers.plan_trials", return_value=[]
    ):  # The usual mistakes have their own tests.
        run = run_inline(path, folder / "run")
    assert set(run.results["status"]) == {"ok"}
    return run


def headline(run, metric="accuracy"):
    return run.claims[run.claims["headline"] & (run.claims["metric"] == metric)].iloc[0]


def steps(run):
    table = ladder(
        run.claims, run.experiments, run.results, run.rows, lambda ids: run.read("predictions", ids)
    )
    return table.set_index("leak_closed")


@needs_data("heart_failure")
def test_souzas_filter_keeps_the_known_features_and_gives_table_4(tmp_path):
    run = rerun(tmp_path, "souza2025", "filters", 2, ["svm", "knn"])
    table = run.claims[run.claims["source"] == "Table 4"]
    assert len(table) == 20
    # On the three columns left at 0.05, ties for the ninth neighbour are common. Floating-point error in the
    # scaling breaks them, which alone moves the accuracy over two points.
    tied = (table["learner"] == "knn") & table["selector_params"].str.contains("0.05", regex=False)
    gaps = (table["rerun"] - table["claimed"]).abs()
    assert gaps[~tied].max() <= 0.015
    assert gaps[tied].item() <= 0.025
    assert set(run.claims.query("metric != 'features'")["possible"]) == {"yes"}

    folds = run.folds.merge(
        run.results[run.results["candidate_id"].isin(table["candidate_id"])], on="cell_id"
    )
    kept = {
        json.loads(params)["threshold"]: {frozenset(features) for features in its_folds["features"]}
        for params, its_folds in folds.groupby("selector_params")
    }
    (everything,) = kept[1.0]
    assert len(everything) == 12
    expected = dict.fromkeys([1.0, 0.85, 0.75, 0.5], everything) | {
        0.3: everything - {"smoking"},
        0.25: everything - {"smoking"},
        0.2: everything - {"smoking", "time"},
        0.15: {"age", "anaemia", "ejection_fraction", "high_blood_pressure", "platelets", "sex"},
        0.1: {"creatinine_phosphokinase", "serum_sodium", "sex", "time"},
        0.05: {"age", "serum_sodium", "smoking"},
    }
    assert kept == {threshold: {frozenset(features)} for threshold, features in expected.items()}


@needs_data("heart_failure")
def test_souzas_four_feature_network_rests_on_follow_up_time(tmp_path):
    selector = {"correlation": {"threshold": 0.1}}
    run = rerun(
        tmp_path,
        "souza2025",
        "filters",
        2,
        ["rprop_mlp"],
        lambda c: c["selector"] == selector,
        selectors=[selector],
    )
    assert list(headline(run)[VERDICTS]) == ["yes", "yes", "no"]
    features = run.claims.set_index("metric").loc["features"]
    assert list(features[["rerun", "reproduced", "holds"]]) == [1, "yes", "no"]


def test_senans_sixty_scores(tmp_path):
    claims = run_inline(
        {"name": "t", "papers": [{"name": "senan2021", "experiments": ["scores"]}]}, tmp_path
    ).claims
    assert claims["feature"].nunique() == 60
    assert list(claims["rerun"]) == pytest.approx(list(claims["claimed"]), abs=5e-5, rel=0)
    assert set(claims["reproduced"]) == {"yes"}


@needs_data("heart_failure")
def test_senans_forest_row_is_possible_and_the_logistic_row_is_not(tmp_path):
    run = rerun(tmp_path, "senan2021", "heart_failure", 1, ["random_forest", "logistic"], tuning="none")
    table = run.claims.query("source == 'Table 12' and metric == 'accuracy'").set_index(["split", "learner"])
    assert table["possible"].to_dict() == {
        ("test", "random_forest"): "yes",
        ("test", "logistic"): "no",
        ("train", "random_forest"): "no",
        ("train", "logistic"): "unchecked",
    }
    assert list(headline(run)[["nearest_tp", "nearest_tn"]]) == [41, 16]
    assert table.loc["train", "rerun"].notna().all()


def test_the_hybrids_accuracy_fails_all_three_questions(tmp_path):
    claim = headline(rerun(tmp_path, "css2024", "holdout", 8, ["svm_knn"]))
    assert claim["printed"] == "97.6%"
    assert [phrase(claim, question) for question in VERDICTS] == [
        "inconsistent as printed",
        "not reached by our reconstruction",
        "does not hold",
    ]


def test_amins_forest_rests_on_copies_and_filled_cells(tmp_path):
    run = rerun(tmp_path, "amin2025", "plain", 10)
    assert list(headline(run)[["printed", "reproduced", "holds"]]) == ["90.21%", "yes", "no"]
    assert abs(headline(run)["miss"]) < 0.0002
    assert (steps(run)["change"][["duplicates", "label_filled"]] < -0.03).all()


@needs_data("framingham")
def test_zhous_forest_rests_on_oversampling_before_the_split(tmp_path):
    run = rerun(tmp_path, "zhou2024", "binned", 2, ["random_forest"])
    claim = headline(run)
    assert list(claim[["printed", "reproduced", "holds"]]) == ["0.9812", "yes", "no"]
    assert claim["rerun"] == pytest.approx(claim["claimed"], abs=0.02)
    assert claim["leak_free"] == pytest.approx(0.84, abs=0.02)
    assert headline(run, "recall")["leak_free"] == pytest.approx(claim["leak_free_recall"])
    assert claim["leak_free_recall"] < 0.2
    assert claim["reproduced_as"] == "close"
    said = plain(claim_sentences(rows_of(worded_claims(run).query("headline"))[0]))
    assert re.search(
        r"98\.1%.*better than calling everyone healthy \(8.*claimed 99\.7% to 1.*none of 2", said
    )


@needs_data("framingham")
def test_zhous_table_gives_away_its_test_set(tmp_path):
    # The arithmetic reads the printed figures alone, so the models can be tiny.
    text = (ROOT / "sweeps" / "papers" / "zhou2024.yaml").read_text(encoding="utf-8")
    path = tmp_path / "zhou.yaml"
    path.write_text(re.sub(r"(n_estimators|max_iter): \d+", r"\1: 2", text), encoding="utf-8")
    claims = run_inline(path, tmp_path / "run", seeds=1).claims.query("metric == 'accuracy'")
    found = claims[["test_rows", "test_positives", "size_from"]].drop_duplicates()
    assert found.to_numpy().tolist() == [[1438, 686, "table"]]
    assert list(claims["possible"]) == ["yes", "yes", "yes", "no", "yes", "yes"]
    assert list(claims.iloc[3][["learner", "nearest_tp", "nearest_fp"]]) == ["xgboost", 661, 94]


def test_the_manuals_sixth_paper_gets_the_verdicts_that_it_shows(tmp_path):
    page = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8")
    path = tmp_path / "example2024.yaml"
    path.write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    claims = run_inline(path, tmp_path / "run").claims.query("metric == 'accuracy'")
    shown = re.findall(r"^\| `(\w+)`" + r" \| (yes|no|unchecked)" * 3, page, re.MULTILINE)
    assert list(claims[["learner", *VERDICTS]].itertuples(index=False, name=None)) == shown
