"""Patients of an external cohort whom the model was fitted on. They make it look better than it is."""

import numpy as np
import pyarrow.compute as pc

from hfsweep.arrays import Mask
from hfsweep.data.dataset import Dataset
from hfsweep.data.guards.patients import patient_keys, same_patient, tells_patients
from hfsweep.data.reading.table import TextTable
from hfsweep.spec.dataset import DatasetSpec, Group


def shared_identifiers(
    dataset: Dataset, known: TextTable, other: TextTable, spec: DatasetSpec
) -> dict[str, Mask]:
    """For each column that tells patients apart, the other table's rows with a known value."""
    keys = [Group(column=name) for name in dataset.identifiers]
    keys = [key for key in keys if tells_patients(key.column, same_patient(known, key, spec))]
    shared = {}
    for key in (*keys, *([dataset.group] if dataset.group else [])):
        if key.column in other.columns:
            ours, theirs = known[key.column], other[key.column]
            values = patient_keys(ours, key.pattern).filter(~ours.blank(spec.missing_codes(key.column)))
            found = pc.is_in(patient_keys(theirs, key.pattern).cast(values.type), values)
            shared[key.column] = np.asarray(found)[theirs.codes]
    return {name: rows for name, rows in shared.items() if rows.any()}
