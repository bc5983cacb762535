"""Arguments in, exit status out. Each command imports what it needs, so that `--help` is instant."""

import gc
import signal
import sys
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from rich.console import Console
from typer import Argument, Option

from hfsweep.cli import checking
from hfsweep.errors import InputError, refuse_windows
from hfsweep.imports import heavy_imports

SOME_FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help="Leak-free model sweeps on small clinical data sets, reported against published claims.",
    epilog="Exit status: 0 done; 1 cells failed, compare found a change, or check found no fit; 2 bad input; "
    "130 interrupted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # Its tracebacks would show local variables, and so patients' rows.
)
# Users' names and errors are text, never markup.
console = Console(markup=False, highlight=False, emoji=False)

SweepName = Annotated[
    str, Argument(metavar="SWEEP", help="A sweep or paper file, or a built-in one by name.")
]
RunFolder = Annotated[str, Argument(metavar="RUN", help="A run's folder, or s3://bucket/prefix.")]
Out = Annotated[
    str | None,
    Option(metavar="DIR", help="The run's folder, or s3://bucket/prefix.", show_default="runs/NAME"),
]
Seeds = Annotated[int | None, Option(min=1, metavar="N", help="Replace every seed count.")]
Candidate = Annotated[str | None, Option(help="Use this candidate and not the best one.")]
Dataset = Annotated[str | None, Option(help="The data set to train on, if the run has several.")]
Header = Annotated[str | None, Option(metavar="LINE", help="The line of the column names, or false.")]
Member = Annotated[str | None, Option(metavar="FILE", help="The file inside a zip file.")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]
Delimiter = Annotated[str | None, Option(help="What separates the columns.")]
Decimal = Annotated[str | None, Option(help="The decimal mark.")]
Encoding = Annotated[str | None, Option(help="The text encoding.")]


def _settings(header: str | None, **others: object) -> dict[str, Any]:
    """The options that were given, as a data set's keys."""
    line = {"true": True, "false": False}.get(header.lower(), header) if header else None
    return {key: value for key, value in (others | {"header": line}).items() if value is not None}


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print(metadata.version("hfsweep"))
        raise typer.Exit


@app.command()
def run(
    sweep: SweepName,
    out: Out = None,
    address: Annotated[
        str | None, Option(metavar="RAY", help="Use this Ray cluster: HOST:PORT, or auto.")
    ] = None,
    cpus: Annotated[int | None, Option(min=1, metavar="N", help="Use at most this many cores.")] = None,
    seeds: Seeds = None,
    fresh: Annotated[bool, Option("--fresh", help="Reuse nothing.")] = False,
    report: Annotated[bool, Option(help="Write the report as well as the tables.")] = True,
) -> None:
    """Compute what the run's folder lacks, then write the report."""
    with heavy_imports():
        from hfsweep import api
        from hfsweep.cli.ending import print_outcome
        from hfsweep.cli.overview import print_failures

    try:
        finished = api.run(sweep, out, address=address, cpus=cpus, seeds=seeds, fresh=fresh, report=report)
    except KeyboardInterrupt:
        again = "run it again without --fresh" if fresh else "run it again"
        print(f"Interrupted. Finished cells are saved; {again} to continue.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    print_outcome(finished, console)
    print_failures(finished.results, console)
    console.print(
        f"\nReport: {finished.folder.shown('report.html')}" if report else f"\nTables: {finished.location}",
        soft_wrap=True,
    )
    went_well = (finished.results.status == "ok").all() and not finished.external_errors
    raise typer.Exit(0 if went_well else SOME_FAILED)


@app.command()
def plan(sweep: SweepName, out: Out = None, seeds: Seeds = None) -> None:
    """Check a sweep and its data, count what is to do, and estimate its time and memory."""
    with heavy_imports():
        from hfsweep.api import run_folder
        from hfsweep.cli.overview import print_plan
        from hfsweep.plan import make_plan
        from hfsweep.store.lock import refuse_foreign
        from hfsweep.store.parts import Parts

    planned = make_plan(sweep, seeds)
    folder = run_folder(planned, out)
    refuse_foreign(folder)
    print_plan(planned, Parts(folder).finished(), folder.location, console)


@app.command()
def status(run: RunFolder) -> None:
    """Count done, failed and missing cells, with the errors; also while it runs."""
    from hfsweep.cli.overview import print_status
    from hfsweep.runs import snapshot

    found = snapshot(run)
    print_status(found, console)
    raise typer.Exit(0 if (found.results.status == "ok").all() else SOME_FAILED)


@app.command()
def report(
    run: RunFolder,
    kind: Annotated[
        Literal["html", "docx"], Option("--format", help="With docx, also write a Word file.")
    ] = "html",
) -> None:
    """Rebuild the tables and the report from the run's files alone."""
    from hfsweep.cli.ending import print_outcome
    from hfsweep.publishing import REPORT, republish
    from hfsweep.report.word_file import WORD

    rebuilt = republish(run, partial(console.print, soft_wrap=True), word=kind == "docx")
    print_outcome(rebuilt, console)
    console.print(f"\nReport: {rebuilt.folder.shown(WORD if kind == 'docx' else REPORT)}", soft_wrap=True)


@app.command()
def compare(
    old: Annotated[str, Argument(help="The baseline run.")],
    new: Annotated[str, Argument(help="The run to check against it.")],
    tolerance: Annotated[
        float | None,
        Option(
            min=0,
            help="The largest difference that is no change, on any processor.",
            show_default="1e-9, and another processor's rounding",
        ),
    ] = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the result as Markdown.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write the result as JUnit XML.")] = None,
    allow_reuse: Annotated[
        bool, Option("--allow-reuse", help="Pass even if NEW took its cells from an earlier run.")
    ] = False,
) -> None:
    """Show what changed between two runs, and why."""
    from hfsweep.analysis import changes
    from hfsweep.cli.overview import print_comparison
    from hfsweep.report.changes import to_junit, to_markdown
    from hfsweep.runs import snapshot

    comparison = changes.compare(snapshot(old), snapshot(new), tolerance, allow_reuse)
    print_comparison(comparison, console)
    for file, write in ((markdown, to_markdown), (junit, to_junit)):
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(write(comparison), encoding="utf-8")
    raise typer.Exit(0 if comparison.passed else SOME_FAILED)


@app.command()
def init(
    file: Annotated[Path, Argument(help="Your data: text, Excel, Parquet, SPSS, Stata, SAS or ARFF.")],
    target: Annotated[str, Option(metavar="COLUMN", help="The column with the outcome.")],
    positive: Annotated[
        list[str] | None, Option(metavar="LABEL", help="The label that counts as an event; repeatable.")
    ] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="How long each patient was followed.")] = None,
    horizon: Annotated[float | None, Option(metavar="T", help="Predict the risk by this time.")] = None,
    competing: Annotated[
        list[str] | None, Option(metavar="LABEL", help="An event that prevents the outcome; repeatable.")
    ] = None,
    censored: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Means no event so far; repeatable.")
    ] = None,
    scores: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="An existing score to compare with; repeatable.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="The sweep file to write.")] = None,
    predictors: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Use only these; repeatable.")
    ] = None,
    drop: Annotated[list[str] | None, Option(metavar="COLUMN", help="No predictor; repeatable.")] = None,
    use: Annotated[list[str] | None, Option(metavar="COLUMN", help="Overrule a finding; repeatable.")] = None,
    categorical: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Holds categories; repeatable.")
    ] = None,
    numeric: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Its labelled codes are numbers; repeatable.")
    ] = None,
    missing: Annotated[list[str] | None, Option(metavar="VALUE", help="Means unknown; repeatable.")] = None,
    header: Header = None,
    member: Member = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Write a commented sweep for your own file."""
    from hfsweep.cli.overview import print_starter
    from hfsweep.plan.starter import write_starter

    columns = {"predictors": predictors, "drop": drop, "use": use}
    columns |= {"categorical": categorical, "numeric": numeric, "missing": missing}
    settings = _settings(
        header, member=member, sheet=sheet, delimiter=delimiter, decimal=decimal, encoding=encoding, **columns
    )
    settings |= _settings(
        None, time=time, horizon=horizon, competing=competing, censored=censored, scores=scores
    )
    print_starter(write_starter(file, target, out, positive, **settings), console)


@app.command()
def predict(
    run: Annotated[str, Argument(metavar="RUN", help="A run, or the folder of an exported model.")],
    file: Annotated[Path, Argument(help="The new rows.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write the predictions.")] = None,
    candidate: Candidate = None,
    dataset: Dataset = None,
    same_units: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Is in the training data's units; repeatable.")
    ] = None,
    header: Header = None,
    member: Member = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Score new rows with a run's best (or a named) candidate, or with an exported model."""
    from hfsweep.cli.cards import plain
    from hfsweep.predictor import is_model, predict_file
    from hfsweep.runs import Run

    settings = _settings(
        header, member=member, sheet=sheet, delimiter=delimiter, decimal=decimal, encoding=encoding
    )
    source = Path(run) if is_model(run) else Run(run)
    for line in predict_file(source, file, out, candidate, dataset, same_units or (), **settings):
        console.print(plain(line), soft_wrap=True)


@app.command()
def export(
    run: RunFolder,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the model to.")],
    candidate: Candidate = None,
    dataset: Dataset = None,
    with_rows: Annotated[
        bool, Option("--with-rows", help="Export it even if it stores patients' rows, as knn and svm do.")
    ] = False,
) -> None:
    """Write the best (or a named) candidate as a model that needs neither the run nor its data."""
    from hfsweep import predictor
    from hfsweep.cli.cards import plain
    from hfsweep.runs import Run

    for line in predictor.export(Run(run), out, candidate, dataset, with_rows):
        console.print(plain(line), soft_wrap=True)


app.command()(checking.check)


@app.command("list")
def list_built_ins() -> None:
    """List the data sets, selectors, learners, sweeps and papers."""
    from hfsweep.cli.overview import print_built_ins

    print_built_ins(console)


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # Not every terminal can show † or µ.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        refuse_windows()
        app(prog_name="hfsweep")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # Else Python spends half a second collecting the libraries' objects as it exits.
