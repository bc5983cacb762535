"""Claims and their verdicts in words, for the report and the terminal alike."""

from typing import Any

import numpy as np
import pandas as pd

from hfsweep.analysis.analysed import AnalysedRun
from hfsweep.analysis.phrases import QUESTIONS, phrase
from hfsweep.analysis.printed import Printed
from hfsweep.analysis.ranking import direction
from hfsweep.analysis.reproduction import REPRODUCED, reproduction
from hfsweep.outcomes import METRICS
from hfsweep.report.document import Span
from hfsweep.report.names import dataset_title, named
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.wording import LEAK_SIGN, capital, decimal, is_share, known, listed, metric_name, share

TOPICS = {"possible": "arithmetic", "reproduced": "reproduction", "holds": "leaks"}
OUTCOMES = {
    "holds": ("holds without leaks", "hold without leaks"),
    "reproduced": ("is typical of our reruns", "are typical of our reruns"),
    "possible": ("is possible as printed", "are possible as printed"),
}
NEARLY = {
    "lucky": ("takes a lucky split", "take a lucky split"),
    "close": ("only comes close", "only come close"),
}
PATIENTS = ["rerun_recall", "rerun_specificity", "leak_free_recall", "leak_free_specificity"]
SETTINGS = ["dataset", "selector", "selector_params", "learner", "learner_params", "protocol"]


def worded_claims(run: AnalysedRun) -> pd.DataFrame:
    """The claims, with `model` (short, and unique in its experiment), its `learner_name` and `selector_name`,
    `place` (its data set), `figure` (what was measured), and of its row in the paper's table the largest
    miss (`row_miss`) and the claimed sensitivity (`row_recall`)."""
    if run.claims.empty:
        return run.claims
    # The plan knows a candidate even if none of its cells has finished.
    planned = run.cells.drop_duplicates("candidate_id").set_index("candidate_id")[SETTINGS]
    claims = run.claims.fillna({name: run.claims["candidate_id"].map(planned[name]) for name in SETTINGS})
    titles = {entry["name"]: dataset_title(entry) for entry in run.manifest["datasets"]}
    claims["place"] = claims["dataset"].map(titles)
    claims = pd.concat(_with_models(part) for _, part in claims.groupby(["paper", "experiment"])).sort_index()
    if "reproduced_as" not in claims:
        claims = _brought_up_to_date(claims)
    is_sensitivity = (
        (claims["metric"] == "recall") & (claims["positive"] == 1) & (claims["average"] == "binary")
    )
    rows = [claims[name] for name in ("paper", "experiment", "claim_index")]
    return claims.assign(
        figure=[_figure(claim) for claim in rows_of(claims)],
        row_miss=claims["miss"].abs().groupby(rows).transform("max"),
        row_recall=claims["claimed"].where(is_sensitivity).groupby(rows).transform("max"),
    )


def _brought_up_to_date(claims: pd.DataFrame) -> pd.DataFrame:
    """An older run may have only its tables left. The reruns' values are among them, and are judged anew."""

    def kind(claim: Row) -> str:
        if claim.metric not in METRICS:
            return {"yes": "typical", "no": "beyond"}.get(claim.reproduced, "unchecked")
        values = np.asarray(claim.rerun_values, float)
        return reproduction(Printed.parse(claim.printed), values, direction(claim.metric)).kind

    kinds = [kind(claim) for claim in rows_of(claims)]
    verdicts = [REPRODUCED[each] for each in kinds]
    return claims.assign(reproduced=verdicts, reproduced_as=kinds, **dict.fromkeys(PATIENTS, np.nan))


def _with_models(claims: pd.DataFrame) -> pd.DataFrame:
    names = named(claims.assign(leaks=""))
    models = names["name" if names["selector_name"].nunique() > 1 else "learner_name"]
    # Claims about features are about the selector alone.
    models = models.where(claims["metric"].isin(METRICS), names["selector_name"])
    if claims["dataset"].nunique() > 1:
        models += " on " + claims["place"]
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
    place = f" on {claim.place}"
    return str(claim.model).removesuffix(place) + place


def source_text(claim: Row) -> str:
    """Not to be taken for a table of the report."""
    return f"the paper’s {claim.source}"


def like_printed(claim: Row, value: Any) -> str:
    """A value of the claim's metric. Papers differ in their notation, and the report does not follow them."""
    if claim.metric == "features":
        return f"{share(value)} of fits" if known(value) else "–"
    if claim.metric not in METRICS:
        return decimal(value, f".{len(claim.printed.partition('.')[2])}f")
    return share(value) if is_share(claim.metric) else decimal(value)


def claimed_text(claim: Row) -> str:
    return like_printed(claim, claim.claimed) if claim.metric in METRICS else str(claim.printed)


def bounds_text(claim: Row, low: float, high: float) -> str:
    return f"{like_printed(claim, low)} to {like_printed(claim, high)}" if known(low) and known(high) else ""


def luck_text(claim: Row) -> str:
    """How many reruns do as well, for a claim that they give only by luck or only nearly."""
    if claim.reproduced_as not in NEARLY or not known(claim.reached):
        return ""
    count = len(claim.rerun_values)
    if (hits := round(claim.reached * count)) == count:
        return f"all {count} do better"
    text = f"{hits or 'none'} of {count} {'do' if hits > 1 else 'does'} as well"
    return text + (f", about 1 in {count / hits:.0f}" if hits > 1 else "")


def rerun_text(claim: Row) -> str:
    leaky = claim.leaks and known(claim.rerun)
    return like_printed(claim, claim.rerun) + (f"\N{NO-BREAK SPACE}{LEAK_SIGN}" if leaky else "")


def verdict(claim: Row, question: str) -> Span:
    is_weak = question == "reproduced" and claim.reproduced_as in NEARLY
    return Span(phrase(claim._asdict(), question), "strong" if is_weak else getattr(claim, question))


def short_verdict(claim: Row, question: str) -> str:
    """For a narrow column."""
    if question == "possible" and (miss := miss_text(claim)):
        return f"no, {miss}"
    words = {"typical": "typical", "lucky": "by luck", "close": "only close", "exceeded": "no, exceeded"}
    answer = str(getattr(claim, question))
    return words.get(claim.reproduced_as, answer) if question == "reproduced" else answer


def miss_text(claim: Row) -> str:
    """How far the nearest matrix is from the claim's row, so that a slip in one digit reads as one."""
    if claim.possible != "no" or not known(claim.row_miss):
        return ""
    return f"by {float(f'{100 * claim.row_miss:.2g}'):g}"


def verdicts(claim: Row, rerun: str, leak_free: str) -> list[str | Span]:
    """The three verdicts in a row, each followed by its evidence where there is any."""
    miss = miss_text(claim)
    evidence = (
        f"row off {miss} points" if miss else "",
        ", ".join(filter(None, [rerun, luck_text(claim)])),
        leak_free,
    )
    parts: list[str | Span] = []
    for question, numbers in zip(QUESTIONS, evidence, strict=True):
        said = verdict(claim, question)
        if said.style == "unchecked":
            said = Span(f"{TOPICS[question]} unchecked", "unchecked")
        parts += ["; ", said, f" ({numbers})" if numbers else ""]
    return parts[1:]


def tally(claims: pd.DataFrame) -> str:
    """As in "1 of 6 holds without leaks, 5 of 5 are typical of our reruns and ..."."""
    parts = []
    for question, (one, several) in OUTCOMES.items():
        answers = claims["reproduced_as" if question == "reproduced" else question]
        checked, count = int((answers != "unchecked").sum()), int(answers.isin(["yes", "typical"]).sum())
        nearly = [
            f"{found} {verbs[found > 1]}"
            for kind, verbs in NEARLY.items()
            if (found := int((answers == kind).sum()))
        ]
        if checked:
            text = f"{count or 'none'} of {checked} {several if count > 1 else one}"
            parts.append(text + (f" ({listed(nearly)})" if nearly else ""))
    if not parts:
        return "None could be checked."
    everything = (claims[QUESTIONS] != "unchecked").all(axis=None)
    return capital(f"{'' if everything else 'Of those checked, '}{listed(parts)}.")
