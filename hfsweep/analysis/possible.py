"""The verdict `possible`: which test set a claim is checked against, and what a miss then proves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hfsweep.analysis import arithmetic
from hfsweep.analysis.arithmetic import Figures, Match, Verdict
from hfsweep.analysis.printed import written_like
from hfsweep.analysis.readings import Reading
from hfsweep.outcomes import METRICS

# How far the prevalence may be from that of a test set which we inferred.
PREVALENCE_DOUBT = 0.05
SIZE_FROM = {
    "paper": "",
    "table": " (the test set that the table's rows share)",
    "reruns": " (the reruns' size)",
}


@dataclass(frozen=True)
class Row:
    """A row of a paper's table, with what is known of the test set behind it."""

    figures: Figures
    reading: Reading
    table: tuple[str, ...]  # equal for rows that should share a test set
    test_rows: int | None
    test_positives: int | None
    rerun_rows: int | None
    data_rows: int
    single_split: bool
    is_weighted: bool = False


@dataclass(frozen=True)
class Possibility:
    verdict: Verdict
    text: str
    match: Match | None = None
    rows: int | None = None
    positives: int | None = None
    size_from: str | None = None


def check_rows(rows: Sequence[Row]) -> Iterator[Possibility]:
    tables = defaultdict(list)
    for row in rows:
        if row.test_rows is None and row.single_split and not row.is_weighted:
            tables[row.table].append(row)
    # Oversampling before the split can nearly double the data.
    shared = {
        name: arithmetic.shared_test_set(
            [(row.figures, row.reading) for row in table], 2 * table[0].data_rows
        )
        for name, table in tables.items()
    }
    for row in rows:
        if not arithmetic.countable(row.figures):
            yield Possibility("unchecked", "No confusion matrix decides these figures.")
        elif row.is_weighted:
            yield Possibility(
                "unchecked", "With censoring, figures come from weights and not from whole counts."
            )
        elif row.test_rows is not None:
            yield _at_size(row, row.test_rows, row.test_positives, "paper")
        elif test_set := shared.get(row.table):
            yield _at_size(row, *test_set, "table")
        elif row.rerun_rows is not None:
            yield _at_size(row, row.rerun_rows, None, "reruns")
        elif row.single_split and arithmetic.possible_at_any_size(row.figures) == "no":
            yield Possibility("no", "No matrix of any size gives these figures.")
        else:
            yield Possibility("unchecked", "The test size is not given.")


def _at_size(row: Row, rows: int, positives: int | None, size_from: str) -> Possibility:
    verdict, match = arithmetic.possible(row.figures, rows, positives, row.reading)
    where = (
        f"{rows:,} rows"
        + ("" if positives is None else f" with {positives:,} positives")
        + SIZE_FROM[size_from]
    )
    if verdict == "yes":
        text = f"A matrix of {where} fits."
    elif verdict == "unchecked":
        text = f"The search of {where} ended without a fit or a proof."
    elif size_from == "paper":
        text = f"No matrix of {where} fits."
    else:
        verdict, doubt = _beyond_this_size(row, None if positives is None else positives / rows)
        text = f"No matrix of {where} fits, {doubt}."
    return Possibility(verdict, text + _describe(match, row.figures), match, rows, positives, size_from)


def _describe(match: Match, figures: Figures) -> str:
    # Many matrices give any one or two figures, and naming one of them would say nothing.
    counts = f"TP {match.tp}, FP {match.fp}, FN {match.fn}, TN {match.tn}, read {match.reading}"
    named = len(match.values) >= arithmetic.TELLING_FIGURES
    if not match.misses:
        return f" One is {counts}." if named else ""
    misses = ", ".join(
        f"{METRICS[name].title} {written_like(text, match.values[name])} for the printed {text}"
        for name, text in figures.items()
        if name in match.misses
    )
    return f" The nearest{f' ({counts})' if named else ''} gives {misses}."


def _beyond_this_size(row: Row, prevalence: float | None) -> tuple[Verdict, str]:
    """A miss at a size that the paper does not give counts only if no other size would help."""
    if not row.single_split:
        return "unchecked", "but the figures may be means over the folds"
    if prevalence is None:
        around, like = (0.0, 1.0), ""
    else:
        around, like = (
            (prevalence - PREVALENCE_DOUBT, prevalence + PREVALENCE_DOUBT),
            " and a like prevalence",
        )
    if arithmetic.possible_at_any_size(row.figures, around) == "no":
        return "no", f"nor does one of any other size{like}"
    return "unchecked", "but the paper's test size may differ"
