"""Coverage under the rarer ways of validating, for untuned learners.

The truth is here the mean figure over all studies: the leaky protocol has no other.
"""

import argparse

import numpy as np
import pandas as pd
from interval_coverage import coverage, overview
from simulated_studies import (
    ROWS,
    as_cell,
    bootstrap_of,
    draw_patients,
    logistic,
    stratified_folds,
    tree,
    untuned_scores,
)

from hfsweep.analysis.intervals import intervals
from hfsweep.analysis.predictions import MADE

SEEDS = range(5)
ALONE = bootstrap_of(np.arange(ROWS))


def hundred_folds(learner, X, y, rng):
    fold = stratified_folds(y, 100, rng)
    return intervals([as_cell(0, y, fold, untuned_scores(learner, X, y, fold))], ALONE)


def eight_events(learner, X, y, rng):
    kept = (y == 0) | (y.cumsum() <= 8)
    X, y = X[kept], y[kept]
    folds = [stratified_folds(y, 5, rng) for _ in range(3)]
    cells = [as_cell(seed, y, fold, untuned_scores(learner, X, y, fold)) for seed, fold in enumerate(folds)]
    return intervals(cells, ALONE)


def four_sites(learner, X, y, rng):
    site = np.repeat(np.arange(4), [110, 100, 50, 40])
    return intervals([as_cell(0, y, site, untuned_scores(learner, X, y, site))], ALONE)


def three_visits_each(learner, X, y, rng):
    patient = np.arange(ROWS) // 3
    X = X[patient] + np.float32(0.3) * rng.standard_normal(X.shape, np.float32)
    folds = [stratified_folds(y[: ROWS // 3], 5, rng)[patient] for _ in SEEDS]
    y = y[patient]
    cells = [as_cell(seed, y, folds[seed], untuned_scores(learner, X, y, folds[seed])) for seed in SEEDS]
    return intervals(cells, bootstrap_of(patient))


def oversampled_first(learner, X, y, rng):
    cells = []
    for seed in SEEDS:
        source = np.append(np.arange(ROWS), rng.choice(np.flatnonzero(y), ROWS - 2 * y.sum()))
        fold = stratified_folds(y[source], 5, rng)
        cell = as_cell(seed, y[source], fold, untuned_scores(learner, X[source], y[source], fold))
        cell = cell._replace(row=np.where(cell.row < ROWS, cell.row, MADE))
        cells.append(cell.take(np.argsort(fold, kind="stable")))
    return intervals(cells, ALONE)


def external_cohort(learner, X, y, rng):
    score = learner(*draw_patients("weak", ROWS, np.random.default_rng(0)), X)[0]
    return intervals([as_cell(0, y, np.zeros_like(y), score)], ALONE, fixed_model=True)


DESIGNS = (hundred_folds, eight_events, four_sites, three_visits_each, oversampled_first, external_cohort)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=3000, help="number of the first study")
    parser.add_argument("--studies", type=int, default=250)
    options = parser.parse_args()
    records = []
    for number in range(options.first, options.first + options.studies):
        rng = np.random.default_rng(number)
        X, y = draw_patients("weak", ROWS, rng)
        for design in DESIGNS:
            for learner in (logistic, tree):
                found = design(learner, X, y, rng).items()
                records += [(design.__name__, learner.__name__, metric, *bounds) for metric, bounds in found]
    setting = ["design", "learner", "metric"]
    measured = pd.DataFrame(records, columns=[*setting, "mean", "low", "high"])
    table = coverage(
        measured.dropna().assign(truth=measured.groupby(setting)["mean"].transform("mean")), setting
    )
    print(
        overview(table, "design"),
        table.query("coverage < 0.9 or width >= 1.5").round(3).to_string(),
        sep="\n\n",
    )


if __name__ == "__main__":
    main()
