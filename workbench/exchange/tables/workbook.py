"""Reads the sheets of an XLSX workbook as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from workbench.errors import FileError, suggest
from workbench.exchange.tables.columns import cell_text
from workbench.exchange.tables.delimited import RawRows
from workbench.exchange.tables.limits import MAX_UNPACKED_BYTES, check_bytes, check_size, composed

_MOST_PARTS = 5000
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError)
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)([0-9]{1,12})["'][^>]*+(?<!/)>""")
_ROW = re.compile(rb"""row\s+r=["']([0-9]{1,12})["'][^>]*+(?<!/)>\s*<c(?![^>]*\sr=)""")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^>]*+>\s*<(?:\w+:)?v>([0-9]{1,9})""")
_CLAIMED = re.compile(rb"""(?:uniqueC|\sc)ount=["']([0-9]{9})""")


class Worksheet(NamedTuple):
    grid: RawRows
    name: str
    names: tuple[str, ...]  # Of all the sheets.


def read_sheet(data: bytes, source: object, name: str | None) -> Worksheet:
    """Read a sheet: by default, the first visible one that holds a table."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _refuse_bombs(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = tuple(each.name for each in sheets)
        load = partial(book.get_sheet_by_name, load_merged_cells=True)
        if name is None:
            shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            sheet = _first_with_a_table(map(load, shown or names))
        else:
            sheet = load(_named(name, names, source))
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.height else []
        merged = sheet.merged_cell_ranges or []
    except (FileError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        cause = (
            "it is not a whole zip archive" if isinstance(error, _BROKEN_ZIP) else f"{error!s:.80}"
        )
        problem = f"The workbook cannot be read ({cause}). Save it again as .xlsx or .csv."
        raise FileError(source, problem) from None
    rows = [
        [composed(cell.strip(), source) if type(cell) is str else _text(cell) for cell in row]
        for row in cells
    ]
    _fill_down(rows, merged)
    return Worksheet(RawRows(rows, list(range(1, len(rows) + 1))), sheet.name, names)


def _first_with_a_table(sheets: Iterator[Any]) -> Any:
    largest = None
    for sheet in sheets:
        if sheet.width > 1 and sheet.height > 1:
            return sheet
        if largest is None or sheet.height > largest.height:
            largest = sheet
    if largest is None:
        raise ValueError("it has no sheet")
    return largest


def _named(name: str, names: tuple[str, ...], source: object) -> str:
    for each in sorted(names, key=lambda each: each != name):
        if each.lower() == name.lower():
            return each
    remedy = suggest(name, names, f"The sheets are {', '.join(names):.200}.")
    raise FileError(source, f"There is no sheet called {name}. {remedy}")


def _text(cell: Any) -> str:
    return cell_text(getattr(cell, "value", cell))  # An error, such as #N/A, has a value.


def _fill_down(rows: list[list[str]], merged: list[Any]) -> None:
    """Repeat a cell that is merged with those below it, such as a condition, in each."""
    done: dict[int, int] = {}
    for (top, left), (bottom, _) in sorted(merged):
        if done.get(left, 0) <= top < len(rows) and left < len(rows[top]):
            done[left] = bottom + 1
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _refuse_bombs(data: bytes, source: object) -> None:
    """Refuse a workbook that would fill the memory.

    calamine makes room for every cell up to the farthest one, and copies each shared text.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        unpacked = sum(part.file_size for part in parts)
        check_bytes(source, unpacked, MAX_UNPACKED_BYTES, "Unpacked, the workbook")
        names = {part.filename.lower().replace("\\", "/"): part for part in parts}
        if (
            not any(name.startswith("xl/") for name in names)
            or not len(parts) == len(names) <= _MOST_PARTS
        ):
            raise ValueError("it is not an .xlsx file")
        # Parts are known by their content, as a workbook may call them what it likes.
        contents = list(map(archive.read, parts))  # This fails if one is larger than it says.
    lengths = [0]
    for xml in contents:
        if _CLAIMED.search(xml, 0, 2000):
            raise ValueError("it claims to hold more than it can")
        if len(texts := re.split(rb"</(?:\w+:)?si>|<si/>", xml)) > 1:
            lengths = list(map(max, zip_longest(lengths, map(len, texts), fillvalue=0)))
    for xml in contents:
        if b"sheetData" in xml:
            _check_sheet(xml, lengths, source)


def _check_sheet(xml: bytes, lengths: list[int], source: object) -> None:
    check_size(source, cells=(filled := xml.count(b"c>")))
    places = _FILLED_CELL.findall(xml)
    letters = max({place[0].upper() for place in places}, key=lambda c: (len(c), c), default=b"")
    columns = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters[:8])))
    numbers = {place[1] for place in places}
    if len(places) < filled:  # Cells need not say where they are.
        numbers.update(_ROW.findall(xml))
    check_size(source, max(map(int, numbers), default=0), columns)
    if max(lengths) * filled > MAX_UNPACKED_BYTES:
        used = (int(index) for index in _SHARED_CELL.findall(xml))
        copied = sum(lengths[index] for index in used if index < len(lengths))
        check_bytes(source, copied, MAX_UNPACKED_BYTES, "Unpacked, the workbook")
