"""Claims and their verdicts in words, for the report and the terminal alike."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from hfsweep.analysis.phrases import phrase
from hfsweep.evaluation.metrics import METRICS
from hfsweep.report.document import Span
from hfsweep.report.names import named
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.wording import LEAK_SIGN, decimal, known, metric_name

if TYPE_CHECKING:
    from hfsweep.runs import Run

QUESTIONS = ("possible", "reproduced", "holds")
SETTINGS = ["dataset", "selector", "selector_params", "learner", "learner_params", "protocol"]


def worded_claims(run: "Run") -> pd.DataFrame:
    """The claims, with `model` (short, and unique in its experiment) and `figure` (what was measured)."""
    if run.claims.empty:
        return run.claims.assign(model="", figure="")
    # The plan knows a candidate even if none of its cells has finished.
    planned = run.cells.drop_duplicates("candidate_id").set_index("candidate_id")[SETTINGS]
    claims = run.claims.fillna({name: run.claims["candidate_id"].map(planned[name]) for name in SETTINGS})
    models = pd.concat(_models(part) for _, part in claims.groupby(["paper", "experiment"]))
    return claims.assign(model=models, figure=[_figure(claim) for claim in rows_of(claims)])


def _models(claims: pd.DataFrame) -> pd.Series:
    names = named(claims.assign(leaks=""))
    models = names["name" if names["selector_name"].nunique() > 1 else "learner_name"]
    # Claims about features are about the selector alone.
    models = models.where(claims["metric"].isin(METRICS), names["selector_name"])
    return models + " on " + claims["dataset"] if claims["dataset"].nunique() > 1 else models


def _figure(claim: Row) -> str:
    if claim.metric not in METRICS:
        return "features kept" if claim.metric == "features" else f"score of {claim.feature}"
    name = metric_name(claim.metric)
    if claim.metric in ("precision", "recall", "f1") and claim.average != "binary":
        name = f"{claim.average} {name}"
    elif claim.metric in ("precision", "recall", "f1", "specificity") and not claim.positive:
        name = f"{name} of the negatives"
    return f"training {name}" if claim.split == "train" else name


def subject(claim: Row) -> str:
    """The model, with its data set."""
    place = f" on {claim.dataset}"
    return str(claim.model).removesuffix(place) + place


def like_printed(claim: Row, value: Any) -> str:
    """A value in the claim's own notation."""
    if claim.metric == "features":
        return f"{value:.0%} of fits" if known(value) else "–"
    if claim.metric not in METRICS:
        return decimal(value, f".{len(claim.printed.partition('.')[2])}f")
    return decimal(value, ".1%" if claim.printed.endswith("%") else ".3f")


def rerun_text(claim: Row) -> str:
    leaky = claim.leaks and known(claim.rerun)
    return like_printed(claim, claim.rerun) + (f" {LEAK_SIGN}" if leaky else "")


def verdict(claim: Row, question: str) -> Span:
    return Span(phrase(claim._asdict(), question), getattr(claim, question))


def tally(claims: pd.DataFrame) -> str:
    """As in "5 reproduced, 2 holding without leaks, 1 inconsistent as printed (of 4 checked)"."""
    counted = [
        ("reproduced", "yes", "reproduced", "reproduction"),
        ("holds", "yes", "holding without leaks", "leaks"),
        ("possible", "no", "inconsistent as printed", "arithmetic"),
    ]
    parts = []
    for question, answer, words, topic in counted:
        checked = int((claims[question] != "unchecked").sum())
        among = "" if checked == len(claims) else f" (of {checked:,} checked)"
        count = int((claims[question] == answer).sum())
        parts.append(f"{count or 'none'} {words}{among}" if checked else f"none checked for {topic}")
    return ", ".join(parts)
