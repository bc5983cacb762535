"""Derives the files at the top of a run's folder: the tables, the report and, last, the manifest."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hfsweep.errors import InputError
from hfsweep.runs import LONG_TABLES, MANIFEST, Run
from hfsweep.store.folder import Folder
from hfsweep.store.lock import locked
from hfsweep.store.parts import Parts
from hfsweep.store.records import SCHEMAS
from hfsweep.versions import source_hash

REPORT = "report.html"


def package_hash() -> str:
    return source_hash("**/*.py", "report/templates/*.*")


def previous_manifest(folder: Folder) -> dict[str, Any]:
    """Empty if it is missing or damaged: publishing replaces it either way."""
    with suppress(FileNotFoundError, InputError):
        if isinstance(manifest := folder.read_json(MANIFEST), dict):
            return manifest
    return {}


def has_external(manifest: Mapping[str, Any]) -> bool:
    return any(dataset["spec"].get("external") for dataset in manifest["datasets"])


def is_published(folder: Folder, manifest: Mapping[str, Any], state: str, report: bool) -> bool:
    """Whether publishing again would change nothing. Only reading an external cohort tells if it changed."""
    return (
        manifest.get("state") == state
        and not has_external(manifest)
        and manifest["published_by"] == package_hash()
        and (REPORT in manifest["files"] or not report)
        and all(folder.size(name) == size for name, size in manifest["files"].items())
    )


def publish(run: Run, *, analyse: bool = True, report: bool = True, score_external: bool = False) -> None:
    """`run` is opened from its parts, and its folder is locked."""
    folder, before = run.folder, previous_manifest(run.folder)
    # If this is cut short, the files are partly old and partly new, and the manifest must not vouch for them.
    if before:
        folder.write_json(MANIFEST, before | {"state": None})
    for table in LONG_TABLES:
        folder.write_batches(f"{table}.parquet", SCHEMAS[table], run.scan(table))
        run.written.add(table)
    tables = ["cells", "rows", "experiments", "results", *(["summary", "claims"] if analyse else [])]
    for table in tables:
        folder.write_table(table, getattr(run, table), SCHEMAS.get(table, ()))
    if score_external and has_external(run.manifest):
        from hfsweep import predictor

        run.external = predictor.score_external(run, run.summary)
    elif score_external:
        run.external = run.external[:0]
    if len(run.external):
        folder.write_table("external", run.external)
        tables.append("external")

    files = [f"{table}.parquet" for table in (*LONG_TABLES, *tables)]
    if report:
        files += write_report(run)
    folder.delete(name for name in before.get("files", ()) if name not in files and _is_derived(name))
    run.manifest |= {
        "state": run.parts.state if analyse else None,
        "published_by": package_hash(),
        "files": {name: folder.size(name) for name in files},
    }
    folder.write_json(MANIFEST, run.manifest)


def republish(location: str) -> Run:
    """Derive everything again from what the folder holds."""
    folder = Folder(location)
    if not Parts(folder).has_plan:  # A copy without its parts: the tables are all there is.
        run = Run(folder)
        write_report(run)
        return run
    with locked(folder):
        run, before = Run(folder, from_parts=True), previous_manifest(folder)
        if before.get("state") == run.parts.state:
            run.manifest |= before  # It also knows how the last invocation ended.
        publish(run)
    return run


def write_report(run: Run) -> list[str]:
    from hfsweep.report import render

    pages = render(run)
    for name, content in pages.items():
        run.folder.write(name, content)
    return list(pages)


def _is_derived(name: str) -> bool:
    """A manifest may come from anywhere, and must not name files outside the run for deletion."""
    return "/" not in name.removeprefix("figures/") and "\\" not in name
