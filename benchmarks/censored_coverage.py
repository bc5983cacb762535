"""How often the 95% intervals cover a known truth when patients are censored. See docs/statistics.md.

The truth is what the procedure's models score on fresh patients who are all followed to the horizon.
Harrell's C depends on the censoring, so its truth is from fresh patients who are censored like the study's.
"""

import argparse

import numpy as np
import pandas as pd
from interval_coverage import coverage, overview
from simulated_studies import ROWS, SLOPES, as_cell, bootstrap_of, stratified_folds
from sklearn.tree import DecisionTreeRegressor

from hfsweep.analysis.intervals import intervals
from hfsweep.learners.cox import Cox
from hfsweep.outcomes import METRICS
from hfsweep.outcomes.observed import FollowUp

LOSS = {"light": 0.2, "heavy": 1.0}
"""Rates of censoring, by which about 15% and half of the patients are lost before the horizon of 1."""
FRESH_ROWS, SEEDS, FOLDS = 1000, 3, 5
SETTING = ["censoring", "learner", "validation", "seeds", "metric"]


def draw(count, loss, rng):
    """The predictors, the follow-up, and what it would be without censoring."""
    X = rng.normal(size=(count, len(SLOPES)))
    event = rng.exponential(size=count) / (0.35 * np.exp(0.6 * (X @ SLOPES + 0.4 * X[:, 0] * X[:, 1])))
    lost = rng.exponential(size=count) / loss
    return (
        X,
        FollowUp(np.minimum(event, lost), 1 * (event < lost), 1),
        FollowUp(event, np.ones(count, int), 1),
    )


def cox(X, follow_up, new):
    return Cox().fit(X, follow_up).predict_proba(new)[:, 1]


def tree(X, follow_up, new):
    known = follow_up.is_known
    model = DecisionTreeRegressor(min_samples_leaf=5, random_state=0)
    return model.fit(X[known], follow_up.y[known], follow_up.weights[known]).predict(new)


def figures(follow_up, score):
    columns = {"y_pred": 1 * (score > 0.5), "score": score, "fold": np.zeros(len(score))}
    return FollowUp.results(follow_up.truth() | columns, "probability")


def true_figures(learner, X, follow_up, loss, rng, rows=FRESH_ROWS):
    fresh, censored, complete = draw(rows, loss, rng)
    score = learner(X, follow_up, fresh)
    return figures(complete, score) | {"c_index": figures(censored, score)["c_index"]}


def cell_of(seed, follow_up, fold, score):
    return as_cell(seed, follow_up.y, fold, score)._replace(follow_up=follow_up, weight=follow_up.weights)


def study(censoring, learner, number):
    rng, bootstrap = np.random.default_rng(number), bootstrap_of(np.arange(ROWS))
    X, follow_up, _ = draw(ROWS, LOSS[censoring], rng)
    cells = []
    for seed in range(SEEDS):
        fold, score = stratified_folds(follow_up.strata, FOLDS, rng), np.empty(ROWS)
        for test in fold == np.arange(FOLDS)[:, None]:
            training = X[~test], follow_up.take(~test)
            score[test] = learner(*training, X[test])
        cells.append(cell_of(seed, follow_up, fold, score))
    truth = true_figures(learner, *training, LOSS[censoring], rng)
    for validation, own in (("5 folds", cells), ("single split", [c.take(c.fold == 0) for c in cells])):
        for seeds in (1, SEEDS):
            for metric, found in intervals(own[:seeds], bootstrap).items():
                yield censoring, learner.__name__, validation, seeds, metric, *found, truth[metric]


def external(censoring, learner, numbers):
    rng, bootstrap = np.random.default_rng(0), bootstrap_of(np.arange(ROWS))
    development = draw(ROWS, LOSS[censoring], rng)[:2]
    truth = true_figures(learner, *development, LOSS[censoring], rng, 200 * FRESH_ROWS)
    for number in numbers:
        X, follow_up, _ = draw(ROWS, LOSS[censoring], np.random.default_rng(number))
        cell = cell_of(0, follow_up, np.zeros(ROWS, int), learner(*development, X))
        for metric, found in intervals([cell], bootstrap, fixed_model=True).items():
            yield censoring, learner.__name__, "external cohort", 1, metric, *found, truth[metric]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="number of the first study")
    parser.add_argument("--studies", type=int, default=300)
    options = parser.parse_args()
    numbers, records = range(options.first, options.first + options.studies), []
    for censoring in LOSS:
        for learner in (cox, tree):
            records += [record for number in numbers for record in study(censoring, learner, number)]
            records += external(censoring, learner, numbers)
    measured = pd.DataFrame(records, columns=[*SETTING, "mean", "low", "high", "truth"])
    assert set(measured["metric"]) == set(METRICS)
    table = coverage(measured.assign(truth=measured.groupby(SETTING)["truth"].transform("mean")), SETTING)
    print(overview(table, ["censoring", "metric"]), overview(table, ["censoring", "validation"]), sep="\n\n")
    print(overview(table, "censoring"), f"\nOf {len(table)} settings, these cover under 90%:")
    print(table.query("coverage < 0.9").round(3).to_string())


if __name__ == "__main__":
    main()
