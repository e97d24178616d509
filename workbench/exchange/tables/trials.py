"""Trials from a table with a row for each."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from workbench.errors import SettingError
from workbench.exchange.tables import flat
from workbench.exchange.tables.columns import labels_in, numbers_in, table_error, texts_in
from workbench.exchange.tables.headings import (
    IGNORE,
    SLOT,
    ChosenRoles,
    Roles,
    bare,
    chosen_roles,
    column_for,
    free_headings,
    guess,
    holds_row_numbers,
    only_column,
    slot_name,
)
from workbench.exchange.tables.numbers import is_missing
from workbench.exchange.tables.programs import PSYCHOPY
from workbench.exchange.tables.units import TIMES, Unit, converted, unit_of
from workbench.names import counted
from workbench.tables import Table
from workbench.tasks.screens import MAX_SCREENS, NO_RESPONSE, SHAPES, TAKEN_NAMES, Screen, Trial

TrialList: TypeAlias = Literal["trials", "held_out", "screens"]

_GUESSED = "text key say condition block timeout color copies x y".split()
_EARLIER = ("fixation", "prime")  # Columns with these names are screens before the stimulus.
_WHOLE_NUMBERS = ("x", "y", "width", "height", "copies")
_KEY_NAMES = dict.fromkeys(("spacebar", "{space}", " "), "space") | {NO_RESPONSE: NO_RESPONSE}
_PSYCHOPY_NONE = "None"  # Its correct answer where no response is right.
_SOUND_FILE = re.compile(r"\.(wav|mp3|ogg|flac|aiff?)$")
_ARROWS = ("left", "right", "up", "down")
# What PsychoPy records about a session, besides its conditions.
_RECORDS = re.compile(rf"{PSYCHOPY.bookkeeping}|.+\.(rt|keys|corr)|participant")


class Trials(NamedTuple):
    rows: tuple[Screen, ...]
    notes: list[str]


def kind_in(where: TrialList) -> type[Screen]:
    return Screen if where == "screens" else Trial


def trial_roles(table: Table, chosen: ChosenRoles = None, kind: type[Screen] = Trial) -> Roles:
    """Return each column's role: a trial's setting, one such as screen1.text, slot or ignore."""
    known = [*flat.plain_fields(kind), SLOT, IGNORE]
    roles = chosen_roles(table, chosen, known, lambda role: flat.column_headed(kind, role))
    for at, heading in enumerate(table.columns):
        if column := flat.column_headed(kind, heading):
            if len(column) > 1 or _suits(table, at, column[0]):
                guess(roles, at, flat.role_of(kind, column))
        elif holds_row_numbers(table, at) or _RECORDS.fullmatch(heading):
            guess(roles, at, IGNORE)
    for role in _GUESSED:
        if role in known:
            guess(roles, column_for(role, free_headings(table, roles)), role)
    names = [bare(heading) for heading in free_headings(table, roles)]
    for number, name in enumerate((n for n in _EARLIER if n in names and kind is Trial), 1):
        guess(roles, names.index(name), f"screen{number}.text")
        times = (f"{name}{word}" for word in ("duration", "time", "timeout", "dur"))
        guess(
            roles,
            next((names.index(t) for t in times if t in names), None),
            f"screen{number}.timeout",
        )
    free = [at for at in range(len(table.columns)) if at not in roles]
    if not any(
        role.endswith(("text", "words", "tree", "shape", "sound")) for role in roles.values()
    ):
        guess(roles, next(iter(free), None), "text")
    return {at: roles.get(at, SLOT) for at in range(len(table.columns))}


def _suits(table: Table, at: int, setting: str) -> bool:
    """Return whether a column holds what the setting of its name takes, and is no extra slot."""
    cells = [cell.strip().lower() for cell in texts_in(table, at) if cell]
    if setting == "words":
        return any(" " in cell for cell in cells)
    if setting == "shape":
        return set(cells) <= set(SHAPES)
    if setting == "sound":  # PsychoPy's conditions name files, which cannot be played.
        return not any(_SOUND_FILE.search(cell) for cell in cells)
    if setting in ("width", "height"):
        names = [heading.lower() for heading in table.columns]
        return "shape" in names and _suits(table, names.index("shape"), "shape")
    return True


def trials_in(
    table: Table, columns: ChosenRoles = None, unit: Unit | None = None, kind: type[Screen] = Trial
) -> Trials:
    """Make a trial or screen of each row. `unit` is that of the time-outs."""
    if not 0 < len(table) <= MAX_SCREENS:
        raise table_error(
            table, f"A task takes from 1 to {MAX_SCREENS:,} rows, not {len(table):,}."
        )
    roles, notes = trial_roles(table, columns, kind), list(table.attrs.get("notes", ()))
    places = _places(table, roles, kind)
    if unit and not any(place[-1] == "timeout" for place in places):
        raise SettingError("unit", "No column holds time-outs. Choose one, or leave the unit out.")
    values = {place: _values(table, at, place, unit, notes) for place, at in places.items()}
    rows = []
    for number, row in enumerate(zip(*values.values(), strict=True)):
        cells = {place: cell for place, cell in zip(values, row, strict=True) if cell is not None}
        _settle_answers(cells)
        try:
            if cells:
                rows.append(flat.row_of(kind, cells))
        except SettingError as error:
            at = next((at for p, at in places.items() if _is_at_fault(kind, p, cells)), None)
            raise table_error(table, error.problem, number, at) from None
    if not rows:
        raise table_error(table, "Nothing is left to show. Choose the column that holds the text.")
    summary = counted(len(rows), kind.__name__.lower())
    if slots := [place[-1] for place in places if flat.is_slot(place)]:
        summary += f", with the slots {', '.join(slots):.200}"
    if not any(place[-1] in ("key", "say", "click", "tree") for place in places) and slots:
        notes.append("No column has the role key, so no response is scored.")
    if no_go := sum(map(_has_no_go, rows)):
        notes.append(f"No response is the right answer in {counted(no_go, 'row')}.")
    return Trials(tuple(rows), [f"{summary}.", *filter(None, notes)])


def _settle_answers(cells: flat.Cells) -> None:
    """None as a key or as words means no response, unless the screen has the other of the two."""
    for say in [place for place in cells if place[-1] == "say" and not flat.is_slot(place)]:
        key = (*say[:-1], "key")
        if cells[say] == _PSYCHOPY_NONE:
            del cells[say]
            cells.setdefault(key, NO_RESPONSE)
        elif cells.get(key) == NO_RESPONSE:
            del cells[key]


def _has_no_go(row: Screen) -> bool:
    screens = (trial := row.as_scored(), *trial.screens) if isinstance(row, Trial) else (row,)
    return any(screen.is_no_go for screen in screens)


def _is_at_fault(kind: type[Screen], place: flat.Column, cells: flat.Cells) -> bool:
    try:
        flat.row_of(kind, {place: cells[place]} if place in cells else {})
    except SettingError:
        return True
    return False


def _places(table: Table, roles: Roles, kind: type[Screen]) -> dict[flat.Column, int]:
    places: dict[flat.Column, int] = {}
    for at, role in roles.items():
        if role == SLOT:
            name = slot_name(table.columns[at])
            while name in TAKEN_NAMES or ("slots", name) in places:
                name = f"item-{name}"
            places["slots", name] = at
        elif place := flat.column_headed(kind, role):
            only_column(table, roles, role)
            places[place] = at
    return places


def _values(
    table: Table, at: int, place: flat.Column, unit: Unit | None, notes: list[str]
) -> Sequence[Any]:
    """Return a column's values, with None for each that is left to its default."""
    cells, name = texts_in(table, at), place[-1]
    if flat.is_slot(place):
        return [flat.slot_cell(cell) if cell else None for cell in labels_in(table, at)]
    if name in ("timeout", "tone_time"):
        numbers = numbers_in(table, at)
        unit, note = unit_of(table, {at: numbers}, TIMES, unit)
        notes.append(note)
        return converted(numbers, unit)
    if name in (*_WHOLE_NUMBERS, "reward"):
        return [number and number.value for number in numbers_in(table, at)]
    if name == "key":
        keys = list(map(_key, cells))
        if arrow := next((key for key in keys if key in _ARROWS), None):
            problem = (
                "ACT-R's press-key has no arrow keys. Put letters in their place, such as f and j."
            )
            raise table_error(table, problem, keys.index(arrow), at)
        return keys
    if name == "say":
        return list(map(_words, cells))
    if name == "color":
        return [None if is_missing(c) else c.strip().lower().replace("grey", "gray") for c in cells]
    return [
        cell or None
        for cell in (
            labels_in(table, at) if name in ("condition", "block", "sound", "click") else cells
        )
    ]


def _key(cell: str) -> str | None:
    name = re.sub(r"(?<=^\d)[.,]0+$", "", cell.strip().lower() or cell)  # SPSS writes 1 as 1.00.
    return _KEY_NAMES.get(name) or (None if len(name) > 1 and is_missing(name) else name or None)


def _words(cell: str) -> str | None:
    """Read words to say. NA and the like stand for an empty cell, unless in lower case."""
    text = cell.strip()
    return None if is_missing(text) and not text.islower() and text != _PSYCHOPY_NONE else text
