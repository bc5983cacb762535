"""The one exception that means "the input is wrong", and help in wording it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

LISTED_NAMES = 20


class InputError(ValueError):
    """Something the user gave cannot be used. The command line prints it and exits with status 2.

    `at` is the path of keys to the offending setting, so that the message can name its line.
    `keys` are a data set's keys that would settle it.
    """

    def __init__(self, message: str, *at: str | int, keys: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.at, self.keys = at, list(keys)


@contextmanager
def hinted(offered: Collection[str], hint: str, each: str = "--{}") -> Iterator[None]:
    """Add to an error how the keys that settle it are given here, as far as they are `offered`."""
    try:
        yield
    except InputError as error:
        if keys := ", ".join(each.format(key) for key in error.keys if key in offered):
            raise InputError(f"{error} {hint.format(keys)}", *error.at) from None
        raise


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
