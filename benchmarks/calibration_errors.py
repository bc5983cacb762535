"""How often the calibration intervals hold the truth, and how often the findings say that risks are off.

python benchmarks/calibration_errors.py [STUDIES]
"""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from simulated_studies import logistic, stratified_folds, tree

from hfsweep.analysis.calibration import FIGURES, linear, risk_of
from hfsweep.analysis.curves import calibration_curve
from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.predictions import HeldOut, pooled
from hfsweep.learners.cox import Cox
from hfsweep.outcomes.observed import CENSORED, COMPETING, EVENT, FollowUp
from hfsweep.report.risks import risk_faults

SLOPES = np.array([0.8, -0.5, 0.3])


class Design(NamedTuple):
    rows: int
    base: float = -1.0
    lost: float | None = None
    """The hazard of censoring, for a timed outcome. The horizon is 1."""
    competing: float = 1e-9
    visits: int = 1
    stretch: float = 1.0
    shift: float = 0.0
    """A fixed model's linear predictor is the true one times `stretch`, plus `shift`."""
    learner: str = ""
    noise: int = 0
    sites: tuple[float, ...] = ()
    """Each site's own shift of the true risks."""


DESIGNS = {
    "Cohort of 100": Design(100),
    "Cohort of 1,000": Design(1000),
    "Cohort of 1,000, 2% positive": Design(1000, base=-4.4),
    "Cohort of 100 with three copies each": Design(300, visits=3),
    "Timed cohort of 300, 10% lost": Design(300, lost=0.13),
    "Timed cohort of 300, 55% lost": Design(300, lost=1.1),
    "Timed cohort of 300, competing events": Design(300, lost=0.5, competing=0.5),
    "Five folds of 300, logistic": Design(300, learner="logistic"),
    "Five folds of 300, Cox, 55% lost": Design(300, lost=1.1, learner="cox"),
    "Four like sites of 150, logistic": Design(600, learner="logistic", sites=(0, 0, 0, 0)),
    "Off: cohort of 100, 32% against 11%": Design(100, base=-2.45, shift=1.55),
    "Off: timed cohort of 300, slope 0.5": Design(300, lost=0.5, stretch=2, shift=0.5),
    "Off: five folds of 300, 25 noise columns": Design(300, learner="logistic", noise=25),
    "Off: five folds of 300, tree of depth 4": Design(300, learner="tree"),
    "Off: four sites, two by ±0.8": Design(600, learner="logistic", sites=(0.8, -0.8, 0, 0)),
}


def patients(design, count, rng):
    """Predictors, true risks, sites, and what was seen."""
    X = rng.normal(size=(count // design.visits, len(SLOPES) + design.noise)).astype(np.float32)
    site = np.arange(len(X)) % max(1, len(design.sites))
    predictor = design.base + X[:, : len(SLOPES)] @ SLOPES + np.array(design.sites or [0])[site]
    again = np.repeat(np.arange(len(X)), design.visits)
    if design.lost is None:
        risk = expit(predictor)
        return X[again], risk[again], site[again], (rng.random(len(X)) < risk).astype(np.int64)[again], None
    # Fine and Gray's model holds up to the horizon; only those without the event may have a competing one.
    due, lost, other = (
        rng.exponential(1 / rate, len(X)) for rate in (np.exp(predictor), design.lost, design.competing)
    )
    other[due <= 1] = np.inf
    ends = np.column_stack([lost, due, other])
    follow_up = FollowUp(ends.min(axis=1), np.array([CENSORED, EVENT, COMPETING])[ends.argmin(axis=1)], 1.0)
    return X, risk_of(predictor, True), site, follow_up.y, follow_up


def predictor_of(design, X, y, follow_up):
    if design.learner == "cox":
        return lambda new: Cox().fit(X, follow_up).predict_proba(new)[:, 1]
    if design.learner == "tree":
        return lambda new: tree(X, y, new)[2]
    return lambda new: logistic(X, y, new)[0]


def held(seed, fold, y, risk, follow_up):
    called, weights = (risk > 0.5).astype(np.int64), follow_up.weights if follow_up else None
    return HeldOut(seed, "probability", np.arange(len(y)), fold, y, called, risk, False, follow_up, weights)


def look_at(cells, visits=1):
    row = cells[0].row
    return Diagnostics(cells, pd.DataFrame({"row": row, "group": row // visits}))


def study(design, count, rng):
    """The held-out predictions, and the calibration of the same models on fresh patients."""
    X, risk, site, y, follow_up = patients(design, count, rng)
    if not design.learner:
        is_timed = follow_up is not None
        risk = risk_of(design.stretch * linear(risk, is_timed) + design.shift, is_timed)
        return look_at([held(0, site, y, risk, follow_up)], design.visits), None
    cells, fresh = [], []
    for seed in range(1 if design.sites else 3):
        fold, risk = site if design.sites else stratified_folds(y, 5, rng), np.empty(len(y))
        for test in fold == np.unique(fold)[:, None]:
            predict = predictor_of(design, X[~test], y[~test], follow_up and follow_up.take(~test))
            risk[test] = predict(X[test])
            if seed == 0:
                new, _, new_site, *seen = patients(design, 4000, rng)
                cell = held(0, new_site, seen[0], predict(new), seen[1])
                fresh.append(cell.take(new_site == fold[test][0]) if design.sites else cell)
        cells.append(held(seed, fold, y, risk, follow_up))
    everyone = pooled(fresh)
    return look_at(cells), look_at([everyone._replace(row=np.arange(len(everyone.y)))]).calibration


def measured(design, studies):
    rng = np.random.default_rng([1, list(DESIGNS.values()).index(design)])
    looks, truths = zip(*(study(design, design.rows, rng) for _ in range(studies)), strict=True)
    if not design.learner:
        truths = [study(design, 600_000, rng)[0].calibration]
    found = {}
    for name in FIGURES:
        truth = np.array([each.figures[name][0] for each in truths])
        _, low, high = np.transpose([look.calibration.figures[name] for look in looks])
        found[name] = np.mean(((low <= truth) & (truth <= high))[~np.isnan(low)])
    if not design.learner:
        is_timed = design.lost is not None
        band = pd.concat([calibration_curve(look.passes, look.bootstrap) for look in looks]).astype(float)
        truth = risk_of(
            (linear(band["predicted"].to_numpy(), is_timed) - design.shift) / design.stretch, is_timed
        )
        found["band"] = ((band["low"] <= truth) & (truth <= band["high"])).mean()
    return found | {"said to be off": np.mean([bool(risk_faults(look)) for look in looks])}


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 600
    table = pd.DataFrame({name: measured(design, studies) for name, design in DESIGNS.items()}).T
    print((100 * table).round(1).to_string(na_rep="–"))
