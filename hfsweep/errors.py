"""The one exception that means "the input is wrong", and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches

LISTED_NAMES = 20


class InputError(ValueError):
    """Something the user gave cannot be used. The command line prints it and exits with status 2.

    `at` is the path of keys to the offending setting, so that the message can name its line.
    """

    def __init__(self, message: str, *at: str | int) -> None:
        super().__init__(message)
        self.at = at


def nearest(name: str, options: Iterable[str]) -> str | None:
    """The option that `name` may be a slip for, whatever their case."""
    lowered = {option.lower(): option for option in options}
    return next((lowered[match] for match in get_close_matches(name.lower(), lowered, n=1)), None)


def unknown(kind: str, name: object, valid: Iterable[object]) -> str:
    """Say that `name` is no valid `kind`, with the nearest name that is, or else the valid ones."""
    names = {str(option).lower(): str(option) for option in valid}
    if near := nearest(str(name), names.values()):
        return f"unknown {kind} {name!r}. Did you mean {near!r}?"
    listed = ", ".join(list(names.values())[:LISTED_NAMES]) + (", ..." if len(names) > LISTED_NAMES else "")
    return f"unknown {kind} {name!r}." + (f" Choose from: {listed}." if names else "")
