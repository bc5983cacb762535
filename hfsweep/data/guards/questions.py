"""What only the user can know. Work stops with all of these questions at once, and the lines to paste."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hfsweep.data.describe import printable
from hfsweep.spec.dataset import DatasetSpec

Card = Mapping[str, Any]
LISTED = 40
FEWEST_LEFT = 5  # of each outcome


def as_yaml(value: object) -> str:
    """JSON is YAML in which text stays text, once the characters that YAML forbids are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)


def found(card: Card, name: str) -> list[dict[str, Any]]:
    return [finding for finding in card["findings"] if finding["name"] == name]


def questions(card: Card, spec: DatasetSpec, leaks: Sequence[str]) -> Iterator[str]:
    name = repr(card["name"])
    if "resample_before_split" not in leaks and (made_up := found(card, "oversampled")):
        yield _paragraph(
            f"{name} was oversampled before it was saved, so its test rows would be made from training rows.",
            made_up,
            "Use the original file; `resample: smote` then oversamples the training rows alone. To see what "
            "this file gives all the same, marked as a leak and never as a winner, add to the sweep:",
            "leaks: [resample_before_split]",
        )
    if later := found(card, "gives_label_away"):
        columns = [finding["column"] for finding in later]
        yield _paragraph(
            f"Are these columns of {name} known at the moment when a prediction is needed? One that is known "
            "only afterwards makes a model look far better than it is, and numbers alone cannot tell it "
            "from an excellent test.",
            later,
            "Put each column in one of these lines, under the data set:",
            f"outcome_columns: {as_yaml([*spec.outcome_columns, *columns])}  # known afterwards: left out",
            f"use: {as_yaml([*spec.use, *columns])}  # known beforehand: a predictor",
        )
    if offer := card.get("offer"):
        yield _paragraph(offer_text(offer), [], "Add these lines under the data set:", *offer_lines(offer))
    if not spec.cohort:
        return
    cohort = spec.cohort.model_dump(exclude_unset=True)
    cohort = cohort if spec.cohort.frame is None else {"frame": "..."} | cohort
    answers = {"": cohort}
    if shared := found(card, "external_overlap"):
        answers = _without_overlap(cohort, shared, min(card["external"]["unshared"]) >= FEWEST_LEFT)
        yield _paragraph(
            f"The external cohort of {name} shares patients with the development data.",
            shared,
            "Use a cohort of other patients"
            + (
                ", or replace the data set's `external:` by:"
                if answers
                else ". Too few of these would be left."
            ),
            *(f"external: {as_yaml(keys)}{why}" for why, keys in answers.items()),
        )
    if units := found(card, "external_units"):
        same = {"same_units": [*spec.cohort.same_units, *(finding["column"] for finding in units)]}
        yield _paragraph(
            f"Does the external cohort of {name} use other units or codes than the development data?",
            units,
            "If so, convert them in its file."
            + " If its patients really differ this much, replace the data set's `external:` by:"
            * bool(answers),
            *(f"external: {as_yaml(keys | same)}{why}" for why, keys in answers.items()),
        )


def offer_text(offer: Mapping[str, Any]) -> str:
    return (
        f"Is {offer['time']!r} how long each patient was followed, until the event or the last contact? Then "
        "predict the risk by a fixed time, which allows for those who left early."
    )


def offer_lines(offer: Mapping[str, Any]) -> list[str]:
    return [
        f"time: {as_yaml(offer['time'])}",
        f"horizon: {offer['horizon']:.12g}  # in its units; choose the time that matters",
    ]


def _without_overlap(cohort: dict[str, Any], shared: list[dict[str, Any]], enough: bool) -> dict[str, Any]:
    """Each setting of the cohort that settles the overlap, under its comment."""
    by_number = [bool(finding["column"]) for finding in shared]
    answers = {"  # leave those patients out": {"drop_shared": True}} if enough else {}
    if all(by_number):
        answers["  # numbered separately"] = {"separate_ids": True}
    elif any(by_number):
        answers["  # numbered separately; leave the copies out"] = {"separate_ids": True, "drop_shared": True}
    return {why: cohort | keys for why, keys in answers.items()}


def _paragraph(question: str, findings: list[dict[str, Any]], advice: str, *answers: str) -> str:
    evidence = [finding["text"] for finding in findings[:LISTED]]
    evidence += [f"... and {len(findings) - LISTED:,} more."] * (len(findings) > LISTED)
    lines = [
        textwrap.fill(printable(question), 110),
        *(
            textwrap.fill(printable(text), 110, initial_indent="  - ", subsequent_indent="    ")
            for text in evidence
        ),
        textwrap.fill(advice, 110),
        *(f"    {answer}" for answer in answers),
    ]
    return "\n".join(lines)
