"""A data card in sentences, for the terminal and for the sweep that `init` writes."""

from typing import Any

LISTED = 60


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def outline(card: dict[str, Any]) -> list[str]:
    """The rows, the positive class and the repeats, a sentence each."""
    positive, negative = (", ".join(card[side][:12]) for side in ("positive", "negative"))
    lines = [
        f"{card['rows']:,} rows of {card['patients']:,} independent patients, and {card['predictors']:,} "
        f"predictors ({card['events_per_predictor']:g} events per parameter).",
        f"Positive: {card['target']} = {positive} ({card['positives']:,} rows). Negative: {negative}.",
        *(f"Rows left out for {item['reason']}: {item['rows']:,}." for item in card["left_out"]),
        card["repeats"]["text"],
    ]
    if cohort := card.get("external"):
        counts = f"{cohort['rows']:,} labelled rows, {cohort['positives']:,} positive"
        lines.append(f"External cohort: {cohort['source']}, {counts}.")
    return lines


def column_summary(card: dict[str, Any]) -> list[str]:
    """The predictors by type, the other columns by role, and the gaps."""
    groups: dict[str, list[str]] = {"Numeric": [], "Binary": [], "Categorical": []}
    for column in card["columns"]:
        name, kind, role = column["name"], column["kind"], column["role"]
        distinct = f"{column['distinct']:,}"
        if role != "feature":
            groups.setdefault(f"No predictor ({role})", []).append(f"{name} ({kind}, {distinct} distinct)")
        else:
            listed = groups[kind.capitalize()]
            listed.append(name if kind == "binary" else f"{name} ({distinct}{'' if listed else ' distinct'})")
    groups["Missing values"] = [f"{c['name']} ({c['missing']:,})" for c in card["columns"] if c["missing"]]
    return [f"{title}: {_some(items)}." for title, items in groups.items() if items]


def _some(items: list[str]) -> str:
    return ", ".join(items[:LISTED]) + (f" and {len(items) - LISTED:,} more" if len(items) > LISTED else "")
