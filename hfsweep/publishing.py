"""Derives the files at the top of a run's folder: the tables, the report and, last, the manifest."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

from hfsweep.analysis.analysed import EXPLAINED, AnalysedRun
from hfsweep.report.word_file import WORD, has_word_file, replace_word_file
from hfsweep.runs import Run
from hfsweep.store.folder import Folder, as_table
from hfsweep.store.lock import locked
from hfsweep.store.manifest import MANIFEST, previous_manifest
from hfsweep.store.mending import mended
from hfsweep.store.parts import Parts
from hfsweep.store.records import BY_FOLD, SCHEMAS
from hfsweep.store.tables import PLAN_TABLES, describes
from hfsweep.versions import source_hash

REPORT = "report.html"
Tell = Callable[[str], object]


def package_hash() -> str:
    return source_hash("**/*.py", "report/templates/*.*")


def is_published(folder: Folder, manifest: Mapping[str, Any], report: bool) -> bool:
    """Whether all is computed, and publishing again would change nothing."""
    if not (manifest.get("complete") and manifest.get("published_by") == package_hash()):
        return False
    files, found = manifest.get("files", {}), folder.listing()
    found |= {f"figures/{name}": size for name, size in folder.listing("figures").items()}
    is_whole = bool(files) and files.items() <= found.items() and (REPORT in files or not report)
    return is_whole and manifest.get("state") == Parts(folder).state


def publish(
    run: AnalysedRun, tell: Tell, *, analyse: bool = True, report: bool = True, word: bool = False
) -> None:
    """`run` is opened from its parts, and its folder is locked."""
    folder, before = run.folder, previous_manifest(run.folder)
    names = [*PLAN_TABLES, "results", *(["summary", "claims", "explanations"] if analyse else [])]
    names += ["external", "external_summary"] if analyse and len(run.external) else []
    names += ["inspections", *EXPLAINED] if analyse else []
    tables = {name: as_table(getattr(run, name), SCHEMAS.get(name, ())) for name in names}
    pages = _render(run, word) if report else {}
    # If this is cut short, the files are partly old and partly new, and the manifest must not vouch for them.
    if before:
        folder.write_json(MANIFEST, before | {"state": None})
    # It is not among the manifest's files, since people edit and move it.
    replace_word_file(folder, pages.pop(WORD, None), tell)
    files = folder.write_all(
        {f"{name}.parquet": (SCHEMAS[name], run.scan(name)) for name in BY_FOLD}
        | {f"{name}.parquet": (table.schema, [table]) for name, table in tables.items()}
        | pages
    )
    folder.delete(name for name in before.get("files", ()) if name not in files and _is_derived(name))
    errors = run.external_errors if analyse else []
    is_followed_up = analyse and not run.unscored and bool((run.inspections.status == "ok").all())
    is_followed_up = is_followed_up and not run.explanations.finding.isin(["missing", "failed"]).any()
    ending = {
        "state": run.parts.state if analyse else None,
        "complete": int((run.results.status == "ok").sum()) == len(run.cells) and is_followed_up,
        "external_errors": errors,
        "published_by": package_hash(),
        "files": files,
    }
    folder.write_json(MANIFEST, run.manifest | ending)


def republish(location: str, tell: Tell = lambda note: None, word: bool = False) -> Run:
    """Derive everything again from what the folder holds."""
    folder = Folder(location)
    if Parts(folder).state:
        with locked(folder):
            before = previous_manifest(folder)
            parts, notes = mended(folder, uuid.uuid4().hex[:12], must_restore=True)
            for note in notes:
                tell(note)
            if parts.state:
                # The manifest also knows how the last invocation ended.
                run = AnalysedRun(folder, before if describes(before, parts.state) else {})
                publish(run, tell, word=word)
                for name in () if run.external_errors else run.unscored:
                    tell(f"The leader of {name} has not scored its external cohort. Run the sweep again.")
                for name in run.inspections.query("status == 'missing'").dataset.unique():
                    tell(f"The leader of {name} has not been explained. Run the sweep again.")
                return Run(folder, summarised=run.summarised)
    copy = Run(folder)  # Without a plan, the tables are all there is.
    pages = _render(copy, word)
    replace_word_file(folder, pages.pop(WORD, None), tell)
    folder.write_all(pages)
    return copy


def _render(run: AnalysedRun, word: bool) -> dict[str, Any]:
    """Once a run has a Word file, it is kept up to date."""
    from hfsweep.report import render

    return render(run, word or has_word_file(run.folder))


def _is_derived(name: str) -> bool:
    """A manifest may come from anywhere, and must not name files outside the run for deletion."""
    return "/" not in name.removeprefix("figures/") and "\\" not in name
