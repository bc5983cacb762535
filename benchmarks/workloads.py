"""The sweeps that `speed.py` times. All but `tuned-tree` take the script about five minutes on two cores."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

CHEAP = ["logistic", "svm", "knn", "decision_tree", "naive_bayes"]
COSTLY = ["random_forest", "gradient_boosting", "mlp", "catboost", "xgboost", "lightgbm"]
GENERATED = {"name": "generated", "path": "generated.csv", "target": "event"}
TUNING = {"tuning": {"metric": "roc_auc"}}  # As the script tunes. The untuned workloads replace it.

WORKLOADS = {
    "tuned-cleveland": {"datasets": ["cleveland"], "learners": COSTLY + CHEAP, "seeds": 5},
    "tuned-framingham": {"datasets": ["framingham"], "learners": COSTLY + CHEAP, "seeds": 2},
    # No shortcut was chosen or adjusted on this data set. Keep it so.
    "tuned-unseen": {"datasets": ["heart_failure"], "learners": COSTLY + CHEAP, "seeds": 5},
    "tuned-50000": {
        "datasets": [GENERATED],
        "learners": ["random_forest", "xgboost", "lightgbm", "catboost", "logistic", "decision_tree"],
        "seeds": 1,
        "validation": {"folds": 2},
    },
    # The noisiest learner needs more seeds before a difference of 0.01 in AUC can be told.
    "tuned-tree": {"datasets": ["cleveland"], "learners": ["decision_tree"], "seeds": list(range(100, 140))},
    "untuned-cheap": {"datasets": ["cleveland"], "learners": CHEAP, "seeds": 2000, "tuning": "none"},
    "untuned-costly": {"datasets": ["framingham"], "learners": COSTLY, "seeds": 45, "tuning": "none"},
}


def write_sweep(name: str, folder: Path) -> Path:
    if WORKLOADS[name]["datasets"] == [GENERATED]:
        generated().to_csv(folder / GENERATED["path"], index=False)
    (file := folder / f"{name}.yaml").write_text(json.dumps(TUNING | WORKLOADS[name]))
    return file


def generated(rows: int = 50_000) -> pd.DataFrame:
    """Skewed, yes/no and categorical columns with gaps, and a risk that has bends and interactions."""
    random = np.random.default_rng(0)
    numbers = random.normal(size=(rows, 12)) + 0.4 * random.normal(size=(rows, 1))
    flags = random.random((rows, 5)) < [0.5, 0.3, 0.2, 0.1, 0.05]
    kinds = random.integers(4, size=(rows, 3))
    odds = (
        numbers[:, :4] @ [0.7, -0.5, 0.3, 0.2]
        + 0.3 * numbers[:, 4] ** 2
        + 0.5 * numbers[:, 0] * numbers[:, 5]
        + 0.9 * flags[:, 1] * (numbers[:, 6] > 0)
        + flags @ [0.3, 0.2, 0.5, 0.0, 1.0]
        + 0.6 * (kinds[:, 0] == 2)
    )
    numbers[:, 6:9] = np.exp(numbers[:, 6:9])
    numbers[:, 2:4][random.random((rows, 2)) < 0.05] = np.nan
    parts = [
        pd.DataFrame(numbers.round(3)).add_prefix("value_"),
        pd.DataFrame(flags.astype(int)).add_prefix("flag_"),
        pd.DataFrame(np.array(list("abcd"))[kinds]).add_prefix("kind_"),
    ]
    return pd.concat(parts, axis=1).assign(event=(random.logistic(size=rows) < odds - 2.8).astype(int))
