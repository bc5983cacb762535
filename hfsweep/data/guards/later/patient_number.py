"""A number whose rows share the outcome, while those of the next number do not: it may be the patient's."""

from collections.abc import Iterator

import numpy as np

from hfsweep.data.guards.later.evidence import STRONG, Evidence, beyond
from hfsweep.data.guards.later.sample import Sample
from hfsweep.data.guards.unusable import MANY_VALUES


def patient_number(sample: Sample) -> Iterator[Evidence]:
    for column in sample.columns:
        if not column.is_number or len(column.distinct) < MANY_VALUES:
            continue
        # Where hardly a value repeats, 17.2 may be a second visit.
        starts = (
            column.distinct if len(column.distinct) < 0.9 * len(sample.y) else np.unique(column.distinct // 1)
        )
        others, events = (np.diff(part.searchsorted(starts), append=len(part)) for part in column.by_outcome)
        rows = (others + events)[others + events > 1]
        rate = events[others + events > 1] / rows
        # If only the size of the number mattered, the two kinds of pair would differ equally often.
        pairs = rows[1:] - 1
        own = (2 * rate * (1 - rate) * rows)[1:].sum()
        to_next = pairs @ (rate[1:] + rate[:-1] - 2 * rate[1:] * rate[:-1])
        if len(rows) >= MANY_VALUES and to_next > STRONG * own:
            text = (
                f"Rows that share {column.name!r} differ in outcome {own / pairs.sum():.0%} of the time, and "
                f"rows one value apart {to_next / pairs.sum():.0%}. If it numbers the patients, name it "
                "as the `group` instead."
            )
            agree = pairs.sum() - np.array([own, to_next])
            yield Evidence(column.name, beyond(2, agree[0], own, agree[1], to_next), text)
