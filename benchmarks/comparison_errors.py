"""How often equally good candidates are told apart, and how much optimism is left in the corrected winner."""

import argparse

import numpy as np
import pandas as pd
from simulated_studies import ROWS, as_cell, bootstrap_of, logistic, stratified_folds, tree, untuned_scores

from hfsweep.analysis.bootstrap import only
from hfsweep.analysis.leaderboard import standings
from hfsweep.analysis.paired import corrected_best


def equal_candidates(learner, count, signal, seeds, rng):
    """Each sees four columns of its own, all equally informative. Gives each one's cells."""
    y = rng.integers(2, size=ROWS)
    folds = [stratified_folds(y, 5, rng) for _ in range(seeds)]
    views = (rng.normal(size=(count, ROWS, 4)) + signal * y[:, None]).astype(np.float32)
    return [
        [as_cell(seed, y, fold, untuned_scores(learner, X, y, fold)) for seed, fold in enumerate(folds)]
        for X in views
    ]


def auc_draws(candidates):
    bootstrap = bootstrap_of(np.arange(ROWS))
    return [bootstrap.draws(cells, only("roc_auc"))["roc_auc"] for cells in candidates]


def any_told_apart(draws):
    entries = [{"candidate_id": index, "leaks": "", "metric": "roc_auc"} for index in range(len(draws))]
    leader = max(entries, key=lambda entry: draws[entry["candidate_id"]].mean)
    return any(entry["standing"] == "worse" for entry in standings(entries, leader, dict(enumerate(draws))))


def false_differences(learner, signal, studies):
    """For each study and setting, whether any of 2, and of 8, equal candidates was called worse."""
    records = []
    for number in range(studies):
        folds = equal_candidates(learner, 8, signal, 3, np.random.default_rng(number))
        splits = [[cell.take(cell.fold == 0) for cell in cells] for cells in folds]
        for validation, candidates in (("5 folds", folds), ("single split", splits)):
            every_seed = auc_draws(candidates)
            one_seed = auc_draws([cells[:1] for cells in candidates])
            for seeds, draws in ((1, one_seed), (3, every_seed)):
                pairs = np.mean([any_told_apart(draws[first : first + 2]) for first in range(0, 8, 2)])
                records.append((learner.__name__, signal, validation, seeds, pairs, any_told_apart(draws)))
    return pd.DataFrame(records, columns=["learner", "signal", "validation", "seeds", "of 2", "of 8"])


def winner_on_noise(learner, seeds):
    """The best AUC of 100 candidates, and its corrected value, as means over 20 data sets."""
    figures = []
    for number in range(20):
        draws = auc_draws(equal_candidates(learner, 100, 0, seeds, np.random.default_rng(number)))
        figures.append((max(each.mean for each in draws), corrected_best(draws, 1)))
    return np.mean(figures, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    studies = parser.parse_args().studies
    errors = pd.concat(
        false_differences(learner, signal, studies) for learner in (logistic, tree) for signal in (0, 0.6)
    )
    print(errors.groupby(["learner", "signal", "validation", "seeds"]).mean().round(3).to_string())
    for learner, seeds in ((logistic, 1), (logistic, 3), (tree, 1)):
        best, corrected = winner_on_noise(learner, seeds)
        print(f"{learner.__name__}, {seeds} seeds, on noise: best {best:.3f}, corrected {corrected:.3f}")


if __name__ == "__main__":
    main()
