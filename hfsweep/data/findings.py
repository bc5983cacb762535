"""What the data card points out. Each name is stable and has its section in docs/data.md."""

from typing import Literal, NamedTuple

FindingName = Literal[
    "identifier",
    "repeated_identifier",
    "free_text",
    "date",
    "constant",
    "gives_label_away",
    "oversampled",
    "infinite",
    "missing_code",
    "partly_labelled",
    "spellings",
    "many_categories",
    "several_negatives",
    "uneven_censoring",
    "layout",
    "external_overlap",
    "external_units",
    "external_mismatch",
]


class Finding(NamedTuple):
    """The text goes into the report, so it quotes no patient's value."""

    name: FindingName
    column: str | None
    text: str
