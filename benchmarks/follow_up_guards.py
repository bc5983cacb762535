"""How often the guards on a follow-up speak, on simulated files where the truth is known.

python benchmarks/follow_up_guards.py [FILES]
"""

import sys

import numpy as np
import pandas as pd

from hfsweep.data.guards.censoring import uneven_censoring
from hfsweep.data.guards.later import later_columns
from hfsweep.outcomes.observed import FollowUp

SIZES = (100, 300, 1_000, 10_000)
HORIZON = 3


def cohort(random, rows, uneven=0.0, staggered=False):
    """Eight predictors. About a third are censored before the horizon."""
    x = pd.DataFrame(random.normal(size=(rows, 5)), columns=list("abcde")).assign(
        age=random.normal(60, 10, rows).round(),
        smoker=(random.random(rows) < 0.2).astype(float),
        stage=pd.Categorical(random.choice(["I", "II", "III", "IV"], rows)),
    )
    hazard = 0.15 * np.exp(0.7 * x.a + 0.4 * x.b + 0.04 * (x.age - 60) + 0.5 * x.smoker).to_numpy()
    event = random.exponential(1 / hazard)
    last_seen = random.exponential(5 / np.exp(uneven * x.a.to_numpy()), rows).clip(max=6)
    if staggered:
        x["entry"] = random.uniform(0, 6, rows)
        last_seen = 6 - x.entry.to_numpy()
    return x, FollowUp(np.minimum(event, last_seen), (event <= last_seen).astype(int), HORIZON)


def finds_uneven(uneven):
    return lambda random, rows: bool(uneven_censoring(*cohort(random, rows, uneven), None))


def asks(later=None, **options):
    def asked(random, rows):
        x, followed = cohort(random, rows, **options)
        if later:
            x["z"] = np.asarray(later(random, x, followed), float)
        found = later_columns(x, followed.y, followed=followed)
        return "z" in found if later else bool(found)

    return asked


CASES = {
    "`uneven_censoring`: censoring at random (false alarm)": finds_uneven(0),
    "`uneven_censoring`: a hazard ratio of 1.5 for each standard deviation": finds_uneven(np.log(1.5)),
    "`uneven_censoring`: a hazard ratio of 2": finds_uneven(np.log(2)),
    "Valid columns (false alarm)": asks(),
    "Valid columns and the date of entry, which sets the censoring (false alarm)": asks(staggered=True),
    "The status at the end": asks(lambda random, x, f: f.event),
    "The follow-up in whole months": asks(lambda random, x, f: (12 * f.time).round()),
    "Survival, where the event is relapse": asks(
        lambda random, x, f: 365 * (f.time + f.event * random.exponential(2, len(x)))
    ),
    "Age at the end, in whole years": asks(
        lambda random, x, f: (x.age + f.time + random.random(len(x))) // 1
    ),
}

if __name__ == "__main__":
    files = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    print("| Speaks in |", " | ".join(f"{rows:,} rows" for rows in SIZES), "|")
    print("|---|" + "--:|" * len(SIZES))
    for name, speaks in CASES.items():
        shares = [
            np.mean([speaks(np.random.default_rng([rows, seed]), rows) for seed in range(count)])
            for rows, count in zip(SIZES, (files, files, files // 2, files // 10), strict=True)
        ]
        print(f"| {name} |", " | ".join(f"{share:.0%}" for share in shares), "|", flush=True)
