"""Files that cannot be bundled: fetched once, and checked by hash because altered copies circulate."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from hfsweep.errors import InputError

TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str

    def fetch(self, name: str) -> Path:
        """The file in the folder HFSWEEP_DATA, which is only ever read, or else in the user's cache."""
        folder = os.environ.get("HFSWEEP_DATA")
        if folder and (path := Path(folder).expanduser() / name).is_file():
            if (found := hashlib.sha256(path.read_bytes()).hexdigest()) != self.sha256:
                raise InputError(
                    f"{path} is not the expected file: its SHA-256 is {found}, not {self.sha256}. "
                    f"Replace it with {self.url}, or give it as a `path` to use it as your own data."
                )
            return path
        import pooch

        cache = pooch.os_cache("hfsweep")
        # The files are small, and a streamed response that fails leaves its socket open.
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, stream=False)
        try:
            return Path(pooch.retrieve(self.url, self.sha256, name, cache, downloader=downloader))
        except (OSError, ValueError) as error:
            cause = "its hash is not the expected one" if type(error) is ValueError else type(error).__name__
            raise InputError(
                f"could not download {name} ({cause}). Fetch {self.url} another way and save it as "
                f"{Path(folder or cache) / name}, or under that name in a folder that HFSWEEP_DATA names. "
                f"Its SHA-256 is {self.sha256}."
            ) from error
