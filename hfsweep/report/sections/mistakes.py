"""The usual mistakes, tried on each headline figure that reruns do not typically reach."""

import pandas as pd

from hfsweep.analysis.mistakes import RARE
from hfsweep.analysis.reproduction import LUCKY
from hfsweep.report.claims import like_printed, subject
from hfsweep.report.document import Block, Cell, Number, Paragraph, Section, Span, Table
from hfsweep.report.tables import Row, rows_of
from hfsweep.report.wording import LEAK_SIGN, capital, counted, number, percent, whole
from hfsweep.spec.protocol import SEEDS_TRIED

MISTAKES = {
    "best_seed": f"reporting the best of {SEEDS_TRIED} random splits",
    "best_model": "reporting the model that did best on the test rows",
    "best_threshold": "choosing the cut-off on the test rows",
    "tune_on_test": "tuning on the test rows",
    "score_on_training": "scoring on rows that the model was trained on",
    "resample_before_split": "oversampling before the split",
    "prepare_before_split": "preparing the data before the split",
    "repeated_rows": "using a copy of the file with repeated rows",
    "duplicates": "letting the file’s repeated rows fall on both sides",
    "label_filled": "using values that were filled in from the outcome",
    "outcome_columns": "using a column that is known only afterwards",
}
CAVEAT = (
    "These are ways to get such a number, not a statement of what the authors did. A mistake that fits may "
    "not have been made, and our reconstruction may lack something that the authors did properly."
)
UNTRIED = {
    "too_costly": "Not tried: it would take too long.",
    "missing": "Not finished. Run the sweep again.",
    "failed": "Not tried: its reruns failed.",
}


def mistakes_blocks(claims: pd.DataFrame, explanations: pd.DataFrame) -> list[Block]:
    """`claims` are all of one paper's, since a mistake is also held against the other rows of a table."""
    by_id = {claim.claim_id: claim for claim in rows_of(claims)}
    blocks: list[Block] = []
    for claim_id, own in explanations[explanations["claim_id"].isin(by_id)].groupby("claim_id", sort=False):
        claim, tried = by_id[claim_id], rows_of(own)
        opening = (
            f"The paper gives {claim.printed} as the {claim.figure} of {subject(claim)}. Reruns average "
        )
        opening += f"{like_printed(claim, claim.rerun)}.{_conclusion(tried)}"
        caption = f"Reruns with one mistake added {LEAK_SIGN}, against the printed {claim.printed}."
        blocks += [Paragraph(opening), Table(caption, [_row(claim, each, by_id) for each in tried])]
    return [Section("What would it take?", [Paragraph(CAVEAT, "note"), *blocks])] if blocks else []


def mistakes_sentence(claim: Row, explanations: pd.DataFrame) -> str:
    """To follow a headline's verdict. It is empty where no mistake is needed."""
    tried = rows_of(explanations[explanations["claim_id"] == claim.claim_id])
    if not (tried and tried[0].needed):
        return ""
    fits = any(each.finding == "fits" for each in tried)
    return _conclusion(tried) + " That does not show what the authors did." * fits


def _conclusion(tried: list[Row]) -> str:
    if not tried[0].needed:
        cause = "A lucky split" if tried[0].luck >= RARE else "A setting that the paper leaves unsaid"
        return f" {cause} could give that, so it takes no further mistake."
    if fits := [each for each in tried if each.finding == "fits"]:
        fitting = [
            MISTAKES[each.mistake] + ", with a lucky split too" * (each.reached <= LUCKY) for each in fits
        ]
        return f" One could get such a number by {', or by '.join(fitting)}."
    untried = sum(each.finding in UNTRIED for each in tried)
    rest = f" We could not try {untried} more." * bool(untried)
    count = counted(len(tried) - untried, "usual mistake")
    return f" We tried {count}, and none fits all that the paper prints.{rest}"


def _row(claim: Row, tried: Row, claims: dict[str, Row]) -> dict[str, Cell]:
    return {
        "Mistake": capital(MISTAKES[tried.mistake]),
        "Does it fit?": Span(
            _finding(claim, tried, claims), "strong" if tried.finding == "fits" else "plain"
        ),
        "Average": Number(like_printed(claim, tried.mean), number(tried.mean).value),
        "Reach the claim": Number(percent(tried.reached), number(tried.reached).value),
        "Reruns": whole(tried.seeds or None),
    }


def _finding(claim: Row, tried: Row, claims: dict[str, Row]) -> str:
    match tried.finding:
        case "fits":
            answer = "Yes." if tried.reached > LUCKY else "Yes, with luck."
            answer += " No rerun reached it, but their spread allows it." * (not tried.reached)
            if not tried.compared:
                return f"{answer} We had no other figure to hold it against."
            return f"{answer} It agrees with {counted(tried.compared, 'other printed figure')}."
        case "too_low":
            return "No: it helps too little."
        case "too_high":
            return "No: it would give a better figure than the printed one."
        case "not_needed":
            return "It would help, but is not needed."
        case "size":
            return f"No: it leaves {tried.test_rows:,} test rows, and the paper has {claim.test_rows:,}."
        case "prevalence":
            printed = percent(claim.test_positives / claim.test_rows)
            ours = percent(tried.prevalence)
            return f"No: {ours} of the test rows would be positive, and the paper has {printed}."
        case "table":
            other = claims[tried.against]
            ours = like_printed(other, tried.against_mean)
            figure = f"{other.figure} of {other.model}"
            return f"No: the {figure} would be {ours}, and the paper prints {other.printed}."
    return UNTRIED[tried.finding]
