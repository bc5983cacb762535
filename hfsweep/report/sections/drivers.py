"""What drives a model, in which direction, and whether more patients would improve it."""

from collections import defaultdict
from itertools import takewhile
from typing import Any

from hfsweep.analysis.trends import trend
from hfsweep.report.answers import Answer, absence, answers, final_settings
from hfsweep.report.document import Block, Bullets, Cell, Figure, Folded, Paragraph, Section, Table
from hfsweep.report.figures.intervals import Line, interval_chart
from hfsweep.report.figures.shapes import learning_chart, shapes_chart
from hfsweep.report.names import Words
from hfsweep.report.view import Board, DataSet, RunView
from hfsweep.report.wording import capital, counted, estimate, known, listed, with_bounds

Found = dict[str, Any]
NAMED, MOST_DRAWN, MOST_LISTED, MOST_SETS = 3, 12, 100, 4
NEARLY_ALL, TRIVIAL = 0.8, 0.15
WORTH_HAVING = 0.01
"""A gain in AUC."""


def drivers_section(view: RunView, dataset: DataSet, board: Board, drawn: bool) -> list[Block]:
    """The best model in full, and those that the sweep asked for folded away."""
    blocks: list[Block] = []
    for position, answer in enumerate(_answers(view, dataset, board)):
        stem = f"{dataset.anchor}-{position + 1}" if position else dataset.anchor
        title = f"What drives {answer.candidate['name']}"
        if not answer.found:
            blocks.append(Section(title, absence(answer, dataset)))
            continue
        own = [*_importance(answer.found, stem, drawn), *_rest(answer, stem, drawn)]
        blocks.append((Folded if position else Section)(title, own, f"{stem}-importance"))
    return blocks


def drivers_sentence(view: RunView, dataset: DataSet, board: Board) -> list[str]:
    """For the findings, and empty if it has not been measured."""
    for answer in _answers(view, dataset, board)[:1]:
        is_leader = (
            board.winner is not None and board.winner["candidate_id"] == answer.candidate["candidate_id"]
        )
        if answer.found and answer.found["discriminates"] and (said := _leaning(answer.found)):
            return [f"{'It' if is_leader else 'The best fitted model'} {said}."]
        if answer.found:
            return ["No single predictor clearly stands out."]
    return []


def _answers(view: RunView, dataset: DataSet, board: Board) -> list[Answer]:
    """Each also says whether it clearly beats guessing: by the leaderboard's AUC, if there is one."""
    own = answers(view, board, "importance")
    for candidate, found, _ in own:
        if found:
            _put_into_words(found, dataset.words)
            low = board.figure(candidate["candidate_id"], "roc_auc")[1]
            found["discriminates"] = (low if known(low) else found["learning_curve"][-1]["low"]) > 0.5
    return own


def _put_into_words(found: Found, words: Words) -> None:
    for column, points in _shapes(found).items():
        values = [point["value"] for point in points if "level" not in point]
        for point in points:
            point["title"] = words.with_unit(column)
            if "level" in point or words.is_coded(column, *values):
                point["level"] = words.level(column, point.get("level", point.get("value")))
            else:
                point["amount"] = words.amount(column, point["value"])
    for row in (*found["importance"], *found["shapes"]):
        row["feature"] = words.column(row["feature"])
    for each in found["correlated"]:
        each["features"] = [*map(words.column, each["features"])]


def _leaning(found: Found) -> str:
    shapes = _shapes(found)
    rows = found["importance"]
    # Only the leading run, since a small column may be surer than a larger one that it would pass over.
    leading = takewhile(lambda row: row["low"] > 0 and row["mean"] >= TRIVIAL * rows[0]["mean"], rows)
    clear = [row["feature"] for row in leading]
    named = [f"{name} ({_direction(shapes[name])})" if name in shapes else name for name in clear[:NAMED]]
    if _dominant(found):
        return f"rests almost wholly on {named[0]}"
    # Members of a set may each look idle, while the set matters more than any column outside it.
    for each in _telling_sets(found)[:1]:
        if each["mean"] > rows[0]["mean"] and not set(each["features"]) & set(clear[:NAMED]):
            named = [f"a set of correlated columns ({listed(each['features'], 2)})", *named[: NAMED - 1]]
    return f"leans most on {listed(named)}" if named else ""


def _dominant(found: Found) -> bool:
    """Whether shuffling one column costs most of the lead over guessing, and most of what all cost."""
    rows, lead = found["importance"], found["learning_curve"][-1]["mean"] - 0.5
    whole = max(lead, sum(max(row["mean"], 0) for row in rows))
    return len(rows) > 1 and rows[0]["low"] > 0 and rows[0]["mean"] >= NEARLY_ALL * whole


def _telling_sets(found: Found) -> list[Found]:
    return sorted((each for each in found["correlated"] if each["low"] > 0), key=lambda each: -each["mean"])


def _shapes(found: Found) -> dict[str, list[Found]]:
    shapes = defaultdict(list)
    for point in found["shapes"]:
        shapes[point["feature"]].append(point)
    return dict(shapes)


def _direction(points: list[Found]) -> str:
    lowest, *_, highest = sorted(points, key=lambda point: point["score"])
    if (shape := trend([point["score"] for point in points])) == "flat":
        return "no change over its usual values"
    if highest.get("level") in ("yes", "no"):
        return f"more risk when {'present' if highest['level'] == 'yes' else 'absent'}"
    if "level" in highest:
        return f"{'more' if len(points) == 2 else 'most'} risk if {highest['level']}"
    if len(points) == 2:
        return f"more risk at {highest['amount']} than at {lowest['amount']}"
    return {
        "rising": "more risk when higher",
        "falling": "more risk when lower",
        "valley": f"U-shaped, least risk near {lowest['amount']}",
        "peak": f"most risk near {highest['amount']}",
        "uneven": "no simple direction",
    }[shape]


def _hedged(row: Found, points: list[Found]) -> str:
    return capital(_direction(points)) + ("" if row["low"] > 0 else ", which may be chance")


def _importance(found: Found, stem: str, drawn: bool) -> list[Block]:
    rows, shapes = found["importance"], _shapes(found)
    if not found["discriminates"]:
        opening = "This model is not clearly better than guessing, so what it leans on may be chance."
    elif said := _leaning(found):
        opening = f"The model {said}. That says how it predicts, not what causes the outcome."
    else:
        opening = "These patients are too few to say which columns matter most."
    blocks: list[Block] = [Paragraph(opening)]
    if notes := _cautions(found):
        blocks.append(Bullets(notes))
    caption = (
        "How far the ROC AUC on held-out rows falls when one column’s values are shuffled among them, with "
        "its 95% interval. Where that includes 0, the column is not shown to help."
    )
    if found["unmeasured"]:
        caption += f" {counted(found['unmeasured'], 'column')} that move the scores least were not measured."
    if drawn and rows:
        lines = [Line(row["feature"], {"leak_free": _bounds(row)}) for row in rows[:MOST_DRAWN]]
        chart = interval_chart(lines, "Fall in ROC AUC when shuffled", {})
        blocks.append(Figure(f"{stem}-importance", "Importance", caption + _first(MOST_DRAWN, rows), chart))
    if drawn and shapes:
        is_risk = found["score_kind"] == "probability"
        about = (
            f"The mean predicted {'risk' if is_risk else 'score'} if every patient had this value, and their "
            "own in all other columns, from the model fitted on all rows. Extreme values, and categories "
            "with fewer than ten patients, are left out. Of many categories, the eight extremes are shown."
        )
        chart = shapes_chart({points[0]["title"]: points for points in shapes.values()}, is_risk)
        blocks.append(Figure(f"{stem}-shapes", "Direction and shape", about, chart))
    table: list[dict[str, Cell]] = [
        {
            "Column": row["feature"],
            "Fall in ROC AUC": estimate(*_bounds(row)),
            "Direction": _hedged(row, shapes[row["feature"]]) if row["feature"] in shapes else "",
        }
        for row in rows[:MOST_LISTED]
    ]
    listing = [Table(caption + _first(MOST_LISTED, rows), table)] if table else []
    return blocks + [Folded("Importance as a table", [each]) if drawn else each for each in listing]


def _cautions(found: Found) -> list[str]:
    notes = []
    if found["discriminates"] and _dominant(found):
        notes.append(
            f"{found['importance'][0]['feature']} carries nearly everything. Check that it is known when the "
            "prediction is needed, and whether it would do as well alone."
        )
    for each in _telling_sets(found)[:MOST_SETS]:
        value, bounds = (part.replace("+", "") for part in with_bounds(*_bounds(each), sign="+"))
        notes.append(
            f"{listed(each['features'], 6)} are strongly correlated and share their credit, so each may look "
            f"less important than it is. Shuffled together, they lower the ROC AUC by {value} ({bounds})."
        )
    return notes


def _rest(answer: Answer, stem: str, drawn: bool) -> list[Block]:
    points = answer.found["learning_curve"]
    growth: list[Block] = [Paragraph(_growth(answer.found))]
    if drawn and len(points) > 1:
        caption = (
            "Each fold’s model of the first seed, fitted again on a share of its training patients, with "
            "95% intervals. The settings stay those that were chosen for all of them."
        )
        growth.append(Figure(f"{stem}-learning-curve", "Learning curve", caption, learning_chart(points)))
    return [
        Section("Would more patients help?", growth, f"{stem}-learning-curve"),
        Folded(f"Final settings of {answer.candidate['name']}", [final_settings(answer)], f"{stem}-settings"),
    ]


def _growth(found: Found) -> str:
    if not (gain := found["doubling"]):
        return "There is no learning curve: half of the patients are too few to fit this model on."
    half, whole = (point["rows"] for point in found["learning_curve"][-2:])
    value, bounds = with_bounds(*_bounds(gain), sign="+")
    step = f"going from {half:,} to {whole:,} training rows changed the ROC AUC by {value} ({bounds})"
    if gain["low"] > 0 and gain["mean"] >= WORTH_HAVING / 2:
        return f"Probably: {step}. Each further doubling usually brings less than the last."
    if gain["high"] < WORTH_HAVING:
        return f"Hardly, for how this model ranks patients: {step}."
    return f"These data cannot tell: {step}."


def _bounds(row: Found) -> tuple[float, float, float]:
    return row["mean"], row["low"], row["high"]


def _first(most: int, rows: list[Found]) -> str:
    return f" These are the first {most} of {len(rows):,} in importance.parquet." if len(rows) > most else ""
