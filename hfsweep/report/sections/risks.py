"""Whether a model's risks can be trusted and used, in validation or on an external cohort."""

import math

from hfsweep.analysis.calibration import FIGURES, ODDS_OFF, SLOPE_OFF
from hfsweep.analysis.curves import calibration_curve, decision_curve, risk_range
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.weak_spots import weak_spots
from hfsweep.report.document import Block, Cell, Figure, Number, Paragraph, Span, Table
from hfsweep.report.figures.curves import Curve, curve_chart
from hfsweep.report.names import Words
from hfsweep.report.risks import against_observed, better_cut_off, cut_off_text, risk_faults
from hfsweep.report.tables import rows_of
from hfsweep.report.wording import (
    capital,
    counted,
    in_prose,
    known,
    listed,
    measured,
    metric_name,
    percent,
    portion,
    whole,
)

SUBGROUP_METRICS = ("recall", "specificity", "observed_expected")
MOST_SUBGROUPS, NAMED_SUBGROUPS = 200, 2
CUT_OFF_COLUMNS = {"recall": "Sensitivity", "specificity": "Specificity", "precision": "PPV", "npv": "NPV"}


def fault_spans(look: Diagnostics, protocol: str = "{}") -> list[str | Span]:
    return [
        part for verdict, rest in risk_faults(look, protocol) for part in (" ", Span(verdict, "no"), rest)
    ]


def calibration_verdict(look: Diagnostics, protocol: str) -> list[str | Span]:
    if not look.has_risks:
        return ["It gives no risks, only scores that rank the patients."]
    found = look.calibration
    is_sure = all(abs(math.log(max(end, 1e-9))) < math.log(SLOPE_OFF) for end in found.slope[1:])
    is_sure &= all(abs(end) < math.log(ODDS_OFF) for end in found.intercept[1:])
    doubt = "." if is_sure else ", but the intervals leave room for one."
    return fault_spans(look, protocol)[1:] or [f"No large error is evident{doubt}"]


def subgroup_verdict(look: Diagnostics, words: Words) -> list[str | Span]:
    verdict = weak_spots(look)
    if not verdict.columns:
        return ["No subgroups were compared. A data set’s ", Span("subgroups", "code"), " names them."]
    by = listed(map(words.column, verdict.columns), 4)
    if not verdict.judged:
        return [f"The subgroups by {by} are too small to tell."]
    parts: list[str | Span] = []
    for spot in verdict.weak[:NAMED_SUBGROUPS]:
        faults = []
        if spot.auc:
            faults.append(f"its ROC AUC is {spot.auc[0]:.2f}, against {spot.auc[1]:.2f} for the others")
        if spot.risks:
            way = "high" if spot.risks.expected > spot.risks.observed else "low"
            faults.append(f"its risks are too {way}, with {against_observed(spot.risks)}")
        where = f"{words.column(spot.column)} is {words.level(spot.column, spot.level)}"
        parts += [Span(f"It does worse where {where}:", "no"), f" {'; '.join(faults)}. "]
    if (more := len(verdict.weak) - NAMED_SUBGROUPS) > 0:
        parts.append(f"So it does in {counted(more, 'more subgroup')}. ")
    judged = f"{counted(verdict.judged, 'subgroup')} by {by}"
    if verdict.weak:
        parts.append(f"That allows for looking at {judged}.")
    else:
        parts.append(
            f"It does not clearly fail in any of {judged}, though small groups can hide a difference."
        )
    return parts + [f" {counted(verdict.too_small, 'more subgroup')} could not be judged."] * bool(
        verdict.too_small
    )


def calibration_text(look: Diagnostics, protocol: str = "{}") -> list[Block]:
    if not look.has_risks:
        return []
    found = look.calibration
    figures = listed(
        f"{FIGURES[name]} {in_prose(*interval)}"
        for name, interval in found.figures.items()
        if known(interval[0])
    )
    allowing = "" if look.horizon is None else " by the horizon, allowing for censoring"
    mean = f"The mean risk is {against_observed(found)}{allowing}."
    text = f" With 95% intervals: {figures}. Ideally the ratio and the slope are 1, and the intercept is 0."
    return [Paragraph(calibration_verdict(look, protocol)), Paragraph(mean + text)]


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
                    "xy",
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
        "x",
    )
    caption = "Acting on a model is worthwhile at the thresholds where its curve is above both grey lines."
    return [*figures, Figure(f"{stem}-decision", "Decision curve", caption, chart)]


def cut_off_table(name: str, look: Diagnostics) -> list[Block]:
    rows: list[dict[str, Cell]] = []
    for _, found in look.at(look.useful_cut_offs[0]).groupby("cut_off"):
        cut, flagged = found.iloc[0][["cut_off", "flagged"]]
        shares = {
            CUT_OFF_COLUMNS[row.metric]: measured(row.metric, row.mean, row.low, row.high)
            for row in rows_of(found)
        }
        rows.append({"Cut-off": Number(percent(cut), cut), "Flagged": portion(flagged), **shares})
    event = "are positive" if look.horizon is None else "have the event by the horizon"
    caption = (
        f"Useful cut-offs for {name}, with 95% intervals. A patient is flagged from that risk up. The "
        f"positive predictive value (PPV) is the share of the flagged who {event}, and the negative one "
        f"(NPV) the share of the others who "
        f"{'are' if look.horizon is None else 'do'} not."
    )
    return [Table(caption, rows)] if rows else []


def subgroup_table(name: str, look: Diagnostics, metric: str, protocol: str, words: Words) -> list[Block]:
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
        scores = {
            capital(metric_name(shown)): measured(shown, *found.get(shown, (None,) * 3)) for shown in metrics
        }
        label = f"{words.column(first['subgroup'])}: {words.level(first['subgroup'], first['level'])}"
        rows.append({"Subgroup": label, **sizes, **scores})
    caption = (
        f"Results of {name} by subgroup, with 95% intervals. Sensitivity and specificity are at {cut_off}. "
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
    return [Paragraph(subgroup_verdict(look, words)), Table(caption, rows[:MOST_SUBGROUPS])] if rows else []
