"""Tables, which are pandas data frames, and how they are written as CSV and as plain text.

pandas takes a third of a second to import, so it is imported only when a table is made.
"""

import math
import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import chain
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, ForwardRef, TypeAlias

from workbench.bulk import uncollected
from workbench.files import write_atomically

if TYPE_CHECKING:
    import pandas

    Table: TypeAlias = pandas.DataFrame
else:
    Table = ForwardRef("pandas.DataFrame")

LINE = "line in file"  # The name of the index of a table that was read from a file.

# A spreadsheet computes a cell that starts like this, unless it is a lone sign or a number.
_FORMULA = re.compile(r"(?![+-]\d*\.?\d*\Z)\s*[=+\-@\uff1d\uff0b\uff0d\uff20].", re.DOTALL)


@uncollected()
def make_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    """Make a data frame from rows, in which None is a missing value.

    Unlike `pandas.DataFrame`, this does not turn whole numbers into floats where one is missing.
    """
    import pandas as pd

    table = pd.DataFrame(list(rows), columns=range(len(columns)), dtype=object)
    for at, column in table.items():
        kind, has_gaps = pd.api.types.infer_dtype(column), column.hasnans
        if kind in ("floating", "mixed-integer-float") or (has_gaps and column.isna().all()):
            table[at] = column.astype(float)
        elif kind in ("integer", "boolean"):
            table[at] = column.convert_dtypes() if has_gaps else column.infer_objects()
    return table.set_axis(list(columns), axis="columns")  # Two may have the same name.


def column_values(table: Table, at: int, most: int | None = None) -> list[Any]:
    """Return the first `most` cells of the column at a position, with None for missing values."""
    column = table.iloc[:most, at]
    return column.to_numpy(dtype=object, na_value=None).tolist()  # type: ignore[call-overload]


def csv_bytes(table: Table) -> bytes:
    """Return a table as CSV, in which text is quoted and numbers are not."""
    if any(name not in (None, LINE) for name in table.index.names):  # As after `groupby`.
        table = table.reset_index(allow_duplicates=True)
    if warnings := table.attrs.get("warnings"):  # A result's caveats, in a last column's top cell.
        table = table.copy(deep=False)
        cells = [" ".join(warnings), *[None] * len(table)][: len(table)]
        table.insert(table.shape[1], "warnings", cells, allow_duplicates=True)
    # Where numbers are still text, the semicolon is what tells that 1,234 has a decimal comma.
    separator = ";" if table.attrs.get("separator") == "semicolon" else ","
    columns = (column_values(table, at) for at in range(table.shape[1]))
    return rows_csv(table.columns, zip(*columns, strict=True), separator)


def rows_csv(columns: Iterable[str], rows: Iterable[Iterable[Any]], separator: str = ",") -> bytes:
    """Return headings and rows as `csv_bytes` does, without loading pandas."""
    lines = (separator.join(map(_cell, row)) or '""' for row in chain([columns], rows))
    text = "".join(line + "\r\n" for line in lines)
    return text.encode("utf-8-sig", "replace")  # Excel needs the byte order mark to read accents.


def save_csv(table: Table | tuple[Sequence[str], Iterable[Any]], path: str | Path) -> None:
    """Write a table as a CSV file that Excel, R and pandas read alike.

    Text is quoted and numbers are not. Text that a spreadsheet would compute gets an apostrophe.

    Parameters
    ----------
    table
        A data frame, or a pair of columns and rows. An index is written only if it has a name.
    path
        The file to write. One that exists is replaced.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> workbench.save_csv(results.means, "means.csv")
    """
    data = csv_bytes(make_table(*table) if isinstance(table, tuple) else table)
    write_atomically(Path(path), data)


def notebook_html(thing: object, table: Table, notes: Iterable[str] = ()) -> str:
    """Return how a notebook shows something: its repr, the start of a table, and any notes."""
    cells = table.astype(object).where(table.notna(), "")
    return "".join(
        [
            f"<p><b>{escape(repr(thing)[1:-1])}</b></p>",
            cells.to_html(index=False, max_rows=20, float_format="{:.4g}".format, border=0),
            *(f"<p>{escape(note)}</p>" for note in notes if note),
        ]
    )


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """Lay out rows of text for a terminal, each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (indent + "  ".join(map(str.ljust, row, widths)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def guarded(text: str) -> str:
    """Put an apostrophe in front of a text that a spreadsheet would compute."""
    return f"'{text}" if _FORMULA.match(text.lstrip("'")) else text


def unguarded(cell: str) -> str:
    """Take off the apostrophe that keeps a text from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell.lstrip("'")) else cell


def _cell(value: Any) -> str:
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return repr(value)  # Nearly every cell of a long table.
    if isinstance(value, str):
        return '"' + guarded(value).replace('"', '""') + '"'
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        text = repr(float(value))
        return {"nan": "", "inf": "Inf", "-inf": "-Inf"}.get(text, text)
    return "" if value is None else _cell(str(value))
