"""What is cut from error messages and commands before they go into a report that may be handed on."""

import re
import shlex
from collections.abc import Collection

CUT = "…"
ERROR_LENGTH = 240
QUOTED = r"""(?<!\w)(?P<quote>['"])(?P<quoted>.*?)(?:(?P=quote)(?!\w)|$)"""
COLLECTION = r"\[.*\]|\{.*\}|[\[{].*"
PATH = r"(?<![\w<])(?:\w+://|[A-Za-z]:\\|~?/)\S+"
NUMBER = r"(?<![\w.])\d(?:[\w.:/-]*\w)?"
REVEALING = re.compile("|".join([QUOTED, COLLECTION, PATH, NUMBER]))


def masked_error(error: str, harmless: Collection[str]) -> str:
    """The first line of an error, without quotations, lists, paths and numbers.

    Libraries quote the value that they choked on, which may be a patient's. A quotation stays
    if it is one of the `harmless` names, which the report shows anyway.
    """
    first_line = error.strip().partition("\n")[0]
    masked = REVEALING.sub(
        lambda found: found[0] if found["quoted"] in harmless else CUT, first_line[: 10 * ERROR_LENGTH]
    )
    return masked if len(masked) <= ERROR_LENGTH else masked[:ERROR_LENGTH] + CUT


def without_folders(path: str) -> str:
    """The last part of an absolute path or an address. Folders are named after people, wards and studies."""
    if re.match(r"~?/|[A-Za-z]:\\|\w+://", path):
        return re.split(r"[/\\]", path.rstrip("/\\"))[-1]
    return path


def shareable_command(command: str) -> str:
    if not command.startswith("hfsweep run "):  # a call in Python, which names no file
        return command
    return shlex.join(map(without_folders, shlex.split(command)))
