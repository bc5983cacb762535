"""Find the cells of the merged heart file that UCI leaves missing and that were filled from the label."""

import numpy as np
import pandas as pd

from hfsweep.arrays import Mask
from hfsweep.data.catalogue import BUNDLED, UCI_FILE
from hfsweep.data.reading.table import TextTable

# The merged file's columns under UCI's names, and UCI's words as the merged file's codes.
NAMES = {
    "age": "age",
    "sex": "sex",
    "chest pain type": "cp",
    "resting bp s": "trestbps",
    "cholesterol": "chol",
    "fasting blood sugar": "fbs",
    "resting ecg": "restecg",
    "max heart rate": "thalch",
    "exercise angina": "exang",
    "oldpeak": "oldpeak",
    "ST slope": "slope",
}
CODES = {
    "sex": {"Female": 0, "Male": 1},
    "cp": {"typical angina": 1, "atypical angina": 2, "non-anginal": 3, "asymptomatic": 4},
    "restecg": {"normal": 0, "st-t abnormality": 1, "lv hypertrophy": 2},
    "slope": {"upsloping": 1, "flat": 2, "downsloping": 3},
}


def filled_cells(table: TextTable) -> dict[str, Mask]:
    """Match each row to the UCI rows that agree on every value that UCI has, and take their gaps."""
    if not NAMES.keys() <= table.columns.keys():
        return {}
    uci = pd.read_csv(BUNDLED / UCI_FILE)
    uci = uci.assign(**{name: uci[name].map(codes) for name, codes in CODES.items()})
    original = uci[list(NAMES.values())].to_numpy(dtype=float)
    merged = np.column_stack(
        [table[name].numbers(table[name].evident_decimal or ".")[table[name].codes] for name in NAMES]
    )
    gaps = np.isnan(original)
    agree = np.ones((len(merged), len(original)), dtype=bool)
    for column in range(len(NAMES)):
        agree &= (merged[:, [column]] == original[:, column]) | gaps[:, column]
    # Of several matches, the one with the fewest gaps agrees on the most.
    match = np.where(agree, gaps.sum(axis=1), len(NAMES)).argmin(axis=1)
    filled = gaps[match] & agree.any(axis=1, keepdims=True)
    return {name: column for name, column in zip(NAMES, filled.T, strict=True) if column.any()}
