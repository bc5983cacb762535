"""The odds or hazard ratios of a logistic or Cox model, and its whole equation."""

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
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import counted, known, listed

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
    for position, answer in enumerate(answers(view, board, "coefficients")):
        title, stem = f"The equation of {answer.candidate['name']}", f"-{position + 1}" if position else ""
        if not answer.found:
            blocks.append(Section(title, absence(answer, dataset)))
        elif reason := answer.found.get("no_equation"):
            blocks.append(Section(title, [Paragraph(f"It has no simple equation, as {reason}.", "note")]))
        else:
            blocks.append(Section(title, _blocks(answer), f"{dataset.anchor}{stem}-equation"))
    return blocks


def _blocks(answer: Answer) -> list[Block]:
    found = answer.found
    columns = {each["name"]: each for each in found["predictors"]}
    terms = found["coefficients"][1:]
    common = [term for term in terms if term["level"] not in columns[term["feature"]].get("rare", ())]
    shown = [term for term in terms if term in common or _is_reference(term, columns)][:MOST_TERMS]
    ratio = "Odds ratio" if found["kind"] == "logistic" else "Hazard ratio"
    ratio = "Subdistribution hazard ratio" if found["kind"] == "cox" and found["competing"] else ratio
    caption = f"{ratio}s of the model fitted on all rows, each with the other columns held equal"
    caption += "." if "no_interval" in found else ", and their 95% intervals."
    if found.get("robust"):
        caption += " The intervals are robust (sandwich) ones, with each patient as one unit."
    if "no_interval" not in found and any(column["has_blanks"] for column in columns.values()):
        caption += " They treat filled blanks as if they had been measured."
    rows: list[dict[str, Cell]] = [
        {
            "Column": term["feature"],
            "For": _compared(term, columns[term["feature"]]),
            ratio: Number("1 (reference)", 1) if _is_reference(term, columns) else _ratio(term),
        }
        for term in shown
    ]
    blocks: list[Block] = [Table(caption, rows)] if rows else []
    if "no_interval" in found:
        blocks.append(Paragraph(_without_intervals(found), "note"))
    if rare := len(terms) - len(common):
        categories = "one category" if rare == 1 else f"{rare:,} categories"
        note = (
            f"The report leaves out {categories} with fewer than ten patients; coefficients.parquet has all."
        )
        blocks.append(Paragraph(note, "note"))
    if len(common) > MOST_TERMS:
        note = f"These are the first {MOST_TERMS} of {counted(len(terms), 'term')} in coefficients.parquet."
        return [*blocks, Paragraph(note, "note"), final_settings(answer)]
    by_hand = _by_hand(found, [term for term in common if not _is_reference(term, columns)], columns)
    return [*blocks, Folded("The whole equation, to apply by hand", [*by_hand, final_settings(answer)])]


def _is_reference(term: Found, columns: dict[str, Found]) -> bool:
    return term["level"] is not None and term["level"] == columns[term["feature"]]["reference"]


def _level(level: Any, column: Found) -> str:
    return RARE if level in column["rare"] else str(level)


def _compared(term: Found, column: Found) -> str:
    if term["level"] is not None:
        return _level(term["level"], column)
    return "each step up in bins" if column["edges"] else "each unit more"


def _ratio(term: Found) -> Number:
    """With two digits of its distance from 1, so that a small unit does not read as no effect."""
    logs = [term[key] for key in ("estimate", "low", "high") if known(term[key])]
    largest = max(map(abs, logs))
    decimals = min(12, max(2, 1 - math.floor(math.log10(largest)))) if largest else 2
    ratios = np.exp(np.clip(logs, -700, 700))
    value, *bounds = (f"{each:.{decimals}f}" if 0.1 <= each < 1000 else f"{each:.2g}" for each in ratios)
    return Number([value, Span(f" ({' to '.join(bounds)})", "quiet")] if bounds else value, ratios[0])


def _without_intervals(found: Found) -> Text:
    said: list[str | Span] = [f"There are no intervals, as {NO_INTERVAL[found['no_interval']]}."]
    if found["no_interval"] in ("penalty", "selector", "resampled"):
        said += [" The usual ones would be false. To get them, run the learner as "]
        said += [Span(PLAIN[found["kind"]], "code"), ", without resampling, on columns chosen in advance."]
    return said


def _by_hand(found: Found, terms: list[Found], columns: dict[str, Found]) -> list[Block]:
    def written(value: float, sign: str = "") -> str:
        return f"{value:{sign}.{found['digits']}g}".replace("-", "−", value < 0)

    total = [f"S = {written(found['intercept'])}"]
    for term in terms:
        factor = term["feature"] if term["level"] is None else f"[{term['feature']} is {term['level']}]"
        total.append(f"{'−' if term['estimate'] < 0 else '+'} {written(abs(term['estimate']))} × {factor}")
    risk = "1 / (1 + exp(−S))" if found["kind"] == "logistic" else "1 − exp(−exp(S))"
    formulas = [" ".join(total), f"risk = {risk}"]
    notes = ["A term in square brackets is 1 if it is true, and else 0."] * any(
        term["level"] is not None for term in terms
    )
    if found["calibration"]:
        shift, slope = (f"{value:.6g}" for value in found["calibration"])
        formulas[1] = f"p = {risk}, but at least {SUREST:g} and at most {1 - SUREST:g}"
        formulas.append(f"risk = 1 / (1 + exp(−({shift} + {slope} × ln(p / (1 − p)))))")
        notes.append("The last line is the calibration. The ratios are those before it.")
    if found["horizon"] is not None:
        notes.append(f"The risk is that of the event by time {found['horizon']:g}.")
    if found["kind"] == "cox":
        notes.append("The first number is the log of the baseline cumulative hazard by then.")
    slopes = {term["feature"]: term["estimate"] for term in terms}
    blanks = []
    for name, column in columns.items():
        if "levels" in column:
            blanks.append(f"{name} {_level(column['blank'], column)}")
            continue
        blanks.append(f"{name} {_filled(column['blank'], slopes[name], column['edges'])}")
        if column["fences"]:
            low, high = (f"{fence:.10g}" for fence in column["fences"])
            replacement = _filled(column["replacement"], slopes[name], column["edges"])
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
