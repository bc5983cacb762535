"""Whether a model's risks can be trusted and used, in validation or on an external cohort."""

import math

from hfsweep.analysis.calibration import FIGURES, ODDS_OFF, SLOPE_OFF
from hfsweep.analysis.curves import calibration_curve, decision_curve, risk_range
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.report.document import Block, Cell, Figure, Number, Paragraph, Span, Table
from hfsweep.report.figures.curves import Curve, curve_chart
from hfsweep.report.risks import against_observed, better_cut_off, cut_off_text, risk_faults
from hfsweep.report.tables import rows_of
from hfsweep.report.wording import (
    capital,
    estimate,
    in_prose,
    known,
    listed,
    metric_name,
    number,
    percent,
    whole,
)

SUBGROUP_METRICS = ("recall", "specificity", "observed_expected")
MOST_SUBGROUPS = 200
CUT_OFF_COLUMNS = {"recall": "Sensitivity", "specificity": "Specificity", "precision": "PPV", "npv": "NPV"}


def fault_spans(look: Diagnostics, protocol: str = "{}") -> list[str | Span]:
    return [
        part for verdict, rest in risk_faults(look, protocol) for part in (" ", Span(verdict, "no"), rest)
    ]


def calibration_text(look: Diagnostics, protocol: str = "{}") -> list[Block]:
    if not look.has_risks:
        return []
    found = look.calibration
    figures = listed(
        f"{FIGURES[name]} {in_prose(*interval)}"
        for name, interval in found.figures.items()
        if known(interval[0])
    )
    verdict = fault_spans(look, protocol)[1:]
    allowing = "" if look.horizon is None else " by the horizon, allowing for censoring"
    mean = f"The mean risk is {against_observed(found)}{allowing}."
    text = f" With 95% intervals: {figures}. Ideally the ratio and the slope are 1, and the intercept is 0."
    if not verdict:
        is_sure = all(abs(math.log(max(end, 1e-9))) < math.log(SLOPE_OFF) for end in found.slope[1:])
        is_sure &= all(abs(end) < math.log(ODDS_OFF) for end in found.intercept[1:])
        verdict = [
            "No large error is evident" + ("." if is_sure else ", but the intervals leave room for one.")
        ]
    return [Paragraph(verdict), Paragraph(mean + text)]


def risk_figures(looks: dict[str, Diagnostics], stem: str) -> list[Figure]:
    """The first model with risks gets the band, and sets the range."""
    risky = {name: look for name, look in looks.items() if look.has_risks}
    if not risky:
        return []
    first, order = next(iter(risky.values())), list(looks)
    top = risk_range(first.passes)
    span = -0.01 * top, 1.01 * top
    by_horizon = "" if first.horizon is None else " by the horizon"
    smooth = {name: calibration_curve(look.passes, look.bootstrap, top) for name, look in risky.items()}
    curves = [
        Curve(name, table["predicted"], table["observed"], order.index(name), (table["low"], table["high"]))
        for name, table in smooth.items()
        if len(table) > 1
    ]
    figures = []
    if curves:
        highest = min(1.0, max(top, curves[0].y.max()))
        figures.append(
            Figure(
                f"{stem}-calibration",
                "Calibration",
                "Where a curve is below the diagonal, the predicted risks are too high. The band is the 95% "
                f"interval of {curves[0].label}. A curve ends where fewer than ten patients lie beyond.",
                curve_chart(
                    curves,
                    [Curve("ideal", [0, 1], [0, 1])],
                    f"Predicted risk{by_horizon}",
                    "Observed risk",
                    span,
                    (-0.01 * highest, 1.01 * highest),
                ),
            )
        )
    benefits = {name: decision_curve(look.passes, top) for name, look in risky.items()}
    everybody = next(iter(benefits.values()))
    chart = curve_chart(
        [
            Curve(name, own["threshold"], own["net_benefit"], order.index(name))
            for name, own in benefits.items()
        ],
        [
            Curve("treat nobody", [0, 1], [0, 0]),
            Curve("treat everybody", everybody["threshold"], everybody["treat_all"]),
        ],
        f"Risk{by_horizon} at which one would act",
        "Net benefit",
        span,
        (-0.16 * first.prevalence - 1e-4, 1.09 * first.prevalence + 1e-4),
    )
    caption = "Acting on a model is worthwhile at the thresholds where its curve is above both grey lines."
    return [*figures, Figure(f"{stem}-decision", "Decision curve", caption, chart)]


def cut_off_table(name: str, look: Diagnostics) -> list[Block]:
    rows: list[dict[str, Cell]] = []
    for _, found in look.at(look.useful_cut_offs[0]).groupby("cut_off"):
        cut, flagged = found.iloc[0][["cut_off", "flagged"]]
        shares = {CUT_OFF_COLUMNS[row.metric]: _share(row.mean, row.low, row.high) for row in rows_of(found)}
        rows.append({"Cut-off": Number(percent(cut), cut), "Flagged": number(flagged, ".1%"), **shares})
    event = "are positive" if look.horizon is None else "have the event by the horizon"
    caption = (
        f"Useful cut-offs for {name}, with 95% intervals. A patient is flagged from that risk up. PPV is the "
        f"share of the flagged who {event}, and NPV the share of the others who "
        f"{'are' if look.horizon is None else 'do'} not."
    )
    return [Table(caption, rows)] if rows else []


def _share(mean: float, low: float, high: float) -> Number:
    bounds = f" ({100 * low:.1f} to {100 * high:.1f})" if known(low) else ""
    return Number([f"{mean:.1%}", Span(bounds, "quiet")], mean)


def subgroup_table(name: str, look: Diagnostics, metric: str, protocol: str) -> list[Block]:
    better = better_cut_off(look, protocol)
    cut_off = f"a cut-off of {percent(better)}" if better else cut_off_text(look, protocol)
    subgroups, rows = look.subgroups(better), list[dict[str, Cell]]()
    counts = {"Patients": "patients"}
    counts |= {"Rows": "rows"} if (subgroups["rows"] != subgroups["patients"]).any() else {}
    counts |= {"Positives" if look.horizon is None else "Events seen": "positives"}
    metrics = [each for each in (metric, *SUBGROUP_METRICS) if look.has_risks or each not in FIGURES]
    # The lowest band, "<50", belongs first, and "(other)" last.
    place = subgroups["level"].map(lambda level: {"<": -1, "(": 1}.get(level[:1], 0))
    for _, level in subgroups.assign(place=place).groupby(["subgroup", "place", "level"]):
        found = {row.metric: (row.mean, row.low, row.high) for row in rows_of(level)}
        first = level.iloc[0]
        sizes = {heading: whole(first[count]) for heading, count in counts.items()}
        scores = {capital(metric_name(shown)): estimate(*found.get(shown, (None,) * 3)) for shown in metrics}
        rows.append({"Subgroup": f"{first['subgroup']}: {first['level']}", **sizes, **scores})
    caption = (
        f"Results of {name} by subgroup, with 95% intervals. Recall and specificity are at {cut_off}. "
        "Subgroups of fewer than ten patients are pooled."
    )
    if look.horizon is not None:
        caption += " Each subgroup’s figures allow for its own censoring."
    if any(not known(cell.value) for row in rows for cell in row.values() if isinstance(cell, Number)):
        caption += (
            " A dash means that the subgroup has too few patients of one class, in all or within a test "
        )
        caption += "fold." if look.horizon is None else "fold, or too few followed to the horizon."
    if len(rows) > MOST_SUBGROUPS:
        caption += f" The first {MOST_SUBGROUPS} of {len(rows):,} are listed."
    return [Table(caption, rows[:MOST_SUBGROUPS])] if rows else []
