"""A small ward's records, and ways to write and load them."""

import numpy as np
import pandas as pd

from hfsweep.data import load
from hfsweep.spec.dataset import DatasetSpec


def ward(rows=60, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(30, 90, rows),
            "sex": random.choice(["Male", "Female"], rows),
            "bmi": np.where(np.arange(rows) % 9 == 4, np.nan, random.normal(27, 4, rows).round(1)),
            "platelets": random.integers(100, 400, rows) * 1000,
            "smoker": random.integers(2, size=rows),
            "pain": random.choice(["None", "mild", "très fort"], rows),
            "died": random.integers(2, size=rows),
        }
    )


def load_frame(frame, keep=(), **keys):
    return load(DatasetSpec.model_validate({"frame": frame, "target": "died"} | keys), None, keep)


def load_file(path, /, **keys):
    return load(DatasetSpec.model_validate({"path": path.name, "target": "died"} | keys), path.parent)


def load_text(folder, text, saved_as="utf-8", **keys):
    path = folder / "ward.csv"
    path.write_bytes(text.encode(saved_as))
    return load_file(path, **keys)


def findings(dataset):
    return {(found["name"], found["column"]) for found in dataset.card["findings"]}
