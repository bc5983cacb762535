"""Find the column, or the part of a key, that says which rows are one patient's."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hfsweep.arrays import Codes, Floats
from hfsweep.data.copies import patterns
from hfsweep.data.guards import unusable
from hfsweep.data.guards.ranks import Ranks, most_varied, some_rows
from hfsweep.data.reading.layout import UNNAMED
from hfsweep.data.reading.spelling import Text
from hfsweep.data.reading.table import TextColumn, TextTable
from hfsweep.data.subgroups import SEX
from hfsweep.errors import InputError
from hfsweep.spec.dataset import DatasetSpec, Group

# Where the patient may stand in a key: before its last parts, after its first, or as one of its numbers.
KEY_PARTS = [
    *(f"^(.+?){'[-_./ :#]+[^-_./ :#]+' * parts}$" for parts in (1, 2, 3)),
    *(f"^{'[^-_./ :#]+[-_./ :#]+' * parts}(.+)$" for parts in (1, 2)),
    *(f"^[^0-9]*{'[0-9]+[^0-9]+' * before}([0-9]+)" for before in (0, 1, 2)),
]
LAST_DIGITS = {"^(.+)[0-9]$": 1, "^(.+)[0-9][0-9]$": 2}
DECIMAL = "^([0-9]+)[.][0-9][0-9]?$"
FEWEST_PATIENTS, OLDEST = 8, 120
ALIKE, SURELY_ALIKE, STANDARD_ERRORS = 0.68, 0.9, 4.5


def same_patient(table: TextTable, group: Group, spec: DatasetSpec) -> Codes:
    """Equal codes for rows of one patient. A row with no identifier stands alone."""
    cells = table[group.column]
    codes = np.asarray(pc.dictionary_encode(patient_keys(cells, group.pattern)).indices)[cells.codes]
    alone = cells.blank(spec.missing_codes(group.column))[cells.codes]
    return pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]


def patient_keys(cells: TextColumn, pattern: str | None) -> Text:
    """For each level, a text that is equal for p07 and P07, or 007 and 7.0. The pattern may miss some."""
    keys = cells.levels
    if pattern:
        try:
            keys = pc.replace_substring_regex(keys, f"^.*?(?:{pattern}).*$", r"\1")
        except pa.ArrowInvalid as error:
            raise InputError(f"{pattern!r} cannot be used: {error}", "group", "pattern") from None
    return pc.replace_substring_regex(pc.utf8_lower(keys), r"^0*([0-9]+)(\.0+)?$", r"\1")


def check_pattern(table: TextTable, group: Group) -> None:
    cells = table[group.column]
    patient_keys(cells, group.pattern)
    if not pc.any(pc.match_substring_regex(cells.levels, group.pattern or "")).as_py():
        raise InputError(f"`pattern` matches no value of {group.column!r}.", "group", "pattern")


def tells_patients(name: str, patients: Codes) -> bool:
    """A `site_id` or a `treatment_id` has too few values to be a patient's."""
    varied = patients.max() + 1 >= max(unusable.MANY_VALUES, len(patients) / unusable.ROWS_PER_PATIENT)
    return (_is_personal(name) or bool(varied)) and not name.startswith(UNNAMED)


def _is_personal(name: str) -> bool:
    return unusable.names_a_person(name) or unusable.words_of(name) == "id"


def find_group(
    table: TextTable,
    features: pd.DataFrame,
    spec: DatasetSpec,
    identifiers: Sequence[str],
    others: Sequence[str],
) -> Group | None:
    """By its name; else by how alike its rows are; else the repeating identifier that holds most together.

    `others` are the columns that may be an identifier although nothing about them says so.
    """
    repeating = []
    for name in identifiers:
        patients = same_patient(table, Group(column=name), spec)
        if patients.max() + 1 < len(table) and tells_patients(name, patients):
            repeating.append((not _is_personal(name), patients.max(), name))
    if repeating and not min(repeating)[0]:
        return Group(column=min(repeating)[-1])
    # A group that the behaviour shows must hold more together, or the identifier's rows would be parted.
    most = min(repeating)[1] if repeating else len(table)
    found = [each for each in _alike(table, features, spec, identifiers, others) if each[1] < most]
    if found:
        # A patient's rows are nearly as alike as one visit's, and a site's far less.
        best = max(alike for alike, _, _ in found)
        return min((each for each in found if each[0] >= best - 0.08), key=lambda each: each[1])[2]
    return Group(column=min(repeating)[-1]) if repeating else None


def _alike(
    table: TextTable,
    features: pd.DataFrame,
    spec: DatasetSpec,
    identifiers: Sequence[str],
    others: Sequence[str],
) -> Iterator[tuple[float, int, Group]]:
    """The groupings whose rows are alike as one patient's are: how alike, and how many patients."""
    # A sample of this size holds about as many pairs of visits whatever the file's length.
    sample = some_rows(len(table), max(3_000, 30 * len(table) ** 0.5))
    compared = most_varied(features.iloc[sample])
    ranks, copies = Ranks.of(compared).middle, patterns(features.iloc[sample])
    in_sample = np.bincount(sample, minlength=len(table)) > 0
    for name in dict.fromkeys([*identifiers, *others]):
        cells = table[name]
        numbers = cells.point_numbers[cells.codes[~cells.blank(spec.missing_codes(name))[cells.codes]]]
        is_key = name in identifiers or len(cells.levels) >= 0.9 * len(table)
        is_measured = name not in identifiers and _looks_measured(numbers)
        fewest = FEWEST_PATIENTS if name in identifiers else unusable.MANY_VALUES
        if len(cells.levels) < fewest or name.startswith(UNNAMED):
            continue
        parts = [None, *((*KEY_PARTS, *LAST_DIGITS) if is_key else ())]
        if is_measured and not (np.diff(numbers) >= 0).all():
            # 17.2 may be a second visit.
            parts, is_measured = [DECIMAL] if is_key and _counts_visits(cells, 1) else [], False
        if not parts:
            continue
        part = TextTable({name: cells.take(in_sample)}, table.lines[sample], table.source)
        for pattern in parts:
            group = Group(column=name, pattern=pattern)
            order = part[name].point_numbers[part[name].codes] if pattern in (None, DECIMAL) else None
            some, telling = same_patient(part, group, spec), np.asarray(compared.columns != name)
            if name not in identifiers and len(cells.levels) * unusable.ROWS_PER_PATIENT < len(table):
                # So many rows to a value may be an area's, which are alike only in what describes the area.
                telling &= [_varies(column, some) for column in ranks]
            alike = likeness(some, order, ranks[telling], copies)
            if alike < (SURELY_ALIKE if is_measured else ALIKE):
                continue
            if name not in identifiers and mixes_sexes(features.iloc[sample], some):
                continue
            patients = same_patient(table, group, spec)
            sizes = np.bincount(patients)
            # A diagnosis also makes rows alike, but a few diagnoses hold most of them.
            is_even = len(sizes) >= fewest and sizes.max() <= min(max(100, 3 * sizes.mean()), len(table) / 4)
            if is_even and (pattern not in LAST_DIGITS or _counts_visits(cells, LAST_DIGITS[pattern])):
                yield alike, len(sizes), group


def mixes_sexes(features: pd.DataFrame, patients: Codes) -> bool:
    """Then these are no patients, but areas or hospitals."""
    codes = (pd.factorize(features[name])[0] for name in features.columns if name.lower() in SEX)
    return any(_varies(np.where(sex < 0, np.nan, sex), patients) for sex in codes)


def _varies(values: Floats, patients: Codes) -> bool:
    """Whether over a quarter of the rows differ from the row of their patient before them."""
    order = np.argsort(patients, kind="stable")
    same = np.diff(patients[order]) == 0
    return bool(4 * np.sum(same & (np.abs(np.diff(values[order])) > 0)) > same.sum())


def likeness(patients: Codes, values: Floats | None, ranks: Floats, copies: Codes) -> float:
    """How often a row is nearer to one of its own patient than to one of the next. 0 if chance explains it.

    Rows with equal ages are alike too, but no more than those a year apart.
    """
    if not len(ranks):
        return 0
    by_value = () if values is None or np.isnan(values).all() else (values,)
    order = np.lexsort((np.random.default_rng(0).random(len(patients)), patients, *by_value))
    starts = np.flatnonzero(np.diff(patients[order], prepend=-1))
    at = np.flatnonzero((np.diff(patients[order]) == 0) & (np.diff(copies[order]) != 0))
    following = starts.searchsorted(at, "right") % len(starts)
    sizes = np.diff(starts, append=len(order))
    row, own, other = order[at], order[at + 1], order[starts[following] + at % sizes[following]]
    if len(at) < STANDARD_ERRORS**2:
        return 0
    to_own, to_other = (np.abs(ranks[:, row] - ranks[:, rows]).sum(axis=0) for rows in (own, other))
    lead = float(np.sign(to_other - to_own).mean())
    return (1 + lead) / 2 if lead * len(at) ** 0.5 >= STANDARD_ERRORS else 0


def _looks_measured(numbers: Floats) -> bool:
    """Patient numbers are spread evenly. Measurements thin out, are round, or fill a range like 35 to 85."""
    if not len(numbers) or np.isnan(numbers).any():
        return False
    if not np.isfinite(numbers).all() or (numbers % 1 != 0).any():
        return True
    gaps = np.diff(np.unique(numbers))
    # If chance filled a range this fully, each value would be several patients', and its rows not alike.
    if len(gaps) >= 30 and np.mean(gaps == 1) >= 0.95 and numbers.min() >= 0:
        return False
    low, first, third, high = np.quantile(numbers, [0, 0.25, 0.75, 1])
    distinct, middle_half = len(gaps) + 1, (third - first) / max(1, high - low)
    # An even spread has half of its range in the middle half, give or take 0.5 / √n; a bell has a quarter.
    if low < 0 or (numbers % 5 == 0).all() or middle_half < min(0.4, 0.5 - 1.3 / distinct**0.5):
        return True
    could_be_vital_sign = low >= 15 and low % 100 > 1 and high < 1000
    fills_range = distinct > 0.3 * (high - low) and (high <= OLDEST or distinct < 60)
    return bool(could_be_vital_sign and (fills_range or middle_half < 0.42))


def _counts_visits(cells: TextColumn, digits: int) -> bool:
    """The last digits of 1701, 1702, 1801 start anew for each patient. Those of a row number run on."""
    counts = np.asarray(pc.value_counts(pc.utf8_slice_codeunits(cells.levels, -digits)).field("counts"))
    return bool(counts.max() > 0.15 * counts.sum() and (len(counts) < 10 or counts.max() > 3 * counts.min()))
