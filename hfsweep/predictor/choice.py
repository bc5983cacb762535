"""Which of a run's candidates to refit."""

from typing import Any

import pandas as pd

from hfsweep.analysis.ranking import SAME_SPLITS, leaders, ranked
from hfsweep.errors import InputError, unknown

SHORTEST_ID = 4


def choose(
    summary: pd.DataFrame, metric: str, candidate: str | None, dataset: str | None
) -> "pd.Series[Any]":
    """A row of the summary. `candidate` is an id or its start, or a learner, whose best one is meant."""
    options = ranked(summary, metric)
    if options.empty:
        raise InputError("the run has no finished candidate to refit. `hfsweep status` says why.")
    if dataset is not None:
        if dataset not in (names := list(options["dataset"].unique())):
            raise InputError(unknown("data set of this run", dataset, names))
        options = options[options["dataset"] == dataset]
    if candidate is not None:
        by_id = options[options["candidate_id"].str.startswith(candidate)]
        if len(candidate) >= SHORTEST_ID and len(by_id):
            if len(by_id) > 1:
                raise InputError(f"{len(by_id)} candidates' ids start with {candidate!r}. Give more of it.")
            return by_id.iloc[0]
        if candidate not in (learners := list(options["learner"].unique())):
            raise InputError(
                unknown("candidate", candidate, learners)
                + " A `candidate_id` from summary.parquet works too."
            )
        options = options[options["learner"] == candidate]

    options = options[options["in_sweep"]] if options["in_sweep"].any() else options
    honest = options[options["leaks"] == ""]
    if honest.empty:
        raise InputError(
            "these candidates were all evaluated with a leak, so their ranking cannot be trusted. "
            "Run the sweep without `leaks`, or name one by its `candidate_id`."
        )
    best = honest.drop_duplicates(SAME_SPLITS)
    if candidate is None and best["dataset"].nunique() == 1:
        best = leaders(summary, metric).merge(best[SAME_SPLITS])
    if best.empty:
        raise InputError(
            "every model failed or timed out on some seed, so none is best. `hfsweep status` says why. "
            "Mend that and run the sweep again, or name one with --candidate."
        )
    if best["dataset"].nunique() > 1:
        listed = ", ".join(best["dataset"].unique())
        raise InputError(f"the run has several data sets: {listed}. Choose one with --dataset.")
    if len(best) > 1:
        raise InputError(
            "the candidates were split in different ways and cannot be ranked together. "
            f"Name one of the leaders with --candidate: {', '.join(best['candidate_id'])}."
        )
    return best.iloc[0]
