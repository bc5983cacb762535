"""Write predictions so that a spreadsheet takes no identifier for a formula or a number."""

import re
import tempfile
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import pandas as pd

from hfsweep.errors import InputError
from hfsweep.spec.dataset import stem

SUFFIXES = (".csv", ".xlsx", ".parquet")
WORKBOOK_ROWS = 1_048_575
# A formula; or digits that a spreadsheet would strip, round, or take for a date or an exponent.
ALTERED = r"(?s)[-=+@\t\r].*|0\d+|\d{12,}|\d[\d.]*[eE][-+]?\d+|\d+([-/.:,]\d+)+"


def default_output(file: Path) -> Path:
    suffix = file.suffix.lower()
    return Path(f"{stem(file)}-predictions{suffix if suffix in SUFFIXES else '.csv'}")


def check_output(out: Path, inputs: Iterable[Path]) -> None:
    if out.suffix.lower() not in SUFFIXES or out.is_dir():
        raise InputError(f"--out must name a file that ends in one of {', '.join(SUFFIXES)}, not {out}.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is an input or a part of the run. Name another file with --out.")


def write_predictions(predictions: pd.DataFrame, out: Path) -> bool:
    """Whether any text had to be marked as text. The file appears whole or not at all."""
    out.parent.mkdir(parents=True, exist_ok=True)
    marked = False
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        draft = Path(folder, out.name)
        if out.suffix.lower() == ".parquet":
            predictions.to_parquet(draft, index=False)
        elif out.suffix.lower() == ".xlsx":
            _write_workbook(predictions, draft)
        else:
            marked = write_csv(predictions, draft)
        draft.replace(out)
    return marked


def write_csv(predictions: pd.DataFrame, file: Path | BytesIO) -> bool:
    """CSV has no types, and quotes do not stop a spreadsheet. An apostrophe does."""
    safe = predictions.rename(columns=lambda name: f"'{name}" if re.fullmatch(ALTERED, name) else name)
    marked, is_ascii = False, "".join(safe.columns).isascii()
    for name in safe.columns[safe.dtypes == "str"]:
        altered = safe[name].str.fullmatch(ALTERED)
        safe[name] = safe[name].mask(altered, "'" + safe[name])
        marked |= bool(altered.any())
        is_ascii &= bool(safe[name].str.isascii().all())
    # Excel needs the byte-order mark to show accents, and some other readers trip over it.
    safe.to_csv(file, index=False, encoding="utf-8" if is_ascii else "utf-8-sig")
    return marked


def _write_workbook(predictions: pd.DataFrame, file: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(predictions) > WORKBOOK_ROWS:
        raise InputError(f"a workbook holds {WORKBOOK_ROWS:,} rows. Name a .csv or .parquet file with --out.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("predictions")

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type, text.number_format = "s", "@"  # or a leading = would make it a formula
        return text

    sheet.append([cell(name) for name in predictions])
    for row in predictions.itertuples(index=False):
        sheet.append([cell(value) for value in row])
    workbook.save(file)
