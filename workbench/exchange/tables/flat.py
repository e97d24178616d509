"""A trial as one row of cells, however many screens it has. Files and the window share this.

A column is named by a path: ("key",), ("slots", "length") or ("screens", 0, "timeout").
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, TypeAlias, TypeVar

from workbench.exchange.tables.headings import is_known
from workbench.settings import Settings, unit_of, validate
from workbench.tasks.screens import Item, Screen, Trial

Column: TypeAlias = tuple[Any, ...]
Cells: TypeAlias = dict[Column, Any]
S = TypeVar("S", bound=Settings)

PARTS: dict[str, type[Settings]] = {"screens": Screen, "also": Item}
_PREFIXES = {"screens": "screen", "also": "also"}
_HEADING = re.compile(
    r"(?:screen([1-9]\d{0,2})\.)?(?:also([1-9]\d{0,2})\.)?(slot\.)?(.+?)(?: \(s\))?"
)
_ORDER = """name text shape sound words key say click condition block timeout tone_time feedback
reward copies tree x y width height color""".split()
_INTEGER, _DECIMAL = (
    re.compile(r"-?(?:0|[1-9][0-9]{0,14})"),
    re.compile(r"-?(?:0|[1-9][0-9]{0,14})\.[0-9]+"),
)


@cache
def plain_fields(kind: type[Settings]) -> dict[str, Any]:
    """Return the defaults of the settings that fit in a cell, in the order of their columns."""
    names = [name for name in kind.model_fields if name not in (*PARTS, "slots")]
    names.sort(key=lambda name: _ORDER.index(name) if name in _ORDER else len(_ORDER))
    return {name: kind.model_fields[name].default for name in names}


def cells_of(row: Settings, prefix: Column = ()) -> Cells:
    """Return the settings of a trial or screen that are not at their defaults, by column."""
    values = vars(row)
    cells = {
        (*prefix, name): values[name]
        for name, default in plain_fields(type(row)).items()
        if values[name] != default
    }
    for name, value in values.get("slots", {}).items():
        cells[(*prefix, "slots", name)] = value
    for name in PARTS:
        for at, part in enumerate(values.get(name, ())):
            # A blank screen needs one filled cell, or it would not be there.
            cells |= cells_of(part, (*prefix, name, at)) or {(*prefix, name, at, "color"): "black"}
    return cells


def row_of(kind: type[S], cells: Cells) -> S:
    """Make a trial or screen, leaving out screens that have no cells. Raises `SettingError`."""
    return validate(kind, _nested(cells))


def _nested(cells: Cells) -> dict[str, Any]:
    raw: dict[str, Any] = {}
    parts: dict[Column, Cells] = {}
    for column, value in cells.items():
        if len(column) == 1:
            raw[column[0]] = value
        elif column[0] == "slots":
            raw.setdefault("slots", {})[column[1]] = value
        else:
            parts.setdefault(column[:2], {})[column[2:]] = value
    for name, at in sorted(parts):
        raw.setdefault(name, []).append(_nested(parts[name, at]))
    return raw


def is_slot(column: Column) -> bool:
    return len(column) > 1 and column[-2] == "slots"


def field_of(kind: type[Settings], column: Column) -> Any:
    """Return the declaration of a column that is no slot."""
    return (PARTS[column[-3]] if len(column) > 1 else kind).model_fields[column[-1]]


def in_order(kind: type[Settings], columns: Iterable[Column]) -> list[Column]:
    """Sort columns as they are shown: earlier screens first. Slots keep their order."""
    own = list(plain_fields(kind))

    def rank(column: Column) -> tuple[int, ...]:
        if column[0] in PARTS:
            return (-1 if column[0] == "screens" else len(own) + 1, column[1], *rank(column[2:]))
        return (len(own) if column[0] == "slots" else own.index(column[0]),)

    return sorted(dict.fromkeys(columns), key=rank)


def heading_of(kind: type[Settings], column: Column) -> str:
    """Return a column's heading in a file, such as key, length or screen1.timeout (s)."""
    if column[0] in PARTS:
        return f"{_PREFIXES[column[0]]}{column[1] + 1}.{heading_of(PARTS[column[0]], column[2:])}"
    if column[0] == "slots":
        is_taken = is_known(column[1]) or column[1].lower() in Trial.model_fields
        return f"slot.{column[1]}" if is_taken else column[1]
    return f"{column[0]} (s)" if unit_of(kind.model_fields[column[0]]) == "s" else column[0]


def role_of(kind: type[Settings], column: Column) -> str:
    return heading_of(kind, column).removesuffix(" (s)")


def title_of(kind: type[Settings], column: Column, unit: bool = True) -> str:
    """Return a column's title in the window, such as Correct key or Screen 1: time-out (s)."""
    if column[0] in PARTS:
        part = f"Screen {column[1] + 1}" if column[0] == "screens" else f"Item {column[1] + 2}"
        inner = title_of(PARTS[column[0]], column[2:], unit)
        return part if column[2:] == ("text",) else f"{part}: {inner[:1].lower()}{inner[1:]}"
    if column[0] == "slots":
        return column[1]
    field = kind.model_fields[column[0]]
    return f"{field.title} (s)" if unit and unit_of(field) == "s" else field.title or ""


def column_headed(kind: type[Settings], heading: str) -> Column | None:
    """Return the column that has a heading, or None for a bare name that is no setting."""
    if not (found := _HEADING.fullmatch(heading)):
        return None
    *numbers, slot, name = found.groups()
    prefix: Column = ()
    for part, number in zip(PARTS, numbers, strict=True):
        if number:
            if part not in kind.model_fields:
                return None
            kind, prefix = PARTS[part], (*prefix, part, int(number) - 1)
    if not slot and name.lower() in plain_fields(kind):
        return (*prefix, name.lower())
    return (*prefix, "slots", name) if (slot or prefix) and "slots" in kind.model_fields else None


def slot_cell(text: str) -> str | int | float:
    """Turn text into a number, if it is the usual spelling of one. So 007 stays as it is."""
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else text


def flattened(kind: type[Settings], rows: Sequence[Settings]) -> tuple[list[str], list[list[Any]]]:
    """Return the headings and rows of a table of trials or screens."""
    cells = [cells_of(row) for row in rows]
    first = next(iter(plain_fields(kind)))
    columns = in_order(kind, [(first,), *(column for row in cells for column in row)])
    headings = [heading_of(kind, column) for column in columns]
    return headings, [[row.get(column) for column in columns] for row in cells]
