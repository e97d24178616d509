"""How large a table may be."""

import re
from unicodedata import normalize

from workbench.errors import FileError

MAX_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20  # Of a workbook.
MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 500_000, 1000, 6_000_000
MAX_FILES, MAX_CELLS_IN_FILES = 5000, 20_000_000  # Of files that are read together.

_MANY_MARKS = re.compile(r"(?<![^\w\x00-\x7f])[^\w\x00-\x7f]{500}")


def check_size(
    source: object, rows: int = 0, columns: int = 0, cells: int = 0, most: int = MAX_CELLS
) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (max(cells, rows * columns), most, "cells"),
    ):
        if count > limit:
            problem = f"The table is over the limit of {limit:,} {what}."
            raise FileError(source, f"{problem} Keep only the rows and columns that you need.")


def check_bytes(source: object, size: int, most: int, what: str = "The file") -> None:
    if size > most:
        problem = f"{what} is over the limit of {most // 2**20} MB."
        raise FileError(source, f"{problem} Keep only the rows and columns that you need.")


def composed(text: str, source: object) -> str:
    """Return text with plain line ends, and each accent as part of its letter."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    if len(text) > 500 and _MANY_MARKS.search(text):  # Ordering them takes quadratic time.
        raise FileError(source, "A letter has hundreds of accents. Remove them.")
    return normalize("NFC", text)
