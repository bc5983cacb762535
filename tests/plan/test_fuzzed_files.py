"""However a sweep or paper file is damaged, planning takes it or raises InputError."""

import json
import random
import re
from contextlib import suppress

import pytest
from support import toy_frame

from hfsweep import InputError
from hfsweep.plan import make_plan

GRID = """
datasets: [{name: ward, path: ward.csv, target: died, positive: 1, drop: [noise], where: {age: {low: 30}}}]
selectors: [none, [{chi2: {k: {grid: [2, all]}}}, correlation], {crosses: {left: [age], widths: {age: 5}}}]
learners: [{logistic: {C: {low: 0.1, high: 1, log: true}, class_weight: {0: 1, 1: 2}}}]
validation: {folds: 2, stratify: true}
tuning: {trials: 2, metric: auc}
prepare: {scale: minmax, bins: {age: [50, 60]}}
threshold: {sensitivity: 0.9}
calibrate: sigmoid
resample: smote
leaks: [duplicates]
seeds: [0]
timeout: 60
about: Words
"""
TREES = """
datasets: [{path: ward.csv, target: died, drop: [pain, pressure], missing: [-9], subgroups: [smoker]}]
learners: [{xgboost: {monotone_constraints: {age: 1}, interaction_constraints: [[0, 1]], eta: 1}},
  {voting: {members: [{knn: {metric_params: {w: [1, 2, 1]}}}, {pnn: {theta_plus: 0.5}}], voting: soft}}]
validation: {test_size: 0.3}
metric: recall
papers: [{name: other.yaml, experiments: [one], seeds: 1}]
name: trees
"""
PAPER = """
name: study
title: Words
notes: [Words]
experiments: {one: {datasets: [{path: ward.csv, target: died}], learners: [{knn: {p: 1}}], selectors: [chi2],
  seeds: 1, tuning: none, leaks: [prepare_before_split], assumptions: [Words],
  claims: [{source: Table 1, dataset: ward, selector: chi2, learner: {knn: {p: 1}}, ppv: "90%", test_rows: 20,
    headline: [ppv], average: macro, positive: 0, features: [age], feature_scores: {age: "1.5"}}]}}
"""
VALUES = [
    *("null", "true", "0", "-1", "1.5", ".nan", ".inf", "1e999", "9" * 25, "9" * 400, "0o8", "2024-13-45"),
    *("''", "x", "age", "none", "grid", "'a: b'", "a:b", "':'", "~", "=", "<<", "'~x/y'", "x" * 300, "é"),
    *("[]", "{}", "[[]]", "[null]", "[x, 1]", "{x: 1, 2: 3}", "{null: 1}", "{[a]: 1}", "{{a: 1}: 1}"),
    *("{grid: [[], {}]}", "{choices: [null]}", "{low: 1, high: 1}", "{<<: 1}", "&a [*a]", "*a"),
    *('"\\ud800"', '"\\0"', '"\\U99999999"', "!!int x", "!!int ''", "!!bool x", "!!float x", "!!binary AA=="),
    *("!!set {a}", "!!str [a]", "!!map x", "!!seq x", "!!null x", "!!timestamp [a]", "!x y"),
]
MARKS = [*"\n\t :-?[]{},#&*!|>'\"%@\\\ufeff\x00\x85", "\n---\n", "\n%YAML 1.9\n---\n", "\n%TAG ! %ff\n---\n"]
PIECES = r"[\w.]+|\"[^\"]*\"", r"\[[^\[\]]*\]", r"\{[^{}]*\}", r"(?m)(?<=: ).*$"


def damaged(text, chance):
    if chance.random() < 0.15:
        at = chance.randrange(len(text))
        return text[:at] + chance.choice(MARKS) + text[at + chance.randrange(3) :]
    piece = chance.choice(list(re.finditer(chance.choices(PIECES, [6, 1, 1, 1])[0], text)))
    return text[: piece.start()] + chance.choice(VALUES) + text[piece.end() :]


@pytest.mark.parametrize("text", [GRID, TREES, PAPER], ids=["grid", "trees", "paper"])
def test_only_input_errors_come_out_of_planning(tmp_path, text):
    toy_frame(60).to_csv(tmp_path / "ward.csv", index=False)
    (tmp_path / "other.yaml").write_text(PAPER)
    (file := tmp_path / "sweep.yaml").write_text(text)
    assert make_plan(file).candidates
    chance = random.Random(0)
    for _ in range(60):
        file.write_text(damaged(text, chance))
        with suppress(InputError):
            json.dumps(make_plan(file).manifest, ensure_ascii=False).encode()
