"""Tables as CSV files that Excel, R and pandas read alike, and as columns of text."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.files import write_atomically

# A spreadsheet computes a cell that starts like this, unless it is a lone sign or a number.
_FORMULA = re.compile(r"(?![+-]\d*\.?\d*\Z)\s*[=+\-@\uff1d\uff0b\uff0d\uff20].", re.DOTALL)


class Table(NamedTuple):
    """A row for each observation. None and NaN are missing values."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def csv_bytes(table: Table) -> bytes:
    """Text is quoted and numbers are not. Excel needs the byte order mark to read accents."""
    lines = (",".join(map(_cell, row)) or '""' for row in chain([table.columns], table.rows))
    return ("\r\n".join(lines) + "\r\n").encode("utf-8-sig", "replace")


def save_csv(table: Table, path: str | Path) -> None:
    write_atomically(Path(path), csv_bytes(table))


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """For a terminal: each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (indent + "  ".join(map(str.ljust, row, widths)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def guarded(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would compute it."""
    return f"'{text}" if _FORMULA.match(text.lstrip("'")) else text


def unguarded(cell: str) -> str:
    """Take off the apostrophe that keeps a text from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell.lstrip("'")) else cell


def _cell(value: Any) -> str:
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return repr(value)  # Nearly every cell of a long table.
    if isinstance(value, str):
        return '"' + guarded(value).replace('"', '""') + '"'
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        text = repr(float(value))
        return {"nan": "", "inf": "Inf", "-inf": "-Inf"}.get(text, text)
    return "" if value is None else _cell(str(value))
