"""From a data set's settings to a Dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hfsweep.data import card, subgroups
from hfsweep.data.catalogue import CATALOGUE
from hfsweep.data.columns import infer
from hfsweep.data.copies import find_copies, patterns, same_value
from hfsweep.data.dataset import Dataset
from hfsweep.data.files import read_file, read_frame, read_plain
from hfsweep.data.filled import filled_cells
from hfsweep.data.labels import find_labels
from hfsweep.errors import InputError, unknown
from hfsweep.spec.dataset import DatasetSpec, Range


def load(spec: DatasetSpec, folder: Path, keep: Sequence[str] = ()) -> Dataset:
    given, entry = spec, None
    if spec.built_in:
        if spec.name not in CATALOGUE:
            raise InputError(unknown("data set", spec.name, CATALOGUE))
        entry = CATALOGUE[spec.name]
        spec = DatasetSpec.model_validate({"name": spec.name} | entry.settings | spec.settings())
        table = read_plain(entry.path())
        table = replace(table, cells=entry.repair(table.cells))
    else:
        table = read_frame(spec.frame) if spec.path is None else read_file(folder / spec.path, spec)
    file_rows = len(table.cells)
    labels = find_labels(table, spec.target, spec.positive, [])
    label = labels.read(table)
    columns = {
        n: infer(table, n, spec.missing_codes(n), n in spec.categorical)
        for n in table.cells
        if n != spec.target
    }
    everything = pd.DataFrame({n: c.read(table) for n, c in columns.items()})
    names = [n for n in columns if n not in [*spec.drop, spec.id, spec.group, *keep]]
    kept = label.notna().to_numpy().copy()
    for n, c in spec.where.items():
        v = everything[n]
        kept &= (
            v % 1 == 0
            if c == "whole"
            else v.notna()
            if c == "present"
            else v.between(c.low or -np.inf, c.high or np.inf)
            if isinstance(c, Range)
            else v.isin(c)
        ).to_numpy()
    if spec.distinct:
        kept &= ~pd.Series(patterns(everything.assign(**{spec.target: label}))).duplicated().to_numpy()
    everything = everything[kept].reset_index(drop=True)
    y = label[kept].to_numpy(dtype=np.int64)
    annotations = pd.DataFrame(
        {
            "id": pd.Series(
                table.cells[spec.id][kept].array if spec.id else None, index=everything.index, dtype="str"
            )
        }
    )
    for n in subgroups.plain_to_see(everything) if spec.subgroups is None else spec.subgroups:
        annotations[f"subgroup:{n}"] = subgroups.subgroup(n, everything[n])
    dataset = Dataset(
        spec.name,
        y,
        np.flatnonzero(kept),
        everything[names],
        [n for n in spec.outcome_columns if n in names],
        filled_cells(table.cells[kept]) if entry and entry.filled_from_label else {},
        same_value(everything[spec.group]) if spec.group else None,
        None,
        pd.DataFrame({n: subgroups.as_text(everything[n]) for n in keep}, index=everything.index),
        annotations,
        columns,
        labels,
        [],
    )
    features = dataset.features()
    copies, repeats = find_copies(features, y, spec.duplicates)
    return replace(
        dataset,
        copies=copies,
        card={
            "name": spec.name,
            "source": table.source,
            "credit": entry.credit if entry else "",
            "licence": entry.licence if entry else "",
            "target": spec.target,
            "positive": list(labels.positive.values()),
            "negative": list(labels.negative.values()),
            "file_rows": file_rows,
            "rows": len(y),
            "positives": int(y.sum()),
            "left_out": [],
            "settings": given.settings(),
            "predictors": features.shape[1],
            "events_per_predictor": round(float(min(y.sum(), len(y) - y.sum()) / features.shape[1]), 1),
            "repeats": repeats,
            "traps": entry.traps if entry else [],
            "findings": [],
            "columns": [
                card.describe_column(
                    n,
                    "feature" if n in features else "outcome" if n in names else "dropped",
                    features[n] if n in features else everything[n],
                    y,
                )
                for n in everything
            ],
            "correlation": card.correlation(features),
        },
    )
