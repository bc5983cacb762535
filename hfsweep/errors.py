"""The one exception that means "the input is wrong", and help in wording it."""

import platform
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

LISTED_NAMES = 20
LISTED_PROBLEMS = 40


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
            gap = "\n" if "\n" in str(error) else " "
            raise InputError(f"{error}{gap}{hint.format(keys)}", *error.at) from None
        raise


class Problems(list[InputError]):
    """Errors that do not depend on each other, kept so that the user can correct them all in one go."""

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.append(error)

    def stop(self) -> None:
        if len(self) == 1:
            raise self[0]
        if self:
            listed = "".join(f"\n  - {error}" for error in self[:LISTED_PROBLEMS])
            listed += "\n  - ..." if len(self) > LISTED_PROBLEMS else ""
            keys = dict.fromkeys(key for error in self for key in error.keys)
            raise InputError(f"there are {len(self):,} problems:{listed}", keys=keys)


def refuse_windows() -> None:
    """It installs there, and would fail only when it first saves a result."""
    if platform.system() == "Windows":
        raise InputError(
            "on Windows, hfsweep needs WSL (the Windows Subsystem for Linux). Run `wsl --install`, "
            "and then install and run hfsweep in its Linux terminal."
        )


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
