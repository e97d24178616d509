"""Reads a table from a file or the clipboard."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, islice, zip_longest
from os.path import commonpath
from pathlib import Path
from typing import Any

from workbench.bulk import uncollected
from workbench.errors import FileError, SettingError
from workbench.exchange.tables.columns import FILE, mark_of_table
from workbench.exchange.tables.delimited import SEPARATORS, RawRows, split_text
from workbench.exchange.tables.headings import find_headings
from workbench.exchange.tables.limits import (
    MAX_BYTES,
    MAX_CELLS_IN_FILES,
    MAX_FILES,
    check_bytes,
    check_size,
    composed,
)
from workbench.exchange.tables.logs import log_rows
from workbench.exchange.tables.numbers import Mark, is_number, read_number
from workbench.exchange.tables.workbook import read_sheet
from workbench.files import storable
from workbench.names import counted, free_name
from workbench.tables import LINE, Table

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
DATA_SUFFIXES = (*TABLE_SUFFIXES, ".txt", ".dat", ".json")
CLIPBOARD = "the clipboard"

_UNITS = {"ms", "msec", "s", "sec", "%"}
_TOTALS = {"total", "totals", "sum", "grand total"}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"$FL2": "SPSS's own format",
    b"$FL3": "SPSS's own format",
    b"\x1f\x8b": "a compressed file",
    b"%PDF": "a PDF",
}


class NoTable(FileError):
    """A file that is empty."""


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
    r"""Read a CSV, TSV, XLSX or JSON file, or a log of E-Prime, as a data frame of text.

    Whatever is not given is worked out from the file.

    Parameters
    ----------
    path
        The file.
    sheet
        A workbook's sheet: by default the first that holds a table.
    encoding
        A text file's encoding, such as "cp1252": by default Unicode.
    separator
        "tab", "semicolon", "comma", "bar", "space" or "none".
    decimal
        The decimal mark, "point" or "comma". It is used when the table is imported.
    heading_row
        The line that holds the headings, or 0 if there are none.

    Returns
    -------
    pandas.DataFrame
        Each cell as it was written, indexed by its line in the file. `attrs["notes"]` says what was
        skipped.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("items.csv").write_text("word;rt\n007;0,54\n")
    >>> workbench.read_table("items.csv")["word"].tolist()
    ['007']
    """
    data = _bytes_of(Path(path))
    if data.startswith(b"PK\x03\x04"):
        if encoding or separator:
            problem = "This is a workbook, which has none. Leave it out."
            raise SettingError("encoding" if encoding else "separator", problem)
        grid, name, names = read_sheet(data, path, sheet)
        table = _table(grid, str(path), heading_row, decimal)
        if len(names) > 1:
            table.attrs["notes"].insert(0, f"This is the sheet {name}, one of {len(names)}.")
        table.attrs.update(sheet=name, sheets=names)
        return table
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise FileError(path, f"This is {kind}. Save it as .xlsx or .csv.")
    if sheet:
        raise SettingError("sheet", "This is a text file, which has no sheets. Leave it out.")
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


@uncollected()
def read_tables(paths: Sequence[str | Path], **options: Any) -> Table:
    """Read files and folders as one table, with the `options` of `read_table`.

    Several files are matched by their headings, and the column `FILE` names each row's own.
    """
    import pandas as pd

    files, notes = _files_in(list(map(Path, paths)))
    if len(files) == 1:
        table = read_table(files[0], **options)
        table.attrs["notes"] += notes
        return table
    folder = Path(commonpath([file.absolute().parent for file in files]))
    tables: dict[Path, Table] = {}
    for file in files:
        try:
            tables[file] = read_table(file, **options)
        except NoTable:
            notes.append(f"{file.name} is empty.")
        width = len(set().union(*(table.columns for table in tables.values())))
        check_size(folder, sum(map(len, tables.values())), width, most=MAX_CELLS_IN_FILES)
    if not tables:
        raise NoTable(folder, "All these files are empty. Choose others.")
    # Headings that differ only in case are one, and take the first spelling.
    spellings: dict[str, str] = {}
    names = {file: storable(file.absolute().relative_to(folder).as_posix()) for file in tables}
    for file, table in tables.items():
        taken = [FILE]
        for heading in table.columns:
            taken.append(free_name(spellings.setdefault(heading.casefold(), heading), taken))
        table.columns = pd.Index(taken[1:], dtype=object)
        table[FILE] = names[file]
    joined = pd.concat(tables.values()).astype(object)
    joined = joined.where(joined.notna(), "")
    first, *others = (table.attrs for table in tables.values())
    joined.attrs = {
        key: first[key] for key in first if all(o.get(key) == first[key] for o in others)
    }
    remarks = [f"{names[f]}: {note}" for f, t in tables.items() for note in t.attrs["notes"]]
    joined.attrs |= {
        "source": str(folder),
        "is_folder": True,
        "heading_row": first["heading_row"],
        "notes": [f"{counted(len(tables), 'file')}.", *notes, *remarks[:3]],
    }
    return joined


def _files_in(paths: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """Return the files, each once, and notes. Of a folder, only the commonest kind is taken."""
    files: dict[Path, Path] = {}
    notes = []
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(islice(_data_files(path), MAX_FILES + 1))
            if not found:
                problem = f"This folder has no file that ends in {', '.join(DATA_SUFFIXES)}."
                raise FileError(path, f"{problem} Choose another.")
            kinds = Counter(file.suffix.lower() for file in found)
            kind = max(DATA_SUFFIXES, key=kinds.__getitem__)
            if others := [file.name for file in found if file.suffix.lower() != kind]:
                notes.append(f"Only {kind} files were read, and not {', '.join(others):.200}.")
            if len(found) <= MAX_FILES:
                found = [file for file in found if file.suffix.lower() == kind]
        files |= {file.resolve(): file for file in found}
        if len(files) > MAX_FILES:
            raise FileError(path, f"That is over the limit of {MAX_FILES:,} files. Choose fewer.")
    if not files:
        raise SettingError("source", "Name a file or a folder.")
    return list(files.values()), notes


def _data_files(folder: Path) -> Iterator[Path]:
    """Yield those in a folder and in the folders directly within it, as for each person."""
    for file in chain(folder.glob("*"), folder.glob("*/*")):
        is_hidden = any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
        if file.suffix.lower() in DATA_SUFFIXES and not is_hidden and file.is_file():
            yield file


def parse_table(
    text: str,
    source: str = CLIPBOARD,
    *,
    separator: str | None = None,
    decimal: Mark | None = None,
    heading_row: int | None = None,
) -> Table:
    r"""Read a table from text, such as cells that were copied in a spreadsheet.

    Parameters
    ----------
    text
        The table.
    source
        What messages are to call it.
    separator
        "tab", "semicolon", "comma", "bar", "space" or "none".
    decimal
        The decimal mark, "point" or "comma". It is used when the table is imported.
    heading_row
        The line that holds the headings, or 0 if there are none.

    Returns
    -------
    pandas.DataFrame
        As `read_table` gives it.

    Examples
    --------
    >>> workbench.parse_table("word\tkey\ndog\tj\nwug\tf\n").shape
    (2, 2)
    """
    if separator and separator not in SEPARATORS:
        raise SettingError("separator", f"Choose one of {', '.join(SEPARATORS)}.")
    text = plain_text(text, source)
    if not separator and (log := log_rows(text, source)):
        return _table(log, source, 1, decimal or "point")
    grid, separator = split_text(text, source, separator)
    table = _table(grid, source, heading_row, decimal)
    table.attrs["separator"] = separator
    return table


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


def _table(grid: RawRows, source: str, heading_row: int | None, decimal: Mark | None) -> Table:
    """Make a table of a sheet's rows, without its titles, blank rows, units and totals."""
    import pandas as pd

    if decimal not in (None, "point", "comma"):
        raise SettingError("decimal", "Choose point or comma.")
    check_size(source, len(grid.rows), max(map(len, grid.rows), default=0))
    if not any(map(any, grid.rows)):
        raise NoTable(source, "There is no table here. Choose a file or a sheet that has one.")
    start, is_headed = _start(grid, heading_row, source)
    headings = grid.rows[start] if is_headed else []
    body = _body(grid, start + is_headed, headings)
    notes = [] if headings else ["The table has no headings."]
    if any(map(any, grid.rows[:start])):
        notes.append(f"What stands above row {grid.lines[start]} was skipped.")
    if headings and len(body.rows) > 1 and _holds_units(*body.rows[:2]):
        units = zip_longest(headings, body.rows.pop(0)[: len(headings)], fillvalue="")
        headings = [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in units]
        del body.lines[0]
    if len(body.rows) > 2 and _holds_totals(body.rows):
        del body.rows[-1]
        notes.append(f"The totals in row {body.lines.pop()} were skipped.")
    headings = headings or [""] * max(map(len, body.rows))
    _pad_rows(body, len(headings), source)
    lines = pd.Index(body.lines, dtype=int, name=LINE)
    table = pd.DataFrame(body.rows, lines, range(len(headings)), dtype=object)
    used = [at for at, heading in enumerate(headings) if heading or any(table[at])]
    table = table[used].set_axis(_distinct([headings[at] for at in used]), axis="columns")
    table.attrs = {
        "source": source,
        "heading_row": grid.lines[start] if is_headed else 0,
        "decimal": decimal,
        "mark_shown": mark_of_table(zip(*body.rows[:200], strict=True)),
        "notes": notes,
    }
    return table


def _body(grid: RawRows, start: int, headings: list[str]) -> RawRows:
    repeated = headings if len(headings) > 1 else None  # As in files that were joined.
    kept = [any(row) and row != repeated for row in grid.rows[start:]]
    return RawRows([*compress(grid.rows[start:], kept)], [*compress(grid.lines[start:], kept)])


def _pad_rows(body: RawRows, width: int, source: str) -> None:
    for row, line in zip(*body, strict=True):
        if len(row) != width:
            if any(row[width:]):
                problem = (
                    f"This row has {len(row)} cells under {width} headings. Put quotes around any"
                    " cell that holds the separator, or choose another separator or heading row."
                )
                raise FileError(source, problem, line)
            row[:] = [*row, *[""] * width][:width]


def _start(grid: RawRows, heading_row: int | None, source: str) -> tuple[int, bool]:
    if heading_row is None:
        return find_headings(grid.rows)
    if heading_row == 0:
        return 0, False
    if heading_row not in grid.lines or not any(grid.rows[grid.lines.index(heading_row)]):
        raise FileError(source, f"Row {heading_row} is empty. Choose the row of the headings.")
    return grid.lines.index(heading_row), True


def _distinct(headings: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        name = " ".join(heading[:200].split()) or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)


def _holds_units(row: list[str], below: list[str]) -> bool:
    """Return whether a row holds nothing but units, one of them above a number."""
    above_numbers = (cell for cell, next_ in zip(row, below, strict=False) if is_number(next_))
    has_unit = any(cell.strip("()[]").lower() in _UNITS for cell in above_numbers)
    others = {cell.strip("()[]").lower() for cell in row} - _UNITS
    return has_unit and others <= {"", "-"}


def _holds_totals(rows: list[list[str]]) -> bool:
    """Return whether the last row says total and adds up. If not, that is a word like any other."""
    last = rows[-1]
    if not any(cell.lower().rstrip(":") in _TOTALS for cell in last):
        return False
    for at, cell in enumerate(last):
        if (total := read_number(cell, "point")) and total.value:
            parts = (read_number(row[at], "point") for row in rows[:-1] if at < len(row))
            if math.isclose(sum(part.value for part in parts if part), total.value, rel_tol=1e-4):
                return True
    return False
