"""Patients of an external cohort whom the model was fitted on. They make it look better than it is."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hfsweep.arrays import Codes, Mask
from hfsweep.data.dataset import Dataset
from hfsweep.data.guards.patients import (
    ALIKE,
    KEY_PARTS,
    likeness,
    patient_keys,
    same_patient,
    tells_patients,
)
from hfsweep.data.guards.ranks import Ranks, most_varied, some_rows
from hfsweep.data.guards.unusable import names_a_person, words_of
from hfsweep.data.reading.columns import read_columns
from hfsweep.data.reading.table import TextTable
from hfsweep.spec.dataset import DatasetSpec, Group

COMPARED_ROWS = 2_000


def shared_identifiers(
    dataset: Dataset, known: TextTable, other: TextTable, spec: DatasetSpec
) -> dict[str, Mask]:
    """For each column that tells patients apart, the other table's rows with a known value.

    A key without its last part counts as the key does. Any other part of it, or a predictor that could be a
    chart number, counts if the rows that it matches are alike.
    """
    features, shared = dataset.features(), dict[str, Mask]()
    values = read_columns(other, [dataset.columns[name] for name in features.columns])
    patients = len(known) if dataset.patients is None else dataset.patients.max() + 1
    unique = [
        name
        for name in features.select_dtypes("float64").columns
        if len(known[name].levels) >= 0.9 * patients
    ]
    numbers = [name for name in unique if not (features[name] % 1).any()]
    keys = [Group(column=name, pattern=part) for name in dataset.identifiers for part in (None, *KEY_PARTS)]
    for key in (*keys, *(Group(column=name) for name in numbers), *filter(None, [dataset.group])):
        if not (name := _counterpart(key.column, other, known)):
            continue
        ours, theirs = known[key.column], other[name]
        levels = patient_keys(ours, key.pattern)
        filled = ~ours.blank(spec.missing_codes(key.column))
        level = pc.index_in(patient_keys(theirs, key.pattern).cast(levels.type), levels.filter(filled))
        level = np.asarray(level.fill_null(-1))[theirs.codes]
        found = level >= 0
        if not (found & ~shared.get(name, np.zeros_like(found))).any():
            continue
        if key != dataset.group and not tells_patients(key.column, same_patient(known, key, spec)):
            continue
        match = np.unique(ours.codes, return_index=True)[1][filled][level[found]]
        is_plain = key == dataset.group or (key.column not in numbers and key.pattern in (None, KEY_PARTS[0]))
        if is_plain or _are_alike(features.iloc[match], values[found], key.column, level[found]):
            shared[name] = found | shared.get(name, False)
    return shared


def _counterpart(name: str, other: TextTable, known: TextTable) -> str | None:
    """`MRN` for `mrn`, or `PatientNo` for `patient_id`."""
    spelt = words_of(name).replace(" ", "")
    same = [each for each in other.columns if words_of(each).replace(" ", "") == spelt]
    personal = [each for each in other.columns if names_a_person(each) and each not in known.columns]
    return name if name in other.columns else next(iter(same + personal * names_a_person(name)), None)


def _are_alike(ours: pd.DataFrame, theirs: pd.DataFrame, key: str, patients: Codes) -> bool:
    rows = np.unique(patients, return_index=True)[1]
    rows = rows[some_rows(len(rows), COMPARED_ROWS)]
    both = pd.concat([ours.iloc[rows], theirs.iloc[rows]], ignore_index=True)
    order = both.pop(key).to_numpy() if key in both else None
    ranks, pairs = Ranks.of(most_varied(both)).middle, np.tile(np.arange(len(rows)), 2)
    return likeness(pairs, order, ranks, np.arange(len(both))) >= ALIKE
