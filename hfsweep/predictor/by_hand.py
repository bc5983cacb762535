"""An equation for those without hfsweep: as a table, and as a calculator page that works offline."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import asdict
from hashlib import sha256
from importlib.resources import files
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from jinja2 import Environment, PackageLoader, StrictUndefined

from hfsweep.data.reading import spelling
from hfsweep.data.reading.spelling import written
from hfsweep.data.reading.value_labels import spelled
from hfsweep.evaluation.equation import SUREST, Category, Equation, Number
from hfsweep.predictor.card import Card, held
from hfsweep.predictor.fitted import NOTICE, About, Input
from hfsweep.predictor.output import write_csv

FORMULAS = {"logistic": "1 / (1 + exp(-s))", "cox": "1 - exp(-exp(s))"}
FAR_BEYOND, FAR_FROM_MEDIAN = 5, 15
"""As `predict` asks about the units of a single row."""


def equation_table(equation: Equation, about: About) -> bytes:
    table = pd.DataFrame(_rows(equation, about), columns=["term", "column", "level", "estimate", "note"])
    write_csv(table.astype(dict.fromkeys(["term", "column", "level", "note"], "str")), file := BytesIO())
    return file.getvalue()


def _rows(equation: Equation, about: About) -> Iterator[tuple[Any, ...]]:
    result, formula = "p" if equation.calibration else about.gives, FORMULAS[equation.kind]
    how = f"{result} = {formula}, where s is the intercept plus each estimate times its term's value."
    yield (
        "(intercept)",
        None,
        None,
        equation.intercept,
        " ".join([how, about.meaning, *about.cautions, NOTICE]),
    )
    estimates = _estimates(equation)
    for each in equation.predictors:
        if isinstance(each, Number):
            yield each.name, each.name, None, estimates[each.name, None], _preparation(each)
            continue
        for level in each.levels:
            notes = ["The reference."] * (level == each.reference) + ["A blank counts as this."] * (
                level == each.blank
            )
            yield (
                f"{each.name}={level}",
                each.name,
                str(level),
                estimates.get((each.name, level), 0),
                " ".join(notes),
            )
        yield f"{each.name}=(any other)", each.name, None, each.unseen, "A category that training never saw."
    if equation.calibration:
        how = f"{about.gives} = 1 / (1 + exp(-(a + b * log(p / (1 - p)))))"
        how += f", with p kept from {SUREST} to {1 - SUREST}."
        yield "(calibration a)", None, None, equation.calibration[0], how
        yield "(calibration b)", None, None, equation.calibration[1], None


def _estimates(equation: Equation) -> dict[tuple[str, Any], float]:
    return {(term.predictor.name, term.level): term.estimate for term in equation.terms}


def _preparation(number: Number) -> str:
    notes = [f"A blank counts as {written(number.blank)}."]
    if number.fences and number.replacement is not None:
        low, high, instead = map(written, (*number.fences, number.replacement))
        notes.append(f"A value below {low} or above {high} counts as {instead}.")
    if number.edges:
        edges = ", ".join(map(written, number.edges))
        notes.append(f"The term's value is then how many of these are at most that value: {edges}.")
    return " ".join(notes)


def calculator_page(equation: Equation, about: About, card: Card) -> str:
    inputs, estimates = {each.name: each for each in about.inputs}, _estimates(equation)
    fields = [_field(each, inputs[each.name], estimates) for each in equation.predictors]
    model: dict[str, Any] = {
        "kind": equation.kind,
        "intercept": equation.intercept,
        "calibration": equation.calibration,
    }
    model |= {"surest": SUREST, "gives": about.gives, "fields": fields}
    script = files(__package__).joinpath("templates", "calculator.js").read_text(encoding="utf-8")
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    page = templates.get_template("calculator.html.j2")
    return page.render(card=card, model=model, script=script, script_hash=script_hash)


def _field(
    predictor: Number | Category, known: Input, estimates: dict[tuple[str, Any], float]
) -> dict[str, Any]:
    column = known.column
    field: dict[str, Any] = asdict(predictor) | {"title": column.codebook.title, "choices": None}
    if isinstance(predictor, Category):
        effects = [estimates.get((predictor.name, level), 0) for level in predictor.levels]
        blank = predictor.levels.index(predictor.blank)
        return field | {"choices": list(map(str, predictor.levels)), "effects": effects, "blank": blank}
    unknown = [*spelled(column.missing, column.codebook), *column.codebook.unknown]
    codes = spelling.numbers(pa.array([str(code).strip() for code in unknown], pa.string()))
    field |= {
        "estimate": estimates[predictor.name, None],
        "span": known.span,
        "hint": held(known),
        "decimal": column.decimal or ".",
        "unknown": codes[np.isfinite(codes)].tolist(),
        "unknownRanges": np.nan_to_num(column.codebook.unknown_ranges).tolist(),
        "plausible": None,
    }
    if known.sizes:
        low, median, high = known.sizes
        field["plausible"] = (
            min(low / FAR_BEYOND, median / FAR_FROM_MEDIAN),
            max(high * FAR_BEYOND, median * FAR_FROM_MEDIAN),
        )
    elif known.values == [0, 1]:  # Two other values may be doses, with more between them.
        labels = {"0": "no", "1": "yes"} if column.yes_no else column.codebook.labels
        field["choices"] = [f"{code} ({labels[code]})" if code in labels else code for code in "01"]
    return field
