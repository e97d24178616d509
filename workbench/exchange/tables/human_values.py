"""Reads the cells of people's data: times, shares, right and wrong, and keys."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from workbench.errors import FileError
from workbench.exchange.tables.columns import numbers_in, source_of, table_error, texts_in
from workbench.exchange.tables.numbers import Number, is_missing
from workbench.exchange.tables.units import SHARES, TIMES, Unit, converted, unit_of
from workbench.tables import Table

SCORES = dict.fromkeys("1 true yes y t c correct corr right hit cr wahr".split(), 1)
SCORES |= dict.fromkeys("0 false no n f e i incorrect wrong error err miss fa falsch".split(), 0)

_MISSING_CODES = (99, 999, 9999, 99_999, 999_999)
_FIRST_OF_LIST = re.compile(r"""\[\s*u?['"]?(.*?)['"]?\s*(?:,\s*['"\du].*)?\]""")
_KEY_CODES = {"13": "return", "32": "space", "37": "left", "38": "up", "39": "right", "40": "down"}
_KEY_CODES |= {str(code): chr(code).lower() for code in (*range(48, 58), *range(65, 91))}


class Question(FileError):
    """A table that can be read in several ways, among which the user must choose.

    It is about the column for a `role`, the `rows` that are trials, or what `values` mean.
    `subject` is that role, or the heading of the column that the rows or values are in.
    """

    about: Literal["role", "rows", "values"]
    subject: str
    opening: str  # The problem, without its choices.
    choices: dict[str, str]  # Each with its description.


def question(
    table: Table,
    opening: str,
    about: Literal["role", "rows", "values"],
    subject: str,
    choices: dict[str, str],
) -> Question:
    listed = "; ".join([*choices.values()][:20]) + "; …" * (len(choices) > 20)
    problem = opening if about == "values" else f"{opening} Choose among: {listed}."
    asked = Question(source_of(table), problem, table.attrs.get("heading_row") or 1)
    asked.about, asked.subject, asked.opening, asked.choices = about, subject, opening, choices
    return asked


def score_of(cell: str) -> int | None:
    """Return 1 for a cell that says right, 0 for one that says wrong, and otherwise None."""
    return SCORES.get(re.sub(r"(?<=^[01])[.,]0*$", "", first_of(cell).lower()))


def are_scores(cells: Iterable[str]) -> bool:
    """Return whether these distinct cells, none of them missing, all say right or wrong."""
    words = {cell.lower() for cell in cells}
    letters = {word for word in words if len(word) == 1 and word.isalpha()}  # They may be keys.
    is_pair = not letters or letters in ({"c", "e"}, {"c", "i"}, {"y", "n"}, {"t", "f"}, {"c"})
    return bool(words) and is_pair and all(score_of(word) is not None for word in words)


def first_of(cell: str) -> str:
    """Return the first item of a list such as ['j', 'k'], which PsychoPy writes for all keys."""
    found = cell.startswith("[") and _FIRST_OF_LIST.fullmatch(cell[:2000])
    return found[1] if found else cell


def key_of(cell: str, is_code: bool = False) -> str | None:
    """Return a response as the model's trial table has it, or None if there was none."""
    key = "space" if cell == " " else first_of(cell.strip()).lower()
    if not key or (len(key) > 1 and is_missing(key)) or (is_code and key == "-1"):
        return None
    key = re.sub(r"(?<=\d)[.,]0+$|^\{(?=\w+\}$)|(?<=\w)\}$", "", key)  # 1.0, and {SPACE}.
    return _KEY_CODES.get(key, key) if is_code else key


def times_in(
    table: Table, places: Sequence[int], unit: Unit | None, notes: list[str], signed: bool = False
) -> tuple[dict[int, list[float | None]], Unit]:
    """Return columns of times in seconds, and the unit that they were in.

    0 means no response, and so does a code such as -1. The sign of `signed` times is dropped.
    """
    numbers = {at: numbers_in(table, at) for at in places}
    for at, column in numbers.items():
        heading, negative = table.columns[at], {n.value for n in column if n and n.value < 0}
        if row := next((row + 1 for row, n in enumerate(column) if n and n.value > 1e8), 0):
            problem = f"{texts_in(table, at)[row - 1]:.40} is too long for a response time."
            raise table_error(table, f"{problem} Mend it, or choose another column.", row - 1, at)
        if len(negative) > 2 and signed:
            column[:] = [n and n._replace(value=abs(n.value)) for n in column]
            notes.append(f"{heading}: negative times mark the lower bound. The sign was dropped.")
        elif len(negative) > 2:
            row = next(row for row, n in enumerate(column) if n and n.value < 0)
            problem = f"{texts_in(table, at)[row]} is not a possible time. Mend or empty the cell."
            raise table_error(table, problem, row, at)
        for code, count in Counter(n.value for n in column if n and n.value <= 0).items():
            notes.append(f"{heading}: {code:g} is taken as no response ({count:,}).")
        column[:] = [n if n and n.value > 0 else None for n in column]
        _ask_about_codes(table, at, column)
    unit, note = unit_of(table, numbers, TIMES, unit)
    notes.append(note)
    return {at: converted(column, unit) for at, column in numbers.items()}, unit


def _ask_about_codes(table: Table, at: int, numbers: list[Number | None]) -> None:
    """Ask about a longest time that is the most frequent, or is a 999 far above the rest."""
    counts = Counter(number.value for number in numbers if number and not number.unit)
    if len(counts) < 2:
        return
    repeats, is_code = counts.pop(top := max(counts)), top in _MISSING_CODES
    is_heaped = repeats > max(counts.values()) and (is_code or repeats > 2 * max(counts.values()))
    if (is_heaped and (is_code or len(counts) > 10)) or (is_code and top > 3 * max(counts)):
        row = numbers.index(Number(top))
        problem = (
            f"Column {table.columns[at]:.40}: {top:g} looks like a code for no response, or a"
            f" time-out. Replace it with nothing or, if it is a time, add its unit: {top:g} ms."
        )
        asked = question(
            table, problem, "values", table.columns[at], {texts_in(table, at)[row]: ""}
        )
        place = table_error(table, "", row, at)
        asked.path, asked.line, asked.column = place.path, place.line, place.column
        raise asked


def shares_in(
    table: Table, places: Sequence[int], unit: Unit | None, notes: list[str]
) -> tuple[dict[int, list[float | None]], Unit]:
    """Return columns of shares as proportions, and the unit that they were in."""
    numbers = {at: numbers_in(table, at) for at in places}
    unit, note = unit_of(table, numbers, SHARES, unit)
    notes.append(note)
    shares = {at: converted(column, unit) for at, column in numbers.items()}
    for at, column in shares.items():
        for row, share in enumerate(column):
            if share is not None and not 0 <= share <= 1:
                problem = f"{texts_in(table, at)[row]} is not a possible share."
                remedy = "Check the unit; if it stands for a missing value, empty the cell."
                raise table_error(table, f"{problem} {remedy}", row, at)
    return shares, unit
