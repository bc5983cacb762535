"""Hits and false alarms of the questions about columns that come after the outcome, and their CPU time.

python benchmarks/later_columns.py [simulated] [real] [time]

`real` reads the files under HFSWEEP_DATA.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri
from sklearn import datasets

from hfsweep.data.catalogue import CATALOGUE
from hfsweep.data.guards.later import later_columns
from hfsweep.data.loading import load
from hfsweep.spec.dataset import DatasetSpec

FILES = {100: 100, 300: 100, 1_000: 60, 10_000: 20, 100_000: 4}  # rows: how many files of each kind


def ward(random, rows, prevalence=None):
    """Eight predictors with a modest signal, and an outcome in 10 to 70% of the rows."""
    y = (random.permutation(rows) < rows * (prevalence or random.uniform(0.1, 0.7))).astype(int)
    columns = {
        "age": (random.normal(60, 12, rows) + 6 * y).round(),
        "sbp": random.normal(135, 18, rows).round(),
        "creatinine": random.lognormal(0.2 * y, 0.3).round(2),
        "bmi": np.where(random.random(rows) < 0.2, np.nan, random.normal(27, 4, rows).round(1)),
        "smoker": random.random(rows) < 0.2 + 0.15 * y,
        "nyha": random.binomial(3, 0.3 + 0.15 * y),
        "sex": random.choice(["F", "M"], rows),
        "clinic": random.choice(list("ABCDEF"), rows),
    }
    return columns, y


def table(columns):
    frame = pd.DataFrame(columns)
    return frame.astype({name: float if frame[name].dtype.kind in "bif" else "category" for name in frame})


def signal(random, y, low=0.8, high=0.92):
    """A normal predictor with an AUC between the two, in either direction."""
    return random.choice([-1, 1]) * (
        random.normal(size=len(y)) + y * 2**0.5 * ndtri(random.uniform(low, high))
    )


def some(random, y, low=0.3, high=0.8):
    """Part of the patients who have the outcome."""
    return (y == 1) & (random.random(len(y)) < random.uniform(low, high))


def flags(random, y):
    first = some(random, y, 0.1, 0.9)
    return {"a": first, "b": (y == 1) & ~first}


def exclusive(random, y):
    first = random.random(len(y)) < 0.5
    return {"a": first, "b": first ^ (y == 1)}


def equality(random, y):
    planned = random.integers(30, 2000, len(y))
    return {"a": planned, "b": planned + y * random.choice([-1, 1], len(y)) * random.integers(1, 30, len(y))}


def order(random, y, limit=0):
    first = random.normal(500, 150, len(y)).round()
    return {"a": first, "b": first + limit + (2 * y - 1) * random.integers(1, 60, len(y))}


def counter(random, y):
    blocks = random.integers(random.integers(1, min(30, len(y) // 40)), size=len(y))
    numbers = np.cumsum(random.integers(1, 5, len(y)))
    return {"a": numbers[np.lexsort((y, blocks)).argsort()]}


def named_follow_up(random, y):
    name = random.choice(["time", "fu_days", "FollowUpMonths", "os_months", "survtime", "days_to_event"])
    return {name: (random.uniform(30, 900, len(y)) * np.where(y, random.random(len(y)), 1)).round()}


def piled_up(random, y):
    left_early = random.random(len(y)) < random.uniform(0.1, 0.6)
    return {"a": np.where(y | left_early, random.integers(1, 365, len(y)), 365)}


LATER = {
    "One column with an AUC of 0.97 to 0.99": lambda r, y: {"a": signal(r, y, 0.97, 0.99)},
    "A level in 30 to 80% of the events": lambda r, y: {
        "a": np.where(some(r, y), "x", r.choice(["y", "z"], len(y)))
    },
    "A level in 30 to 80% of the non-events": lambda r, y: {"a": some(r, 1 - y)},
    "A range in 30 to 80% of the events": lambda r, y: {"a": r.normal(size=len(y)) + 9 * some(r, y)},
    "Filled in for 30 to 80% of the events": lambda r, y: {
        "a": np.where(some(r, y), r.random(len(y)), np.nan)
    },
    "States the outcome where it is filled in": lambda r, y: {
        "a": np.where(r.random(len(y)) < r.uniform(0.2, 0.6), y + r.random(len(y)), np.nan)
    },
    "Two flags share the events": flags,
    "Two flags differ for events": exclusive,
    "Two numbers differ for events": equality,
    "The order of two numbers": order,
    "The difference of two numbers": lambda r, y: order(r, y, limit=90),
    "A counter": counter,
    "Follow-up time, by name": named_follow_up,
    "Follow-up time that piles up, under any name": piled_up,
}


def destination(random, y):
    went = random.choice(["home", "rehab", "care home", "transfer"], len(y), p=[0.55, 0.2, 0.15, 0.1])
    return {"a": np.where(some(random, y, 0.4, 0.9), random.choice(["mortuary", "coroner"], len(y)), went)}


def peak(random, y):
    first = random.lognormal(4.4, 0.3, len(y)).round()
    rise = np.where(y, 27 + random.exponential(40, len(y)), random.uniform(-15, 26, len(y))).round()
    return {"a": first, "b": np.where(random.random(len(y)) < 0.1, np.nan, first + rise)}


def two_days(random, y):
    where, day = random.random(len(y)) < 0.7, np.where(y, random.integers(1, 90, len(y)), np.nan)
    return {"a": np.where(where, day, np.nan), "b": np.where(where, np.nan, day)}


# No rule or constant was chosen with these kinds in view, so they show what other files can expect.
LATER |= {
    "Held out: where the patient went": destination,
    "Held out: a first and a peak value": peak,
    "Held out: two days of death": two_days,
    "Held out: a questionnaire of survivors": lambda r, y: {
        "a": np.where(some(r, 1 - y), r.beta(5, 2, len(y)).round(2), np.nan)
    },
}


def later_file(random, rows, kind, slips=0):
    """The table, its outcome, and the later columns, which follow a wrong outcome in `slips` rows."""
    columns, y = ward(random, rows)
    entered = y ^ (random.permutation(rows) < slips)
    later = LATER[kind](random, entered)
    return table(columns | later), y, set(later)


def graded(values, cuts):
    return np.digitize(values, np.quantile(values, np.arange(1, cuts) / cuts))


def many_levels(random, y):
    return {
        f"x{size}": graded(signal(random, y, 0.6, 0.8), size).astype(str) for size in (10, 30, len(y) // 5)
    }


def durations(random, y):
    names = ["years_smoking", "diabetes_duration", "exercise_time", "days_since_diagnosis", "age_years"]
    return {name: np.exp(signal(random, y, 0.6, 0.85) / 2 + 3).round() for name in names}


ORDINARY = {
    "Modest predictors": lambda r, y: {},
    "Three measurements with AUCs of 0.80 to 0.92": lambda r, y: {name: signal(r, y) for name in "abc"},
    "The same as grades, words and a capped score": lambda r, y: {
        "a": graded(signal(r, y), 5),
        "b": graded(signal(r, y), 4).astype(str),
        "c": (signal(r, y) * 10 + 95).round().clip(max=100),
    },
    "Three signs with odds ratios of 5 to 20": lambda r, y: {
        name: r.random(len(y)) < expit(r.uniform(-3.5, 0) + y * np.log(r.uniform(5, 20))) for name in "abc"
    },
    "Categories with many levels": many_levels,
    "Durations that are known beforehand": durations,
    "An outcome in 1 to 5%, and AUCs of 0.70 to 0.85": lambda r, y: {
        name: signal(r, y, 0.7, 0.85) for name in "abc"
    },
    "100 columns of noise": lambda r, y: {
        f"x{index}": r.random(len(y)) < 0.1 if index % 2 else r.normal(size=len(y)) for index in range(100)
    },
    "Each patient in five rows": lambda r, y: {"a": signal(r, y, 0.7, 0.85), "b": r.permutation(len(y)) * 3},
}


def questionnaire(random, y):
    trait = signal(random, y, 0.8, 0.9)
    items = {f"q{n}": (trait + random.normal(1, 1, len(y))).round().clip(0, 4) for n in range(9)}
    return items | {"total": sum(items.values())}


def repeated_labs(random, y):
    level = signal(random, y, 0.7, 0.85)
    labs = {f"day_{n}": np.exp(level + random.normal(0, 0.2, len(y))).round(1) for n in range(4)}
    return {name: np.where(random.random(len(y)) < 0.5 - 0.3 * y, np.nan, lab) for name, lab in labs.items()}


ORDINARY |= {
    "Held out: a questionnaire and its total": questionnaire,
    "Held out: repeated tests, done more often in the ill": repeated_labs,
    "Held out: counts of earlier admissions": lambda r, y: {
        name: r.poisson(r.gamma(1, 0.3 + y * r.uniform(0.3, 2))) for name in "abc"
    },
}


def ordinary_file(random, rows, kind):
    visits = 5 if "five rows" in kind else 1
    columns, y = ward(random, rows // visits, random.uniform(0.01, 0.05) if "1 to 5%" in kind else None)
    patients = np.repeat(np.arange(len(y)), visits)
    return table(columns | ORDINARY[kind](random, y)).iloc[patients], y[patients], patients


def is_found(random, rows, kind):
    values, y, later = later_file(random, rows, kind, slips=random.integers(rows // 100 + 1))
    return later <= set(later_columns(values, y))


def is_asked(random, rows, kind):
    values, y, patients = ordinary_file(random, rows, kind)
    return bool(later_columns(values, y, patients=patients))


def simulated(seed=1):
    random = np.random.default_rng(seed)
    for title, kinds, test in (("Found", LATER, is_found), ("Any question", ORDINARY, is_asked)):
        print(
            f"\n| {title} | "
            + " | ".join(f"{rows:,} rows" for rows in FILES)
            + " |\n|---|"
            + "--:|" * len(FILES)
        )
        for kind in kinds:
            rates = (
                np.mean([test(random, rows, kind) for _ in range(files)]) for rows, files in FILES.items()
            )
            print(f"| {kind} | " + " | ".join(f"{rate:.0%}" for rate in rates) + " |", flush=True)


def real_specs(folder):
    yield from ({"name": name} for name in CATALOGUE)
    for path, target, keys in [
        ("heart_failure_clinical_records_dataset.csv", "DEATH_EVENT", {}),
        ("as-published/framingham_4240.csv", "TenYearCHD", {}),
        ("as-published/heart_disease.csv", "Heart_ stroke", {}),
        ("as-published/heart_918.csv", "HeartDisease", {}),
        ("as-published/kidney_disease.csv", "classification", {"positive": "ckd"}),
        ("as-published/pima-indians-diabetes.csv", "i", {"header": list("abcdefghi")}),
        ("field/parkinsons.data", "status", {}),
        ("field/support2.csv", "hospdead", {}),
        ("field/support2.csv", "death", {}),
        ("field/Thyroid_Diff.csv", "Recurred", {}),
        ("field/wdbc_data.csv", "diagnosis", {"positive": "M"}),
        ("time-to-event/gbsg_5y.csv", "event", {}),
        ("time-to-event/rotterdam_5y.csv", "event", {}),
    ]:
        yield {"name": f"{Path(path).stem}-{target}", "path": str(folder / path), "target": target} | keys
    wine, progression = datasets.load_wine(as_frame=True).frame, datasets.load_diabetes(as_frame=True).frame
    for name, frame, target, positive in [
        ("heart_1025", pd.read_csv(folder / "field/heart_1025.zip"), "target", 0),
        ("diabetes", pd.read_csv(folder / "field/diabetes.csv.gz"), "class", "Positive"),
        ("stroke", pd.read_stata(folder / "field/stroke.dta"), "status", "dead"),
        ("sklearn_wine", wine, "target", 1),
        ("sklearn_diabetes", progression.assign(target=progression.target > 140), "target", True),
    ]:
        yield {"name": name, "frame": frame, "target": target, "positive": positive}


def real():
    folder = Path(os.environ["HFSWEEP_DATA"])
    for keys in real_specs(folder):
        dataset = load(DatasetSpec.model_validate(keys), folder)
        questions = later_columns(dataset.features(), dataset.y, patients=dataset.groups())
        print(keys["name"], *(questions.values() or ["No question."]), sep="\n    ")


def cpu_time():
    random = np.random.default_rng(0)
    for rows, width in ((100_000, 20), (400_000, 20), (200, 1_000), (200, 5_000), (200, 10_000)):
        columns, y = ward(random, rows)
        columns |= equality(random, y) | {"c": counter(random, y)["a"]}
        values = table(columns | {f"x{n}": signal(random, y, 0.5, 0.7) for n in range(width - len(columns))})
        start = time.process_time()
        questions = later_columns(values, y, patients=np.arange(rows))
        print(f"{rows:,} × {width:,}: {time.process_time() - start:.2f} CPU seconds, found {list(questions)}")


if __name__ == "__main__":
    parts = {"simulated": simulated, "real": real, "time": cpu_time}
    for part in sys.argv[1:] or parts:
        parts[part]()
