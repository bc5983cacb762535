"""report.docx in a run's folder. People write in it, so it carries a seal by which an edit shows."""

import hashlib
import re
from collections.abc import Callable, Mapping
from io import BytesIO
from itertools import count
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from hfsweep.store.folder import Folder

WORD = "report.docx"
PROPERTIES = "docProps/core.xml"
BLANK_SEAL = "seal:"
"""The document's identifier, which `sealed` completes with a hash of all the content."""
SEAL = re.compile(rb"(?<=<dc:identifier>seal:)[0-9a-f]*")


def sealed(docx: bytes) -> bytes:
    """The archive is also packed without the time, so that the same report has the same bytes."""
    with ZipFile(BytesIO(docx)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[PROPERTIES] = SEAL.sub(_hash(parts), parts[PROPERTIES])
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return packed.getvalue()


def _hash(parts: Mapping[str, bytes]) -> bytes:
    unsealed = {**parts, PROPERTIES: SEAL.sub(b"", parts[PROPERTIES])}
    hashes = [(name, hashlib.sha256(unsealed[name]).hexdigest()) for name in sorted(parts)]
    return hashlib.sha256(repr(hashes).encode()).hexdigest().encode()


def is_untouched(docx: bytes) -> bool:
    try:
        with ZipFile(BytesIO(docx)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        return SEAL.findall(parts[PROPERTIES]) == [_hash(parts)]
    except Exception:  # Locked with a password, or damaged in any way: it is not ours to delete.
        return False


def has_word_file(folder: Folder) -> bool:
    return folder.size(WORD) is not None


def replace_word_file(folder: Folder, new: bytes | None, tell: Callable[[str], object]) -> None:
    """The old file goes even if there is no new one, as it describes other results. An edited one is kept."""
    if has_word_file(folder):
        if not is_untouched(old := folder.read(WORD)):
            taken = folder.listing()
            kept = next(name for n in count(1) if (name := f"report-edited-{n}.docx") not in taken)
            folder.write(kept, old)
            tell(f"{WORD} has been edited. It is kept as {folder.shown(kept)}, which no run will update.")
        folder.delete([WORD])
    if new:
        folder.write(WORD, new)
