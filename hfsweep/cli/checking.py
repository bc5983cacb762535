"""`hfsweep check`: its options, and its answer in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from hfsweep.analysis.printed import written_like
from hfsweep.errors import InputError

if TYPE_CHECKING:
    from hfsweep.analysis.arithmetic import Match
    from hfsweep.analysis.checking import Check

STATUS = {"yes": 0, "no": 1, "unchecked": 3}
TITLES = {"recall": "sensitivity", "precision": "precision (PPV)"}
HEADINGS = ["patients", "positives", "found (TP)", "missed (FN)", "false alarms (FP)", "cleared (TN)"]

# A list, so that a metric given twice, under two of its names, is noticed.
Figure = list[str] | None


def _option(name: str, *others: str) -> Any:
    return Option(*(f"--{each}" for each in (name, *others)), metavar="X", rich_help_panel="Figures")


def check(
    context: typer.Context,
    rows: Annotated[int | None, Option(metavar="N", help="The patients in the test set.")] = None,
    positives: Annotated[int | None, Option(metavar="N", help="How many of them have the outcome.")] = None,
    accuracy: Annotated[Figure, _option("accuracy")] = None,
    recall: Annotated[Figure, _option("sensitivity", "recall", "tpr", "true-positive-rate")] = None,
    specificity: Annotated[Figure, _option("specificity", "tnr", "true-negative-rate")] = None,
    precision: Annotated[Figure, _option("precision", "ppv", "positive-predictive-value")] = None,
    npv: Annotated[Figure, _option("npv", "negative-predictive-value")] = None,
    f1: Annotated[Figure, _option("f1", "f1-score", "f-measure")] = None,
    balanced_accuracy: Annotated[Figure, _option("balanced-accuracy")] = None,
    kappa: Annotated[Figure, _option("kappa", "cohen-kappa")] = None,
    mcc: Annotated[Figure, _option("mcc")] = None,
) -> None:
    """Say whether one test set can give a paper's figures. Type them as printed: 97.30% or 0.973.

    Exit status: 0 possible; 1 not possible; 2 bad input; 3 undecided.
    """
    from hfsweep.analysis import checking

    given = {name: texts for name, texts in context.params.items() if name in checking.NAMES and texts}
    for name, texts in given.items():
        if len(set(texts)) > 1:
            raise InputError(f"{_title(name)} is given more than once: {' and '.join(texts)}")
    found = checking.check(
        rows=rows, positives=positives, **{name: texts[0] for name, texts in given.items()}
    )
    print("\n".join(_without_size(found) if rows is None else _at_size(found, rows, positives)))
    raise typer.Exit(STATUS[found.possible])


def _at_size(found: "Check", rows: int, positives: int | None) -> Iterator[str]:
    patients = f"{rows:,} patients" + (f", {positives:,} of them positive," if positives else "")
    if nearest := found.nearest:
        yield (
            f"Not possible: no confusion matrix of {patients} gives these figures."
            if found.possible == "no"
            else f"Undecided: the search among {patients} ended without a fit or a proof."
        )
        yield from _matrices("The nearest found", [nearest])
        yield ""
        yield from _table(
            ["", "printed", "nearest", ""],
            *(
                [
                    _title(name),
                    text,
                    written_like(text, nearest.values[name]),
                    "differs" * (name in nearest.misses),
                ]
                for name, text in found.figures.items()
            ),
        )
    else:
        count = len(found.matrices)
        matrices = "one confusion matrix" if count == 1 else f"{count} confusion matrices"
        many = "at least " * found.has_more + matrices
        yield f"Possible: {many} of {patients} give{'s' * (count == 1)} these figures."
        yield from _matrices("Some of them" if found.has_more else "The counts", found.matrices)
    widest = ", the widest among the matrices found" * (len(found.matrices) > 1)
    yield f"\nWhat {rows:,} patients allow (95% intervals{' of the nearest' if nearest else widest}):"
    yield from _table(
        *([_title(name), f"{low:.1%} to {high:.1%}"] for name, (low, high) in (found.intervals or {}).items())
    )
    if found.possible == "no":
        yield "\nA typing slip, another test size or a mean over folds would also look like this."


def _without_size(found: "Check") -> Iterator[str]:
    if found.matrices:
        yield "Possible, if the test set has a size that fits. Give --rows to check the paper's."
        yield from _matrices("The smallest test sets that fit, with one matrix each", found.matrices)
    elif found:
        yield f"Possible only with more than {found.searched_to:,} patients. Give --rows to check a size."
    elif found.possible == "no":
        yield "Not possible: no confusion matrix of any size gives these figures."
        yield "A typing slip or a mean over folds would also look like this."
    else:
        yield f"Undecided: no test set of up to {found.searched_to:,} patients fits. Give --rows."


def _matrices(title: str, matrices: "list[Match]") -> Iterator[str]:
    reading = matrices[0].reading
    is_plain = reading.positive and reading.average == "binary"
    yield f"\n{title}{'' if is_plain else f', if the figures are read {reading}'}:"
    counts = ((m.tp + m.fp + m.fn + m.tn, m.tp + m.fn, m.tp, m.fn, m.fp, m.tn) for m in matrices)
    yield from _table(HEADINGS, *([f"{count:,}" for count in row] for row in counts), first=">")


def _table(*rows: list[str], first: str = "<") -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'>' if at else first}{widths[at]}}" for at, cell in enumerate(row))
        yield f"  {'  '.join(cells)}".rstrip()


def _title(name: str) -> str:
    from hfsweep.outcomes import METRICS

    return TITLES.get(name, METRICS[name].title)
