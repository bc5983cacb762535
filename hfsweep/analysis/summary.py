"""summary.parquet: each candidate's metrics, with intervals."""

from collections.abc import Callable

import pandas as pd

from hfsweep.analysis.bootstrap import Bootstrap, Draws
from hfsweep.analysis.intervals import intervals_from, patients_behind
from hfsweep.analysis.predictions import Reader, each_candidate, matching, succeeded

CANDIDATE = [
    "candidate_id",
    "dataset",
    "data_id",
    "selector",
    "selector_params",
    "learner",
    "learner_params",
    "protocol",
    "leaks",
    "splits_id",
    "in_sweep",
]
FIGURES = {"metric": "str", "mean": "float64", "low": "float64", "high": "float64", "seeds": "int64"}


def summarize(
    results: pd.DataFrame,
    rows: pd.DataFrame,
    read: Reader,
    keep: Callable[[str, str, dict[str, Draws]], None] | None = None,
) -> pd.DataFrame:
    """A row for each candidate with a finished cell and each metric that it has (margins have no losses).

    `keep` is shown each data set's name, candidate and draws, which a leaderboard needs too.
    """
    results = succeeded(results)
    records = []
    for (dataset, _), its_results in results.groupby(["dataset", "data_id"]):
        bootstrap = Bootstrap(matching(rows, its_results.iloc[0], "dataset", "data_id"))
        for candidate, cells in each_candidate(its_results, read):
            draws = bootstrap.draws(cells)
            if keep:
                keep(str(dataset), candidate, draws)
            for metric, interval in intervals_from(draws, patients_behind(cells, bootstrap)).items():
                records.append((dataset, candidate, metric, *interval, len(cells)))
    key = ["dataset", "candidate_id"]
    figures = pd.DataFrame(records, columns=[*key, *FIGURES]).astype(FIGURES | dict.fromkeys(key, "str"))
    candidates = results[CANDIDATE].drop_duplicates(key).sort_values(key)
    return candidates.merge(figures, on=key)
