"""Reads the columns of people's data: labels, times, shares, right and wrong, and keys."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal, Self, TypeAlias
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FileError
from workbench.exchange.tables.columns import (
    labels_in,
    numbers_in,
    source_of,
    table_error,
    texts_in,
)
from workbench.exchange.tables.numbers import MISSING, NO_VALUE, Number, is_missing, is_number
from workbench.exchange.tables.units import SHARES, TIMES, Unit, converted, unit_of
from workbench.tables import Table

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]

SCORES = dict.fromkeys("1 true yes y t c correct corr right hit cr wahr".split(), 1)
SCORES |= dict.fromkeys("0 false no n f e i incorrect wrong error err miss fa falsch".split(), 0)

_MISSING_CODES = (99, 999, 9999, 99_999, 999_999)
_FIRST_OF_LIST = re.compile(r"""\[\s*u?['"]?(.*?)['"]?\s*(?:,\s*['"\du].*)?\]""")
_KEY_CODES = {"13": "return", "32": "space", "37": "left", "38": "up", "39": "right", "40": "down"}
_KEY_CODES |= {str(code): chr(code).lower() for code in (*range(48, 58), *range(65, 91))}
_NO_LABEL = NO_VALUE | {"", "NA", "NaN", "nan", "NULL", "null", "undefined"}
_NO_KEY = re.compile(r"|no.?resp(onse)?|timed?.?out")
_NO_TIME = MISSING | {"0", "0.0", "-1", "-1.0"}
# What typing or pasting leaves around a label.
_STRAY = re.compile(r"[\u200b\ufeff]|^\s+|[\s.,;\u3002]{1,3}$")


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a table, held as its distinct values so that each is read only once."""

    table: Table
    at: int
    rows: Array  # The positions of its rows in the table.
    codes: Array  # Each row's position among the values.
    values: list[str]  # In the order in which they first occur.
    _passed: dict[object, Mask] = field(default_factory=dict, init=False)  # By test and value.

    @classmethod
    def of(cls, table: Table, at: int) -> Self:
        import pandas as pd

        cells = table.iloc[:, at].to_numpy(object)
        if pd.api.types.infer_dtype(cells, skipna=False) != "string":
            cells = np.array(texts_in(table, at), object)
        return cls(table, at, np.arange(len(table)), *_factorized(cells))

    @cached_property
    def heading(self) -> str:
        return str(self.table.columns[self.at])

    @property
    def cells(self) -> Array:
        return np.array(self.values, object)[self.codes]

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.values, np.bincount(self.codes).tolist(), strict=True))

    @cached_property
    def present(self) -> dict[str, int]:
        """The counts of its values, without those that say that there is none."""
        return {value: count for value, count in self.counts.items() if is_present(value)}

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most of its cells that have a value are numbers."""
        sample = islice(self.present.items(), 500)
        return sum(count if is_number(first_of(cell)) else -count for cell, count in sample) > 0

    def passing(self, test: Callable[[str], object]) -> Mask:
        """Return whether each row passes a test."""
        if test not in self._passed:
            self._passed[test] = np.fromiter(map(bool, map(test, self.values)), bool)
        return self._passed[test][self.codes]

    def on(self, kept: Mask) -> Self:
        """Return the column with only some of its rows."""
        if kept.all():
            return self
        codes, used = _factorized(self.codes[kept])
        values = [self.values[code] for code in used]
        return replace(self, rows=self.rows[kept], codes=codes, values=values)

    def with_cells(self, cells: Array) -> Self:
        codes, values = _factorized(cells)
        return replace(self, codes=codes, values=values)

    def with_values(self, new: Iterable[str]) -> Self:
        """Return the column with each of its values replaced."""
        if (new := list(new)) == self.values:
            return self
        codes, values = _factorized(np.array(new, object))
        return replace(self, codes=codes[self.codes], values=values)

    def map(self, change: Callable[[str], str]) -> Self:
        return self.with_values(map(change, self.values))

    def blanked(self, rows: Mask, blank: str = "") -> Self:
        return self.with_cells(np.where(rows, blank, self.cells)) if rows.any() else self

    def numbers(self, strict: bool = True) -> list[Number | None]:
        """Return its values as numbers."""
        return numbers_in(self._first_rows, self.at, strict)

    def labels(self) -> Self:
        return self.with_values(labels_in(self._first_rows, self.at))

    def error(self, problem: str, value: str) -> FileError:
        """Make an error that points at the first cell with a value."""
        return table_error(self._first_rows, problem, self.values.index(value), self.at)

    @cached_property
    def _first_rows(self) -> Table:
        """A table with the row in which each value first occurs."""
        is_new = np.diff(np.maximum.accumulate(self.codes), prepend=-1) > 0
        table = self.table.iloc[self.rows[is_new]].copy(deep=False)
        if texts_in(table, self.at) != self.values:
            table.isetitem(self.at, self.values)
        return table


def _factorized(cells: Array) -> tuple[Array, list[Any]]:
    import pandas as pd

    codes, values = pd.factorize(cells)
    return codes, values.tolist()


def combined(columns: Iterable[Column]) -> Array:
    """Return a code for each row, from 0 up, that rows share if they agree in these columns."""
    codes, *others = (column.codes for column in columns)
    for other in others:
        codes = _factorized(codes * len(codes) + other)[0]
    return codes


def count_distinct(*columns: Column) -> int:
    """Count the combinations of values that occur in these columns."""
    return int(combined(columns).max(initial=-1)) + 1 if columns else 1


def changes_in(columns: Iterable[Column]) -> Mask:
    """Return whether each row differs from the one above it, as the first does."""
    return np.diff(combined(columns), prepend=-1) != 0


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


def is_present(cell: str) -> bool:
    return cell.strip().lower() not in MISSING


def is_label(cell: str) -> bool:
    """Unlike `is_present`, this takes None and a dash for values."""
    return cell not in _NO_LABEL


def is_time(cell: str) -> bool:
    return cell.strip().lower() not in _NO_TIME


def without_html(cell: str) -> str:
    return " ".join(re.sub(r"</?[a-zA-Z][^<>]*>", " ", cell).split())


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
    if _NO_KEY.fullmatch(key) or (len(key) > 1 and is_missing(key)) or (is_code and key == "-1"):
        return None
    key = re.sub(r"(?<=\d)[.,]0+$|^\{(?=\w+\}$)|(?<=\w)\}$", "", key)  # 1.0, and {SPACE}.
    return _KEY_CODES.get(key, key) if is_code else key


def group_names(column: Column, notes: list[str], fold: Callable[[str], str] = str) -> Column:
    """Return a column of people or conditions, in which each has only its commonest spelling."""
    column = column.labels()
    plain = {name: fold(_STRAY.sub("", normalize("NFKC", name))) or name for name in column.values}
    usual = {
        plain[name]: name
        for name in sorted(plain, key=lambda name: (column.counts[name], name == plain[name]))
    }
    if odd := [f"“{name}” as “{usual[own]}”" for name, own in plain.items() if usual[own] != name]:
        notes.append(f"{column.heading}: read {', '.join(odd):.200}.")
    return column.map(lambda name: usual[plain[name]])


def scores_in(column: Column, are_errors: bool, notes: list[str]) -> Column:
    """Return a column of right and wrong as 1 and 0."""
    values = list(column.present)
    if values and not are_scores(values):
        problem = (
            f"Column {column.heading:.40}: it is not clear which of {', '.join(values):.100} mean"
            " right. Replace each with 1, 0 or nothing. If they are the keys to press, give the"
            " column the role correct_key."
        )
        choices = dict.fromkeys(values[:20], "")
        raise question(column.table, problem, "values", column.heading, choices)
    scores = {value: int(score_of(value) != are_errors) for value in values}
    if words := [value for value in values if value.isalpha() and len(value) < 3]:
        meanings = (f"{word} is {('wrong', 'right')[scores[word]]}" for word in words)
        notes.append(f"{column.heading}: {', '.join(meanings)}.")
    return column.map(lambda value: str(scores.get(value, "")))


def times_in(
    columns: Sequence[Column], unit: Unit | None, notes: list[str], signed: bool = False
) -> tuple[list[Array], Unit]:
    """Return columns of times in seconds, with NaN for no response, and the unit that they were in.

    0 means no response, and so does a code such as -1. The sign of `signed` times is dropped.
    """
    numbers = {column.at: _times(column, signed, notes) for column in columns}
    unit, note = unit_of(columns[0].table, numbers, TIMES, unit)
    notes.append(note)
    return [in_unit(column, numbers[column.at], unit) for column in columns], unit


def _times(column: Column, signed: bool, notes: list[str]) -> list[Number | None]:
    """Return a column's values as numbers, with None for those that mean no response."""
    numbers = column.numbers()
    sizes = np.array([number.value if number else np.nan for number in numbers])
    if (sizes > 1e8).any():
        cell = column.values[np.argmax(sizes > 1e8)]
        problem = f"{cell:.40} is too long for a response time. Mend it, or choose another column."
        raise column.error(problem, cell)
    if len(set(sizes[sizes < 0])) > 2:
        if not signed:
            cell = column.values[np.argmax(sizes < 0)]
            raise column.error(f"{cell} is not a possible time. Mend or empty the cell.", cell)
        numbers, sizes = [n and n._replace(value=abs(n.value)) for n in numbers], abs(sizes)
        notes.append(
            f"{column.heading}: negative times mark the lower bound. The sign was dropped."
        )
    cells = sizes[column.codes]
    for code, count in Counter(cells[cells <= 0].tolist()).items():
        notes.append(f"{column.heading}: {code:g} is taken as no response ({count:,}).")
    times = [number if number and number.value > 0 else None for number in numbers]
    is_bare = np.array([bool(time and not time.unit) for time in times], bool)
    _ask_about_codes(column, cells[is_bare[column.codes]], times)
    return times


def _ask_about_codes(column: Column, cells: Array, times: list[Number | None]) -> None:
    """Ask about a longest time that is the most frequent, or is a 999 far above the rest."""
    sizes, counts = np.unique(cells, return_counts=True)
    if len(sizes) < 2:
        return
    top, heap = sizes[-1], counts[-1] / counts[:-1].max()
    if (heap > 2 and len(sizes) > 11) or (
        top in _MISSING_CODES and (heap > 1 or top > 3 * sizes[-2])
    ):
        cell = column.values[times.index(Number(top))]
        problem = (
            f"Column {column.heading:.40}: {top:g} looks like a code for no response, or a"
            f" time-out. Replace it with nothing or, if it is a time, add its unit: {top:g} ms."
        )
        asked = question(column.table, problem, "values", column.heading, {cell: ""})
        place = column.error("", cell)
        asked.path, asked.line, asked.column = place.path, place.line, place.column
        raise asked


def shares_in(
    columns: Sequence[Column], unit: Unit | None, notes: list[str]
) -> tuple[list[Array], Unit]:
    """Return columns of shares as proportions, and the unit that they were in."""
    numbers = {column.at: column.numbers() for column in columns}
    unit, note = unit_of(columns[0].table, numbers, SHARES, unit)
    notes.append(note)
    shares = [in_unit(column, numbers[column.at], unit) for column in columns]
    for column, own in zip(columns, shares, strict=True):
        for cell in column.cells[(own < 0) | (own > 1)]:
            remedy = "Check the unit; if it stands for a missing value, empty the cell."
            raise column.error(f"{cell} is not a possible share. {remedy}", cell)
    return shares, unit


def in_unit(column: Column, numbers: list[Number | None], unit: Unit) -> Array:
    """Return each row in seconds or as a proportion, given the numbers of a column's values."""
    return np.array(converted(numbers, unit), float)[column.codes]
