"""How often the guards on rows hit, and how often they raise a false alarm, on simulated files.

    python benchmarks/related_rows.py [FILES_OF_EACH_KIND]

Each file has its own size, columns, correlation and rounding. The label is noise, so an honest AUC is 0.5.
"""

import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GroupKFold, cross_val_score

from hfsweep.data import load, loading
from hfsweep.spec.dataset import DatasetSpec


def patients(random, rows, measured=None, events=0.35):
    measured = measured or random.integers(5, 16)
    factors = random.normal(size=(rows, 2)) + 1.5 * (random.random((rows, 1)) < 0.3)
    columns = {}
    for index in range(measured + random.integers(2, 7)):
        z = factors @ random.uniform(-0.5, 0.5, 2) + random.normal(size=rows)
        if index >= measured:
            columns[f"flag{index}"] = 1.0 * (z > random.uniform(-0.5, 1.2))
        elif index % 3 == 2:
            columns[f"x{index}"] = np.exp(z / 2).round(2)
        else:
            columns[f"x{index}"] = (100 + random.choice([8, 15, 40]) * z).round(random.integers(2))
    return pd.DataFrame(columns).assign(died=1 * (random.random(rows) < events))


def shaken(random, frame, share, size):
    """Noise of this many standard deviations on this share of the measurements."""
    names = frame.filter(like="x").columns
    names = random.choice(names, max(1, round(share * len(names))), replace=False)
    return frame.assign(
        **{n: (frame[n] + random.normal(0, size * frame[n].std(), len(frame))).round(3) for n in names}
    )


def one_cell(random, frame, blank):
    values = frame.drop(columns="died")
    hit = np.arange(values.shape[1]) == random.integers(values.shape[1], size=(len(frame), 1))
    return values.mask(hit, np.nan if blank else random.permutation(values.to_numpy())).assign(
        died=frame.died
    )


def doubled(change, share=1.0):
    def make(random, rows):
        first = patients(random, rows // 2)
        return pd.concat([first, change(random, first.sample(frac=share, random_state=random))])

    return make


def visits(share, size, key=None):
    def make(random, rows):
        counts = random.integers(1, 9, rows // 4)
        frame = shaken(
            random, patients(random, len(counts)).iloc[np.repeat(range(len(counts)), counts)], share, size
        )
        number = random.choice(np.arange(1000, 90_000), len(counts), replace=False)[frame.index]
        visit = frame.groupby(level=0).cumcount() + 1
        return frame.assign(ref=key(number, visit.to_numpy())) if key else frame

    return make


def graded(random, rows, events=0.35, floor=False):
    """A questionnaire. With a floor, many patients answer 0 to everything."""
    z = random.normal(size=(rows, 1)) * (1 if floor else 0.3)
    items = z + random.normal(size=(rows, random.integers(10, 22))) * (0.6 if floor else 1)
    items = (items + (0 if floor else 2)).round().clip(0, 4).astype(int)
    return pd.DataFrame(items).add_prefix("q").assign(died=1 * (random.random(rows) < events))


def with_blanks(random, rows):
    first = graded(random, rows // 2)
    again = first.drop(columns="died")
    return pd.concat([first, again.mask(random.random(again.shape) < 0.3).assign(died=first.died)])


def yes_no_twice(random, rows):
    first = pd.DataFrame(1 * (random.random((rows // 2, 9)) < random.uniform(0.2, 0.5, 9)))
    return pd.concat([first.add_prefix("q").rename(columns={"q8": "died"})] * 2)


def fresh_tests(random, rows):
    """Three visits that share nothing but age, height, sex, diabetes and stage."""
    count, frame = rows // 3, patients(random, rows // 3 * 3, 5).filter(like="x")
    steady = {
        "age": random.normal(62, 13, count).round(),
        "height": random.normal(170, 9, count).round(),
        **{
            name: random.integers(levels, size=count)
            for name, levels in (("sex", 2), ("dm", 2), ("stage", 4))
        },
        "died": 1 * (random.random(count) < 0.35),
    }
    return frame.set_axis(frame.index // 3).join(pd.DataFrame(steady))


def cut_off(make, ratio):
    """SMOTE on columns of whole numbers cuts the fractions off."""

    def oversample(random, rows):
        frame = make(random, rows, events=random.uniform(0.1, 0.2)).round().astype(int)
        X, y = SMOTE(sampling_strategy=ratio, random_state=0).fit_resample(
            frame.drop(columns="died"), frame.died
        )
        return X.assign(died=y).reset_index(drop=True)

    return oversample


def oversampled(sampler, rounded):
    def make(random, rows):
        frame = patients(random, rows, events=random.uniform(0.1, 0.3))
        X, y = sampler(random_state=0).fit_resample(frame.drop(columns="died"), frame.died)
        digits = {name: next(d for d in range(3) if frame[name].round(d).equals(frame[name])) for name in X}
        return (X.round(digits) if rounded else X).assign(died=y).reset_index(drop=True)

    return make


KINDS = {
    "Unrelated patients": patients,
    "Unrelated patients, two measurements": lambda random, rows: patients(random, rows, 2),
    "Unrelated patients, a questionnaire with many zeros": partial(graded, floor=True),
    "Copies with noise on every measurement": doubled(lambda random, frame: shaken(random, frame, 1, 0.03)),
    "Copies rounded otherwise": doubled(lambda random, frame: frame.round(1)),
    "Copies with an edited cell": doubled(lambda random, frame: one_cell(random, frame, False)),
    "A tenth copied, with a blank cell": doubled(lambda random, frame: one_cell(random, frame, True), 0.1),
    "A questionnaire copied with 30% of its cells blank": with_blanks,
    "Eight yes/no columns, every row twice": yes_no_twice,
    "Visits; five columns stay, and the tests are fresh": fresh_tests,
    "Visits; half the measurements vary by 0.4 SD": visits(0.5, 0.4),
    "Visits; all vary by 0.3 SD": visits(1, 0.3),
    "Visits; all vary by 0.7 SD": visits(1, 0.7),
    "The same, with the patient as a number": visits(1, 0.7, lambda number, visit: number),
    "The same, with patients numbered from 51": visits(1, 0.7, lambda n, v: 51 + pd.factorize(n)[0]),
    "The same, with keys like 17.2": visits(1, 0.7, lambda n, v: 1 + pd.factorize(n)[0] + v / 10),
    "The same, with keys like V2-K4711": visits(
        1, 0.7, lambda n, v: [f"V{b}-K{a}" for a, b in zip(n, v, strict=True)]
    ),
    "SMOTE": oversampled(SMOTE, False),
    "SMOTE, rounded like the original": oversampled(SMOTE, True),
    "SMOTE on whole numbers, to 40% of the other class": cut_off(patients, 0.4),
    "SMOTE on whole numbers, two measurements": cut_off(partial(patients, measured=2), 1.0),
    "SMOTE on a questionnaire": cut_off(graded, 1.0),
    "ADASYN, rounded": oversampled(ADASYN, True),
    "Borderline SMOTE, rounded": oversampled(BorderlineSMOTE, True),
    "Random oversampling": oversampled(RandomOverSampler, False),
}


def examine(frame, **keys):
    return load(
        DatasetSpec.model_validate({"frame": frame.reset_index(drop=True), "target": "died"} | keys), Path()
    )


def auc(dataset, groups):
    X, folds = dataset.features().fillna(0), GroupKFold(3, shuffle=True, random_state=0)
    groups = np.arange(len(X)) if groups is None else groups
    forest = ExtraTreesClassifier(15, random_state=0)
    return cross_val_score(forest, X, dataset.y, groups=groups, cv=folds, scoring="roc_auc").mean()


def main(files):
    print("| Files | Rows linked | Stopped | Patients found ÷ true | AUC unguarded | AUC guarded |")
    print("|---|--:|--:|--:|--:|--:|")
    for number, (kind, make) in enumerate(KINDS.items()):
        found = []
        for seed in range(files):
            random = np.random.default_rng([number, seed, 2028])
            frame = make(random, int(random.choice([200, 500, 1500]))).sample(frac=1, random_state=random)
            dataset = examine(frame)
            stopped = any(
                finding["name"] in ("oversampled", "gives_label_away") for finding in dataset.card["findings"]
            )
            counted = dataset.card["patients"]
            scores = auc(dataset, None), np.nan if stopped else auc(dataset, dataset.groups())
            found.append((counted < len(frame), stopped, counted / frame.index.nunique(), *scores))
        linked, stopped, ratio, before, after = pd.DataFrame(found).mean()
        print(
            f"| {kind} | {linked:.0%} | {stopped:.0%} | {ratio:.2f} | {before:.2f} | {after:.2f} |".replace(
                " nan", ""
            ),
            flush=True,
        )


def cpu_time():
    """Of the guards alone, which is most of the time to load a table."""
    guards = "assign_roles", "with_group", "find_copies", "oversampling", "later_columns"
    spent = []

    def timed(guard):
        def call(*args):
            start, result = time.process_time(), guard(*args)
            spent.append(time.process_time() - start)
            return result

        return call

    with patch.multiple(loading, **{name: timed(getattr(loading, name)) for name in guards}):
        for rows in (1_000, 100_000, 400_000):  # the first pays for the imports
            frame = patients(np.random.default_rng(0), rows, 18)
            spent.clear()
            examine(frame.iloc[:, [*range(20), -1]])
            print(f"{rows:,} rows × 20: {sum(spent):.1f} CPU seconds")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
    cpu_time()
