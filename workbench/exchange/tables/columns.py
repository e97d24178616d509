"""Reads a table's columns as text, labels or numbers, and says where a faulty cell is.

A table that `read_table` made holds text as it was written. Its index is each row's line in the
file, and its `attrs` say how it was read. Any other data frame will do as well.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from workbench.errors import FileError, suggest
from workbench.exchange.tables.numbers import (
    NO_VALUE,
    AmbiguousNumber,
    Mark,
    Number,
    is_missing,
    is_number,
    mark_shown_by,
    read_number,
)
from workbench.tables import LINE, Table, column_values

DATA_FRAME = "the data frame"
FILE = "file"  # In a table of several files, the column that names each row's own.

_NO_NUMBER = NO_VALUE | {"", "NA", "NaN", "nan"}
_RESPELT = re.compile(r"-?(?!0\d)[\d.,]*(?:,\d+|\.\d*0|\d[eE][+-]\d+)|-?\.\d+")
_GROUPED = re.compile(r"\d{1,3}|[1-9]\d{0,2}\.\d{3}")


def source_of(table: Table) -> str:
    """Return the name of the file that a table came from, for messages."""
    return table.attrs.get("source", DATA_FRAME)


def has_headings(table: Table) -> bool:
    return table.attrs.get("heading_row") != 0


def find_column(table: Table, heading: str) -> int:
    """Return a column's position, given its heading or its number."""
    headings = list(table.columns)
    for names in (headings, [each.casefold() for each in headings]):
        for wanted in (heading, heading.casefold()):
            if wanted in names:
                return names.index(wanted)
    if heading in (numbers := [str(at + 1) for at in range(len(headings))]):
        return numbers.index(heading)
    remedy = suggest(heading, headings, f"The columns are {', '.join(headings):.300}.")
    raise FileError(source_of(table), f"There is no column called {heading}. {remedy}")


def table_error(
    table: Table, problem: str, row: int | None = None, column: int | None = None
) -> FileError:
    """Make an error that points at a cell or, without a row, at the headings."""
    if row is None:
        line = table.attrs.get("heading_row") or 1
    else:
        line = int(table.index[row]) if table.index.name == LINE else row + 1
    place = "" if column is None else f"Column {table.columns[column]:.40}: "
    source = source_of(table)
    if row is not None and table.attrs.get("is_folder"):
        source = str(Path(source, table[FILE].iat[row]))
    return FileError(source, place + problem, line, (column or 0) + 1)


def texts_in(table: Table, column: int, most: int | None = None) -> list[str]:
    """Return the first `most` cells of a column as text. A missing value is an empty text."""
    cells = table.iloc[:most, column].tolist()
    if set(map(type, cells)) == {str}:
        return cells
    return [c if type(c) is str else cell_text(c) for c in column_values(table, column, most)]


def cell_text(cell: object) -> str:
    """Spell a value as a spreadsheet shows it."""
    match cell:
        case None:
            return ""
        case bool():
            return "TRUE" if cell else "FALSE"
        case float():
            return f"{cell:.15g}"  # A spreadsheet's precision, so 0.1 + 0.2 is 0.3.
    return str(cell)


def numbers_in(table: Table, column: int, strict: bool = True) -> list[Number | None]:
    """Return a column as numbers, with None for a missing value or, unless `strict`, for text."""
    cells = texts_in(table, column)
    distinct = dict.fromkeys(cells)
    mark = _decimal_mark(table, column, list(distinct))
    for cell in distinct:
        try:
            number = distinct[cell] = read_number(cell.strip(), mark)
        except AmbiguousNumber as error:
            raise table_error(table, str(error), cells.index(cell), column) from None
        if strict and number is None and not is_missing(cell.strip()):
            problem = f"“{cell:.40}” is not a number. Write one like 12.5, or empty the cell."
            raise table_error(table, problem, cells.index(cell), column)
    return [distinct[cell] for cell in cells]


def labels_in(table: Table, column: int) -> list[str]:
    """Return a column of labels. If they are mostly numbers, 2,50 becomes 2.5, but 007 stays."""
    cells = texts_in(table, column)
    labels = set(cells) - _NO_NUMBER
    odd = [cell for cell in labels if _RESPELT.fullmatch(cell[:40]) or cell != cell.strip()]
    if not odd and labels.issuperset(cells):
        return cells
    if sum(map(is_number, labels)) <= len(labels) / 2:
        return [cell.strip() for cell in cells] if odd else cells
    numbers = dict(zip(cells, numbers_in(table, column, strict=False), strict=True))
    new = {c: f"{n.value:.15g}" if (n := numbers[c]) else c.strip() for c in odd}
    marked = [new.get(cell, cell) for cell in labels if "." in cell or "," in cell]
    if len(set(marked)) < len(marked):  # Items 1.1 and 1.10 are not the same.
        new = {}
    new |= dict.fromkeys(_NO_NUMBER, "")
    return [new.get(cell, cell) for cell in cells]


def mark_of_table(columns: Iterable[Iterable[str]]) -> Mark | None:
    """Return the decimal mark that the columns of numbers show, if they agree.

    Other columns do not count: among stimuli, 1,2 may be a pair of digits.
    """
    samples = ([cell for cell in cells if not is_missing(cell)] for cells in columns)
    numeric = (s for s in samples if all(read_number(cell, "point") for cell in s))
    return mark_shown_by(cell for sample in numeric for cell in sample)


def _decimal_mark(table: Table, column: int, cells: list[str]) -> Mark | None:
    """Return the mark that was chosen, or else that the column, table or separator shows."""
    if table.dtypes.iloc[column].kind in "iuf":
        return "point"
    if mark := table.attrs.get("decimal") or mark_shown_by(cells[:1000]):
        return mark
    shown, has_commas = table.attrs.get("mark_shown"), any("," in cell for cell in cells)
    if table.attrs.get("separator") == "semicolon":
        return shown or ("comma" if has_commas else None)
    if table.attrs.get("sheet") and not has_commas:
        return "point"
    return shown or (None if has_commas or _may_be_thousands(cells) else "point")


def _may_be_thousands(cells: list[str]) -> bool:
    """Return whether 1.234 stands among whole numbers such as 987, and nothing else does."""
    numbers = [cell for cell in cells if not is_missing(cell)]
    return all(map(_GROUPED.fullmatch, numbers)) and any(len(cell) == 3 for cell in numbers)
