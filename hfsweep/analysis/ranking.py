"""Which candidate is best."""

from collections.abc import Iterable, Mapping

import pandas as pd

from hfsweep.outcomes import METRICS

# Candidates are ranked and paired only where these agree.
SAME_SPLITS = ["dataset", "splits_id"]
SELECTOR = ["selector", "selector_params"]
CHANCE = {name: metric.chance for name, metric in METRICS.items() if metric.chance is not None}
# Where the splits cannot give the ranking metric, the first of these that every candidate has ranks.
STAND_INS = ("roc_auc", "brier", "balanced_accuracy")


def direction(metric: str) -> int:
    return METRICS[metric].direction


def contenders(summary: pd.DataFrame) -> pd.DataFrame:
    """The rows that are ranked: the sweep's, and on data that only papers use, their leak-free reruns."""
    swept = summary.groupby(["dataset", "data_id"])["in_sweep"].transform("any").astype(bool)
    return summary[summary["in_sweep"].astype(bool) | (~swept & (summary["leaks"] == ""))]


def may_lead(candidates: pd.DataFrame) -> pd.DataFrame:
    """The complete, leak-free contenders. Until a model is complete, those without a failure stand in."""
    honest = contenders(candidates).query("leaks == ''")
    boards = [honest[name] for name in SAME_SPLITS]
    is_model, complete = honest["learner"] != "baseline", honest["status"] == "complete"
    waiting = ~(is_model & complete).groupby(boards).transform("any").astype(bool)
    fit = complete | (waiting & (honest["status"] == "unfinished"))
    # Guessing does not win by default where every model has a failure.
    contested = (is_model & fit).groupby(boards).transform("any") | (~is_model).groupby(boards).transform(
        "all"
    )
    return honest[fit & contested.astype(bool)]


def common_seeds(seeds_of_each: Iterable[Iterable[int]]) -> set[int]:
    """The seeds that all have, but for those who have none in common with the ones that ran most."""
    common: set[int] = set()
    for seeds in sorted(map(sorted, seeds_of_each), key=lambda seeds: (-len(seeds), seeds)):
        common = common.intersection(seeds) or common or set(seeds)
    return common


def common_means(by_seed: Mapping[int, Mapping[int, float]]) -> dict[int, float]:
    """Given each rival's figure by seed, the mean over the common seeds of each rival that has them."""
    common = sorted(common_seeds(by_seed.values()))
    return {
        rival: sum(figures[seed] for seed in common) / len(common)
        for rival, figures in by_seed.items()
        if common and figures.keys() >= set(common)
    }


def ranked(summary: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The summary rows of the metric or its stand-in, best first, but leak-free ones that cannot lead last.

    Among equals, one without a selector comes first.
    """
    boards = [_ranking_rows(board, metric) for _, board in summary.groupby(SAME_SPLITS)]
    scored = pd.concat([summary[:0], *boards])
    figure = scored["common_mean"].fillna(scored["mean"]).round(12)
    keys = scored.assign(
        barred=scored["common_mean"].isna() & (scored["leaks"] == ""),
        loss=-scored["metric"].map(direction).astype(float) * figure,
        selects=scored["selector"] != "none",
    )
    order = ["barred", "loss", "selects", "learner", "selector", "candidate_id"]
    return keys.sort_values(order)[summary.columns]


def _ranking_rows(board: pd.DataFrame, metric: str) -> pd.DataFrame:
    for name in (metric, *STAND_INS):
        rows = board[(board["metric"] == name) & board["mean"].notna()]
        if len(rows) >= (1 if name == metric else board["candidate_id"].nunique()):
            break
    return rows


def leaders(summary: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The leader of each data set and way of splitting it, if it has one, as summary rows."""
    best = ranked(contenders(summary), metric).dropna(subset="common_mean").drop_duplicates(SAME_SPLITS)
    return best.sort_values(SAME_SPLITS, ignore_index=True)
