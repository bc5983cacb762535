"""The odds or hazard ratios of a logistic or Cox model, and its whole equation."""

import json
import math
from typing import Any

import numpy as np

from hfsweep.evaluation.equation import SUREST
from hfsweep.report.answers import Answer, absence, answers, final_settings
from hfsweep.report.document import (
    Block,
    Bullets,
    Cell,
    Folded,
    Number,
    Paragraph,
    Section,
    Span,
    Table,
    Text,
)
from hfsweep.report.names import Words
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import MOST_DIGITS, counted, known, listed

Found = dict[str, Any]
MOST_TERMS = 100
RARE = "(a rare category)"
PLAIN = {"logistic": "logistic: {C: .inf}", "cox": "cox: {alpha: 0}"}
NO_INTERVAL = {
    "penalty": "a penalty pulls the estimates towards no effect",
    "selector": "the same patients chose the columns",
    "resampled": "the classes were rebalanced",
    "no_intercept": "the model has no intercept",
    "collinear": "a column is constant, or follows from the others. Drop it to get them",
    "separation": "some column or category separates the outcomes completely, so its ratio is as large or "
    "small as the fit happened to get. Drop it, or merge rare categories, to get them",
    "unconverged": "the fit stopped short of its best. Give the learner a lower tol or a higher max_iter",
    "few_patients": "there are too few independent patients for so many terms",
}


def equation_section(view: RunView, dataset: DataSet, board: Board) -> list[Block]:
    blocks: list[Block] = []
    explained = {each.candidate["candidate_id"] for each in answers(view, board, "importance") if each.found}
    for position, answer in enumerate(answers(view, board, "coefficients")):
        title, stem = f"The equation of {answer.candidate['name']}", f"-{position + 1}" if position else ""
        if not answer.found:
            blocks.append(Section(title, absence(answer, dataset)))
        elif reason := answer.found.get("no_equation"):
            blocks.append(Section(title, [Paragraph(f"It has no simple equation, as {reason}.", "note")]))
        else:
            own = _blocks(answer, dataset.words)
            if answer.candidate["candidate_id"] not in explained:  # Those have their settings there.
                own.append(Folded(f"Final settings of {answer.candidate['name']}", [final_settings(answer)]))
            blocks.append(Section(title, own, f"{dataset.anchor}{stem}-equation"))
    return blocks


def _blocks(answer: Answer, words: Words) -> list[Block]:
    found = answer.found
    columns = {each["name"]: each for each in found["predictors"]}
    terms = [term for term in found["coefficients"] if term.get("feature") is not None]
    shown = [term for term in terms if not _is_withheld(term, columns[term["feature"]])]
    ratio = "Odds ratio" if found["kind"] == "logistic" else "Hazard ratio"
    ratio = "Subdistribution hazard ratio" if found["kind"] == "cox" and found["competing"] else ratio
    caption = f"{ratio}s of the model fitted on all rows, each with the other columns held equal"
    caption += "." if "no_interval" in found else ", and their 95% intervals."
    if found.get("robust"):
        caption += " The intervals are robust (sandwich) ones, with each patient as one unit."
    if "no_interval" not in found and any(column["has_blanks"] for column in columns.values()):
        caption += " They treat filled blanks as if they had been measured."
    rows = [_row(term, columns[term["feature"]], ratio, words) for term in shown[:MOST_TERMS]]
    blocks: list[Block] = [Table(caption, rows)] if rows else []
    if "no_interval" in found:
        blocks.append(Paragraph(_without_intervals(found), "note"))
    if rare := len(terms) - len(shown):
        categories = "one category" if rare == 1 else f"{rare:,} categories"
        note = (
            f"The report leaves out {categories} with fewer than ten patients; coefficients.parquet has all."
        )
        blocks.append(Paragraph(note, "note"))
    if len(shown) > MOST_TERMS:
        note = f"These are the first {MOST_TERMS} of {counted(len(terms), 'term')} in coefficients.parquet."
        return [*blocks, Paragraph(note, "note")]
    by_hand = _by_hand(
        answer, [term for term in shown if not _is_reference(term, columns[term["feature"]])], columns, words
    )
    return [*blocks, Folded("The whole equation, to apply by hand", by_hand)]


def _is_reference(term: Found, column: Found) -> bool:
    return term["level"] is not None and term["level"] == column["reference"]


def _is_withheld(term: Found, column: Found) -> bool:
    """The ratio of a rare category would tell how its few patients fared."""
    is_rare = term["level"] in column.get("rare", ()) and not _is_reference(term, column)
    return is_rare or column.get("is_rare_flag", False)


def _usual_value(flag: Found) -> float:
    """Of a column with two values, one of them rare. A blank is filled with it, or with a mean near it."""
    return float(round(flag["blank"]) if flag["is_yes_no"] else flag["blank"])


def _is_rebalanced(answer: Answer) -> bool:
    """Its scores are then no risks, unless they are calibrated."""
    candidate = answer.candidate
    resamples = json.loads(candidate["protocol"])["resample"] != "none"
    weighs = (json.loads(candidate["learner_params"]) | answer.found["params"]).get("class_weight")
    is_calibrated = answer.found["calibration"] and "resample_before_split" not in candidate["leaks"]
    return bool((resamples or weighs) and not is_calibrated)


def _level(level: Any, column: Found, words: Words) -> str:
    return RARE if level in column["rare"] else words.level(column["name"], level)


def _row(term: Found, column: Found, ratio: str, words: Words) -> dict[str, Cell]:
    name, step = column["name"], 1
    if term["level"] is not None:
        compared = _level(term["level"], column, words)
    elif column["edges"]:
        compared = "each bin higher"
    elif column["is_yes_no"]:
        compared = f"{words.level(name, 1)} against {words.level(name, 0)}"
    else:
        is_plain = (step := column["step"]) == 1 and not words.unit(name)
        compared = "each unit more" if is_plain else f"each {words.amount(name, step)} more"
    logs = [step * term[key] for key in ("estimate", "low", "high") if known(term.get(key))]
    shown = Number("1 (reference)", 0) if _is_reference(term, column) else _ratio(logs)
    return {"Column": words.column(name), "For": compared, ratio: shown}


def _ratio(logs: list[float]) -> Number:
    """With two digits of its distance from 1, so that a small effect does not read as none."""
    decimals = min(MOST_DIGITS, max(2, 1 - math.floor(math.log10(max(map(abs, logs)) or 1))))

    def written(log: float) -> str:
        if abs(log) > math.log(10_000):
            return "over 10,000" if log > 0 else "under 0.0001"
        ratio = math.exp(log)
        return f"{ratio:.2g}" if ratio < 0.1 else f"{ratio:,.{decimals if ratio < 100 else 0}f}"

    value, *bounds = map(written, logs)
    return Number([value, Span(f" ({' to '.join(bounds)})", "quiet")] if bounds else value, logs[0])


def _without_intervals(found: Found) -> Text:
    said: list[str | Span] = [f"There are no intervals, as {NO_INTERVAL[found['no_interval']]}."]
    if found["no_interval"] in ("penalty", "selector", "resampled"):
        said += [" The usual ones would be false. To get them, run the learner as "]
        said += [Span(PLAIN[found["kind"]], "code"), ", without resampling, on columns chosen in advance."]
    return said


def _by_hand(answer: Answer, terms: list[Found], columns: dict[str, Found], words: Words) -> list[Block]:
    found = answer.found

    def written(value: float) -> str:
        return np.format_float_positional(value, found["digits"], fractional=False, trim="-").replace(
            "-", "−"
        )

    # Rare flags have no term, so the equation is that of patients with their usual values.
    flags = {name: _usual_value(column) for name, column in columns.items() if column.get("is_rare_flag")}
    fixed = sum(term["estimate"] * flags.get(term.get("feature"), 0) for term in found["coefficients"])
    columns = {name: column for name, column in columns.items() if name not in flags}
    total = [f"S = {written(found['intercept'] + fixed)}"]
    for term in terms:
        name, level = term["feature"], term["level"]
        if level is None and columns[name].get("is_yes_no") and words.is_coded(name, 0, 1):
            level = 1
        factor = (
            words.with_unit(name)
            if level is None
            else f"[{words.column(name)} is {words.level(name, level)}]"
        )
        total.append(f"{'−' if term['estimate'] < 0 else '+'}\xa0{written(abs(term['estimate']))} × {factor}")
    risk = "1 / (1 + exp(−S))" if found["kind"] == "logistic" else "1 − exp(−exp(S))"
    formulas = [" ".join(total), f"risk = {risk}"]
    usual = [f"{words.column(name)} is {words.level(name, value)}" for name, value in flags.items()]
    notes = [f"It holds only for patients in whom {listed(usual, MOST_TERMS)}."] if usual else []
    if any("levels" in column or words.is_coded(name, 0, 1) for name, column in columns.items()):
        notes.append(
            "A term in square brackets is 1 if it is true, and else 0. The equation does not hold for a "
            "patient in a category that the table above does not name."
        )
    if any(column.get("is_yes_no") and not words.is_coded(name, 0, 1) for name, column in columns.items()):
        notes.append("Where a column says yes or no, yes counts as 1 and no as 0.")
    if found["calibration"]:
        shift, slope = (f"{value:.6g}" for value in found["calibration"])
        formulas[1] = f"p = {risk}, but at least {SUREST:g} and at most {1 - SUREST:g}"
        formulas.append(f"risk = 1 / (1 + exp(−({shift} + {slope} × ln(p / (1 − p)))))")
        notes.append("The last line is the calibration. The ratios are those before it.")
    if _is_rebalanced(answer):
        formulas[-1] = formulas[-1].replace("risk =", "score =")
        notes.append("The classes were rebalanced, so the score ranks the patients and is not their risk.")
    elif found["horizon"] is not None:
        notes.append(f"The risk is that of the event by {words.horizon()}.")
    if found["kind"] == "cox":
        notes.append("The first number is the log of the baseline cumulative hazard at the horizon.")
    slopes = {term["feature"]: term["estimate"] for term in terms}
    blanks = []
    for key, column in columns.items():
        name = words.column(key)
        if "levels" in column:
            blanks.append(f"{name} {_level(column['blank'], column, words)}")
            continue
        filled = _filled(column["blank"], slopes[key], column["edges"])
        blanks.append(f"{name} {words.level(key, filled) if column.get('is_yes_no') else filled}")
        if column["fences"]:
            low, high = (f"{fence:.10g}" for fence in column["fences"])
            replacement = _filled(column["replacement"], slopes[key], column["edges"])
            notes.append(f"Below {low} or above {high}, {name} counts as {replacement}.")
        if column["edges"]:
            edges = listed((f"{edge:.10g}" for edge in column["edges"]), len(column["edges"]))
            notes.append(f"For {name}, enter how many of these its value has reached: {edges}.")
    if blanks:
        notes.append(f"A blank counts as: {'; '.join(blanks)}.")
    return [*(Paragraph(Span(formula, "code")) for formula in formulas), *([Bullets(notes)] if notes else [])]


def _filled(value: float, slope: float, edges: list[float] | None) -> str:
    """A median may be one patient's value, so it gets no more digits than the risk needs."""
    for digits in range(3, 17):
        short = float(f"{value:.{digits}g}")
        if (
            np.digitize(short, edges) == np.digitize(value, edges)
            if edges
            else abs((short - value) * slope) < 1e-3
        ):
            break
    return f"{short:.15g}"
