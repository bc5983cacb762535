"""How often the 95% intervals cover a known truth, and how wide they are. docs/statistics.md has the results.

The rule was set on studies 0 to 249 and 1000 to 1499 of each population. The default here is 400 others.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from simulated_studies import LEARNERS, ROWS, as_cell, bootstrap_of, studies

from hfsweep.analysis.intervals import intervals
from hfsweep.outcomes.metrics import BINARY_METRICS
from hfsweep.proportions import Z

SETTING = ["population", "learner", "validation", "seeds", "metric"]


def measured_intervals(population, drawn):
    """A row for each study, setting and metric. A seed's first fold serves as its single split."""
    bootstrap = bootstrap_of(np.arange(ROWS))
    truth = np.mean([on_fresh for *_, on_fresh in drawn], axis=0)
    records = []
    for y, fold, scores, on_fresh in drawn:
        for index, learner in enumerate(LEARNERS):
            tuned = "tuned by" in learner
            folds = [as_cell(seed, y, fold[seed], scores[index, seed], tuned) for seed in range(len(fold))]
            splits = [cell.take(cell.fold == 0) for cell in folds]
            for validation, cells in (("5 folds", folds), ("single split", splits)):
                for seeds in (1, 3, len(fold)):
                    found = intervals(cells[:seeds], bootstrap)
                    records += [
                        (population, learner, validation, seeds, metric, *found[metric], true, own)
                        for metric, true, own in zip(
                            BINARY_METRICS, truth[index], on_fresh[index], strict=True
                        )
                    ]
    return pd.DataFrame(records, columns=[*SETTING, "mean", "low", "high", "truth", "own_models"])


def coverage(measured, by):
    """`width` is the median width over the ideal: 2 × 1.96 × the estimate's root mean squared error.

    Intervals that are withheld do not count.
    """
    measured = measured.dropna(subset="low")
    settings = measured.assign(
        covered=measured["truth"].between(measured["low"], measured["high"]),
        width=measured["high"] - measured["low"],
        squared_error=(measured["mean"] - measured["truth"]) ** 2,
    ).groupby(by, sort=False)
    ideal = 2 * Z * settings["squared_error"].mean() ** 0.5
    return pd.DataFrame({"coverage": settings["covered"].mean(), "width": settings["width"].median() / ideal})


def overview(table, by):
    return table.groupby(by, sort=False).agg(["min", "median", "max"]).round(3).to_string()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=2000, help="number of the first study")
    parser.add_argument("--studies", type=int, default=400, help="studies of each population")
    parser.add_argument("--cache", type=Path, help="folder that keeps the fitted studies between runs")
    options = parser.parse_args()
    numbers = range(options.first, options.first + options.studies)
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        measured = pd.concat(
            measured_intervals(name, studies(name, numbers, cache)) for name in ("strong", "weak")
        )
    table = coverage(measured, SETTING)
    print(overview(table, "metric"), overview(table, ["validation", "seeds"]), sep="\n\n")
    print(f"\nWithheld in {measured[measured['low'].isna()].groupby(SETTING).ngroups} settings.")
    missed = table.query("coverage < 0.9 or width >= 1.5")
    print(f"\n{len(missed)} of {len(table)} cover under 90% or are 1.5 times the ideal or wider:")
    print(missed.round(3).reset_index().to_string(index=False))
    own = coverage(measured.assign(truth=measured["own_models"]), SETTING)[["coverage"]]
    print(
        "\nCoverage of what each study's own models score on fresh patients:",
        overview(own, "metric"),
        sep="\n",
    )


if __name__ == "__main__":
    main()
