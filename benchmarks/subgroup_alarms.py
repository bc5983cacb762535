"""How often the verdict on subgroups accuses a sound model, and how often it finds a real fault.

A logistic regression on five markers is cross-validated, and judged in two sexes and four other groups.
"""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from hfsweep.analysis.diagnostics import Diagnostics
from hfsweep.analysis.predictions import one_candidate
from hfsweep.analysis.weak_spots import weak_spots

STUDIES = 100
TRUTHS = ("sound", "no signal in women", "women's odds tripled")


def is_flagged(truth: str, size: int, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    markers, sex = rng.normal(size=(size, 5)), rng.choice(["f", "m"], size)
    odds = markers @ [1.0, 0.8, 0.5, 0, 0] - 1
    of_women = dict(zip(TRUTHS, (odds, rng.permutation(odds), odds + np.log(3)), strict=True))[truth]
    y, fold = 1 * (rng.random(size) < expit(np.where(sex == "f", of_women, odds))), np.arange(size) % 5
    risks = cross_val_predict(
        LogisticRegression(), markers, y, cv=PredefinedSplit(fold), method="predict_proba"
    )
    cell = pd.DataFrame({"row": range(size), "fold": fold, "y_true": y, "score": risks[:, 1]})
    cell = cell.assign(y_pred=risks.argmax(axis=1), score_kind="probability", seed=0, status="ok")
    cell = cell.assign(cell_id="", candidate_id="", protocol="{}", learner="")
    rows = pd.DataFrame({"row": range(size), "y": y, "group": range(size), "subgroup:sex": sex})
    rows["subgroup:band"] = rng.choice(list("abcd"), size)
    weak = weak_spots(Diagnostics(one_candidate(cell, cell), rows)).weak
    return any(truth == "sound" or spot.column == "sex" for spot in weak)


if __name__ == "__main__":
    for size in (300, 1000):
        for truth in TRUTHS:
            flagged = sum(is_flagged(truth, size, seed) for seed in range(STUDIES))
            print(f"{size} patients, {truth}: {flagged} of {STUDIES} flagged")
