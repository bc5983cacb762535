"""How often the forest plot's prediction interval holds a new site's true AUC and observed ÷ expected.

python benchmarks/site_coverage.py [STUDIES]
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.predictions import HeldOut
from hfsweep.analysis.random_effects import LOG, LOG_ODDS, pool
from hfsweep.analysis.sites import site_results
from hfsweep.outcomes.observed import FollowUp

SITES = (3, 5, 10, 20)
CASES = {
    "100 patients a site": (100, False),
    "500 patients a site": (500, False),
    "200 patients a site, a quarter censored": (200, True),
}


def true_risks(random, z):
    """A row of `z` for each site. The model's risk is expit(z - 1); sites differ in level and slope."""
    level, slope = random.normal(0, 0.3, (len(z), 1)), np.exp(random.normal(0, 0.25, (len(z), 1)))
    return expit(level + slope * z - 1)


def new_sites(count=4_000, points=500):
    z = np.tile(ndtri((np.arange(points) + 0.5) / points), (count, 1))
    risk = true_risks(np.random.default_rng(1), z)
    spared_below = (1 - risk).cumsum(axis=1) - (1 - risk) / 2
    auc = (risk * spared_below).sum(axis=1) / risk.sum(axis=1) / (1 - risk).sum(axis=1)
    return auc, risk.mean(axis=1) / expit(z - 1).mean(axis=1)


def study(random, sites, patients, timed):
    z = random.normal(size=(sites, patients))
    event = random.exponential(-1 / np.log1p(-true_risks(random, z))).ravel()
    last_seen = random.uniform(0, 3, len(event)) if timed else np.inf
    followed = FollowUp(np.minimum(event, last_seen), (event <= last_seen).astype(int), 1)
    row, risk = np.arange(len(event)), expit(z - 1).ravel()
    cell = HeldOut(0, "probability", row, row // patients, followed.y, (risk > 0.5).astype(int), risk)
    cell = cell._replace(follow_up=followed, weight=followed.weights) if timed else cell
    look = Diagnostics([cell], pd.DataFrame({"row": row, "y": followed.y, "group": row}))
    found = site_results(look, list(map(str, range(sites))))
    return pool([site.auc for site in found], LOG_ODDS), pool([site.observed_expected for site in found], LOG)


if __name__ == "__main__":
    studies, truths = int(sys.argv[1]) if len(sys.argv) > 1 else 100, new_sites()
    print("| Covered: AUC, observed ÷ expected |", " | ".join(f"{sites} sites" for sites in SITES), "|")
    print("|---|" + "--:|" * len(SITES))
    for name, (patients, timed) in CASES.items():
        cells = []
        for sites in SITES:
            covered = [
                [
                    np.mean((one.new_site[1] <= truth) & (truth <= one.new_site[2])) if one else np.nan
                    for one, truth in zip(
                        study(np.random.default_rng([sites, seed]), sites, patients, timed),
                        truths,
                        strict=True,
                    )
                ]
                for seed in range(studies)
            ]
            cells.append(", ".join(f"{share:.0%}" for share in np.nanmean(covered, axis=0)))
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
