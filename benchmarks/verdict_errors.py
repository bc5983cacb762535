"""How often the verdicts misjudge an honest claim, and how often they pass an inflated one.

Each study draws 300 patients and reruns a linear discriminant on many 80/20 splits. The honest claim is the
accuracy of one further split. The inflated one is 10 points above the mean of all splits.

    python benchmarks/verdict_errors.py [RUN]

With a run's folder, each rerun of its papers' test figures is also judged as a claim, against the others.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from hfsweep.analysis.printed import Printed
from hfsweep.analysis.reproduction import FEW_RERUNS, reproduction
from hfsweep.outcomes.metrics import LOSSES

STUDIES, SPLITS, CLAIMS = 200, 110, 10
PATIENTS, TESTED, COLUMNS = 300, 60, 8


def accuracies(rng: np.random.Generator) -> Iterator[float]:
    y = rng.random(PATIENTS) < 0.45
    x = np.c_[np.ones(PATIENTS), rng.normal(size=(PATIENTS, COLUMNS)) + rng.uniform(0.4, 0.8) * y[:, None]]
    for _ in range(SPLITS):
        test, train = np.split(rng.permutation(PATIENTS), [TESTED])
        weights = np.linalg.solve(x[train].T @ x[train], x[train].T @ y[train])
        yield float(np.mean((x[test] @ weights > 0.5) == y[test]))


def kind(claim: float, reruns: np.ndarray, sign: int = 1) -> str:
    return reproduction(Printed.parse(f"{claim:.4f}"), reruns, sign).kind


def simulated() -> pd.DataFrame:
    rng, judged = np.random.default_rng(0), []
    for _ in range(STUDIES):
        values = np.fromiter(accuracies(rng), float)
        for count in (3, 5, 10, 20, 40, 100):
            judged += [("honest", count, kind(claim, values[:count])) for claim in values[-CLAIMS:]]
            judged.append(("inflated", count, kind(min(values.mean() + 0.1, 1), values[:count])))
    table = pd.DataFrame(judged, columns=["claim", "reruns", "kind"])
    return pd.crosstab([table["claim"], table["reruns"]], table["kind"], normalize="index")


def real(folder: str) -> pd.Series:
    claims = pd.read_parquet(f"{folder}/claims.parquet").query("split == 'test' and seeds >= @FEW_RERUNS + 1")
    kinds = [
        kind(value, np.delete(claim.rerun_values, at), -1 if claim.metric in LOSSES else 1)
        for claim in claims.dropna(subset="reached").itertuples()
        for at, value in enumerate(claim.rerun_values)
    ]
    print(f"{len(kinds):,} reruns, each as a claim; figures with over {FEW_RERUNS} reruns")
    return pd.Series(kinds).value_counts(normalize=True)


def above_the_interval(folder: str) -> pd.Series:
    """By experiment, the share of leak-free reruns whose own accuracy would not hold."""
    claims = pd.read_parquet(f"{folder}/claims.parquet").query("metric == 'accuracy'")
    claims = claims.dropna(subset="leak_free_high").drop_duplicates("leak_free_id")
    results = pd.read_parquet(f"{folder}/results.parquet", columns=["candidate_id", "accuracy"])
    both = claims.merge(results, left_on="leak_free_id", right_on="candidate_id")
    return (both["accuracy"] > both["leak_free_high"]).groupby([both["paper"], both["experiment"]]).mean()


if __name__ == "__main__":
    print((100 * simulated()).round(1))
    for folder in sys.argv[1:]:
        print((100 * real(folder)).round(1), (100 * above_the_interval(folder)).round(1), sep="\n")
