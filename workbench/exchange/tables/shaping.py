"""Makes a table of a sheet's rows: without its titles, blank rows, units and totals."""

import math
from itertools import zip_longest

from workbench.errors import FileError
from workbench.exchange.tables.delimited import Grid
from workbench.exchange.tables.headings import find_headings
from workbench.exchange.tables.limits import check_size
from workbench.exchange.tables.numbers import is_number, read_number
from workbench.exchange.tables.table import Table

_UNITS = {"ms", "msec", "s", "sec", "%"}
_TOTALS = {"total", "totals", "sum", "grand total"}


def shaped(grid: Grid, source: str, heading_row: int | None) -> Table:
    check_size(source, len(grid.rows), max(map(len, grid.rows), default=0))
    if not any(map(any, grid.rows)):
        raise FileError(source, "There is no table here. Choose a file or a sheet that has one.")
    start, has_headings = _start(grid, heading_row, source)
    headings = grid.rows[start] if has_headings else []
    body = _body(grid, start + has_headings, headings)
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
    columns = _columns(body, len(headings), source)
    used = [at for at, heading in enumerate(headings) if heading or any(columns[at])]
    return Table(
        source,
        _distinct([headings[at] for at in used]),
        [columns[at] for at in used],
        body.lines,
        grid.lines[start] if has_headings else 0,
        notes=tuple(notes),
    )


def _body(grid: Grid, start: int, headings: list[str]) -> Grid:
    repeated = headings if len(headings) > 1 else None  # As in files that were joined.
    kept = [at for at, row in enumerate(grid.rows) if at >= start and any(row) and row != repeated]
    return Grid([grid.rows[at] for at in kept], [grid.lines[at] for at in kept])


def _columns(body: Grid, width: int, source: str) -> list[tuple[str, ...]]:
    for row, line in zip(*body, strict=True):
        if len(row) != width:
            if any(row[width:]):
                problem = (
                    f"This row has {len(row)} cells under {width} headings. Put quotes around any"
                    " cell that holds the separator, or choose another separator or heading row."
                )
                raise FileError(source, problem, line)
            row[:] = [*row, *[""] * width][:width]
    return list(zip(*body.rows, strict=True)) or [()] * width


def _start(grid: Grid, heading_row: int | None, source: str) -> tuple[int, bool]:
    if heading_row is None:
        return find_headings(grid.rows)
    if heading_row == 0:
        return 0, False
    if heading_row not in grid.lines or not any(grid.rows[grid.lines.index(heading_row)]):
        raise FileError(source, f"Row {heading_row} is empty. Choose the row of the headings.")
    return grid.lines.index(heading_row), True


def _distinct(headings: list[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        name = " ".join(heading[:200].split()) or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return tuple(names)


def _holds_units(row: list[str], below: list[str]) -> bool:
    """Nothing but units, and one of them stands above a number."""
    above_numbers = (cell for cell, next_ in zip(row, below, strict=False) if is_number(next_))
    has_unit = any(cell.strip("()[]").lower() in _UNITS for cell in above_numbers)
    others = {cell.strip("()[]").lower() for cell in row} - _UNITS
    return has_unit and others <= {"", "-"}


def _holds_totals(rows: list[list[str]]) -> bool:
    """The last row says so, and adds up. Otherwise "total" is a word like any other."""
    last = rows[-1]
    if not any(cell.lower().rstrip(":") in _TOTALS for cell in last):
        return False
    for at, cell in enumerate(last):
        if (total := read_number(cell, "point")) and total.value:
            parts = (read_number(row[at], "point") for row in rows[:-1] if at < len(row))
            if math.isclose(sum(part.value for part in parts if part), total.value, rel_tol=1e-4):
                return True
    return False
