"""Which candidate is best."""

import pandas as pd

from hfsweep.evaluation.metrics import LOSSES

# Candidates are ranked and paired only where these agree.
SAME_SPLITS = ["dataset", "splits_id"]
SELECTOR = ["selector", "selector_params"]


def direction(metric: str) -> int:
    """1 if more is better, -1 if less is."""
    return -1 if metric in LOSSES else 1


def ranked(summary: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The summary rows of one metric, best first. Among equals, one without a selector comes first."""
    scored = summary[(summary["metric"] == metric) & summary["mean"].notna()]
    keys = scored.assign(
        loss=-direction(metric) * scored["mean"].round(12), selects=scored["selector"] != "none"
    )
    return keys.sort_values(["loss", "selects", "learner", "selector", "candidate_id"])[summary.columns]


def leaders(summary: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The best leak-free candidate of each data set and way of splitting it, as summary rows."""
    best = ranked(summary[summary["leaks"] == ""], metric).drop_duplicates(SAME_SPLITS)
    return best.sort_values(SAME_SPLITS, ignore_index=True)
