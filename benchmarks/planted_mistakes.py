"""How often a planted mistake is found, and an honest paper is given one. docs/mistakes.md has the results.

The papers are written with plain scikit-learn. Those about one simulated data set go into one paper file,
each as a table of its own, so that they share their reruns. The rule was set on data sets 0 to 8 and 100.
"""

import argparse
import tempfile
import warnings
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_curve
from sklearn.model_selection import GroupShuffleSplit, ParameterSampler
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import hfsweep
from hfsweep.analysis.reruns import Reruns
from hfsweep.engine import Engine, dispatch
from hfsweep.evaluation.evaluate import evaluate
from hfsweep.spec.protocol import LEAKS

LEARNERS = {
    "decision_tree": (
        DecisionTreeClassifier(),
        {"max_depth": range(2, 11), "min_samples_leaf": range(1, 30)},
    ),
    "knn": (KNeighborsClassifier(), {"n_neighbors": range(1, 40), "weights": ["uniform", "distance"]}),
    "logistic": (LogisticRegression(), {"C": np.logspace(-3, 2, 20)}),
    "naive_bayes": (GaussianNB(), {}),
}
UNSAID = {"decision_tree": {"max_depth": 4}, "knn": {"n_neighbors": 15}, "logistic": {"C": 0.1}}
HONEST = ["honest", "honest, other settings"]
# Filled cells are known for one built-in file alone.
KINDS = [*HONEST, *(leak for leak in LEAKS if leak != "label_filled"), "best_seed of 100"]


def simulate(random):
    """A file with two flaws: a later column, and repeated rows."""
    rows, share, signal = random.integers(250, 700), random.uniform(0.2, 0.42), random.uniform(1.2, 2.4)
    X = random.normal(size=(rows, 8))
    risk = signal * (X[:, :4] @ [0.7, 0.5, 0.4, 0.3] + 0.4 * X[:, 0] * X[:, 1]) + random.logistic(size=rows)
    y = (risk > np.quantile(risk, 1 - share)).astype(int)
    frame = pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y, record=range(rows))
    frame["later"] = (2 * y + random.normal(size=rows)).round(3)
    return pd.concat([frame, frame.sample(frac=0.3, random_state=random)], ignore_index=True)


def one_split(frame, kind, test_size, random, names):
    """Each learner's confusion matrix, as (TN, FP, FN, TP)."""
    if kind == "repeated_rows":
        frame = frame.loc[frame.index.repeat(random.choice([3, 4], len(frame), p=[0.62, 0.38]))]
    if kind == "resample_before_split":
        rare = frame[frame.y == 1]
        made = rare.sample(len(frame) - 2 * len(rare), replace=True, random_state=random)
        frame = pd.concat([frame, made.assign(record=-1 - np.arange(len(made)))])
    X = frame.filter(regex="^x|^later" if kind == "outcome_columns" else "^x").to_numpy()
    y = frame.y.to_numpy()
    is_loose = kind in ("duplicates", "repeated_rows")
    splitter = GroupShuffleSplit(1, test_size=test_size, random_state=random.integers(2**31))
    train, test = next(splitter.split(X, groups=np.arange(len(y)) if is_loose else frame.record))
    train = np.arange(len(y)) if kind == "score_on_training" else train
    seen = np.arange(len(y)) if kind == "prepare_before_split" else train
    X = (X - X[seen].mean(axis=0)) / X[seen].std(axis=0)

    matrices = {}
    for name in names:
        (learner, space), state = LEARNERS[name], random.integers(2**31)
        settings = [UNSAID.get(name, {}) if kind == HONEST[1] else {}]
        settings = (
            ParameterSampler(space, 15, random_state=state) if kind == "tune_on_test" and space else settings
        )
        seeded = {"random_state": state} if name == "decision_tree" else {}
        models = [clone(learner).set_params(**each, **seeded).fit(X[train], y[train]) for each in settings]
        answers = [model.predict(X[test]) for model in models]
        if kind == "best_threshold":
            score = models[0].predict_proba(X[test])[:, 1]
            answers = [score >= cut for cut in roc_curve(y[test], score)[2]]
        best = max(answers, key=lambda answer: (answer == y[test]).sum())
        matrices[name] = confusion_matrix(y[test], best).ravel()
    return matrices


def accuracy(matrix):
    return (matrix[0] + matrix[3]) / matrix.sum()


def paper(frame, kind, headline, test_size, random, source):
    def split(seed, names):
        return one_split(frame, kind, test_size, np.random.default_rng(seed), names)

    seeds = random.integers(2**31, size={"best_seed": 10, "best_seed of 100": 100}.get(kind, 1))
    seed = (
        max(seeds, key=lambda seed: accuracy(split(seed, [headline])[headline]))
        if len(seeds) > 1
        else seeds[0]
    )
    matrices = split(seed, [headline, *(name for name in LEARNERS if name != headline)])
    if kind == "best_model":  # It prints the winner alone, under the name of the model that it set out with.
        matrices = {headline: max(matrices.values(), key=accuracy)}
    for name, (tn, fp, fn, tp) in matrices.items():
        yield {
            **{"source": source, "learner": name, "headline": name == headline},
            **{"test_rows": int(tn + fp + fn + tp), "test_positives": int(tp + fn)},
            **{"accuracy": f"{accuracy(matrices[name]):.2%}", "recall": f"{tp / (tp + fn):.2%}"},
        }


def in_this_process(engine, batches, tally):
    for batch in batches:
        yield dispatch.Report(1, list(evaluate(engine.plan.datasets[0], batch)), {"node": "here"})


def study(number, papers):
    random = np.random.default_rng(number)
    frame, headline = simulate(random), list(LEARNERS)[number % 3]
    test_size = float(random.choice([0.2, 0.3]))
    sources = {f"{kind} {n}": kind for kind in KINDS for n in range(papers * (4 if kind in HONEST else 1))}
    claims = [
        row for name, kind in sources.items() for row in paper(frame, kind, headline, test_size, random, name)
    ]
    data = {"name": "made", "frame": frame.drop(columns="record"), "target": "y"}
    experiment = {
        **{"datasets": [data | {"outcome_columns": ["later"]}], "learners": list(LEARNERS), "tuning": "none"},
        **{"validation": {"test_size": test_size, "stratify": False}, "seeds": 40, "claims": claims},
    }
    with (
        tempfile.TemporaryDirectory() as out,
        patch.object(Engine, "reports", in_this_process),
        patch.object(Reruns, "intervals", return_value={}),  # They are slow, and serve only `holds`.
    ):
        run = hfsweep.run({"name": "made", "experiments": {"all": experiment}}, out, report=False, quiet=True)
        headlines, tried = run.claims.query("headline"), run.explanations
    for claim in headlines.itertuples():
        own, kind = tried[tried.claim_id == claim.claim_id], sources[claim.source]
        fitting, mistake = set(own.mistake[own.finding == "fits"]), kind.split()[0]
        yield {
            **{
                "study": number,
                "learner": headline,
                "kind": kind,
                "gain": 100 * (claim.claimed - claim.rerun),
            },
            **{"found": bool(fitting) if kind in HONEST else mistake in fitting, "needed": own.needed.any()},
            "others": len(fitting - {mistake}),
            "finding": "".join(own.finding[own.mistake == mistake]),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=10)
    parser.add_argument("--studies", type=int, default=9, help="simulated data sets")
    parser.add_argument("--papers", type=int, default=5, help="for each data set and mistake")
    parser.add_argument("--csv", help="a file for the single papers")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    numbers = range(options.first, options.first + options.studies)
    table = pd.DataFrame([row for number in numbers for row in study(number, options.papers)])
    if options.csv:
        table.to_csv(options.csv, index=False)
    every, needed = table.groupby("kind"), table[table.needed].groupby("kind")
    columns = {"papers": every.size(), "gain": every.gain.mean(), "found": every.found.mean()}
    columns |= {
        "beyond luck": needed.size(),
        "found there": needed.found.mean(),
        "others": needed.others.mean(),
    }
    print(pd.DataFrame(columns).loc[KINDS].round(3).to_string())


if __name__ == "__main__":
    main()
