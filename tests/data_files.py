"""A small ward's records, and ways to write and load them."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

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


def _write_arff(frame, path):
    kinds = {name: "numeric" if frame[name].dtype.kind in "if" else "string" for name in frame}
    attributes = "".join(f"@ATTRIBUTE '{name}' {kind}\n" for name, kind in kinds.items())
    quoted = frame.assign(**{name: "'" + frame[name] + "'" for name in frame if kinds[name] == "string"})
    rows = quoted.to_csv(index=False, header=False, na_rep="?")
    path.write_text(f"% A ward\n@relation ward\n{attributes}\n@data\n{rows}", encoding="utf-8")


WRITERS = {
    **dict.fromkeys(["csv", "csv.gz", "csv.zip"], lambda frame, path: frame.to_csv(path, index=False)),
    "parquet": lambda frame, path: frame.to_parquet(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "arff": _write_arff,
}


def save(frame, path):
    WRITERS[path.name.partition(".")[2]](frame, path)
    return path


def load_frame(frame, /, keep=(), **keys):
    return load(DatasetSpec.model_validate({"frame": frame, "target": "died"} | keys), None, keep)


def load_file(path, /, **keys):
    return load(DatasetSpec.model_validate({"path": path.name, "target": "died"} | keys), path.parent)


def load_text(folder, text, saved_as="utf-8", **keys):
    path = folder / "ward.csv"
    path.write_bytes(text.encode(saved_as))
    return load_file(path, **keys)


def findings(dataset):
    return {(found["name"], found["column"]) for found in dataset.card["findings"]}


def published(name, folder="as-published"):
    path = Path(os.environ.get("HFSWEEP_DATA", ""), folder, name)
    if not path.is_file():
        pytest.skip(f"HFSWEEP_DATA names no folder with {folder}/{name}")
    return path
