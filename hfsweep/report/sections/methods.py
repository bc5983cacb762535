"""How the numbers were made, and how to make them again."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd

from hfsweep.analysis.phrases import LEAK_ORIGINS
from hfsweep.report.document import Block, Command, Facts, Folded, Paragraph, Section, Span, Table, Text
from hfsweep.report.names import learner_name
from hfsweep.report.privacy import shareable_command, without_folders
from hfsweep.report.protocols import LEAKS, protocol_text
from hfsweep.report.sections.terms import terms_section
from hfsweep.report.view import RunView
from hfsweep.report.wording import LEAK_SIGN, capital, counted, duration, listed, metric_name, setting

METHODS = {
    "Design": "A candidate is one learner with one feature selector on one data set. It is evaluated once "
    "for each random seed, and each evaluation is a cell. Candidates on one leaderboard were tested on the "
    "same splits. Unless a leak is marked, imputing, selecting, scaling, resampling and tuning use training "
    "rows only.",
    "Intervals": "Seeds reuse the same patients, so the spread over seeds would understate the uncertainty. "
    "The 95% intervals come from resampling patients, widened for the chance in training by a factor that "
    "was calibrated in simulations. They do not cover a change of hospital, period or population.",
    "Ties": "Each candidate is compared with the leader on the same patients, allowing for the leader's "
    "being the best of many. Only candidates that finished every seed can lead. A tie means that these "
    "data cannot separate the two, not that they are equally good.",
    "The best of many": "The highest of many scores is partly luck. The corrected figure picks a winner anew "
    "in each resample of the patients and takes that luck out.",
}


def methods_section(view: RunView, sections: Sequence[Section]) -> Section:
    """It explains the terms that the other `sections` use."""
    cells = view.run.cells
    swept = cells[cells["in_sweep"]]
    protocols = [its_cells for _, its_cells in swept.groupby("protocol")]
    facts: list[tuple[str, Text]] = [
        ("The sweep", _sweep(its_cells, view.metric, name_learners=len(protocols) > 1))
        for its_cells in protocols
    ]
    blocks: list[Block] = [Facts([*facts, *METHODS.items()])]
    present = {leak for leaks in cells["leaks"].unique() for leak in leaks.split(",")}
    rows = [
        {"Leak": name.replace("_", " "), "What happens": leak.meaning, "Comes from": LEAK_ORIGINS[name]}
        for name, leak in LEAKS.items()
        if name in present
    ]
    blocks.append(
        Table(f"The leaks that this run reproduces on purpose. {LEAK_SIGN} marks their results.", rows)
    )
    return Section("Methods in brief", [*blocks, terms_section([*sections, *blocks])], "methods")


def _sweep(cells: pd.DataFrame, metric: str, name_learners: bool) -> str:
    """Learners of one sweep differ in what they are tuned for."""
    steps = protocol_text(cells["protocol"].iloc[0])
    steps = (
        f"For {listed(map(learner_name, cells['learner'].unique()))}: {steps}"
        if name_learners
        else capital(steps)
    )
    return f"{steps}. {counted(cells['seed'].nunique(), 'seed')}; ranked by {metric_name(metric)}."


def _moment(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M %Z}"


def provenance_section(view: RunView) -> Section:
    manifest = view.manifest
    kinds = Counter((machine["platform"], machine["cpus"]) for machine in manifest["machines"])
    machines = [
        f"{count} × {platform}, {counted(round(cpus), 'CPU')}"
        for (platform, cpus), count in sorted(kinds.items())
    ]
    plugins = [f"{without_folders(name)} ({digest})" for name, digest in manifest["plugins"].items()]
    # Data sets that differ only in name share their cells.
    seconds = view.run.results.drop_duplicates("cell_id")["seconds"].sum()
    finished = manifest["finished_at"] is not None
    last = f"; {duration(manifest['wall_seconds'])} on the clock when last run" if finished else ""
    facts: dict[str, Text] = {
        "Started": _moment(manifest["started_at"]),
        "Finished": _moment(manifest["finished_at"]) if finished else "Not yet, or it was stopped",
        "Time": f"{duration(seconds)} of computing in all cells{last}",
        "Machines": listed(machines),
        "Computing code": Span(manifest["code"], "code"),
        "Plug-ins": listed(plugins),
    }
    hashes: list[dict[str, Text]] = [
        {
            "Data set": data.label,
            "Name in the run": Span(data.name, "code"),
            # A row filter may list patients by number. The card names its columns.
            "Read with": setting(
                {k: v for k, v in data.card["settings"].items() if k not in ("where", "labels")}
            ),
            "Hash": Span(data.data_id, "code"),
        }
        for data in view.datasets
    ]
    leaders: list[dict[str, Any]] = [
        {"Data set": data.label, "Candidate": Span(best["candidate_id"], "code")}
        | {
            capital(part): f"{best[part]} {setting(json.loads(best[f'{part}_params']))}"
            for part in ("learner", "selector")
        }
        for data in view.datasets
        for board in data.boards
        if (best := board.winner) is not None
    ]
    versions = [{"Software": name, "Version": version} for name, version in manifest["versions"].items()]
    return Section(
        "Provenance",
        [
            Paragraph("This command repeats the run. Absolute paths are cut to their last part."),
            Command(shareable_command(manifest["command"])),
            Facts([(name, text) for name, text in facts.items() if text]),
            Folded(
                "Settings, data hashes and software versions",
                [
                    Table("Hashes of the data as it was used.", hashes),
                    Table("Each leader, as the run’s tables have it.", leaders),
                    Table("Software versions.", versions),
                ],
            ),
        ],
        "provenance",
    )
