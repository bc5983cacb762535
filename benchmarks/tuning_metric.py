"""How far the risks of a tuned model can be trusted, by the metric that it was tuned for.

Usage: python benchmarks/tuning_metric.py [SETS] [LEARNER ...] [KEY=VALUE ...], such as `calibrate=sigmoid`.
Each model is fitted on all rows of a simulated set, as `predict` does, and scored on 5,000 new rows.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from hfsweep.evaluation.fitting import fit_all_rows, one_quiet_thread
from hfsweep.plan import make_plan

LEARNERS = ["logistic", "naive_bayes", "knn", "decision_tree", "random_forest", "gradient_boosting"]
LEARNERS += ["xgboost", "lightgbm", "catboost", "mlp"]
NEW_ROWS = 5_000


def simulated(number: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """300 or 600 rows of six correlated numbers and four yes/no columns; a quarter to a third are events."""
    random, rows = np.random.default_rng(number), 300 * (1 + number % 2)
    numbers = random.normal(size=(rows + NEW_ROWS, 6)) + 0.5 * random.normal(size=(rows + NEW_ROWS, 1))
    flags = random.random((len(numbers), 4)) < [0.5, 0.3, 0.2, 0.1]
    odds = numbers[:, :4] @ random.normal(0, 0.6, 4) + flags @ random.normal(0, 0.6, 4)
    odds += 0.6 * flags[:, 0] * numbers[:, 4] - 1.2
    frame = pd.DataFrame(np.hstack([numbers, flags])).add_prefix("x")
    frame["y"] = (random.logistic(size=len(frame)) < odds).astype(int)
    return frame[:rows], frame[rows:]


def measured(number: int, learner: str, metric: str | None, settings: dict[str, str]) -> dict[str, float]:
    training, new = simulated(number)
    sweep = {"datasets": [{"frame": training, "target": "y"}], "learners": [learner], **settings}
    (candidate,) = make_plan(sweep | {"tuning": {"metric": metric}}).candidates
    model = fit_all_rows(candidate.dataset, candidate.recipe, number)
    with one_quiet_thread():
        risk = model.predict_proba(new.drop(columns="y"))[:, 1]
        bounded = risk.clip(1e-3, 1 - 1e-3)
        slope = LogisticRegression(C=1e9).fit(np.log(bounded / (1 - bounded))[:, None], new.y).coef_.item()
    return {"slope": slope, "auc": roc_auc_score(new.y, risk), "log_loss": log_loss(new.y, risk)}


def main(sets: str = "10", *given: str) -> None:
    settings = dict(word.split("=") for word in given if "=" in word)
    for learner in [word for word in given if "=" not in word] or LEARNERS:
        by_auc, by_default = (
            pd.DataFrame([measured(number, learner, metric, settings) for number in range(int(sets))])
            for metric in ("roc_auc", None)
        )
        slopes = [
            "{:.2f} ({:.2f} to {:.2f})".format(*each.slope.quantile([0.5, 0, 1]))
            for each in (by_auc, by_default)
        ]
        change = by_default - by_auc
        changes = [f"{change[name].mean():+.3f} ± {change[name].sem():.3f}" for name in ("auc", "log_loss")]
        print(f"| `{learner}` |", " | ".join(slopes + changes), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
