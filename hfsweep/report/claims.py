"""Claims and their verdicts in words, for the report and the terminal alike."""

from typing import Any

import pandas as pd

from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.analysis.phrases import QUESTIONS, phrase
from hfsweep.outcomes import METRICS
from hfsweep.report.document import Span
from hfsweep.report.names import named
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.wording import LEAK_SIGN, capital, decimal, known, listed, metric_name

TOPICS = {"possible": "arithmetic", "reproduced": "reproduction", "holds": "leaks"}
OUTCOMES = {
    "possible": ("is possible as printed", "are possible as printed"),
    "reproduced": ("is reproduced", "are reproduced"),
    "holds": ("holds without leaks", "hold without leaks"),
}
SETTINGS = ["dataset", "selector", "selector_params", "learner", "learner_params", "protocol"]


def worded_claims(run: AnalysedRun) -> pd.DataFrame:
    """The claims, with `model` (short, and unique in its experiment), its `learner_name` and `selector_name`,
    `figure` (what was measured) and `row_miss` (the largest miss in its row of the paper's table)."""
    if run.claims.empty:
        return run.claims
    # The plan knows a candidate even if none of its cells has finished.
    planned = run.cells.drop_duplicates("candidate_id").set_index("candidate_id")[SETTINGS]
    claims = run.claims.fillna({name: run.claims["candidate_id"].map(planned[name]) for name in SETTINGS})
    claims = pd.concat(_with_models(part) for _, part in claims.groupby(["paper", "experiment"])).sort_index()
    rows = [claims[name] for name in ("paper", "experiment", "claim_index")]
    return claims.assign(
        figure=[_figure(claim) for claim in rows_of(claims)],
        row_miss=claims["miss"].abs().groupby(rows).transform("max"),
    )


def _with_models(claims: pd.DataFrame) -> pd.DataFrame:
    names = named(claims.assign(leaks=""))
    models = names["name" if names["selector_name"].nunique() > 1 else "learner_name"]
    # Claims about features are about the selector alone.
    models = models.where(claims["metric"].isin(METRICS), names["selector_name"])
    if claims["dataset"].nunique() > 1:
        models += " on " + claims["dataset"]
    return names.assign(model=models, leaks=claims["leaks"])


def _figure(claim: Row) -> str:
    if claim.metric not in METRICS:
        return "features kept" if claim.metric == "features" else f"score of {claim.feature}"
    name = metric_name(claim.metric)
    if claim.metric in ("precision", "recall", "f1") and claim.average != "binary":
        name = f"{claim.average} {name}"
    elif claim.metric in ("precision", "recall", "f1", "specificity", "npv") and not claim.positive:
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
    return like_printed(claim, claim.rerun) + (f"\N{NO-BREAK SPACE}{LEAK_SIGN}" if leaky else "")


def verdict(claim: Row, question: str) -> Span:
    return Span(phrase(claim._asdict(), question), getattr(claim, question))


def miss_text(claim: Row) -> str:
    """How far the nearest matrix is from the claim's row, so that a slip in one digit reads as one."""
    if claim.possible != "no" or not known(claim.row_miss):
        return ""
    return f"by {float(f'{100 * claim.row_miss:.2g}'):g}"


def verdicts(claim: Row, rerun: str, leak_free: str) -> list[str | Span]:
    """The three verdicts in a row, each followed by its evidence where there is any."""
    miss = miss_text(claim)
    evidence = (f"row off {miss} points" if miss else "", rerun, leak_free)
    parts: list[str | Span] = []
    for question, numbers in zip(QUESTIONS, evidence, strict=True):
        said = verdict(claim, question)
        if said.style == "unchecked":
            said = Span(f"{TOPICS[question]} unchecked", "unchecked")
        parts += ["; ", said, f" ({numbers})" if numbers else ""]
    return parts[1:]


def tally(claims: pd.DataFrame) -> str:
    """As in "4 of 6 are possible as printed, 5 of 5 are reproduced and 1 of 6 holds without leaks"."""
    parts = []
    for question, (one, several) in OUTCOMES.items():
        checked, count = (
            int(rows.sum()) for rows in (claims[question] != "unchecked", claims[question] == "yes")
        )
        if checked:
            parts.append(f"{count or 'none'} of {checked} {several if count > 1 else one}")
    if not parts:
        return "None could be checked."
    everything = (claims[QUESTIONS] != "unchecked").all(axis=None)
    return capital(f"{'' if everything else 'Of those checked, '}{listed(parts)}.")
