"""The verdicts in words. They describe numbers and protocols, never people."""

from typing import Any

QUESTIONS = ["possible", "reproduced", "holds"]
PLAIN = {
    "possible": {"yes": "possible", "no": "inconsistent as printed"},
    "reproduced": {
        "typical": "typically reproduced",
        "lucky": "takes a lucky split",
        "close": "only comes close",
        "beyond": "not reproduced",
        "exceeded": "exceeded by our reruns",
    },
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
    answer = claim["reproduced_as" if question == "reproduced" else question]
    if answer == "beyond" and claim["fidelity"] == "assumed":
        return "not reached by our reconstruction"
    return PLAIN[question].get(answer, "unchecked")
