"""How often candidates are told apart, rightly and wrongly, and the optimism left in the corrected winner."""

import argparse
import math
from statistics import NormalDist

import numpy as np
import pandas as pd
from simulated_studies import ROWS, as_cell, bootstrap_of, logistic, stratified_folds, tree, untuned_scores

from hfsweep.analysis.bootstrap import only
from hfsweep.analysis.intervals import intervals_from
from hfsweep.analysis.leaderboard import corrected_winner, guessing_gap
from hfsweep.analysis.paired import ERROR_RATE, around, behind_leader, corrected_best, mean_difference

COUNT = 8
SETTING = ["learner", "signal", "overlap", "validation", "seeds", "rule"]
# The share of a column's noise that all candidates have in common, as those of a real sweep do.
OVERLAPS = (0, 0.8)


def simulated_candidates(learner, signals, seeds, rng, overlap=0):
    """Each sees four columns, in which the classes lie its signal apart. Gives each one's cells."""
    y = rng.integers(2, size=ROWS)
    folds = [stratified_folds(y, 5, rng) for _ in range(seeds)]
    own, shared = rng.normal(size=(len(signals), ROWS, 4)), rng.normal(size=(ROWS, 4))
    views = (1 - overlap) ** 0.5 * own + overlap**0.5 * shared + np.multiply.outer(signals, y)[..., None]
    return [
        [as_cell(seed, y, fold, untuned_scores(learner, X, y, fold)) for seed, fold in enumerate(folds)]
        for X in views.astype(np.float32)
    ]


def auc_draws(candidates):
    bootstrap = bootstrap_of(np.arange(ROWS))
    return [bootstrap.draws(cells, only("roc_auc"))["roc_auc"] for cells in candidates]


def bonferroni_over_all_pairs(rivals, leader):
    reach = NormalDist().inv_cdf(1 - ERROR_RATE / 2 / math.comb(len(rivals), 2))
    return [around(mean_difference([(rival, leader)]), reach) for rival in rivals]


RULES = {"hfsweep": behind_leader, "Bonferroni": bonferroni_over_all_pairs}


def called_worse(rule, draws):
    return np.array([high < -1e-12 for *_, high in rule(draws, max(draws, key=lambda each: each.mean))])


def beats_guessing(rule, draws):
    leader = max(draws, key=lambda each: each.mean)
    if rule is bonferroni_over_all_pairs:
        reach = NormalDist().inv_cdf(1 - ERROR_RATE / 2 / math.comb(len(draws) + 1, 2))
        return around(leader, reach)[1] > 0.5
    mean, low, high = intervals_from(
        {"roc_auc": leader}, dict.fromkeys(["roc_auc", "recall", "specificity"], 30)
    )["roc_auc"]
    row = {"metric": "roc_auc", "mean": mean, "common_mean": mean, "low": low, "high": high}
    return guessing_gap(row, corrected_winner(row, draws), None)[2] < 0


def verdicts(learner, signal, studies, overlap=0):
    """For each study, setting and rule: who is called worse among equal candidates, and, where there is a
    signal, among half of them and as many with half their signal."""
    records = []
    for number in range(studies):
        signals = [signal] * COUNT + [signal / 2] * (COUNT // 2 if signal else 0)
        folds = simulated_candidates(learner, signals, 3, np.random.default_rng(number), overlap)
        splits = [[cell.take(cell.fold == 0) for cell in cells] for cells in folds]
        for validation, candidates in (("5 folds", folds), ("single split", splits)):
            for seeds in (1, 3):
                draws = auc_draws([cells[:seeds] for cells in candidates])
                for name, rule in RULES.items():
                    equal = called_worse(rule, draws[:COUNT])
                    found = {
                        "one of 2": called_worse(rule, draws[:2]).any(),
                        "a given one of 8": equal.mean(),
                        "any of 8": equal.any(),
                        "beats guessing": beats_guessing(rule, draws[:COUNT]),
                    }
                    if signal:
                        found["a weaker one"] = called_worse(rule, draws[COUNT // 2 :])[COUNT // 2 :].mean()
                    setting = learner.__name__, signal, overlap, validation, seeds, name
                    records.append(dict(zip(SETTING, setting, strict=True)) | found)
    return pd.DataFrame(records)


def winner_on_noise(learner, seeds):
    """The best AUC of 100 candidates, and its corrected value, as means over 20 data sets."""
    figures = []
    for number in range(20):
        draws = auc_draws(simulated_candidates(learner, [0] * 100, seeds, np.random.default_rng(number)))
        figures.append((max(each.mean for each in draws), corrected_best(draws, 1)))
    return np.mean(figures, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    studies = parser.parse_args().studies
    found = pd.concat(
        verdicts(learner, signal, studies, overlap)
        for learner in (logistic, tree)
        for signal in (0, 0.6)
        for overlap in OVERLAPS
    )
    rates = found.groupby(SETTING).mean()
    print(rates.round(3).to_string(), end="\n\n")
    print(rates.groupby(["signal", "rule"]).agg(["mean", "max"]).round(3).T.to_string(), end="\n\n")
    for learner in (logistic, tree):
        best, corrected = winner_on_noise(learner, 1)
        print(f"{learner.__name__} on noise: best {best:.3f}, corrected {corrected:.3f}")


if __name__ == "__main__":
    main()
