"""The table of patient characteristics with which a clinical paper begins."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from hfsweep.report.document import Block, Cell, Folded, Number, Span, Table, Text
from hfsweep.report.names import Words
from hfsweep.report.view import DataSet
from hfsweep.report.wording import decimal, percent

TITLE = "Patient characteristics"
WITHHELD = "–"
GROUPS = {"negative": "negative", "positive": "positive"}
TIMED_GROUPS = {
    "negative": "no event",
    "positive": "event",
    "censored": "censored",
    "negative or censored": "no event or censored",
}
NAN = float("nan")


def characteristics_table(dataset: DataSet) -> list[Block]:
    """Nothing for a run whose cards are older than this table."""
    if not (cohorts := dataset.card.get("characteristics")):
        return []
    groups = TIMED_GROUPS if cohorts["development"]["follow_up"] else GROUPS
    headings = [
        (f"{name}: {group}" if len(cohorts) > 1 else group).capitalize()
        for name, cohort in cohorts.items()
        for group in ("all", *(groups[group] for group in cohort["groups"]))
    ]
    rows: list[dict[str, Cell]] = [
        {"Characteristic": label, **dict(zip(headings, cells, strict=True))}
        for label, cells in _rows(dataset.words, list(cohorts.values()))
    ]
    table = Table(_caption(dataset, cohorts["development"]), rows, is_fixed=True)
    return [Folded(TITLE, [table], f"{dataset.anchor}-patients")]


def _caption(dataset: DataSet, development: dict[str, Any]) -> str:
    card, shown = dataset.card, len(development["columns"])
    outcome = f"Positive: {dataset.words.outcome()}."
    if development["follow_up"]:
        outcome = (
            f"Event: {dataset.words.outcome()}, by the horizon. Censored: follow-up ended before the "
            "horizon, so the outcome is unknown."
        )
        outcome += " A competing event counts as no event." if card["follow_up"]["competing"] else ""
    cut = f" The first {shown} of {card['predictors']:,} predictors are listed."
    return (
        f"{TITLE} of {dataset.label}: median (quartiles), or rows (share of all the group’s rows). {outcome} "
        "Where a count of under ten patients could be read or worked out, there is a dash, or the category "
        "or group is not listed. A median needs 20 patients, and quartiles 40."
        f"{cut if shown < card['predictors'] else ''}"
    )


def _rows(words: Words, cohorts: list[dict[str, Any]]) -> Iterator[tuple[Text, list[Cell]]]:
    sizes = [rows for cohort in cohorts for rows in cohort["rows"]]

    def counts(by_cohort: list[list[int | None] | None]) -> list[Cell]:
        known = (found or [None] * len(c["rows"]) for found, c in zip(by_cohort, cohorts, strict=True))
        return list(map(_count, (count for cohort in known for count in cohort), sizes))

    yield "Rows", [Number(f"{rows:,}", rows) for rows in sizes]
    if cohorts[0]["follow_up"]:
        yield "Time to event or censoring", _medians([cohort["follow_up"] for cohort in cohorts])
    for name in cohorts[0]["columns"]:
        label, found = words.with_unit(name), [cohort["columns"][name] for cohort in cohorts]
        categories = list(dict.fromkeys(level for each in found for level in each.get("categories", ())))
        if "quartiles" in found[0]:
            yield label, _medians(found)
        elif sorted(categories) == ["0", "1"]:
            yes = words.when_one(name) if words.is_coded(name, 0, 1) else f"{label} = 1"
            yield yes, counts([each["categories"].get("1") for each in found])
        else:
            yield label, [Number("" if categories else WITHHELD, NAN)] * len(sizes)
            for level in categories:
                yield (
                    Span(words.level(name, level), "indented"),
                    counts([each["categories"].get(level) for each in found]),
                )
        if any(each["blank"][0] for each in found):
            yield Span("(blank)", "indented"), counts([each["blank"] for each in found])


def _count(count: int | None, rows: int) -> Number:
    if count is None:
        return Number(WITHHELD, NAN)
    return Number([f"{count:,}", Span(f" ({percent(count / rows)})", "quiet")], count)


def _medians(cohorts: list[dict[str, Any]]) -> list[Cell]:
    cells: list[Cell] = []
    for cuts in (cuts for cohort in cohorts for cuts in cohort["quartiles"]):
        places = max((-int(Decimal(repr(cut)).normalize().as_tuple().exponent) for cut in cuts), default=0)
        texts, middle = [decimal(cut, f".{max(places, 0)}f") for cut in cuts], len(cuts) // 2
        bounds = Span(f" ({texts[0]} to {texts[-1]})" if middle else "", "quiet")
        cells.append(Number([texts[middle], bounds], cuts[middle]) if cuts else Number(WITHHELD, NAN))
    return cells
