"""Which of a run's candidates are explained, and in which way, and which are tested on a cohort."""

from collections.abc import Iterator, Sequence

import pandas as pd

from hfsweep.analysis.ranking import SAME_SPLITS, contenders, leaders, ranked
from hfsweep.plan.explained import is_named
from hfsweep.selectors import SELECTORS, selector_class
from hfsweep.selectors.base import Filter

FITS_NOTHING = ("baseline", "score")
LINEAR = ("logistic", "cox")


def to_explain(summary: pd.DataFrame, metric: str, asked: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pairs of a `candidate_id` and a task. Where guessing or a score leads, the best model stands in."""
    swept = summary[summary["in_sweep"].astype(bool) & (summary["status"] == "complete")]
    for _, board in ranked(swept, metric).groupby(SAME_SPLITS) if len(swept) else ():
        honest = board[board["leaks"] == ""]
        named = [_named(name, honest) for name in asked]
        models = honest[~honest["learner"].isin(FITS_NOTHING)]
        for candidate_id in pd.concat([models[:1], *named])["candidate_id"].unique():
            yield candidate_id, "importance"
        # A model whose selector builds new columns has no equation, so it comes last.
        linear = honest[honest["learner"].isin(LINEAR)]
        best = linear.sort_values("selector", key=lambda chain: chain.map(_builds_columns), kind="stable")[:1]
        wanted = pd.concat([best, *named])
        for candidate_id in wanted["candidate_id"][wanted["learner"].isin(LINEAR)].unique():
            yield candidate_id, "coefficients"


def to_validate(summary: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Who is tested on a cohort: the leader, each existing score, and the model that a score beat."""
    best = leaders(summary, metric)
    rivals = ranked(contenders(summary), metric).dropna(subset="common_mean")
    scores = rivals[rivals["learner"] == "score"]
    models = rivals[~rivals["learner"].isin(FITS_NOTHING)].drop_duplicates(SAME_SPLITS)
    compared = [best, models.merge(scores[SAME_SPLITS].drop_duplicates()), scores]
    return pd.concat(compared).drop_duplicates(["dataset", "candidate_id"])


def _named(name: str, honest: pd.DataFrame) -> pd.DataFrame:
    by_id = honest[[is_named(each, name) for each in honest["candidate_id"]]] if len(honest) else honest
    return by_id if len(by_id) else honest[honest["learner"] == name][:1]


def _builds_columns(chain: str) -> bool:
    names = [] if chain == "none" else chain.split("+")
    return not all(name in SELECTORS and issubclass(selector_class(name), Filter) for name in names)
