"""How a model did at each site or in each period, and what to expect at a new one."""

from typing import NamedTuple

from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.intervals import Interval
from hfsweep.analysis.random_effects import FEWEST_SITES, LOG, LOG_ODDS, Pooled, Scale, pool
from hfsweep.analysis.sites import MOST_SITES, Site, site_results, stored_records
from hfsweep.data.card import SMALLEST_COUNT
from hfsweep.report.document import Block, Cell, Figure, Folded, Paragraph, Section, Table
from hfsweep.report.figures.intervals import Line, interval_chart
from hfsweep.report.wording import capital, counted, decimal, estimate, in_prose, known, listed, whole
from hfsweep.validation import stored_splitter
from hfsweep.validation.forward import Forward

DRAWN_SITES, ENOUGH_SITES = 40, 5


class Plot(NamedTuple):
    figure: str  # of a Site
    title: str
    scale: Scale
    reading: str


PLOTS = [
    Plot("auc", "AUC", LOG_ODDS, "Higher is better, and 0.5 is guessing."),
    Plot(
        "observed_expected",
        "observed ÷ expected",
        LOG,
        "Above 1 the predicted risks were too low, and below 1 too high.",
    ),
]


def sites_section(name: str, look: Diagnostics, protocol: str, stem: str, drawn: bool) -> list[Block]:
    """Nothing unless `by` or `forward` made the splits."""
    splitter = stored_splitter(protocol)
    if not (records := stored_records(look.rows, splitter)):
        return []
    names, kind = splitter.fold_names(records), "period" if isinstance(splitter, Forward) else "site"
    sites = site_results(look, names)
    blocks: list[Block] = []
    if left_out := len(names) - len(sites):
        why = (
            f"Only the {MOST_SITES} largest are shown"
            if len(sites) == MOST_SITES
            else "Those with fewer than ten patients are left out"
        )
        blocks.append(Paragraph(f"{why}: {left_out:,} of {counted(len(names), kind)} are not below.", "note"))
    title, anchor = f"{capital(kind)} by {kind}", f"{stem}-sites"
    if not sites:
        return [Section(title, blocks, anchor)]
    pooled = {plot: pool([getattr(site, plot.figure) for site in sites], plot.scale) for plot in PLOTS}
    blocks.insert(0, Paragraph(_summary(pooled, kind)))
    for plot in PLOTS if drawn else ():
        figures = {site.name: getattr(site, plot.figure) for site in sites}
        if any(known(value) for value, *_ in figures.values()):
            blocks.append(_forest(name, figures, pooled[plot], plot, kind, stem))
    # The size of a small site that is left out would follow from the others'.
    tested = len(set(look.bootstrap.units(look.passes[0])))
    shows_counts = not left_out or tested - sum(site.patients for site in sites) >= SMALLEST_COUNT
    untested = f" The first period, {records.names[0]}, only trains."
    if len(set(records.patients)) < len(records.patients):
        untested += " A patient is tested only in the period of their first row."
    table = Table(
        f"Results of {name} by {splitter.column}, with 95% intervals. A dash means too few patients of "
        "one class, or scores that are no risks. Every seed would give the same splits, so one was run."
        + (untested if kind == "period" else ""),
        [_row(site, kind, shows_counts) for site in sites],
    )
    blocks.append(Folded(f"Each {kind}’s figures", [table]) if drawn else table)
    return [Section(title, blocks, anchor)]


def _summary(pooled: dict[Plot, Pooled | None], kind: str) -> str:
    found = {plot.title: each for plot, each in pooled.items() if each}
    if not found:
        return f"Fewer than {FEWEST_SITES} {kind}s have a result: too few to say what to expect in a new one."
    ranges = (f"an {title} from {_range(each.new_site)}" for title, each in found.items())
    text = f"For a new {kind}, expect {listed(ranges)} (95% prediction interval)."
    if (fewest := min(each.sites for each in found.values())) < ENOUGH_SITES:
        text += (
            f" With only {fewest} {kind}s, little is known of how much they differ, which widens the range."
        )
    return text + " That assumes no trend: look for one below." * (kind == "period")


def _range(interval: Interval) -> str:
    _, low, high = interval
    return f"{decimal(low, '.2f')} to {decimal(high, '.2f') if high < 100 else 'over 100'}"


def _forest(
    name: str, figures: dict[str, Interval], pooled: Pooled | None, plot: Plot, kind: str, stem: str
) -> Figure:
    heading = capital(plot.title)
    lines = [
        Line(label, {"leak_free": figure}, {heading: in_prose(*figure)})
        for label, figure in list(figures.items())[:DRAWN_SITES]
    ]
    caption = f"Results of {name}, with 95% intervals. {plot.reading}"
    if pooled:
        mean = f"{decimal(pooled.mean[0], '.2f')} ({_range(pooled.mean)})"
        lines += [
            Line(f"Average of {counted(pooled.sites, kind)}", {"claimed": pooled.mean}, {heading: mean}),
            Line(
                f"Expected for a new {kind}", {"rerun": pooled.new_site}, {heading: _range(pooled.new_site)}
            ),
        ]
        caption += " The last two lines come from a random-effects model."
    caption += f" Only the first {DRAWN_SITES} are drawn." * (len(figures) > DRAWN_SITES)
    chart = interval_chart(lines, heading, {}, ratios=plot.scale is LOG)
    return Figure(f"{stem}-sites-{plot.figure.replace('_', '-')}", f"{heading} by {kind}", caption, chart)


def _row(site: Site, kind: str, shows_counts: bool) -> dict[str, Cell]:
    return {
        capital(kind): site.name,
        **({"Patients": whole(site.patients), "Events": whole(site.events)} if shows_counts else {}),
        "AUC": estimate(*site.auc),
        "Observed ÷ expected": estimate(*site.observed_expected),
        "Calibration slope": estimate(*site.slope),
    }
