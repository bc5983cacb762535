"""The verdicts in words. They describe numbers and protocols, never people."""

from typing import Any

from hfsweep.analysis.ranking import direction
from hfsweep.outcomes import METRICS

QUESTIONS = ["possible", "reproduced", "holds"]
PLAIN = {
    "possible": {"yes": "possible", "no": "inconsistent as printed"},
    "reproduced": {"yes": "reproduced", "no": "not reproduced"},
    "holds": {"yes": "holds", "no": "does not hold"},
}
LEAK_ORIGINS = {
    "best_seed": "the protocol",
    "best_model": "the protocol",
    "best_threshold": "the protocol",
    "tune_on_test": "the protocol",
    "score_on_training": "the protocol",
    "resample_before_split": "the protocol",
    "prepare_before_split": "the protocol",
    "repeated_rows": "the downloaded file",
    "duplicates": "the downloaded file",
    "label_filled": "the downloaded file",
    "outcome_columns": "the question asked",
}
ORDER_CAVEAT = "What closing a leak costs depends on which leaks were closed before it."


def phrase(claim: Any, question: str) -> str:
    """The verdict `question` of a row of claims.parquet, given as a series or a dict."""
    if question == "reproduced" and claim[question] == "no":
        metric = claim["metric"]
        if metric in METRICS and direction(metric) * (claim["rerun"] - claim["claimed"]) > 0:
            return "exceeded by our reruns"
        if claim["fidelity"] == "assumed":
            return "not reached by our reconstruction"
    return PLAIN[question].get(claim[question], "unchecked")
