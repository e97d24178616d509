"""Reads a table from a file or the clipboard."""

import json
import re
from dataclasses import replace
from pathlib import Path

from workbench.bulk import uncollected
from workbench.errors import FileError, SettingError
from workbench.exchange.tables.delimited import SEPARATORS, Grid, split_text
from workbench.exchange.tables.limits import MAX_BYTES, check_bytes, composed
from workbench.exchange.tables.numbers import Mark
from workbench.exchange.tables.shaping import shaped
from workbench.exchange.tables.table import Table
from workbench.exchange.tables.workbook import read_sheet

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
CLIPBOARD = "the clipboard"

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"$FL2": "SPSS's own format",
    b"$FL3": "SPSS's own format",
    b"\x1f\x8b": "a compressed file",
    b"%PDF": "a PDF",
}


@uncollected()
def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Mark | None = None,
    heading_row: int | None = None,
) -> Table:
    """Read a CSV, TSV or XLSX file. What is not given is worked out; `heading_row` 0 means none."""
    data = _bytes_of(Path(path))
    if data.startswith(b"PK\x03\x04"):
        grid, name, names = read_sheet(data, path, sheet)
        table = _table(grid, str(path), heading_row, decimal)
        which = [f"This is the sheet {name}, one of {len(names)}."] if len(names) > 1 else []
        return replace(table, sheet=name, sheets=names, notes=(*which, *table.notes))
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise FileError(path, f"This is {kind}. Save it as .xlsx or .csv.")
    try:
        # json's rule is UTF-8, unless the bytes announce UTF-16, as Excel's Unicode text does.
        text = data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise SettingError(
            "encoding", f"{encoding} is unknown. Write one such as cp1252."
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        problem = (
            f"This is not {encoding or 'UTF-8'} text. Choose its encoding, which for Excel's CSV is"
            " cp1252 in western Europe and the Americas, or save it as CSV UTF-8 or .xlsx."
        )
        raise FileError(path, problem, line) from None
    return parse_table(
        text, str(path), separator=separator, decimal=decimal, heading_row=heading_row
    )


def parse_table(
    text: str,
    source: str = CLIPBOARD,
    *,
    separator: str | None = None,
    decimal: Mark | None = None,
    heading_row: int | None = None,
) -> Table:
    """Read the same from text, such as cells that were copied in a spreadsheet."""
    if separator and separator not in SEPARATORS:
        raise SettingError("separator", f"Choose one of {', '.join(SEPARATORS)}.")
    grid, separator = split_text(plain_text(text, source), source, separator)
    return replace(_table(grid, source, heading_row, decimal), separator=separator)


def plain_text(text: str, source: str) -> str:
    check_bytes(source, len(text), MAX_BYTES, "The text")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(source, "This is not text: it has a NUL. Save it as .csv or .xlsx.", line)
    text = composed(text.removeprefix("\ufeff").encode(errors="replace").decode(), source)
    if text.startswith("```"):  # Copied from a chat or a README.
        return re.sub(r"^```\w*$", "", text, flags=re.MULTILINE)
    return text


def _bytes_of(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise FileError(path, "This is not a file. Choose a .csv, .tsv or .xlsx file.")
        check_bytes(path, path.stat().st_size, MAX_BYTES)
        return path.read_bytes()
    except OSError as error:
        problem = f"The file cannot be read ({error.strerror}). Check its name and permissions."
        raise FileError(path, problem) from None


def _table(grid: Grid, source: str, heading_row: int | None, decimal: Mark | None) -> Table:
    if decimal not in (None, "point", "comma"):
        raise SettingError("decimal", "Choose point or comma.")
    return replace(shaped(grid, source, heading_row), decimal=decimal)
